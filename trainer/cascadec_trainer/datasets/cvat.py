"""CVAT's XML, for images and for video."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from cascadec_trainer.datasets.locating import Locator
from cascadec_trainer.datasets.parsing import (
    Findings,
    Malformed,
    Mention,
    number,
    parse_rows,
    sized_box,
)
from cascadec_trainer.datasets.shapes import (
    Bounds,
    around_ellipse,
    around_points,
    around_rectangle,
    join_parts,
    paired,
)
from cascadec_trainer.datasets.xml_tree import Element, read_xml


def read_cvat(file: Path, locator: Locator) -> Findings:
    document = read_xml(file, "CVAT", "annotations")
    for image in document.all("image"):
        name = _subset_folder(file, locator, image) + image.attributes.get("name", "")
        width, height = _numbers(image, "width", "height", default="0")
        subset = image.attributes.get("subset", "")
        yield Mention(name, image.line, size=(width, height), split=subset)
        shapes = ((shape.line, shape) for shape in image.children if shape.tag != "tag")
        yield from join_parts(parse_rows(file, shapes, partial(_parse_shape, name, "")))
    if tracks := document.all("track"):
        yield from _read_video(file, locator, document, tracks)


def _subset_folder(file: Path, locator: Locator, element: Element) -> str:
    """A project's export has a folder for each subset, which the images' names leave out."""
    folder = locator.entry(file.parent / "images", element.attributes.get("subset", ""))
    return f"images/{folder.name}/" if folder else ""


def _read_video(file: Path, locator: Locator, document: Element, tracks: list[Element]) -> Findings:
    if len({track.attributes.get("task_id") for track in tracks}) > 1:
        raise Malformed("the frames of several videos share names; export as CVAT for images")
    folder = _subset_folder(file, locator, tracks[0])

    def frame_name(frame: float) -> str:
        return f"{folder}frame_{frame:06.0f}"

    def stated(*path: str, default: str = "0") -> float:
        text = document.text_at("meta", "*", *path) or document.text_at("meta", *path)
        return number(text or default, path[-1])

    def parse(label: str, line: int, shape: Element) -> Iterator[Mention]:
        return _parse_shape(frame_name(*_numbers(shape, "frame")), label, line, shape)

    # A frame that no track crosses holds no object. Skipped and deleted frames have no file.
    size = stated("original_size", "width"), stated("original_size", "height")
    frames = range(int(stated("start_frame")), int(stated("stop_frame", default="-1")) + 1)
    for name in locator.locate(file, map(frame_name, frames)):
        yield Mention(name, tracks[0].line, size=size)
    for track in tracks:
        shapes = (shape for shape in track.children if shape.tag != "attribute")
        shown = ((shape.line, shape) for shape in shapes if shape.attributes.get("outside") != "1")
        yield from parse_rows(file, shown, partial(parse, track.attributes.get("label", "")))


def _parse_shape(image: str, label: str, line: int, shape: Element) -> Iterator[Mention]:
    if (bounds := _bounds(shape)) is None:
        yield Mention(image, line, unread=shape.tag)
        return
    box = sized_box(bounds, shape.attributes.get("label", label))
    group = shape.attributes.get("group_id", "0") if shape.tag in ("polygon", "mask") else "0"
    yield Mention(image, line, box, group=None if group == "0" else group)


def _bounds(shape: Element) -> Bounds | None:
    (rotation,) = _numbers(shape, "rotation", default="0")
    if shape.tag == "box":
        corners = paired(_numbers(shape, "xtl", "ytl", "xbr", "ybr"))
        return around_rectangle(around_points(corners), rotation)
    if shape.tag == "ellipse":
        x, y, rx, ry = _numbers(shape, "cx", "cy", "rx", "ry")
        return around_ellipse((x, y), rx, ry, rotation)
    if shape.tag == "mask":
        x, y, w, h = _numbers(shape, "left", "top", "width", "height")
        return x, y, w, h
    if shape.tag == "polygon":
        words = re.findall(r"[^,;\s]+", shape.attributes.get("points", ""))
        return around_points(paired([number(word, "a point") for word in words]))
    if shape.tag == "cuboid":
        names = [f"{a}{c}{face}" for face in "12" for c in ("tl", "bl", "tr", "br") for a in "xy"]
        return around_points(paired(_numbers(shape, *names)))
    return None


def _numbers(element: Element, *names: str, default: str = "") -> list[float]:
    try:
        return [number(element.attributes.get(name, default), name) for name in names]
    except Malformed as error:
        raise Malformed(str(error), element.line) from None
