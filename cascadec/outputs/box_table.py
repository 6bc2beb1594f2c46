"""The CSV that `detect` writes."""

import csv
import io
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from cascadec_core.reference.boxes import FIELDS, Box, Vocabulary

_FORMULA = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet runs a cell that starts so
_LINE_END = "\r\n"  # only this one makes the writer quote both of its characters
_WHOLE = [f.public for f in FIELDS.values() if f.public and f.unit in ("pixels", "number")]
_NAMES = [f.public for f in FIELDS.values() if f.public]
_HEADER = re.compile(
    "image(,frame)?(,id)?"
    + "".join(f"(,{name}){'' if name in _WHOLE else '?'}" for name in _NAMES)
    + '(,.+_y"?)?'  # landmarks
    + _LINE_END
)


def box_table(
    vocabulary: Vocabulary, found: Mapping[Path, list[Box]], first: Sequence[str] = ()
) -> bytes:
    """`first` are the columns that come before the model's own: `frame` and `id`."""
    columns, text = [*first, *vocabulary.columns()], io.StringIO()
    writer = csv.writer(text, lineterminator=_LINE_END)
    points = [_inert(f"{name}_{axis}", "'") for name in vocabulary.landmarks for axis in "xy"]
    writer.writerow(["image", *columns, *points])
    for file, boxes in found.items():
        name = _inert(str(file), f".{os.sep}")  # still the same file
        for box in boxes:
            cells = [getattr(box, column) for column in columns]
            cells += [value for _, *point in box.landmarks for value in point]
            writer.writerow([name, *(_inert(c, "'") if isinstance(c, str) else c for c in cells)])
    return text.getvalue().encode(errors="backslashreplace")


def is_box_table(path: Path) -> bool:
    """Whether `box_table` could have written it. A box added by hand has no score, for one."""
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        if not _HEADER.fullmatch(header := file.readline(40_000)):
            return False
        rows = csv.DictReader(file, next(csv.reader([header])), restval="")
        try:
            return all(
                None not in row and all(row[name].lstrip("-").isdecimal() for name in _WHOLE)
                for row in rows
            )
        except csv.Error:
            return False


def _inert(text: str, guard: str) -> str:
    return guard + text if text.startswith(_FORMULA) else text
