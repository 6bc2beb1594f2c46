"""labelme: a JSON file for each image."""

import math
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from msgspec import Raw, Struct

from cascadec_trainer.datasets.json_parts import decode, numbered
from cascadec_trainer.datasets.locating import Locator
from cascadec_trainer.datasets.parsing import (
    Findings,
    Malformed,
    Mention,
    parse_rows,
    read_text,
    sized_box,
)
from cascadec_trainer.datasets.shapes import (
    Bounds,
    Point,
    around_ellipse,
    around_points,
    join_parts,
)


class _Shape(Struct):
    points: list[Point]
    label: str | int | None = None
    shape_type: str | None = None  # the first versions drew only polygons
    group_id: int | str | None = None
    difficult: bool | None = None


class _Document(Struct, rename="camel"):
    shapes: list[Raw]
    image_path: str = ""
    image_width: float | None = None
    image_height: float | None = None


def read_labelme(file: Path, locator: Locator) -> Findings:
    data = read_text(file).encode()
    document = decode(data, _Document)
    # Files are often renamed or moved in pairs, which leaves imagePath behind.
    partner, named = locator.partner(file), PureWindowsPath(document.image_path)
    if partner and named.stem == partner.stem:  # a.jpg may have its mask, a.png, beside it
        partner = locator.entry(partner.parent, named.name) or partner
    image = str(partner or document.image_path or f"{file.stem}.*")

    def parse(line: int, raw: Raw) -> Iterator[Mention]:
        shape = decode(raw, _Shape)
        kind, label = shape.shape_type or "polygon", "" if shape.label is None else str(shape.label)
        if kind in ("point", "points", "line", "linestrip"):
            yield Mention(image, line, unread=kind)
        elif label != "_background_":
            ignore = label == "__ignore__" or bool(shape.difficult)
            box = sized_box(_bounds(kind, shape.points), label, ignore)
            group = shape.group_id if kind in ("polygon", "mask") else None
            yield Mention(image, line, box, group=group)

    yield Mention(image, 1, size=(document.image_width or 0, document.image_height or 0))
    yield from join_parts(parse_rows(file, numbered(data, document.shapes), parse))


def _bounds(kind: str, points: list[Point]) -> Bounds:
    if kind == "circle":
        if len(points) != 2:
            raise Malformed("a circle takes two points: its centre, and one on its edge")
        radius = math.dist(*points)
        return around_ellipse(points[0], radius, radius)
    x, y, w, h = around_points(points)
    # A mask's points are its first and last pixels.
    return (x, y, w + 1, h + 1) if kind == "mask" else (x, y, w, h)
