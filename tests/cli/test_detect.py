import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

import cascadec
from cascadec.outputs.drawing import draw_boxes
from cascadec_core.model.file import save_model
from support.commands import refuse, run, succeed
from support.models import picture, stock_like

pytestmark = pytest.mark.usefixtures("here")


def rows_of(name):
    with Path(name).open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def test_the_csv_holds_the_apis_boxes():
    succeed("detect", "model.cascadec", "photos", "--csv", "out/boxes.csv")
    heading, *rows = rows_of("out/boxes.csv")
    assert heading == ["image", "x", "y", "w", "h", "score", "yaw", "pitch", "roll"]
    detector = cascadec.load("model.cascadec")
    assert rows and rows == [
        [str(Path(f"photos/{seed}.png")), *map(str, (*box[:5], *box[7:10]))]
        for seed in range(3)
        for box in detector.detect(picture(seed))
    ]


def test_engines_and_workers_print_the_same_and_all_prints_more():
    command = "detect", "model.cascadec", "photos"
    printed = succeed(*command, "--workers", 1)
    assert printed == succeed(*command, "--workers", 3, "--engine", "reference")
    cascadec.derive("model.cascadec", "strict", threshold=10**6)
    strict = "detect", "strict", "photos", "--engine", "reference"
    assert printed and succeed(*strict) == ""
    assert set(printed.splitlines()) <= set(succeed(*strict, "--all").splitlines())


def test_names_and_labels_stay_text():
    label = '=1+1,"a"'
    save_model(replace(stock_like(False), labels=(label,), views=("-30", "30")), Path("odd"))
    names = ["=SUM(1).png", 'café, "x".png', "two\rlines\x1b.png"]
    for name in names:
        shutil.copy("photos/0.png", name)
    succeed("detect", "odd", *names, "--csv", "a.csv", "--engine", "reference", "--draw", "out")
    heading, *rows = rows_of("a.csv")
    assert heading[6:] == ["label", "view"]
    assert {row[0] for row in rows} == {"./=SUM(1).png", *names[1:]}
    assert {tuple(row[6:]) for row in rows} == {(f"'{label}", "'-30")}
    assert "\x1b" not in succeed("detect", "model.cascadec", *names)


def test_images_with_one_name_get_a_drawing_each():
    Path("more").mkdir()
    for name in ("more/0.bmp", "more/0-2.png"):
        Image.fromarray(picture(5, 40, 50)).save(name)
    succeed("detect", "model.cascadec", "photos/0.png", "more", "--draw", "out")
    sizes = {file.name: Image.open(file).size for file in Path("out").iterdir()}
    assert sizes == {"0.png": (96, 72), "0-2.png": (50, 40), "0-3.png": (50, 40)}


@pytest.mark.parametrize(("yaw", "pitch", "way"), [(60, 0, (-1, 0)), (0, 60, (0, -1))])
def test_the_nose_is_drawn_where_it_points(yaw, pitch, way):
    Image.new("L", (200, 200)).save("black.png")
    box = cascadec.Box(50, 50, 100, 100, 1, "face", "any", yaw, pitch)
    draw_boxes(Path("black.png"), [box], ["face"], Path("drawn.png"))
    down, across = np.nonzero(np.asarray(Image.open("drawn.png"))[..., 2] == 255)
    assert np.allclose((across.mean() - 100, down.mean() - 100), np.multiply(way, 22), atol=3)


@pytest.mark.parametrize(
    "output",
    [
        ("--draw", "photos"),
        ("--draw", "link"),
        ("--csv", "photos/../photos/1.png"),
        ("--csv", "link/1.png"),
        ("--csv", "model.cascadec"),
        ("--csv", "photos"),
        ("--csv", "out/0.png", "--draw", "out"),
        ("--draw", "model.cascadec/out"),
    ],
)
def test_no_output_replaces_an_input(here, output):
    Path("link").symlink_to("photos")

    def contents():
        return {file: file.is_file() and file.read_bytes() for file in here.rglob("*")}

    before = contents()
    refuse("detect", "model.cascadec", "photos", *output)
    assert contents() == before


def test_a_bad_image_stops_the_run_unless_told_to_keep_going():
    Path("photos/1.png").write_bytes(b"not a picture")
    command = "detect", "model.cascadec", "photos", "--csv", "a.csv"
    assert "1.png: not an image" in refuse(*command)
    assert not Path("a.csv").exists()
    ran = run(*command, "--keep-going")
    assert ran.status == 1 and "1.png: not an image" in ran.err
    assert {Path(row[0]).name for row in rows_of("a.csv")[1:]} == {"0.png", "2.png"}
