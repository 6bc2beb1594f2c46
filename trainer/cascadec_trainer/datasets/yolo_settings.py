"""What lies beside YOLO's label files: data.yaml, and lists of class names."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from cascadec_core.limits import MAX_NESTING, MAX_YAML_BYTES
from cascadec_trainer.datasets.locating import Locator
from cascadec_trainer.datasets.parsing import Malformed, number, read_head, read_text
from cascadec_trainer.datasets.splits import split_named

NAME_LISTS = ("classes.txt", "_classes.txt", "obj.names", "classes.names", "_darknet.labels")
SETTINGS = (".yaml", ".yml")
_HAS_NAMES = re.compile(r"^\W{0,9}names\W?\s?:", re.MULTILINE)


@dataclass(frozen=True)
class Classes:
    names: dict[int, str] = field(default_factory=dict)
    keypoint_values: int = 0  # that follow the box in each row
    keypoint_width: int = 3  # values of each: x, y, and perhaps a visibility
    keypoint_names: dict[str, list[str]] = field(default_factory=dict)  # by class; "" is for all


@dataclass(frozen=True)
class Entry:
    """A folder or a list of images that a data.yaml gives for a split."""

    split: str
    written: str
    place: Path | None  # None if it is not on this machine


@dataclass(frozen=True)
class Settings:
    file: Path
    classes: Classes
    entries: tuple[Entry, ...]


def read_settings(file: Path) -> Settings:
    try:
        values = _read_yaml(file)
        classes = _classes(values)
    except Malformed as error:
        raise error.within(file) from error
    root = next(iter(_strings(values.get("path"))), "").replace("\\", "/")
    entries = (
        _entry(file.parent, root, key, written)
        for key in ("train", "val", "valid", "validation", "test")
        for written in _strings(values.get(key))
    )
    return Settings(file, classes, tuple(entries))


def settings_in(folder: Path, locator: Locator) -> Path | None:
    """The folder's YAML file with class names. Of several, it is the one with the usual name."""
    files = [folder / name for name in locator.names_in(folder) if name.lower().endswith(SETTINGS)]
    files.sort(key=lambda file: file.stem.lower() not in ("data", "dataset"))
    return next((f for f in files if f.is_file() and _HAS_NAMES.search(read_head(f))), None)


def nearest_classes(file: Path, locator: Locator) -> Classes:
    """The classes nearest to a label file, which may lie as deep as labels/train/."""
    names: dict[int, str] = {}
    for folder in file.parents[:3]:
        if settings := settings_in(folder, locator):
            classes = read_settings(settings).classes
            return replace(classes, names=names or classes.names)
        for source in filter(None, (locator.entry(folder, name) for name in NAME_LISTS)):
            try:
                lines = map(str.strip, read_text(source).strip().splitlines())
            except Malformed as error:
                raise error.within(source) from error
            names = names or dict(enumerate(lines))
    return Classes(names)


def _classes(values: dict[str, Any]) -> Classes:
    shape = [number(text, "kpt_shape") for text in _strings(values.get("kpt_shape"))]
    if shape and (shape[0] < 0 or shape[1:] not in ([2], [3])):
        raise Malformed("kpt_shape must be the number of keypoints, and then 2 or 3")
    count, width = map(int, shape or (0, 3))
    given = values.get("kpt_names")
    by_class = given if isinstance(given, dict) else {"": given}
    point_names = {key: _strings(names) for key, names in by_class.items()}
    return Classes(_listed_names(values.get("names")), count * width, width, point_names)


def _entry(folder: Path, root: str, split: str, written: str) -> Entry:
    path = written.replace("\\", "/")
    # Roboflow writes ../train/images for a folder that is beside the file.
    for base in (folder / root, folder, folder / Path(root).name):
        for name in (path, path.removeprefix("../")):
            if os.path.exists(place := Path(os.path.normpath(base / name))):  # noqa: PTH110
                return Entry(split, written, place)
    for tail in _tails(path):
        if os.path.exists(folder.joinpath(*tail)):  # noqa: PTH110
            # A path from another machine is weaker evidence than the name of the folder here.
            named = next(filter(None, map(split_named, reversed(tail))), split)
            return Entry(named, written, folder.joinpath(*tail))
    return Entry(split, written, None)


def _tails(path: str) -> Iterator[list[str]]:
    """The path without more and more of its first folders, but never without its split's."""
    parts = [part for part in path.split("/") if part not in ("", ".", "..")][-MAX_NESTING:]
    named = (index for index, part in enumerate(parts) if split_named(part))
    for start in range(max(named, default=len(parts) - 1) + 1):
        yield parts[start:]


def _listed_names(names: Any) -> dict[int, str]:
    if not isinstance(names, dict):
        return dict(enumerate(_strings(names)))
    return {int(number(key, "a class")): n for key, name in names.items() for n in _strings(name)}


def _strings(value: Any) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [value for value in values if isinstance(value, str) and value]


def _read_yaml(file: Path) -> dict[str, Any]:
    text = read_text(file, MAX_YAML_BYTES)
    try:
        depth = 0
        for event in yaml.parse(text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_NESTING:
                raise Malformed(f"the YAML is nested past the limit of {MAX_NESTING} levels")
        # BaseLoader builds only text, so that classes named no, on or 007 keep their names.
        values = yaml.load(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise Malformed(f"not valid YAML: {error.problem}", line) from error
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise Malformed("not valid YAML: it holds a character that is not allowed") from error
    return values if isinstance(values, dict) else {}
