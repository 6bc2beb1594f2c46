"""YOLO: a text file for each image, with centres and sizes as shares of the image."""

import os
import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import yaml

from cascadec_trainer.datasets.locating import Locator
from cascadec_trainer.datasets.parsing import (
    Findings,
    Malformed,
    Mention,
    number,
    parse_rows,
    quoted,
    read_head,
    read_lines,
    read_text,
    sized_box,
)
from cascadec_trainer.errors import CascadecError
from cascadec_trainer.images import read_header
from cascadec_trainer.limits import MAX_NESTING, MAX_YAML_BYTES

NAME_LISTS = ("classes.txt", "obj.names", "classes.names", "_darknet.labels")
SETTINGS = (".yaml", ".yml")
_HAS_NAMES = re.compile(r"^\W{0,9}names\W?\s?:", re.MULTILINE)
_MOST_SHARE = 2  # a box may pass the image's edge, but larger numbers are surely pixels
_FEWEST_DECIMALS = 4  # a shorter number, such as 0.25, is exact


def read_yolo(file: Path, locator: Locator) -> Findings:
    if (image := locator.partner(file)) is None:
        yield Mention(f"{file.stem}.*", 1)
        return
    try:
        header = read_header(image)
    except CascadecError as error:
        raise Malformed(str(error)) from error
    if file.parent not in locator.class_names:
        locator.class_names[file.parent] = _class_names(file, locator)
    names = locator.class_names[file.parent]

    def parse(line: int, text: str) -> Iterator[Mention]:
        kind, *words = text.split()
        if len(words) < 4 or len(words) % 2:
            raise Malformed(
                f"the line has {len(words) + 1} values; write class, centre x, centre y, "
                "width and height, or a class and a polygon"
            )
        index = number(kind, "the class")
        if not index.is_integer() or index < 0:
            raise Malformed(f"the class is {quoted(kind)}, which is not a whole number from 0")
        shares = [number(word, "a value") for word in words]
        if (most := max(map(abs, shares))) > _MOST_SHARE:
            raise Malformed(f"{most:g} is not a share of the image; divide pixels by its size")
        decimals = max(_FEWEST_DECIMALS, *map(_decimals, shares))
        x, w = _span(shares[0::2], header.width, decimals)
        y, h = _span(shares[1::2], header.height, decimals)
        label = names.get(int(index), str(int(index)))
        yield Mention(str(image), line, sized_box((x, y, w, h), label))

    yield Mention(str(image), 1)
    yield from parse_rows(file, read_lines(file), parse)


def split_folders(settings: Path) -> list[Path]:
    """The image folders that a data.yaml names, if they are all on this machine."""
    values = _read_settings(settings)
    root = settings.parent / next(iter(_strings(values.get("path"))), "")
    names = [name for split in ("train", "val", "test") for name in _strings(values.get(split))]
    folders = [Path(os.path.normpath(root / name)) for name in names]
    return folders if all(map(os.path.isdir, folders)) else []


def _decimals(share: float) -> int:
    return -int(Decimal(repr(share)).as_tuple().exponent)


def _span(shares: list[float], side: int, decimals: int) -> tuple[float, float]:
    """A start and a length in pixels, from a centre and a length or from a polygon's points."""
    if len(shares) == 2:
        start, length = shares[0] - shares[1] / 2, shares[1]
    else:
        start, length = min(shares), max(shares) - min(shares)
    slack = side * 10.0**-decimals
    return _roundest(start * side, slack), _roundest(length * side, slack)


def _roundest(pixels: float, slack: float) -> float:
    """Undoes the rounding of the shares: the roundest number that they could have come from."""
    return next((r for r in (round(pixels), round(pixels, 1)) if abs(r - pixels) < slack), pixels)


def _class_names(file: Path, locator: Locator) -> dict[int, str]:
    """The names nearest to a label file, which may lie as deep as labels/train/."""
    for folder in file.parents[:3]:
        for source in (folder / name for name in locator.names_in(folder)):
            try:
                if source.name.lower() in NAME_LISTS:
                    return dict(enumerate(map(str.strip, read_text(source).strip().splitlines())))
                if source.suffix.lower() in SETTINGS and _HAS_NAMES.search(read_head(source)):
                    return _listed_names(_read_settings(source).get("names"))
            except Malformed as error:
                raise error.within(source) from error
    return {}


def _listed_names(names: Any) -> dict[int, str]:
    if not isinstance(names, dict):
        return dict(enumerate(_strings(names)))
    return {int(number(key, "a class")): n for key, name in names.items() for n in _strings(name)}


def _strings(value: Any) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [value for value in values if isinstance(value, str) and value]


def _read_settings(file: Path) -> dict[str, Any]:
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
