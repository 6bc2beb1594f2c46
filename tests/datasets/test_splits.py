"""A dataset's own splits, and the images that YOLO's settings and VOC's lists choose."""

import json

import pytest

from cascadec_core.errors import CascadecError
from cascadec_trainer.datasets import read_dataset
from support.annotations import WRITERS, put, put_images, write_coco, write_csv, write_voc
from support.commands import succeed

SPLITS = {"a": "train", "b": "val", "c": "test"}


def splits_of(path):
    return {item.path.stem: item.split for item in read_dataset(path).items}


def put_yolo(folder, *images):
    put_images(folder, *(f"{image}.png" for image in images))
    for image in images:
        put(folder / f"{image.replace('images', 'labels')}.txt", "0 .5 .5 .2 .2")


@pytest.mark.parametrize("write", WRITERS)
def test_folders_name_the_splits_in_every_form(tmp_path, scenes, write):
    root = tmp_path / "test"
    for stem, folder in zip(SPLITS, ("train", "valid", "test"), strict=True):
        put_images(root / folder / "images", f"{stem}.png")
        write(root / folder, {f"{stem}.png": scenes["a b.png"]})
    assert splits_of(root) == SPLITS
    assert splits_of(root / "test") == {"c": None}


@pytest.mark.parametrize(
    ("folders", "splits"),
    [
        (("Training/nut", "validation/nut", "testing/bolt"), SPLITS),
        (("trainset", "val2017", "TestImages"), SPLITS),
        (("nuts_train", "nuts_val", "nuts_test"), SPLITS),
        (("toy_train", "valve", "test_tube"), dict.fromkeys(SPLITS)),
        (("val", "val", "test"), {"a": None, "b": None, "c": "test"}),
    ],
)
def test_crops(tmp_path, folders, splits):
    put_images(tmp_path, *(f"{f}/{stem}.png" for f, stem in zip(folders, SPLITS, strict=True)))
    assert splits_of(tmp_path) == splits


@pytest.mark.parametrize(
    ("write", "name"), [(write_coco, "instances_{}2017.json"), (write_csv, "{}_labels.csv")]
)
def test_files_name_the_splits(tmp_path, write, name):
    for stem, split in SPLITS.items():
        put_images(tmp_path / "images", f"{stem}.png")
        file = write(tmp_path, {f"{stem}.png": []})
        file = file.rename(file.with_name(name.format(split)))
    write(tmp_path, {f"{stem}.png": [] for stem in SPLITS})
    if write is write_coco:
        put(file.with_name("captions_val2017.json"), '{"annotations": [{"image_id": 1}]}')
    assert splits_of(tmp_path) == SPLITS
    assert splits_of(file) == {"c": None}


def test_the_name_of_an_image_is_no_split(tmp_path):
    put_yolo(tmp_path, "train", "test")
    assert splits_of(tmp_path) == {"train": None, "test": None}


def test_splits_that_annotations_state(tmp_path):
    stated = {"a": "Training", "b": "validation", "c": "testing"}
    put_images(tmp_path, "a.png", "b.png", "c.png")
    rows = "".join(f"{stem}.png,,,,,{name}\n" for stem, name in stated.items())
    table = put(tmp_path / "test.csv", f"image,x,y,w,h,Split\n{rows}")
    files = [{"path": f"{s}.png", "category": n, "boundingBoxes": []} for s, n in stated.items()]
    impulse = put(tmp_path / "info.labels", json.dumps({"files": files}))
    assert splits_of(table) == splits_of(impulse) == SPLITS
    assert "splits   1 train, 1 val, 1 test\n" in succeed("inspect", table)


def test_cvat_subsets_may_share_names(tmp_path):
    put_images(tmp_path / "images", "Train/a.png", "Test/a.png")
    images = '<image name="a.png" subset="Train"/><image name="a.png" subset="Test"/>'
    dataset = read_dataset(put(tmp_path / "all.xml", f"<annotations>{images}</annotations>"))
    assert {i.path.parent.name: i.split for i in dataset.items} == {
        "Train": "train",
        "Test": "test",
    }


def test_voc_image_sets(tmp_path):
    put_images(tmp_path / "JPEGImages", "a.png", "b.png", "c.png")
    write_voc(tmp_path, {f"{stem}.png": [] for stem in SPLITS})
    lists = {"trainval": "a\r\nb", "val": "b", "test": "c.png", "nut_train": "a  1\nb -1"}
    for name, text in lists.items():
        put(tmp_path / f"ImageSets/Main/{name}.txt", text)
    put(tmp_path / "ImageSets/Segmentation/test.txt", "a")
    assert splits_of(tmp_path) == SPLITS
    assert splits_of(tmp_path / "ImageSets/Main/nut_train.txt") == {"a": None, "b": None}
    with pytest.raises(CascadecError, match=r"line 2: .* has no file for 'gone'"):
        read_dataset(put(tmp_path / "ImageSets/Main/train.txt", "a\ngone"))


@pytest.mark.parametrize(
    "settings",
    [
        "train: 1/images\nval: 2/images\ntest: 3/images",
        "train: ../1/images\nval: ../2/images\ntest: ../3/images",
        "path: /content/set\ntrain: [1/images]\nval: [1/images, 2/images]\ntest: 3\\images",
        "train: C:/set/1/images\nval: C:/set/2/images\ntest: C:/set/3/images",
        "train: 1/images\nval: test.txt\ntest: lists/3.txt",
    ],
)
def test_yolo_settings(tmp_path, settings):
    put_yolo(tmp_path, "1/images/a", "2/images/b", "3/images/c", "spare/images/d")
    if "test.txt" in settings:
        put(tmp_path / "test.txt", "./2/images/b.png")
        put(tmp_path / "lists/3.txt", "3/images/c.png")
    assert splits_of(put(tmp_path / "data.yaml", f"{settings}\nnames: [nut]")) == SPLITS
    assert splits_of(tmp_path) == SPLITS | {"d": None}


def test_yolo_lists_choose_the_images(tmp_path):
    put_yolo(tmp_path, "images/a", "images/b", "images/c")
    listing = put(tmp_path / "train.txt", "data/images/a.png")
    put(tmp_path / "valid.txt", "data/images/b.png")
    assert splits_of(tmp_path) == {"a": "train", "b": "val", "c": None}
    settings = put(tmp_path / "data.yaml", "train: train.txt")
    assert splits_of(settings) == splits_of(listing) == {"a": None}


def test_a_yolo_image_without_labels_is_empty_only_in_a_labelled_split(tmp_path):
    put_yolo(tmp_path, "images/train/a")
    put_images(tmp_path, "images/train/empty.png", "images/test/secret.png")
    assert list(splits_of(tmp_path)) == ["a"]
    text = "train: images/train\nval: images/val\ntest: images/test\nnames: [nut]"
    dataset = read_dataset(put(tmp_path / "data.yaml", text))
    assert {item.name: len(item.boxes) for item in dataset.items} == {"a.png": 1, "empty.png": 0}
    assert [p.file.name for p in dataset.problems] == ["data.yaml", "empty.png", "secret.png"]


def test_the_named_settings_give_the_names(tmp_path):
    put_yolo(tmp_path, "images/a")
    put(tmp_path / "labels/classes.txt", "dog")
    put(tmp_path / "notes.json", '{"categories": [{"id": 0, "name": "dog"}]}')
    assert read_dataset(tmp_path).labels == ("dog",)
    old = put(tmp_path / "a_old.yaml", "train: images\nnames: [cat]")
    new = put(tmp_path / "data.yaml", "train: images\nnames: [nut]")
    assert [read_dataset(p).labels for p in (old, new, tmp_path)] == [("cat",), ("nut",), ("nut",)]
