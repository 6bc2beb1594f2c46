"""The CSV that `detect` writes."""

from __future__ import annotations

import csv
import io
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cascadec.detector import Box, Detector

_FORMULA = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet runs a cell that starts so
_LINE_END = "\r\n"  # only this one makes the writer quote both of its characters
_HEADER = re.compile(r"image,x,y,w,h,score(,label)?(,view)?(,yaw,pitch(,roll)?)?\r\n")
_WHOLE_NUMBERS = re.compile(r"-?\d+(,-?\d+){4}")


def box_table(detector: Detector, found: Mapping[Path, list[Box]]) -> bytes:
    fields = ["x", "y", "w", "h", "score"]
    fields += ["label"] * (detector.labels != ("object",)) + ["view"] * (len(detector.views) > 1)
    fields += detector.angles
    text = io.StringIO()
    writer = csv.writer(text, lineterminator=_LINE_END)
    writer.writerow(["image", *fields])
    for file, boxes in found.items():
        name = _inert(str(file), f".{os.sep}")  # still the same file
        for box in boxes:
            box = box._replace(label=_inert(box.label, "'"), view=_inert(box.view, "'"))
            writer.writerow([name, *(getattr(box, field) for field in fields)])
    return text.getvalue().encode(errors="backslashreplace")


def is_box_table(path: Path) -> bool:
    """Whether `box_table` could have written it. A box added by hand has no score, for one."""
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        if not _HEADER.fullmatch(header := file.readline(100)):
            return False
        try:
            return all(
                len(row) == header.count(",") + 1 and _WHOLE_NUMBERS.fullmatch(",".join(row[1:6]))
                for row in csv.reader(file)
            )
        except csv.Error:
            return False


def _inert(text: str, guard: str) -> str:
    return guard + text if text.startswith(_FORMULA) else text
