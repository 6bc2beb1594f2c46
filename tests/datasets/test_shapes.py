"""The boxes that each tool's shapes give."""

import json
from dataclasses import replace

import pytest

from cascadec_core.errors import CascadecError
from cascadec_trainer.datasets import Box, read_dataset
from support.annotations import put, put_images

BOX = Box(140, 60, 20, 30, "nut")
POLYGON = [[150, 60], [160, 70], [140, 90]]


@pytest.fixture
def read(tmp_path):
    """The boxes of each image, given an annotation file for a.png, which is 200x100."""
    put_images(tmp_path, "a.png", size=(200, 100))

    def boxes(name, content):
        file = put(tmp_path / name, content if isinstance(content, str) else json.dumps(content))
        return [item.boxes for item in read_dataset(file).items]

    return boxes


def coco(*annotations):
    notes = [{"image_id": 1, "category_id": "nut", **note} for note in annotations]
    return {"images": [{"id": 1, "file_name": "a.png"}], "annotations": notes}


@pytest.mark.parametrize(
    "note",
    [
        {"bbox": [135, 65, 30, 20], "attributes": {"rotation": 90}},
        {"bbox": [140, 60, 20, 30], "iscrowd": 1, "segmentation": {"counts": [1]}},
        {"bbox": [], "segmentation": [[150, 60, 160, 70], [140, 90]], "attributes": []},
    ],
)
def test_coco(read, note):
    assert read("boxes.json", coco(note)) == [(BOX,)]


def test_a_mask_of_cvat_is_no_crowd_but_one_of_coco_is(read):
    mask = {"bbox": [1, 1, 5, 5], "iscrowd": 1, "segmentation": {"counts": [1]}}
    drawn = mask | {"bbox": [2, 2, 5, 5], "attributes": {"occluded": False}}
    (boxes,) = read("boxes.json", coco(mask, drawn, {"bbox": [3, 3, 5, 5]}))
    assert [box.ignore for box in boxes] == [True, False, False]


def test_voc_as_cvat_turns_it(read):
    corners = "<xmin>136</xmin><ymin>66</ymin><xmax>165</xmax><ymax>85</ymax>"
    turn = "<attribute><name>rotation</name><value>90.0</value></attribute>"
    thing = f"<name>nut</name><bndbox>{corners}</bndbox><attributes>{turn}</attributes>"
    assert read("a.xml", f"<annotation><object>{thing}</object></annotation>") == [(BOX,)]


@pytest.mark.parametrize(
    "shapes",
    [
        '<box label="nut" xtl="135" ytl="65" xbr="165" ybr="85" rotation="270"/><tag label="x"/>',
        '<ellipse label="nut" cx="150" cy="75" rx="15" ry="10" rotation="90"/>',
        '<mask label="nut" rle="0, 600" left="140" top="60" width="20" height="30"/>',
        '<polygon label="nut" points="150,60;160,70;140,90"/><points points="1,1"/>',
        '<polygon label="nut" points="150,60;160,70;150,70" group_id="3"/>'
        '<polygon label="nut" points="140,80;145,90;140,90" group_id="3"/>',
    ],
)
def test_cvat(read, shapes):
    text = f'<annotations><image name="a.png">{shapes}</image></annotations>'
    assert read("annotations.xml", text) == [(BOX,)]


def test_cvat_video(read, tmp_path):
    put_images(tmp_path / "images", *(f"frame_00000{n}.PNG" for n in (0, 2, 4)), size=(200, 100))
    meta = "<meta><job><start_frame>0</start_frame><stop_frame>4</stop_frame></job></meta>"
    box = '<box frame="{}" outside="{}" xtl="140" ytl="60" xbr="160" ybr="90"/>'
    track = f'<track label="nut">{box.format(2, 0)}{box.format(4, 1)}</track>'
    assert read("annotations.xml", f"<annotations>{meta}{track}</annotations>") == [(), (BOX,), ()]


@pytest.mark.parametrize(
    ("shapes", "box"),
    [
        ([{"shape_type": "rectangle", "points": [[160, 60], [140, 90]]}], BOX),
        ([{"points": POLYGON}, {"shape_type": "point", "points": [[1, 1]]}], BOX),
        ([{"points": POLYGON[:2], "group_id": 0}, {"points": POLYGON[1:], "group_id": 0}], BOX),
        ([{"shape_type": "mask", "points": [[140, 60], [159, 89]]}], BOX),
        ([{"shape_type": "circle", "points": [[50, 50], [53, 54]]}], Box(45, 45, 10, 10, "nut")),
        ([{"points": POLYGON, "label": "__ignore__"}], Box(140, 60, 20, 30, "__ignore__", True)),
    ],
)
def test_labelme(read, shapes, box):
    shapes = [{"label": "nut"} | shape for shape in shapes]
    assert read("a.json", {"shapes": shapes, "imagePath": "old.png"}) == [(box,)]


def test_an_image_with_only_points_is_not_taken_for_empty(read, tmp_path):
    put_images(tmp_path, "b.png")
    put(tmp_path / "b.json", '{"shapes": [{"shape_type": "point", "points": [[1, 1]]}]}')
    read("a.json", {"shapes": [], "imagePath": "a.png"})
    dataset = read_dataset(tmp_path)
    assert [item.name for item in dataset.items] == ["a.png"]
    assert "'point' shape gives no box" in dataset.problems[0].message


def task(*values, size=(200, 100), **more):
    sides = {"original_width": size[0], "original_height": size[1]}
    return {"result": [{"id": "r", "value": value, **sides} for value in values], **more}


PLACE = {"x": 70, "y": 60, "width": 10, "height": 30}
NUT = {"rectanglelabels": ["nut"]}


@pytest.mark.parametrize(
    "annotations",
    [
        [task({"x": 80, "y": 60, "width": 15, "height": 20, "rotation": 90} | NUT)],
        [task({"points": [[75, 60], [80, 70], [70, 90]], "polygonlabels": ["nut"]})],
        [task({"x": 75, "y": 75, "radiusX": 5, "radiusY": 15, "ellipselabels": ["nut"]})],
        [task(PLACE, PLACE | {"labels": ["nut"]}, {"choices": ["day"]})],
        [task(PLACE | NUT, size=(4000, 2000))],
        [task(), task(PLACE | NUT), task(was_cancelled=True)],
        [task(PLACE | NUT, ground_truth=True), task()],
    ],
)
def test_label_studio(read, annotations):
    tasks = [{"data": {"photo": "s3://b/a.png"}, "annotations": annotations}]
    tasks.append({"data": {"photo": "unlabelled.png"}, "annotations": [], "predictions": [task()]})
    assert read("tasks.json", tasks) == [(BOX,)]


@pytest.mark.parametrize(
    ("rest", "settings"),
    [
        (".72 .65 2 .78 .65 2", ""),
        (".72 .65 1 0 0 0", ""),
        (".72 .65 1", ""),
        ("17", ""),
        (".72 .65 .78 .65", "kpt_shape: [2, 2]"),
        (".72 .65 .9 .78 .65 .8", "kpt_shape: [2, 3]"),
    ],
)
def test_what_follows_a_yolo_box_is_no_polygon(read, tmp_path, rest, settings):
    put(tmp_path / "data.yaml", f"names: [nut]\n{settings}")
    ((box,),) = read("a.txt", f"0 .75 .75 .1 .3 {rest}")
    assert replace(box, landmarks=()) == BOX


def test_yolo_polygons_and_turned_boxes(read):
    assert read("a.txt", "0 .75 .6 .8 .7 .75 .9 .7 .8") == [(Box(140, 60, 20, 30, "0"),)]
    assert read("a.txt", "0 .5 .5 .9 .2 .95 .5 1 .9 .8 1") == [(Box(100, 20, 100, 80, "0"),)]


def test_a_yolo_row_must_have_the_stated_keypoints(read, tmp_path):
    put(tmp_path / "data.yaml", "names: [nut]\nkpt_shape: [2, 3]")
    with pytest.raises(CascadecError, match="7 values, but kpt_shape asks for 11"):
        read("a.txt", "0 .5 .5 .1 .1 .5 .5")
