"""Folders of crops and single pictures, where the object is the whole image."""

from collections.abc import Sequence
from pathlib import Path

from cascadec_trainer.datasets.records import Box, Item, Problem
from cascadec_trainer.errors import CascadecError
from cascadec_trainer.images import read_header

# Sub-folders with these names sort the files without saying what is in them.
_NOT_LABELS = {"train", "training", "val", "valid", "validation", "test", "testing", "images"}
_NOT_OBJECTS = {"neg", "negative", "negatives", "bg", "background", "backgrounds"}


def read_crops(folder: Path, images: Sequence[Path]) -> tuple[list[Item], list[Problem]]:
    items, problems = [], []
    for path, label in zip(images, _labels(folder, images), strict=True):
        try:
            header = read_header(path)
        except CascadecError as error:
            problems.append(unreadable(path, error))
        else:
            items.append(Item(path, (whole(header.width, header.height, label),)))
    return items, problems


def whole(width: int, height: int, label: str = "") -> Box:
    return Box(0.0, 0.0, float(width), float(height), label)


def unreadable(image: Path, error: CascadecError) -> Problem:
    return Problem(image, None, str(error).removeprefix(f"{image}: "), fatal=True)


def _labels(folder: Path, images: Sequence[Path]) -> list[str]:
    """Sub-folders are labels when every image is under just one name, and there are several."""
    names = {}
    for parent in dict.fromkeys(image.parent for image in images):
        parts = parent.relative_to(folder).parts
        if _NOT_OBJECTS.intersection(map(str.lower, parts)):
            raise CascadecError(
                f"{parent} seems to hold backgrounds, not objects; "
                "name the folder of objects alone, and give this one as backgrounds"
            )
        names[parent] = tuple(p for p in parts if p.lower() not in _NOT_LABELS and not p.isdigit())
    distinct = set(names.values())
    if len(distinct) < 2 or any(len(name) != 1 for name in distinct):
        return [""] * len(images)
    return [names[image.parent][0] for image in images]
