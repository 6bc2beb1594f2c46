"""Each form's own rules, and that the forms agree."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from cascadec_core.errors import CascadecError
from cascadec_trainer.datasets import Box, Item, read_dataset
from support import annotations as forms
from support.annotations import WRITERS, put, put_images


def boxes_of(dataset):
    return {item.name: item.boxes for item in dataset.items}


@pytest.mark.parametrize("write", WRITERS)
def test_the_same_boxes_give_equal_items_in_every_form(tmp_path, scenes, write):
    if write is forms.write_info:
        scenes = {n: tuple(replace(b, label="") for b in boxes) for n, boxes in scenes.items()}
    path = write(tmp_path, {name: boxes[::-1] for name, boxes in reversed(scenes.items())})
    expected = tuple(Item(tmp_path / "images" / name, boxes) for name, boxes in scenes.items())
    for dataset in (read_dataset(path), read_dataset(tmp_path)):
        assert dataset.items == expected
        assert (dataset.form, dataset.problems, dataset.crops) == (WRITERS[write], (), False)


@settings(max_examples=40)
@given(st.lists(st.integers(4, 900), min_size=4, max_size=4), st.sampled_from([4, 6, 17]))
def test_yolo_rounding_is_undone(tmp_path, scenes, halves, decimals):
    box = Box(*(half / 2 for half in halves), "cone")
    dataset = read_dataset(forms.write_yolo(tmp_path, {"empty.png": [box]}, decimals))
    assert boxes_of(dataset)["empty.png"] == (box,)


@pytest.mark.parametrize("write", [forms.write_csv, forms.write_coco, forms.write_voc])
def test_ignored_boxes_are_marked_and_sizeless_ones_reported(tmp_path, scenes, write):
    crowd = Box(1, 2, 30, 40, "cone", ignore=True)
    dataset = read_dataset(write(tmp_path, {"empty.png": [crowd, Box(9, 9, 0, 5, "cone")]}))
    assert boxes_of(dataset) == {"empty.png": (crowd,)} and dataset.labels == ()
    problem = dataset.problems[0]
    assert "no size" in problem.message
    assert problem.line == {"csv": 3, "coco": 28, "voc": 4}[dataset.form]


@pytest.mark.parametrize("write", [write for write in WRITERS if write is not forms.write_yolo])
def test_an_unmentioned_image_is_not_taken_for_empty(tmp_path, scenes, write):
    put_images(tmp_path / "images", "x.png", "y.png")
    dataset = read_dataset(write(tmp_path, scenes))
    assert list(boxes_of(dataset)) == list(scenes)
    (problem,) = dataset.problems
    assert problem.file.name == "x.png" and "2 such images" in problem.message


@pytest.mark.parametrize("write", WRITERS)
def test_missing_images_give_one_message(tmp_path, scenes, write, monkeypatch):
    path = write(tmp_path, scenes)
    for name in ("a b.png", "café.png"):
        (tmp_path / "images" / name).unlink()
    monkeypatch.chdir(tmp_path.parent)
    path = path.relative_to(tmp_path.parent)
    with pytest.raises(CascadecError, match=r"line \d+: the image '.*a.+b.*' is missing \(2 miss"):
        read_dataset(path)
    lenient = read_dataset(path, strict=False)
    assert list(boxes_of(lenient)) == ["empty.png"] and len(lenient.problems) == 1


@pytest.mark.parametrize(
    "write",
    [
        forms.write_coco,
        forms.write_voc,
        forms.write_cvat,
        forms.write_labelme,
        forms.write_label_studio,
    ],
)
@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_boxes_drawn_without_exif_rotation_still_frame_the_object(tmp_path, write, orientation):
    stored = np.zeros((40, 64), np.uint8)
    stored[8:16, 16:40] = 255
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(stored).save(put(tmp_path / "images/a.jpg", b""), exif=exif)
    (item,) = read_dataset(write(tmp_path, {"a.jpg": [Box(16, 8, 24, 8)]}, (64, 40))).items
    rows, columns = np.nonzero(item.load() > 128)
    upright = Box(int(columns.min()), int(rows.min()), 8, 24)
    assert item.boxes == (upright,)
    assert read_dataset(write(tmp_path, {"a.jpg": [upright]}, (40, 64))).items == (item,)


def test_an_image_resized_after_labelling_is_named(tmp_path, scenes):
    with pytest.raises(CascadecError, match=r"a b.png is 641x479, but .* drawn on 1282x958"):
        read_dataset(forms.write_voc(tmp_path, scenes, (1282, 958)))


def test_voc_takes_neither_parts_nor_a_stale_file_name(tmp_path):
    put_images(tmp_path, "new.png", "old.png")
    corners = "<bndbox><xmin>{0}</xmin><ymin>{0}</ymin><xmax>{1}</xmax><ymax>{1}</ymax></bndbox>"
    put(
        tmp_path / "new.xml",
        f"<annotation><filename>old.png</filename><object><name>man</name>{corners.format(1, 9)}"
        f"<part><name>head</name>{corners.format(2, 3)}</part></object>"
        f"<object>{corners.format(5, 5)}</object></annotation>",
    )
    assert boxes_of(read_dataset(tmp_path)) == {"new.png": (Box(0, 0, 9, 9, "man"),)}


def test_yolo_splits_polygons_and_name_lists(tmp_path):
    for split in ("train", "val", "spare"):
        put_images(tmp_path / "images" / split, f"{split}.png", size=(100, 50))
        put(tmp_path / f"labels/{split}/{split}.txt", "1 0.1 0.2 0.5 0.2 0.3 0.8\r\n")
    settings = put(tmp_path / "set.yml", "train: images/train\nval: images/val\nnames: {1: on}")
    box = (Box(10, 10, 40, 30, "on"),)
    assert boxes_of(read_dataset(settings)) == {"train.png": box, "val.png": box}
    assert boxes_of(read_dataset(tmp_path / "images/val")) == {"val.png": box}
    put(tmp_path / "labels/val/classes.txt", "bolt\nhex nut\n")
    assert read_dataset(tmp_path / "labels/val").labels == ("hex nut",)


@pytest.mark.parametrize("shape", [(24, 24), (16, 48), (40, 20)])
def test_a_vec_recovers_its_shape(tmp_path, shape):
    noise = np.random.default_rng(1).integers(0, 256, (12, 6, 6), np.uint8)
    samples = [np.asarray(Image.fromarray(n).resize(shape[::-1])) for n in noise]
    dataset = read_dataset(forms.write_vec(tmp_path / "p.vec", samples))
    assert dataset.crops and dataset.items[11].name == "p.vec#11"
    assert np.array_equal([item.load() for item in dataset.items], samples)
    assert dataset.items[0].boxes == (Box(0, 0, *shape[::-1]),)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "\n0 50 50 20 20", "line 2: 50 is not a share"),
        ("a.txt", "0 .5 .5 .2 .2 .9", "line 1: the line has 6 values"),
        ("a.txt", "cat .5 .5 .2 .2", "the class is 'cat'"),
        ("info.dat", "a.png 2 1 1 5 5", "line 1: the count is 2, but 4 numbers"),
        ("bg.txt", "a.png", "can only be backgrounds"),
        ("notes.txt", "hello", "is not COCO"),
        ("a.xml", "<annotation>\n<object>", "line 2: not valid XML"),
        ("a.xml", "<annotation>" * 100, "nested past the limit"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY e "e">]><annotation/>', "entities"),
        ("a.json", '{"images": []}', "missing required field `annotations`"),
        ("a.json", '{"images":[],"annotations":[\n{"image_id":7,"bbox":[1,1,5,5]}]}', "2: no im"),
        pytest.param("a.json", '{"info":' + "[" * 100_000, "nested too deeply", id="deep"),
        ("data.yaml", "names: " + "[" * 100, "nested past the limit"),
        pytest.param("data.yaml", " " * (2**20 + 1), "limit of 1 MiB", id="large"),
        ("p.vec", b"\xff\xff\xff\x7f\x90\x01\0\0\0\0\0\0", "ends after 0"),
    ],
)
def test_faults_are_named(tmp_path, name, content, message):
    put_images(tmp_path, "a.png")
    with pytest.raises(CascadecError, match=f"{name}.*{message}"):
        read_dataset(put(tmp_path / name, content))
