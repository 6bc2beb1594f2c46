"""Which of a dataset's own splits each image is in."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from cascadec_core.image_files import by_folder
from cascadec_trainer.datasets.records import Item, Split

_WORDS = dict.fromkeys(("train", "training"), "train") | {"trainval": "trainval"}
_WORDS |= dict.fromkeys(("val", "valid", "validate", "validation"), "val")
_WORDS |= dict.fromkeys(("test", "testing"), "test")
# Words that say nothing of their own beside a split's, as in obj_train_data or instances_val2017.
_FILLER = re.compile(
    r"(image|img|photo|label|annotation|instance|split|list|file|set|dataset)s?"
    r"|data|obj|dev|coco|b?box(es)?|autosplit"
)
# For an image in several splits. A val that repeats train is only there because YOLO needs one.
_PRECEDENCE: dict[str, Split] = {"test": "test", "train": "train", "val": "val"}
_PRECEDENCE["trainval"] = "train"


def split_named(name: str) -> str:
    """train, val, test or trainval for a name that means only that, and otherwise nothing."""
    split, others = _parts(name)
    return split if all(map(_FILLER.fullmatch, others)) else ""


def _parts(name: str) -> tuple[str, list[str]]:
    """The one split that a name's words hold, if any, and its other words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?=set\b)", " ", name).lower()
    words = re.findall(r"[^\W\d_]+", re.sub(r"train[ _-]val", "trainval", spaced))
    splits = {_WORDS[word] for word in words if word in _WORDS}
    return splits.pop() if len(splits) == 1 else "", [w for w in words if w not in _WORDS]


class Splits:
    """Collects what a dataset says of its images. Only names below `root` count."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._stated: dict[Path, set[str]] = defaultdict(set)
        self._files: dict[Path, list[Path]] = {}

    def state(self, images: Iterable[Path], name: str) -> None:
        """The dataset says outright that these images are in the split of that name."""
        if split := split_named(name):
            for image in images:
                self._stated[image].add(split)

    def imply(self, images: Iterable[Path], place: Path) -> None:
        """The images are labelled in this file or folder, whose path may name their split."""
        self._files.setdefault(place, []).extend(images)

    def assign(self, items: Sequence[Item]) -> Sequence[Item]:
        folders = by_folder(item.path for item in items)
        named = self._named({*self._files, *folders})
        if not self._stated and len(set(named.values())) < 2:
            return items
        implied = defaultdict(set)
        for place, images in self._files.items():
            for image in images if named[place] else ():
                implied[image].add(named[place])
        splits = [
            _settled(
                self._stated.get(item.path) or implied.get(item.path) or {named[item.path.parent]}
            )
            for item in items
        ]
        if len(set(splits)) < 2:  # one split is not a division: it is what the user asked for
            return items
        if set(splits) == {"val", "test"}:  # val is all that there is to learn from
            splits = [None if split == "val" else split for split in splits]
        return [replace(item, split=split) for item, split in zip(items, splits, strict=True)]

    def _named(self, places: set[Path]) -> dict[Path, str]:
        """The split in the innermost name of each path that has one."""
        names = {place: self._names(place) for place in places}
        parts = {name: _parts(name) for path in names.values() for name in path}
        # cones_test is a split if there is a cones_train, but test_tubes alone is not.
        families: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for split, others in parts.values():
            families[*others] |= {split} - {""}
        splits = {
            name: split if len(families[*others]) > 1 else split_named(name)
            for name, (split, others) in parts.items()
        }
        return {
            place: next(filter(None, (splits[name] for name in reversed(path))), "")
            for place, path in names.items()
        }

    def _names(self, place: Path) -> tuple[str, ...]:
        if not place.is_relative_to(self._root):
            return ()
        return (place if place.is_dir() else place.with_suffix("")).relative_to(self._root).parts


def _settled(claims: set[str]) -> Split | None:
    return next((split for claim, split in _PRECEDENCE.items() if claim in claims), None)
