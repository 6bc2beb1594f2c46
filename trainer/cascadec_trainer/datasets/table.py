"""CSV: a row for each box, as scripts write it or as spreadsheets save it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from cascadec_core.limits import MAX_COORDINATE
from cascadec_trainer.datasets.columns import ANGLES, KNOWN, Columns, columns_of
from cascadec_trainer.datasets.keypoints import UNLABELLED
from cascadec_trainer.datasets.locating import Locator
from cascadec_trainer.datasets.parsing import (
    Findings,
    Malformed,
    Mention,
    flag,
    number,
    parse_rows,
    quoted,
    read_text,
    snap,
)
from cascadec_trainer.datasets.records import Box, Landmark, Problem
from cascadec_trainer.datasets.shapes import Bounds, around_points, paired
from cascadec_trainer.datasets.via import via_row

_HEADER_LINES = 20  # a title and notes may come before the header
_HEADER_CHARS = 1 << 16
_MOST_SHARE = 1.5  # a box may pass the image's edge
_NO_VALUE = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[,.]\d{3}")


def read_table(file: Path, _: Locator) -> Findings:
    text = read_text(file)
    if (header := find_header(text)) is None:
        raise Malformed("no header names the columns image,x,y,w,h (or image,xmin,ymin,xmax,ymax)")
    line, delimiter, columns = header
    for name, count in Counter(columns.names).items():
        if count > 1 and (name in KNOWN or name in columns.coordinates):
            raise Malformed(f"there are two columns named {name}", line)

    def read(columns: Columns, shares: bool) -> Findings:
        parse = partial(_parse_row, columns, doubtful, shares)
        return parse_rows(file, _rows(text, line, delimiter), parse)

    doubtful = _doubtful_mark(text, delimiter)
    # Shares under x and y may be of a corner or of the centre, so they are refused later.
    as_shares = read(replace(columns, landmarks=()), True)
    boxes = (found.box for found in as_shares if isinstance(found, Mention) and found.box)
    ends = (max(box.x + box.w, box.y + box.h) for box in boxes)
    shares = columns.layout in ("corners", "centre") and all(e <= _MOST_SHARE for e in ends)
    in_shares = _landmark_units(columns, _rows(text, line, delimiter))
    for name in (name for name, unit in in_shares.items() if unit != shares):
        units = ("pixels", "shares of the image")
        message = f"{name}_x and {name}_y seem to be {units[not shares]}, and the boxes are "
        yield Problem(file, line, f"{message}{units[shares]}; they are not read as a landmark")
    landmarks = tuple(name for name in columns.landmarks if in_shares.get(name) == shares)
    yield from read(replace(columns, landmarks=landmarks), shares)


def _landmark_units(columns: Columns, rows: Iterable[tuple[int, list[str]]]) -> dict[str, bool]:
    """Whether each pair of columns holds shares. A pair that holds no point is left out."""
    places = {name: index for index, name in enumerate(columns.names)}
    pending, units = list(columns.landmarks), {}
    for _, cells in rows if pending else ():
        for name in pending:
            with suppress(Malformed, IndexError):  # for the row's own turn to report
                x, y = cells[places[f"{name}_x"]], cells[places[f"{name}_y"]]
                if x and (point := (number(x, name), number(y, name))) not in UNLABELLED:
                    units[name] = max(map(abs, point)) <= _MOST_SHARE
        if not (pending := [name for name in pending if units.get(name, True)]):
            break
    return units


def find_header(text: str) -> tuple[int, str, Columns] | None:
    """The header's line, its delimiter, and its columns."""
    for line, content in enumerate(islice(io.StringIO(text, None), _HEADER_LINES), 1):
        for delimiter in ",;\t|":
            cells = next(csv.reader([content[:_HEADER_CHARS]], delimiter=delimiter), [])
            if columns := columns_of(cells):
                return line, delimiter, columns
    return None


def _doubtful_mark(text: str, delimiter: str) -> str:
    """The mark, if any, that may be grouping thousands in a number such as 1.234 or 1,234.

    It is the one that is unusual with this delimiter, unless a number shows it to be decimal.
    """
    mark = "." if delimiter == ";" else ","
    edge = '"' if delimiter == "," else re.escape(delimiter)
    numbers = re.findall(rf"{edge} *(-?\d+[{mark}]\d+)(?={edge}|\s|$)", text)
    return mark if all(map(_THOUSANDS.fullmatch, numbers)) else ""


def _rows(text: str, header_line: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    body = islice(io.StringIO(text, None), header_line, None)
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = header_line + 1
    try:
        for cells in reader:
            if any(cells := list(map(str.strip, cells))):
                yield line, cells
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise Malformed(f"the row is not valid CSV ({error}); check its quotes", line) from error


def _parse_row(
    columns: Columns, doubtful: str, shares: bool, line: int, cells: list[str]
) -> list[Mention]:
    if any(cells[len(columns.names) :]):
        raise Malformed(
            f"the row has {len(cells)} cells and the header {len(columns.names)}; "
            "put quotes round values that hold the delimiter"
        )
    row = dict(zip(columns.names, cells, strict=False))
    if not (image := row.get("image")):
        raise Malformed("the row names no image")
    if image.lower() == columns.image_heading and _is_header(cells, columns):
        return []  # the header again, where two files were joined
    if columns.layout == "via":
        return [via_row(image, line, row.get("region", ""), row.get("region_attributes", ""))]

    def value(name: str) -> float | None:
        if not (text := row.get(name)):
            return None
        if doubtful and doubtful in text and _THOUSANDS.fullmatch(text):
            raise Malformed(
                f"{name} is {quoted(text)}, which reads two ways; drop the {doubtful!r}"
            )
        return None if text.lower() in _NO_VALUE else number(text, name)

    def values(names: Sequence[str]) -> Sequence[float | None]:
        if doubtful != ".":  # plain numbers are read several times faster together
            try:
                plain = [float(row[name]) for name in names]
                if sum(map(abs, plain)) <= MAX_COORDINATE:
                    return plain
            except (KeyError, ValueError):
                pass
        return [value(name) for name in names]

    tags = {name: row[name] for name in columns.tags if name in row}
    mention = Mention(
        image, line, tags=tags, split=row.get(columns.split, "") if columns.split else ""
    )
    given = _listed(row.get("bbox", "")) if columns.layout == "list" else values(columns.box)
    numbers = [found for found in given if found is not None]
    if not numbers:
        return [mention]
    if len(numbers) < len(given):
        raise Malformed(f"the box has no {columns.box[given.index(None)]}")
    x, y, w, h = bounds = _bounds(columns.layout, numbers)
    if "image width" in row:
        width, height = value("image width") or 0, value("image height") or 0
        if max(abs(width - w), abs(height - h)) > 1:  # else they only repeat the box's size
            mention.size = width, height
    if not shares:
        x, y, w, h = map(snap, bounds)
    ignore = flag(row.get("ignore", "").replace("-1", ""), "ignore")  # Open Images' "unknown"
    landmarks = (
        _landmarks(columns.landmarks, values(columns.coordinates), shares)
        if columns.landmarks
        else ()
    )
    yaw, pitch, roll = map(value, ANGLES)
    mention.box = Box(x, y, w, h, row.get("label", ""), ignore, yaw, pitch, roll, landmarks)
    mention.shares = shares
    return [mention]


def _is_header(cells: list[str], columns: Columns) -> bool:
    return (again := columns_of(cells)) is not None and again.names == columns.names


def _landmarks(
    names: Sequence[str], values: Sequence[float | None], shares: bool
) -> tuple[Landmark, ...]:
    points = []
    for name, x, y in zip(names, values[::2], values[1::2], strict=True):
        if x is None or y is None:
            if x != y:
                raise Malformed(f"the landmark {name} has no {name}_{'x' if x is None else 'y'}")
        elif (x, y) not in UNLABELLED:
            points.append((name, x, y) if shares else (name, snap(x), snap(y)))
    return tuple(points)


def _listed(cell: str) -> list[float | None]:
    """The numbers of a box that is written in one cell, as [x, y, w, h]."""
    words = [] if cell.lower() in _NO_VALUE else re.findall(r"[^][(),;\s]+", cell)
    if len(words) not in (0, 4):
        raise Malformed(f"bbox is {quoted(cell)}; write [x, y, w, h]")
    return [number(word, "a value of bbox") for word in words]


def _bounds(layout: str, numbers: list[float]) -> Bounds:
    if layout == "polygon":
        return around_points(paired(numbers))
    x, y, w, h = numbers
    if layout == "corners":
        return x, y, w - x, h - y
    return (x - w / 2, y - h / 2, w, h) if layout == "centre" else (x, y, w, h)
