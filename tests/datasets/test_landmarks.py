"""Landmarks from CSV columns, and from COCO's and YOLO's keypoints."""

import json

import numpy as np
import pytest
from PIL import Image

from cascadec_core.errors import CascadecError
from cascadec_trainer.datasets import read_dataset
from support.annotations import put, put_images
from support.commands import succeed

POINTS = (("left_eye", 144, 65), ("tip", 156.5, 70))
BOX = "a.png,140,60,20,30"


@pytest.fixture
def read(tmp_path):
    """The dataset of an annotation file for a.png, which is 200x100."""
    put_images(tmp_path, "a.png", size=(200, 100))
    return lambda name, text: read_dataset(put(tmp_path / name, text))


def landmarks(dataset):
    return [box.landmarks for item in dataset.items for box in item.boxes]


def coco(keypoints, names=None, size=(200, 100), file="a.png"):
    note = {"image_id": 1, "category_id": 1, "bbox": [10, 6, 20, 30], "keypoints": keypoints}
    image = {"id": 1, "file_name": file, "width": size[0], "height": size[1]}
    category = {"id": 1, "name": "nut", "keypoints": names}
    return json.dumps({"images": [image], "annotations": [note], "categories": [category]})


@pytest.mark.parametrize(
    "text",
    [
        f"image,x,y,w,h,left_eye_x,left_eye_y,tip_x,tip_y\n{BOX},144,65,156.5,70",
        f"image,x,y,w,h,Left Eye X,tip.y,LEFT-EYE-Y (px),tip.x\n{BOX},144,70,65,156.5",
        f"image,x,y,w,h,tip_x,tip_y,left_eye_x,left_eye_y\n{BOX},156.5,70,144,65",
        "image;x;y;w;h;left_eye_x;left_eye_y;tip_x;tip_y\na.png;140;60;20;30;144;65;156,5;70",
        "image,cx,cy,w,h,left_eye_x,left_eye_y,tip_x,tip_y\na.png,.75,.75,.1,.3,.72,.65,.7825,.7",
    ],
)
def test_a_pair_of_columns_is_a_landmark_and_no_tag(read, text):
    dataset = read("t.csv", text)
    assert landmarks(dataset) == [POINTS] and not dataset.items[0].tags


@pytest.mark.parametrize("cells", [",", "NA,NA", "-1,-1", "0,0"])
def test_an_unlabelled_point_is_left_out(read, cells):
    header = "image,x,y,w,h,tip_x,tip_y"
    text = f"{header}\n{BOX},{cells}\n{header}\na.png,140,61,20,30,0,70"
    assert landmarks(read("t.csv", text)) == [(), (("tip", 0, 70),)]


@pytest.mark.parametrize(
    "header",
    [
        "center_x,center_y,w,h,bbox_center_x,bbox_center_y",
        "bbox_x,bbox_y,bbox_w,bbox_h,center_x,center_y",
        "x,y,w,h,min_x,min_y",
        "x,y,w,h,max_x,max_y",
        "x,y,w,h,tip_x,other_y",
    ],
)
def test_the_columns_of_the_box_are_no_landmark(read, header):
    assert landmarks(read("t.csv", f"image,{header}\n{BOX},150,75")) == [()]


def test_pairs_that_hold_no_pixels_stay_tags(read):
    dataset = read("t.csv", f"image,x,y,w,h,site_x,site_y,gaze_x,gaze_y\n{BOX},A,B,.2,-.4")
    assert landmarks(dataset) == [()] and dataset.items[0].tags["site_y"] == "B"
    (problem,) = dataset.problems
    assert "gaze_x and gaze_y seem to be shares" in problem.message


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        (f"\n{BOX},5,\n{BOX},5,5", "line 2: the landmark tip has no tip_y"),
        (f"\n{BOX},five,5\n{BOX},5,5", "line 2: tip_x is 'five'"),
        (f",Tip X\n{BOX},5,5,6", "two columns named tip_x"),
    ],
)
def test_a_bad_landmark_is_named(read, rest, message):
    with pytest.raises(CascadecError, match=message):
        read("t.csv", f"image,x,y,w,h,tip_x,tip_y{rest}")


def test_coco_keypoints(read):
    values = [144, 65, 2, 9, 9, 0, 156.5, 70, 1]
    assert landmarks(read("c.json", coco(values, ["left_eye", "ear", "tip"]))) == [POINTS]
    assert landmarks(read("c.json", coco(values))) == [
        (("point_1", 144, 65), ("point_3", 156.5, 70))
    ]
    assert landmarks(read("c.json", coco(values, ["b", "ear", "a"])))[0][0] == ("a", 156.5, 70)
    assert landmarks(read("c.json", coco(None, ["tip"]))) == [()]


@pytest.mark.parametrize("values", [[1, 2], [1, 2, 2] * 2, [[1, 2, 2]], [1e9, 2, 2]])
def test_bad_coco_keypoints_are_reported_and_the_box_is_kept(read, values):
    dataset = read("c.json", coco(values, ["tip"]))
    assert landmarks(dataset) == [()] and "keypoints are left out" in dataset.problems[0].message


@pytest.mark.parametrize(
    ("rest", "settings"),
    [
        (".72 .65 2 .5 .5 0 .7825 .7 1", "kpt_names: {0: [left_eye, ear, tip], 1: [a, b, c]}"),
        (".72 .65 0 0 .7825 .7", "kpt_shape: [3, 2]\nkpt_names: {nut: [left_eye, ear, tip]}"),
        (".72 .65 .9 .7825 .7 .8", "kpt_shape: [2, 3]\nkpt_names: [left_eye, tip]"),
    ],
)
def test_yolo_keypoints(read, tmp_path, rest, settings):
    put(tmp_path / "data.yaml", f"names: [nut]\n{settings}")
    assert landmarks(read("a.txt", f"0 .75 .75 .1 .3 {rest}")) == [POINTS]


def test_yolo_keypoints_without_names_are_numbered(read):
    assert landmarks(read("a.txt", "0 .75 .75 .1 .3 0 0 0 .72 .65 2")) == [(("point_2", 144, 65),)]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("kpt_shape: [1, 2]", "144 is not a share"),
        ("kpt_shape: [1, 2]\nkpt_names: [a, b]", "1 keypoints, and 2 names"),
        ("kpt_shape: [2, 1]", "kpt_shape must be"),
    ],
)
def test_bad_yolo_keypoints_are_named(read, tmp_path, settings, message):
    put(tmp_path / "data.yaml", f"names: [nut]\n{settings}")
    with pytest.raises(CascadecError, match=message):
        read("a.txt", "0 .75 .75 .1 .3 144 65")


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_a_landmark_drawn_without_exif_rotation_stays_on_its_pixel(tmp_path, orientation):
    stored, exif = np.zeros((40, 64), np.uint8), Image.Exif()
    stored[9, 17], exif[0x0112] = 255, orientation
    Image.fromarray(stored).save(tmp_path / "b.png", exif=exif)
    text = coco([17.5, 9.5, 2], ["tip"], (64, 40), "b.png")
    (item,) = read_dataset(put(tmp_path / "c.json", text)).items
    ((y, x),) = np.argwhere(item.load())
    assert item.boxes[0].landmarks == (("tip", x + 0.5, y + 0.5),)


def test_inspect_counts_them(read, tmp_path):
    read("t.csv", f"image,x,y,w,h,tip_x,tip_y,ear_x,ear_y\n{BOX},5,5,6,6\na.png,1,1,9,9,5,5,,")
    assert "landmarks\n      2  tip\n      1  ear" in succeed("inspect", tmp_path / "t.csv")
