import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from skimage import data

import cascadec
from cascadec_trainer.options.reading import read_options
from cascadec_trainer.options.recipe import Recipe

EXAMPLES = Path(__file__).parents[2] / "examples"
STOCK = ["face-tiny", "face", "face-max"]


def printed_numbers(name, *arguments):
    line = [sys.executable, EXAMPLES / name, *arguments]
    text = subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True).stdout
    return [[int(n) for n in re.findall(r"-?\d+", line)] for line in text.splitlines()]


def test_the_custom_object_is_found_where_it_was_put(tmp_path):
    best, *_ = printed_numbers("custom_object.py", tmp_path)
    assert best[:4] == pytest.approx([380, 300, 60, 60], abs=8)
    assert (tmp_path / "firmware" / "CMakeLists.txt").exists()


def test_the_astronaut_faces_the_camera():
    found, supplied, *_ = printed_numbers("head_pose.py")
    assert found[2:] == pytest.approx([0, 0, 0], abs=15)
    assert supplied == pytest.approx([0, 0], abs=15)


@pytest.mark.parametrize("name", STOCK)
def test_a_stock_model_has_a_recipe_and_a_card_and_finds_a_small_face(name):
    assert read_options(Recipe, EXAMPLES / "faces" / f"{name}.toml").min_size == 24
    assert "DATA.md" in (Path(cascadec.__file__).parent / "stock" / f"{name}.md").read_text("utf-8")
    photo, face = Image.fromarray(data.astronaut()), np.array([224, 119, 90])  # centre and size
    least = 170 if name == "face-tiny" else 140  # for a face of 30 px, or of 24
    sides, detector = (512, 256, *range(least, least + 16, 2)), cascadec.load(name)
    found = {side: detector.detect(photo.resize((side, side)))[:1] for side in sides}
    assert found[512] and found[256] and sum(map(len, found.values())) >= 8
    for side, boxes in found.items():
        for best in boxes:
            seen = [best.x + best.w / 2, best.y + best.h / 2, (best.w * best.h) ** 0.5]
            assert seen == pytest.approx(face * side / 512, abs=0.05 * side)


@pytest.mark.parametrize("name", STOCK)
def test_a_stock_model_equals_its_c(name):
    assert cascadec.verify(name, [data.astronaut()[::2, ::2]]).boxes > 0


def test_a_tilted_face_is_cut_out_upright(tmp_path):
    Image.fromarray(data.astronaut()).rotate(20, Image.Resampling.BICUBIC).save(tmp_path / "a.png")
    printed_numbers("aligned_face.py", tmp_path / "a.png", tmp_path / "faces")
    cut = np.pad(Image.open(tmp_path / "faces" / "face-1.png").convert("L"), 20, "edge")
    found = {name: (x, y) for name, x, y in cascadec.load("face").detect(cut)[0].landmarks}
    assert np.array(found["right_eye"] + found["left_eye"]) - 20 == pytest.approx(
        [38, 52, 74, 52], abs=6
    )


def test_a_face_that_goes_right_and_back_and_right_again_is_counted(tmp_path):
    face = Image.fromarray(data.astronaut()[40:200, 145:305]).resize((80, 80))
    for number, x in enumerate(100 - 70 * np.cos(np.linspace(0, 3 * np.pi, 120))):
        frame = Image.new("RGB", (280, 100), "grey")
        frame.paste(face, (round(x), 10))
        frame.save(tmp_path / f"{number}.png")
    assert printed_numbers("count_crossings.py", tmp_path, "--line", "140") == [[2, 1]]


@pytest.mark.parametrize(
    "script",
    [
        *("benchmarks/papers/reproduce.py", "benchmarks/pose.py", "benchmarks/scale.py"),
        *(f"benchmarks/stock/{name}.py" for name in ("conditions", "interfaces", "peers", "video")),
        *("benchmarks/cycles/boards.py", "examples/faces/train.py"),
    ],
)
def test_a_script_that_needs_outside_data_still_starts(script):
    command = [sys.executable, EXAMPLES.parent / script, "--help"]
    assert "--data" in subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
