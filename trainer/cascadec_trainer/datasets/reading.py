"""Reading a dataset, or backgrounds, from a file or a folder."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from cascadec_core.errors import CascadecError
from cascadec_core.image_files import by_folder, is_readable_name
from cascadec_trainer.datasets.assembly import assemble
from cascadec_trainer.datasets.crops import read_crops
from cascadec_trainer.datasets.forms import FOREIGN, KNOWN_FORMS, readers
from cascadec_trainer.datasets.locating import IMAGE_FOLDERS
from cascadec_trainer.datasets.opencv import read_list, read_vec
from cascadec_trainer.datasets.parsing import Malformed, in_all
from cascadec_trainer.datasets.records import Dataset, Item, Problem
from cascadec_trainer.datasets.splits import Splits
from cascadec_trainer.datasets.surveying import (
    Survey,
    annotations_above,
    state_listed_splits,
    survey,
    unread_annotations,
)


def read_dataset(path: str | Path, *, strict: bool = True) -> Dataset:
    """The labelled images at a path, in whichever form they are.

    Missing images and rows that cannot be read raise an error. Without `strict` they are left
    out and listed among the problems, and a list of backgrounds is read too.
    """
    found = survey(path := _absolute(path))
    if dataset := _read_annotated(found):
        return _finished(dataset, path, strict)
    if "vec" in found.forms:
        dataset = _read_vecs(found.forms["vec"])
    elif not path.is_dir() and "list" in found.forms:
        if not strict:
            return read_backgrounds(path, strict=False)
        raise CascadecError(f"{path} lists images without boxes, so it can only be backgrounds")
    elif unread := unread_annotations(found):
        raise _not_crops(unread)
    else:
        dataset = (path.is_dir() and _read_from_above(found)) or _read_as_crops(found)
    return _finished(dataset, path, strict)


def read_backgrounds(path: str | Path, *, strict: bool = True) -> Dataset:
    """Images to take negatives from. Any boxes in them are places to keep away from."""
    found = survey(path := _absolute(path))
    if dataset := _read_annotated(found, backgrounds=True):
        return _finished(dataset, path, strict)
    if "list" in found.forms and not found.images:
        items, problems = assemble(found.forms["list"], read_list, found.locator, found.splits)
        dataset = Dataset(tuple(items), "list", tuple(problems))
    elif "vec" in found.forms and not found.images:
        dataset = _read_vecs(found.forms["vec"])
        dataset = replace(dataset, items=tuple(replace(i, boxes=()) for i in dataset.items))
    else:
        images = _some(path, found.images)
        unreadable = _unreadable(images if path.is_dir() else ())
        items = [Item(image) for image in images if image not in unreadable]
        dataset = Dataset(tuple(items), "images", (*_not_converted(unreadable, fatal=True),))
    return _finished(replace(dataset, crops=False), path, strict)


def _absolute(path: str | Path) -> Path:
    """Links are followed, but for a file's own: its images lie beside the link."""
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        raise CascadecError(f"{path}: no such file or folder")
    path = Path(path)
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _read_annotated(
    found: Survey, backgrounds: bool = False, only: set[Path] | None = None
) -> Dataset | None:
    forms, by_form = found.forms, readers(found.classes)
    present = [form for form in by_form if form in forms]
    if not present:
        return None
    form, *others = present
    items, problems = assemble(forms[form], by_form[form], found.locator, found.splits)
    items = items if only is None else [item for item in items if item.path in only]
    problems += found.problems
    labelled = {item.path for item in items}
    folders = {} if found.listed else by_folder(labelled)
    beside = (
        folder / name
        for folder, names in folders.items()
        for name in found.locator.images_in(folder)
        if name not in names
    )
    unmentioned = {*found.images, *found.empty, *beside} - labelled
    unmentioned -= (unreadable := _unreadable(unmentioned))
    for other in others if unmentioned else ():
        more, _ = assemble(forms[other], by_form[other], found.locator, Splits(found.path))
        if any(item.path in unmentioned for item in more):
            raise CascadecError(
                f"{found.path} holds both {forms[form][0]} and {forms[other][0]}, "
                "which are in different forms; name the file or the sub-folder to read"
            )
    if form == "yolo" and (empty := unmentioned.intersection(found.empty)):
        message = "it has no label file, so it holds no object, as in YOLO"
        problems.append(Problem(min(empty), None, message + in_all(len(empty), "such images")))
        items += map(Item, empty)
        unmentioned -= empty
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
    problems += _not_converted(unreadable, fatal=False)
    state_listed_splits(found, items)
    return Dataset(tuple(found.splits.assign(items)), form, tuple(problems))


def _read_from_above(found: Survey) -> Dataset | None:
    """The images of a folder with their boxes, if a file beside the folder labels them."""
    forms = annotations_above(found)
    above = replace(found, forms=forms, listed=True)
    if (dataset := _read_annotated(above, only=set(found.images))) and dataset.items:
        return dataset
    if FOREIGN in forms and found.path.name.lower() in IMAGE_FOLDERS:
        raise _not_crops(forms[FOREIGN][0])
    return None


def _read_as_crops(found: Survey) -> Dataset:
    path = found.path
    items, problems = read_crops(path if path.is_dir() else path.parent, _some(path, found.images))
    state_listed_splits(found, items)
    form = "crops" if path.is_dir() else "picture"
    return Dataset(tuple(found.splits.assign(items)), form, tuple(problems), crops=True)


def _not_crops(file: Path) -> CascadecError:
    return CascadecError(
        f"{file} looks like annotations, but is not {KNOWN_FORMS}; "
        "convert it, or move it away if the images are crops"
    )


def _unreadable(images: Iterable[Path]) -> set[Path]:
    return {image for image in images if not is_readable_name(image.name)}


def _not_converted(images: set[Path], fatal: bool) -> Iterator[Problem]:
    for image in sorted(images):
        message = f"{image.suffix} pictures are not read; convert it to JPEG or PNG"
        yield Problem(image, None, message, fatal)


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
