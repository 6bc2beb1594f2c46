"""The whole path in one call, on pictures that scikit-image ships in its wheel."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image

from cascadec.api.firmware import export, verify
from cascadec.api.training import train
from cascadec.detector import Box, load
from cascadec.models import SUFFIX
from cascadec.outputs import check_folder
from cascadec.pictures.boxes import draw_boxes
from cascadec.text import counted, printable
from cascadec_codegen.targets import find_compiler, find_target
from cascadec_codegen.verification.verifying import Verified
from cascadec_trainer.errors import CascadecError
from cascadec_trainer.files import replacing, write_atomically
from cascadec_trainer.images import Grey, read_grey
from cascadec_trainer.progress import Progress

_FACES = 100  # the first half of lfw_subset
_PHOTO = "astronaut.png"
_BACKGROUNDS = (  # none shows a person
    *("brick.png", "clock_motion.png", "coffee.png", "grass.png", "gravel.png", "ihc.png"),
    *("moon.png", "motorcycle_left.png", "page.png", "rocket.jpg", "text.png", "chelsea.png"),
)
_SMALL = {"nodes": 64, "positives": 8000, "negatives": 8000, "sheets": 40, "min_size": 24}


@dataclass(frozen=True)
class Demo:
    model: Path  # the detector that was trained
    code: Path  # its C
    verified: Verified
    picture: Path  # the photo, with the stock model's boxes
    faces: list[Box]


def demo(output: str | Path = "cascadec-demo", *, progress: bool = False) -> Demo:
    """Trains, exports and verifies a small face detector, and runs the stock `face` on a photo."""
    folder, shipped = Path(output), _shipped()
    check_folder(folder)
    find_compiler(find_target("host"))
    console = Progress(progress)

    def say(line: str) -> None:
        console.say(printable(line))

    data, model, code = folder / "demo-data", folder / f"demo{SUFFIX}", folder / "demo-c"
    photo, picture = data / _PHOTO, folder / "astronaut-boxes.png"
    _write_data(shipped, data)

    say(f"1/4 Running the stock model on {photo}")
    faces = load("face").detect(photo)
    draw_boxes(photo, faces, picture)
    say(f"Found {counted(len(faces), 'face')}, drawn in {picture}")
    say(f"2/4 Training on {_FACES} faces (a first run also compiles the trainer)")
    options = {"labels": ["face"], "backgrounds": data / "backgrounds", **_SMALL}
    detector = train(data / "faces", model, progress=progress, **options)  # type: ignore[arg-type]
    say(detector.model.notes[-1])
    say(f"3/4 Exporting {model} to {code}")
    export(detector, code)
    say("4/4 Compiling that C, and comparing it with the Python reference")
    return Demo(model, code, verify(detector, photo, folder=code), picture, faces)


def _shipped() -> Path:
    """scikit-image's own folder of pictures. Its loaders are not used, as they may download."""
    spec = find_spec("skimage")
    folder = Path(spec.origin).parent / "data" if spec and spec.origin else None
    names = (*_BACKGROUNDS, _PHOTO, "lfw_subset.npy")
    if folder is None or not all((folder / name).exists() for name in names):
        raise CascadecError(
            'the demo takes its pictures from scikit-image: pip install "scikit-image>=0.24"'
        )
    return folder


def _write_data(shipped: Path, data: Path) -> None:
    crops = (np.load(shipped / "lfw_subset.npy")[:_FACES] * 255).round().astype(np.uint8)
    for index, crop in enumerate(crops):
        _write_png(crop, data / "faces" / f"{index:03}.png")
    for name in _BACKGROUNDS:
        _write_png(read_grey(shipped / name), (data / "backgrounds" / name).with_suffix(".png"))
    write_atomically(data / _PHOTO, (shipped / _PHOTO).read_bytes())


def _write_png(grey: Grey, path: Path) -> None:
    with replacing(path) as file:
        Image.fromarray(grey).save(file, "PNG", compress_level=1)
