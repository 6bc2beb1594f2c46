"""The VGG Image Annotator (VIA): its JSON, and the regions that its CSV holds as JSON."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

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
    around_ellipse,
    around_points,
)


class _Shape(Struct):
    name: str = ""  # none for an image with no regions
    x: float = 0
    y: float = 0
    width: float = 0
    height: float = 0
    cx: float = 0
    cy: float = 0
    r: float = 0
    rx: float = 0
    ry: float = 0
    theta: float = 0  # radians
    all_points_x: list[float] = []
    all_points_y: list[float] = []


class _Region(Struct):
    shape_attributes: _Shape
    region_attributes: dict[str, Any] = {}


class _File(Struct):
    filename: str
    regions: list[_Region] | dict[str, _Region] = []  # numbered keys in version 1


def read_via(file: Path, _: Locator) -> Findings:
    data = read_text(file).encode()
    files = decode(data, dict[str, Raw])
    if project := files.get("_via_img_metadata"):
        files = decode(project, dict[str, Raw])

    def parse(line: int, raw: Raw) -> Iterator[Mention]:
        image = decode(raw, _File)
        yield Mention(image.filename, line)
        for region in image.regions.values() if isinstance(image.regions, dict) else image.regions:
            yield _mention(image.filename, line, region)

    return parse_rows(file, numbered(data, files.values()), parse)


def via_row(image: str, line: int, shape: str, attributes: str) -> Mention:
    try:
        region = _Region(
            decode((shape or "{}").encode(), _Shape),
            decode((attributes or "{}").encode(), dict[str, Any]),
        )
    except Malformed as error:
        raise Malformed(f"the region cannot be read: {error}") from error
    return _mention(image, line, region)


def _mention(image: str, line: int, region: _Region) -> Mention:
    shape = region.shape_attributes
    if shape.name == "rect":
        bounds = shape.x, shape.y, shape.width, shape.height
    elif shape.name in ("circle", "ellipse"):
        radii = shape.r or shape.rx, shape.r or shape.ry
        bounds = around_ellipse((shape.cx, shape.cy), *radii, math.degrees(shape.theta))
    elif shape.name == "polygon":
        bounds = around_points(list(zip(shape.all_points_x, shape.all_points_y, strict=False)))
    else:
        return Mention(image, line, unread=shape.name)
    return Mention(image, line, sized_box(bounds, _label(region.region_attributes)))


def _label(attributes: dict[str, Any]) -> str:
    """Users name their own attributes, so it is the one named like a label, or else the first."""
    by_name = {name.lower(): value for name, value in attributes.items()}
    named = (by_name.get(name) for name in ("label", "class", "category", "type", "name"))
    value = next(filter(None, (*named, *attributes.values())), "")
    return str(next(iter(value)) if isinstance(value, dict) else value)  # a dict is checkboxes
