"""Label Studio's JSON and JSON-MIN, whose numbers are percentages of the image."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct

from cascadec_core.image_files import is_image_name
from cascadec_trainer.datasets.json_parts import convert, decode, numbered
from cascadec_trainer.datasets.locating import Locator
from cascadec_trainer.datasets.parsing import (
    Findings,
    Malformed,
    Mention,
    parse_rows,
    read_text,
)
from cascadec_trainer.datasets.records import Box
from cascadec_trainer.datasets.shapes import (
    Bounds,
    Point,
    around_ellipse,
    around_points,
    around_rectangle,
)

Fields = dict[str, Any]

_PLACES = ("x", "y", "width", "height", "points", "rle")


class _Region(Struct):
    x: float | None = None
    y: float | None = None
    width: float | None = None
    height: float | None = None
    rx: float | None = msgspec.field(default=None, name="radiusX")
    ry: float | None = msgspec.field(default=None, name="radiusY")
    points: list[Point] | None = None
    rotation: float | None = None
    original_width: float | None = None
    original_height: float | None = None


class _Result(Struct):
    id: str | int | None = None
    value: Fields = {}
    original_width: float | None = None
    original_height: float | None = None


class _Annotation(Struct):
    result: list[_Result] = []
    was_cancelled: bool = False
    ground_truth: bool = False
    updated_at: str | None = None


class _Task(Struct):
    data: Fields
    annotations: list[_Annotation] = []
    completions: list[_Annotation] = []  # their name before version 1.0


def read_label_studio(file: Path, _: Locator) -> Findings:
    data = read_text(file).encode()
    tasks = decode(data, list[Raw]) if data.lstrip().startswith(b"[") else [Raw(data)]
    latest: dict[str, list[Mention]] = {}  # JSON-MIN repeats a task for each annotation of it

    def parse(line: int, raw: Raw) -> list[Mention]:
        fields = decode(raw, Fields)
        if isinstance(fields.get("data"), dict):
            task = convert(fields, _Task)
            image, regions = _image(task.data), _regions(task)
        else:
            image, regions = _image(fields), _minimal_regions(fields)
        if regions is not None:
            mentions = [_mention(image, line, region) for region in regions]
            latest[image] = [*mentions, Mention(image, line)]
        return []

    yield from parse_rows(file, numbered(data, tasks), parse)
    for mentions in latest.values():
        yield from mentions


def _image(fields: Fields) -> str:
    texts = [value for value in (fields.get("image"), *fields.values()) if isinstance(value, str)]
    for text in texts:
        if is_image_name(text) or is_image_name(text.partition("?")[0]):
            return text
    raise Malformed("the task names no image")


def _regions(task: _Task) -> list[Fields] | None:
    """Those of the ground truth, or else of the latest annotation. None if there is neither."""
    done = [note for note in task.annotations or task.completions if not note.was_cancelled]
    if not done:
        return None
    chosen = max(reversed(done), key=lambda note: (note.ground_truth, note.updated_at or ""))
    regions: dict[object, Fields] = {}
    for result in chosen.result:
        # A region's shape, label and choices may be separate results with one id.
        size = {"original_width": result.original_width, "original_height": result.original_height}
        key = (result.id, repr([result.value.get(name) for name in _PLACES]))
        regions.setdefault(key if result.id else len(regions), size).update(result.value)
    return list(filter(_is_region, regions.values()))


def _minimal_regions(fields: Fields) -> list[Fields] | None:
    values = (value for values in fields.values() if isinstance(values, list) for value in values)
    regions = [value for value in values if isinstance(value, dict) and _is_region(value)]
    # A Rectangle tag and a Labels tag each list the same regions.
    merged: dict[str, Fields] = {}
    for region in regions:
        merged.setdefault(repr([region.get(name) for name in _PLACES]), {}).update(region)
    return list(merged.values()) if merged or fields.get("annotation_id") else None


def _is_region(fields: Fields) -> bool:
    return any(name in fields for name in _PLACES)


def _mention(image: str, line: int, fields: Fields) -> Mention:
    region = convert(fields, _Region)
    width, height = region.original_width or 0, region.original_height or 0
    if region.rotation and not (width and height):
        raise Malformed("a turned region has no original_width and original_height")
    across, down = width or 1, height or 1
    if (bounds := _bounds(region, across / 100, down / 100)) is None:
        return Mention(image, line, unread="brush" if "rle" in fields else "keypoint")
    labels = (v[0] for k, v in fields.items() if k.endswith("labels") and isinstance(v, list) and v)
    x, y, w, h = bounds
    box = Box(x / across, y / down, w / across, h / down, str(next(labels, "")).strip())
    return Mention(image, line, box, (width, height), shares=True)


def _bounds(region: _Region, across: float, down: float) -> Bounds | None:
    """In pixels, given those in one per cent of each side, since a turn mixes the two."""
    if region.points is not None:
        return around_points([(x * across, y * down) for x, y in region.points])
    if region.x is None or region.y is None:
        return None
    anchor, rotation = (region.x * across, region.y * down), region.rotation or 0
    if region.rx is not None and region.ry is not None:
        return around_ellipse(anchor, region.rx * across, region.ry * down, rotation)
    if region.width is None or region.height is None:
        return None
    far = anchor[0] + region.width * across, anchor[1] + region.height * down
    return around_rectangle(around_points([anchor, far]), rotation, anchor)
