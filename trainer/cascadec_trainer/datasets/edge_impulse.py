"""Edge Impulse: bounding_boxes.labels, and the info.labels of an export."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Raw, Struct

from cascadec_trainer.datasets.json_parts import decode, numbered
from cascadec_trainer.datasets.locating import Locator
from cascadec_trainer.datasets.parsing import (
    Findings,
    Mention,
    parse_rows,
    read_text,
    sized_box,
)


class _ImpulseBox(Struct):
    x: float
    y: float
    width: float
    height: float
    label: str | int = ""


class _ImpulseFile(Struct, rename="camel"):
    path: str
    bounding_boxes: list[_ImpulseBox] | None = None  # None: not labelled yet
    category: str | None = None  # training or testing


class _Impulse(Struct, rename="camel"):
    bounding_boxes: dict[str, Raw] = {}  # in bounding_boxes.labels
    files: list[Raw] = []  # in info.labels


def read_edge_impulse(file: Path, _: Locator) -> Findings:
    data = read_text(file).encode()
    labels = decode(data, _Impulse)
    lines = numbered(data, labels.bounding_boxes.values())
    named = (
        (line, (name, raw)) for name, (line, raw) in zip(labels.bounding_boxes, lines, strict=True)
    )
    yield from parse_rows(file, named, _parse_named)
    yield from parse_rows(file, numbered(data, labels.files), _parse_file)


def _parse_named(line: int, named: tuple[str, Raw]) -> Iterator[Mention]:
    return _mentions(line, _ImpulseFile(named[0], decode(named[1], list[_ImpulseBox])))


def _parse_file(line: int, raw: Raw) -> Iterator[Mention]:
    return _mentions(line, decode(raw, _ImpulseFile))


def _mentions(line: int, file: _ImpulseFile) -> Iterator[Mention]:
    if file.bounding_boxes is not None:
        yield Mention(file.path, line, split=file.category or "")
        for b in file.bounding_boxes:
            yield Mention(file.path, line, sized_box((b.x, b.y, b.width, b.height), str(b.label)))
