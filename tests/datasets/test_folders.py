"""What a folder is taken to be, and where images are looked for."""

import pytest

from cascadec_core.errors import CascadecError
from cascadec_trainer.datasets import Box, read_backgrounds, read_dataset
from support.annotations import put, put_images, write_coco, write_csv, write_cvat, write_voc


def names_of(dataset):
    return [item.name for item in dataset.items]


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (["a.png", "b.png"], ("",)),
        (["nut/a.png", "bolt/b.png"], ("bolt", "nut")),
        (["train/nut/a.png", "val/bolt/b.png"], ("bolt", "nut")),
        (["train/a.png", "val/b.png"], ("",)),
        (["00/a.png", "01/b.png"], ("",)),
        (["nut/a.png", "b.png"], ("",)),
        (["nut/big/a.png", "bolt/b.png"], ("",)),
    ],
)
def test_crops_take_labels_only_from_clear_sub_folders(tmp_path, names, labels):
    put_images(tmp_path, *names, size=(48, 16))
    put(tmp_path / "README.txt", "See a.png first.")
    dataset = read_dataset(tmp_path)
    assert (dataset.form, dataset.crops, dataset.labels) == ("crops", True, labels)
    assert dataset.items[1].boxes == (Box(0, 0, 48, 16, labels[0]),)


def test_one_picture(tmp_path):
    put_images(tmp_path, "logo.png", "other.png", size=(48, 16))
    dataset = read_dataset(tmp_path / "logo.png")
    assert (dataset.form, dataset.crops, names_of(dataset)) == ("picture", True, ["logo.png"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", '{"labels": []}', "a.json looks like annotations"),
        ("ann/a.png.json", "{}", "a.png.json looks like annotations"),
        ("labelTxt/a.txt", "1 1 9 1 9 9 1 9 cone 0", "a.txt"),
        ("gt/gt.txt", "1,1,912,484,97,109,0,7,1", "gt.txt looks like annotations"),
        ("wider.txt", "a.png\n1\n1 1 5 5 0 0", "wider.txt looks like annotations"),
        ("boxes.csv", "a.png,1,1,5,5,cone", "boxes.csv looks like annotations"),
        ("truth.mat", "", "truth.mat looks like annotations"),
        ("labels.zip", "PK", "labels.zip looks like annotations"),
        ("data.yaml", "names: [cone]", "data.yaml looks like annotations"),
        ("masks/a.png", "", "masks are not read"),
        ("b.HEIC", "ftypheic", "b.HEIC: .* convert it"),
        ("_annotations.coco.json", "", "looks like annotations"),
        ("boxes.csv", "", "looks like annotations"),
        ("a.json", '{"images": [], "categories": [],\n}', "a.json, line 2: JSON is malformed"),
        ("boxes.xlsx", "PK", "looks like annotations"),
        ("boxes.csv", "image,x,y,w,h\na.png,1,1,5,5".encode("utf-16"), "not UTF-8"),
        ("negatives/b.png", "", "give this one as backgrounds"),
        ("b.png", "text", "b.png: not an image"),
    ],
)
def test_what_is_not_a_crop_is_not_taken_for_one(tmp_path, name, content, message):
    put_images(tmp_path, "a.png")
    put(tmp_path / name, content)
    with pytest.raises(CascadecError, match=message):
        read_dataset(tmp_path)


def test_splits_are_joined_but_detections_are_not(tmp_path):
    for split in ("train", "valid"):
        put_images(tmp_path / split / "images", f"{split}.png")
        write_coco(tmp_path / split, {f"{split}.png": []})
    put(tmp_path / "found.csv", "image,x,y,w,h,score\ntrain/images/train.png,1,1,5,5,9")
    dataset = read_dataset(tmp_path)
    assert names_of(dataset) == ["train.png", "valid.png"] and dataset.problems == ()


def test_two_files_must_agree_about_an_image(tmp_path, scenes):
    write_csv(tmp_path, {"empty.png": [Box(1, 1, 5, 5)]}).rename(tmp_path / "old.csv")
    write_csv(tmp_path, scenes)
    with pytest.raises(CascadecError, match=r"old.csv, line 2: empty.png has other boxes in"):
        read_dataset(tmp_path)


def test_of_two_forms_one_is_read_only_if_it_covers_every_image(tmp_path, scenes):
    write_voc(tmp_path, scenes)
    write_csv(tmp_path, scenes)
    assert "not read" in read_dataset(tmp_path).problems[0].message
    write_csv(tmp_path, {"empty.png": []})
    with pytest.raises(CascadecError, match="different forms; name the file"):
        read_dataset(tmp_path)


def test_a_folder_left_out_of_the_names_is_found_unless_two_fit(tmp_path):
    put_images(tmp_path, "one/1.png", "one/2.png", "two/1.png")
    info = put(tmp_path / "info.dat", "1.png 1 0 0 9 9\n2.png 1 0 0 9 9\n")
    assert {item.path.parent.name for item in read_dataset(info).items} == {"one"}
    put_images(tmp_path, "two/2.png")
    with pytest.raises(CascadecError, match=r"could be in .*one or in .*two"):
        read_dataset(info)


def test_a_namesake_does_not_stand_in_for_a_missing_image(tmp_path):
    put_images(tmp_path, "val/00/1.png")
    with pytest.raises(CascadecError, match=r"line 1: the image 'train/00/1\.png' is missing"):
        read_dataset(put(tmp_path / "info.dat", "train/00/1.png 0"))
    put_images(tmp_path, "2.png")
    with pytest.raises(CascadecError, match=r"the image '1\.png' is missing"):
        read_dataset(put(tmp_path / "info.dat", "1.png 0\n2.png 0"))
    with pytest.raises(CascadecError, match=r"one of .* is missing: there is only"):
        read_dataset(put(tmp_path / "info.dat", "/moved/00/1.png 0\n/moved/01/1.png 0"))


def test_backgrounds_keep_boxes_and_skip_images_left_unlabelled(tmp_path, scenes):
    write_csv(tmp_path, scenes)
    put_images(tmp_path, "images/unlabelled.png", "walls/wall.png")
    boxes = {item.name: item.boxes for item in read_backgrounds(tmp_path).items}
    assert boxes == scenes | {"wall.png": ()}


def test_backgrounds_from_a_folder_a_list_or_an_image(tmp_path):
    put_images(tmp_path, "neg/a b.png", "neg/deep/c.png")
    listing = put(tmp_path / "bg.txt", "neg\\deep\\c.png\r\n\r\n./neg/a b.png\r\n")
    dataset = read_backgrounds(tmp_path)
    assert names_of(dataset) == ["a b.png", "c.png"] and dataset.items[0].boxes == ()
    assert read_backgrounds(listing).items == dataset.items
    assert read_backgrounds(tmp_path / "neg/a b.png").items == dataset.items[:1]


@pytest.mark.parametrize("read", [read_dataset, read_backgrounds])
def test_nothing_to_read(tmp_path, read):
    with pytest.raises(CascadecError, match="holds no images"):
        read(tmp_path)
    with pytest.raises(CascadecError, match="gone: no such file"):
        read(tmp_path / "gone")


@pytest.mark.parametrize("write", [write_csv, write_cvat, write_coco])
def test_photos_keep_the_boxes_of_a_file_beside_their_folder(tmp_path, scenes, write):
    write(tmp_path, scenes)
    dataset = read_dataset(tmp_path / "images")
    assert {item.name: item.boxes for item in dataset.items} == scenes and not dataset.crops


def test_photos_are_not_crops_when_the_file_beside_their_folder_is_unknown(tmp_path, scenes):
    put(tmp_path / "boxes.json", '[{"image": "empty.png"}]')
    with pytest.raises(CascadecError, match=r"boxes\.json looks like annotations"):
        read_dataset(tmp_path / "images")


def test_crops_stay_crops_beside_the_labels_of_their_namesakes(tmp_path, scenes):
    write_csv(tmp_path, scenes)
    put_images(tmp_path / "cut", "empty.png")
    assert read_dataset(tmp_path / "cut").crops


@pytest.mark.parametrize(
    ("written", "real"),
    [
        ("a.png", "images/a.png"),
        ("a", "images/a.png"),
        ("photos/a.png", "photos/a.png"),
        ("..\\..\\media\\upload\\4\\ab12-a.png", "images/ab12-a.png"),
        ("images/4/0f3c9a1b-a.png", "images/a.png"),
        ("/data/upload/4/12345678-my_a_1.png", "data/my a (1).png"),
        ("/data/local-files/?d=sets%5Cmy%20a.png", "data/my a.png"),
        ("https://example.com/b/my%20a.png?key=x/y", "data/my a.png"),
    ],
)
def test_images_are_found_from_what_tools_write(tmp_path, written, real):
    put_images(tmp_path, real)
    table = put(tmp_path / "data/boxes.csv", f"image,x,y,w,h\n{written},1,1,5,5")
    assert read_dataset(table).items[0].path == tmp_path / real


@pytest.mark.parametrize(
    "names",
    [["20240101-a1.png"], ["a(1).png"], ["/upload/0f3c9a1b-a1.png", "/upload/1f3c9a1b-a1.png"]],
)
def test_a_similar_name_does_not_stand_in_for_a_missing_image(tmp_path, names):
    put_images(tmp_path, "a1.png")
    with pytest.raises(CascadecError, match="is missing"):
        read_dataset(put(tmp_path / "info.dat", "".join(f"{name} 0\n" for name in names)))


def test_a_picture_that_cannot_be_read_is_named_unless_it_was_converted(tmp_path, scenes):
    for name in ("new.heic", "empty.heic"):
        put(tmp_path / "images" / name, "ftypheic")
    with pytest.raises(CascadecError, match=r"new\.heic: .* convert it to JPEG or PNG$"):
        read_backgrounds(tmp_path)
    (problem,) = read_dataset(write_voc(tmp_path, scenes)).problems
    assert problem.file.name == "new.heic" and "convert it" in problem.message
