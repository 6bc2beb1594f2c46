"""COCO and Edge Impulse, the two forms that are JSON."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Raw, Struct

from cascadec_trainer.datasets.locating import Locator
from cascadec_trainer.datasets.parsing import (
    Findings,
    Malformed,
    Mention,
    parse_rows,
    read_text,
    sized_box,
)

T = TypeVar("T")


class _Category(Struct):
    id: int | str
    name: str | int


class _Image(Struct):
    id: int | str
    file_name: str
    width: float | None = None
    height: float | None = None


class _Annotation(Struct):
    image_id: int | str
    bbox: tuple[float, float, float, float]
    category_id: int | str | None = None
    iscrowd: bool | float | None = None
    ignore: bool | float | None = None


class _Coco(Struct):
    images: list[Raw]
    annotations: list[Raw]
    categories: list[_Category] = []


class _ImpulseBox(Struct):
    x: float
    y: float
    width: float
    height: float
    label: str | int = ""


class _ImpulseFile(Struct, rename="camel"):
    path: str
    bounding_boxes: list[_ImpulseBox] | None = None  # None: not labelled yet


class _Impulse(Struct, rename="camel"):
    bounding_boxes: dict[str, Raw] = {}  # in bounding_boxes.labels
    files: list[Raw] = []  # in info.labels


def read_coco(file: Path, _: Locator) -> Findings:
    data = read_text(file).encode()
    coco = _decode(data, _Coco)
    labels = {str(category.id): str(category.name) for category in coco.categories}
    images: dict[str, _Image] = {}

    def parse_image(line: int, raw: Raw) -> list[Mention]:
        image = _decode(raw, _Image)
        if images.setdefault(str(image.id), image) != image:
            raise Malformed(f"two images have the id {image.id!r}")
        return [Mention(image.file_name, line, size=(image.width or 0, image.height or 0))]

    def parse_annotation(line: int, raw: Raw) -> list[Mention]:
        note = _decode(raw, _Annotation)
        if (image := images.get(str(note.image_id))) is None:
            raise Malformed(f"no image has the id {note.image_id!r}")
        category = "" if note.category_id is None else str(note.category_id)
        ignore = bool(note.iscrowd or note.ignore)
        box = sized_box(note.bbox, labels.get(category, category), ignore)
        return [Mention(image.file_name, line, box)]

    yield from parse_rows(file, _numbered(data, coco.images), parse_image)
    yield from parse_rows(file, _numbered(data, coco.annotations), parse_annotation)


def read_edge_impulse(file: Path, _: Locator) -> Findings:
    data = read_text(file).encode()
    labels = _decode(data, _Impulse)
    lines = _numbered(data, labels.bounding_boxes.values())
    named = (
        (line, (name, raw)) for name, (line, raw) in zip(labels.bounding_boxes, lines, strict=True)
    )
    yield from parse_rows(file, named, _parse_named)
    yield from parse_rows(file, _numbered(data, labels.files), _parse_file)


def _parse_named(line: int, named: tuple[str, Raw]) -> Iterator[Mention]:
    return _mentions(line, _ImpulseFile(named[0], _decode(named[1], list[_ImpulseBox])))


def _parse_file(line: int, raw: Raw) -> Iterator[Mention]:
    return _mentions(line, _decode(raw, _ImpulseFile))


def _mentions(line: int, file: _ImpulseFile) -> Iterator[Mention]:
    if file.bounding_boxes is not None:
        yield Mention(file.path, line)
        for b in file.bounding_boxes:
            yield Mention(file.path, line, sized_box((b.x, b.y, b.width, b.height), str(b.label)))


def _decode(data: bytes | Raw, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(data, type=kind, strict=False)
    except msgspec.DecodeError as error:
        byte = re.search(r"\(byte (\d+)\)$", str(error))
        line = bytes(data).count(b"\n", 0, int(byte[1])) + 1 if byte else None
        raise Malformed(str(error), line) from error
    except RecursionError as error:
        raise Malformed("the JSON is nested too deeply") from error


def _numbered(data: bytes, parts: Iterable[Raw]) -> Iterator[tuple[int, Raw]]:
    """Parts of a document, in its order, each with the line on which it starts."""
    line, position = 1, 0
    for part in parts:
        if (start := data.find(bytes(part), position)) >= 0:
            line += data.count(b"\n", position, start)
            position = start
        yield line, part
