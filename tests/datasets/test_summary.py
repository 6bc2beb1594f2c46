import msgspec
import numpy as np
import pytest
from PIL import Image

from cascadec_trainer.datasets import read_dataset
from cascadec_trainer.datasets.sheet import write_sheet
from cascadec_trainer.datasets.summary import Spread, summarise
from support.annotations import put, put_images
from support.commands import refuse, succeed

TABLE = """image,x,y,w,h,label,ignore,yaw
a.png,0,0,20,10,nut,0,-30
a.png,0,0,20,10,nut,0,-30
a.png,90,0,40,10,\x1b[2Jbolt,0,
a.png,5,5,9,9,nut,1,
a.png,500,0,20,10,nut,0,10
a.png,5,5,0,9,nut,0,
a.png,five,5,9,9,nut,0,
b.png,,,,,,,
cut.png,,,,,,,
gone.png,5,5,9,9,nut,0,
"""


@pytest.fixture
def table(tmp_path):
    put_images(tmp_path, "a.png", "b.png", size=(100, 50))
    put(tmp_path / "cut.png", (tmp_path / "a.png").read_bytes()[:50])
    return put(tmp_path / "t.csv", TABLE)


def test_counts_and_sizes(table):
    summary = summarise(table)
    assert (summary.images, summary.empty_images) == (3, 2)
    assert (summary.boxes, summary.ignored, summary.past_edge) == (5, 1, 1)
    assert summary.labels == {"nut": 3, "\x1b[2Jbolt": 1}
    assert summary.aspect == Spread(2, 2, 2, 3.7, 4)
    assert list(summary.pose) == ["yaw"] and summary.pose["yaw"].boxes == 3
    assert msgspec.json.decode(msgspec.json.encode(summary))["boxes"] == 5


def test_every_problem_has_its_place(table):
    text = succeed("inspect", table)
    assert "problems 6" in text and "\x1b" not in text
    for expected in (
        "line 3: a box on a.png is there twice",
        "line 6: the box at 500,0 is outside a.png (100x50)",
        "line 7: a box on a.png has no size",
        "line 8: x is 'five'",
        "line 11: the image 'gone.png' is missing",
        "cut.png: the image is damaged",
    ):
        assert expected in text


def test_data_of_which_nothing_can_be_read_fails(table):
    put(table, "image,x,y,w,h\na.png,five")
    assert "t.csv, line 2: x is 'five'" in refuse("inspect", table)


@pytest.mark.parametrize(
    "rows", ["b.png,,,,\ncut.png,,,,", "a.png,-9e5,0,1e6,.01\na.png,9,9,.01,.01"]
)
def test_a_sheet_survives_odd_data(table, tmp_path, rows):
    write_sheet(read_dataset(put(table, f"image,x,y,w,h\n{rows}")), tmp_path / "sheet.png")
    with Image.open(tmp_path / "sheet.png") as sheet:
        assert sheet.size == (268, 164)


def test_a_sheet_shows_the_boxed_pixels_of_a_rare_label(tmp_path):
    pixels = np.zeros((900, 900), np.uint8)
    pixels[100:400, 500:800] = 200
    Image.fromarray(pixels).save(tmp_path / "a.png")
    rows = "a.png,0,600,99,99,common\n" * 30 + "a.png,500,100,300,300,rare"
    dataset = read_dataset(put(tmp_path / "t.csv", f"image,x,y,w,h,label\n{rows}"))
    write_sheet(dataset, tmp_path / "sheet.png", most=2)
    with Image.open(tmp_path / "sheet.png") as sheet:
        row = [sheet.getpixel((x, 68))[0] for x in (68, 140, 160, 240, 260)]
    assert row == [0, 0, 200, 200, 0]
