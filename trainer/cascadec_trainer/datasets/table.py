"""CSV: a row for each box, as scripts write it or as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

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
from cascadec_trainer.datasets.records import Box

_HEADER_LINES = 20  # a title and notes may come before the header
_HEADER_CHARS = 1 << 16
_SIZED = ("x", "y", "w", "h")
_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_ANGLES = ("yaw", "pitch", "roll")
_KNOWN = {"image", "label", "ignore", *_SIZED, *_CORNERS, *_ANGLES}
_SYNONYMS = {
    "image": ("filename", "file", "path", "imagepath", "imagename"),
    "label": ("class", "classname", "category"),
    "ignore": ("difficult", "iscrowd"),
    "w": ("width",),
    "h": ("height",),
}
_NO_VALUE = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[,.]\d{3}")


def read_table(file: Path, _: Locator) -> Findings:
    text = read_text(file)
    if (header := find_header(text)) is None:
        raise Malformed("no header names the columns image,x,y,w,h (or image,xmin,ymin,xmax,ymax)")
    line, delimiter, columns = header
    for name in _KNOWN.intersection(columns):
        if columns.count(name) > 1:
            raise Malformed(f"there are two columns named {name}", line)
    rows = _rows(text, line, delimiter)
    return parse_rows(file, rows, partial(_parse_row, columns, _doubtful_mark(text, delimiter)))


def find_header(text: str) -> tuple[int, str, list[str]] | None:
    """The header's line, its delimiter, and its columns under our names for them."""
    for line, content in enumerate(islice(io.StringIO(text, None), _HEADER_LINES), 1):
        for delimiter in ",;\t|":
            cells = next(csv.reader([content[:_HEADER_CHARS]], delimiter=delimiter), [])
            columns = _column_names(cells)
            if any({"image", *box} <= set(columns) for box in (_SIZED, _CORNERS)):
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


def _column_names(cells: list[str]) -> list[str]:
    keys = [re.sub(r"[\W_]|\((px|deg|°)\)", "", cell.lower()) for cell in cells]
    for name, synonyms in _SYNONYMS.items():
        if name not in keys and (used := next((s for s in synonyms if s in keys), None)):
            keys[keys.index(used)] = name
    return [k if k in _KNOWN else c.strip().lower() for k, c in zip(keys, cells, strict=True)]


def _rows(text: str, header_line: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    body = islice(io.StringIO(text, None), header_line, None)
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = header_line + 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield line, cells
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise Malformed(f"the row is not valid CSV ({error}); check its quotes", line) from error


def _parse_row(columns: list[str], doubtful: str, line: int, cells: list[str]) -> list[Mention]:
    if any(cells[len(columns) :]):
        raise Malformed(
            f"the row has {len(cells)} cells and the header {len(columns)}; "
            "put quotes round values that hold the delimiter"
        )
    row = dict(zip(columns, cells, strict=False))
    if not row.get("image"):
        raise Malformed("the row names no image")
    if "." not in row["image"] and _column_names(cells) == columns:
        return []  # the header again, where two files were joined

    def value(name: str) -> float | None:
        text = row.get(name, "")
        if doubtful and doubtful in text and _THOUSANDS.fullmatch(text):
            raise Malformed(
                f"{name} is {quoted(text)}, which reads two ways; drop the {doubtful!r}"
            )
        return None if text.lower() in _NO_VALUE else number(text, name)

    tags = {name: text for name, text in row.items() if name and name not in _KNOWN}
    mention = Mention(row["image"], line, tags=tags)
    names = _SIZED if all(name in columns for name in _SIZED) else _CORNERS
    x, y, w, h = values = [value(name) for name in names]
    if x is None or y is None or w is None or h is None:
        if values != [None] * 4:
            raise Malformed(f"the box has no {names[values.index(None)]}")
        return [mention]
    if names is _CORNERS:
        w, h = w - x, h - y
    ignore = flag(row.get("ignore", ""), "ignore")
    angles = [value(name) for name in _ANGLES]
    mention.box = Box(snap(x), snap(y), snap(w), snap(h), row.get("label", ""), ignore, *angles)
    return [mention]
