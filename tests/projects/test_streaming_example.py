import re
import runpy
from pathlib import Path

import numpy as np
from click.testing import CliRunner
from msgspec.structs import replace
from PIL import Image

from cascadec_core.model.file import to_bytes
from cascadec_core.model.window import Sweep
from cascadec_core.reference.detector import Reference
from cascadec_core.reference.formats import Format, to_grey
from support.models import picture, stock_like
from support.programs import needs

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples/streaming/run.py"))


def numbers(line):
    return [int(word.replace(",", "")) for word in re.findall(r"(?<=[ =])-?\d[\d,]*", line)]


def test_the_camera_loop_prints_the_references_boxes_and_feeds_its_watchdog(tmp_path):
    model = replace(stock_like(), sweeps=(Sweep(2, 4),))
    (tmp_path / "m.cascadec").write_bytes(to_bytes(model))
    paths = [tmp_path / "a.png", tmp_path / "b.png"]
    for seed, path in enumerate(paths):
        Image.fromarray(np.dstack([picture(3 * seed + c, 240, 320) for c in range(3)])).save(path)
    options = ["--model", str(tmp_path / "m.cascadec"), "--target", needs("cortex-m4")]
    result = CliRunner().invoke(EXAMPLE["main"], [*map(str, paths), *options])
    assert result.exit_code == 0, result.output

    for path, text in zip(paths, re.split(r"\w\.png:", result.output)[1:], strict=True):
        (instructions, wait), *boxes = map(numbers, text.splitlines())
        pixels = np.frombuffer(EXAMPLE["camera_bytes"](path), np.uint8).reshape(240, 320, 2)
        expected = Reference(model).detect(to_grey(pixels, Format.RGB565_BE))[:16]
        assert boxes == [list(box[:5]) for box in expected] != []
        assert 0 < wait < instructions / 10
