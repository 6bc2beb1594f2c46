"""Folders of crops and single pictures, where the object is the whole image."""

import re
from collections.abc import Sequence
from pathlib import Path

from cascadec_core.errors import CascadecError
from cascadec_core.images import read_header
from cascadec_trainer.datasets.records import Box, Item, Problem
from cascadec_trainer.datasets.splits import split_named

_NOT_OBJECTS = {"neg", "negative", "negatives", "bg", "background", "backgrounds"}
_MASKS = re.compile(r"(.*[ _-]|ped)?masks|annotations?|labels|segmentation(class|object)", re.I)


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
        names[parent] = tuple(filter(_may_be_label, parts))
    _refuse_masks(folder, images)
    distinct = set(names.values())
    if len(distinct) < 2 or any(len(name) != 1 for name in distinct):
        return [""] * len(images)
    return [names[image.parent][0] for image in images]


def _may_be_label(name: str) -> bool:
    """Some sub-folders sort the files without saying what is in them."""
    return not (name.isdigit() or name.lower() == "images" or split_named(name))


def _refuse_masks(folder: Path, images: Sequence[Path]) -> None:
    """A folder such as masks/ whose pictures are named after the others holds no crops."""
    parents = {image.parent for image in images}
    drawn = {p for p in parents if any(map(_MASKS.fullmatch, p.relative_to(folder).parts))}
    photos = {image.stem for image in images if image.parent not in drawn} if drawn else set()
    masks = [image for image in images if image.parent in drawn] if photos else []
    for mask in masks:
        if mask.stem.removesuffix("_mask") in photos:
            raise CascadecError(
                f"{mask} seems to be a photo's mask, and masks are not read; "
                "export boxes, or name the folder of crops alone"
            )
