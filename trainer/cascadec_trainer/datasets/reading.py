"""Reading a dataset, or backgrounds, from a file or a folder."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from cascadec_trainer.datasets.assembly import assemble
from cascadec_trainer.datasets.crops import read_crops
from cascadec_trainer.datasets.forms import (
    BY_SUFFIX,
    DETECTIONS,
    FOREIGN,
    READERS,
    form_of,
    sort_by_form,
)
from cascadec_trainer.datasets.locating import Locator
from cascadec_trainer.datasets.opencv import read_vec
from cascadec_trainer.datasets.parsing import Malformed, in_all
from cascadec_trainer.datasets.records import Dataset, Item, Problem
from cascadec_trainer.datasets.yolo import SETTINGS, split_folders
from cascadec_trainer.errors import CascadecError
from cascadec_trainer.image_files import files_under, is_image_name

_KNOWN_FORMS = "COCO JSON, Pascal VOC, YOLO, Edge Impulse, OpenCV's info.dat or CSV"


def read_dataset(path: str | Path, *, strict: bool = True) -> Dataset:
    """The labelled images at a path, in whichever form they are.

    Missing images and rows that cannot be read raise an error. Without `strict` they are left
    out and listed among the problems, and a list of backgrounds is read too.
    """
    path, locator = _absolute(path), Locator()
    forms, images = _survey(path, locator)
    if dataset := _read_annotated(path, forms, images, locator):
        return _finished(dataset, path, strict)
    if "vec" in forms:
        dataset = _read_vecs(forms["vec"])
    elif not path.is_dir() and "list" in forms:
        if not strict:
            return read_backgrounds(path, strict=False)
        raise CascadecError(f"{path} lists images without boxes, so it can only be backgrounds")
    elif FOREIGN in forms:
        raise CascadecError(
            f"{forms[FOREIGN][0]} looks like annotations, but is not {_KNOWN_FORMS}; "
            "convert it, or move it away if the images are crops"
        )
    else:
        items, problems = read_crops(path if path.is_dir() else path.parent, _some(path, images))
        dataset = Dataset(tuple(items), "crops" if path.is_dir() else "picture", (*problems,), True)
    return _finished(dataset, path, strict)


def read_backgrounds(path: str | Path, *, strict: bool = True) -> Dataset:
    """Images to take negatives from. Any boxes in them are places to keep away from."""
    path, locator = _absolute(path), Locator()
    forms, images = _survey(path, locator)
    if dataset := _read_annotated(path, forms, images, locator, backgrounds=True):
        return _finished(dataset, path, strict)
    if "list" in forms and not images:
        items, problems = assemble(forms["list"], READERS["list"], locator)
        dataset = Dataset(tuple(items), "list", tuple(problems))
    elif "vec" in forms and not images:
        dataset = _read_vecs(forms["vec"])
        dataset = replace(dataset, items=tuple(replace(i, boxes=()) for i in dataset.items))
    else:
        dataset = Dataset(tuple(map(Item, _some(path, images))), "images")
    return _finished(replace(dataset, crops=False), path, strict)


def _absolute(path: str | Path) -> Path:
    """Links are followed, but for a file's own: its images lie beside the link."""
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        raise CascadecError(f"{path}: no such file or folder")
    path = Path(path)
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _survey(path: Path, locator: Locator) -> tuple[dict[str, list[Path]], list[Path]]:
    """The annotation files at a path, by form, and the images."""
    suffix = path.suffix.lower()
    if path.is_dir():
        return _survey_folders([path], locator)
    if suffix in SETTINGS:
        try:
            forms, images = _survey_folders(split_folders(path) or [path.parent], locator)
        except Malformed as error:
            raise error.within(path) from error
        if "yolo" not in forms:
            raise CascadecError(f"{path}: no YOLO label files are in its folders, or below it")
        return {"yolo": forms["yolo"]}, images
    form = form_of(path, locator)
    if form in (None, FOREIGN, DETECTIONS) and suffix in BY_SUFFIX:
        form = BY_SUFFIX[suffix]
    elif form == FOREIGN or (suffix == ".txt" and form not in READERS):
        raise CascadecError(f"{path} is not {_KNOWN_FORMS}, nor a list of images, in UTF-8")
    return ({form: [path]}, []) if form else ({}, [path])


def _survey_folders(
    folders: Iterable[Path], locator: Locator
) -> tuple[dict[str, list[Path]], list[Path]]:
    # Given images/, the labels/ beside it still count: whole photos must not pass for crops.
    folders = [f for folder in folders for f in (folder, *locator.annotation_folders(folder))]
    files = list(dict.fromkeys(file for folder in folders for file in files_under(folder)))
    return sort_by_form(files, locator), [file for file in files if is_image_name(file.name)]


def _read_annotated(
    path: Path,
    forms: dict[str, list[Path]],
    images: Sequence[Path],
    locator: Locator,
    backgrounds: bool = False,
) -> Dataset | None:
    present = [form for form in READERS if form in forms and form != "list"]
    if not present:
        return None
    form, *others = present
    items, problems = assemble(forms[form], READERS[form], locator)
    labelled = {item.path for item in items}
    folders = {image.parent for image in labelled}
    beside = (folder / name for folder in folders for name in locator.images_in(folder))
    unmentioned = {*images, *beside} - labelled
    if others and unmentioned:
        raise CascadecError(
            f"{path} holds both {forms[form][0]} and {forms[others[0]][0]}, "
            "which are in different forms; name the file or the sub-folder to read"
        )
    for other in (*others, FOREIGN, "vec"):
        if other in forms:
            message = f"not read, because the boxes come from {forms[form][0].name}"
            problems.append(Problem(forms[other][0], None, message))
    if backgrounds:
        # A sub-folder that no annotations reach is backgrounds on the user's word.
        plain = {image for image in unmentioned if image.parent not in folders}
        items += map(Item, plain)
        unmentioned -= plain
    if unmentioned:
        message = "no annotation was read for it, so it is not used"
        message += in_all(len(unmentioned), "such images")
        problems.append(Problem(min(unmentioned), None, message))
    return Dataset(tuple(items), form, tuple(problems))


def _read_vecs(files: Iterable[Path]) -> Dataset:
    items = []
    for file in files:
        try:
            items += read_vec(file)
        except Malformed as error:
            raise error.within(file) from error
    return Dataset(tuple(items), "vec", crops=True)


def _some(path: Path, images: list[Path]) -> list[Path]:
    if not images:
        raise CascadecError(f"{path}: the folder holds no images and no annotations")
    return images


def _finished(dataset: Dataset, path: Path, strict: bool) -> Dataset:
    fatal = [problem for problem in dataset.problems if problem.fatal]
    if strict and fatal:
        more = f"; `cascadec inspect` lists {len(fatal) - 1} more" if fatal[1:] else ""
        raise CascadecError(f"{fatal[0]}{more}")
    if not dataset.items and not fatal:
        raise CascadecError(f"{path} mentions no images")
    # By name first, so that the order does not depend on how a form lays out its folders.
    items = sorted(dataset.items, key=lambda item: (item.path.name, item.path.parts))
    return replace(dataset, items=tuple(items))
