"""COCO's JSON, with what CVAT adds to it."""

from pathlib import Path

from msgspec import Raw, Struct

from cascadec_trainer.datasets.json_parts import decode, numbered
from cascadec_trainer.datasets.keypoints import named_points
from cascadec_trainer.datasets.locating import Locator
from cascadec_trainer.datasets.parsing import (
    Findings,
    Malformed,
    Mention,
    parse_rows,
    read_text,
    sized_box,
    snapped,
)
from cascadec_trainer.datasets.records import Landmark, Problem
from cascadec_trainer.datasets.shapes import Bounds, around_points, around_rectangle, paired


class _Category(Struct):
    id: int | str
    name: str | int
    keypoints: Raw = Raw()


class _Image(Struct):
    id: int | str
    file_name: str
    width: float | None = None
    height: float | None = None


class _Attributes(Struct):
    rotation: float | None = None
    occluded: Raw = Raw()  # CVAT gives every shape this


class _Annotation(Struct):
    image_id: int | str
    bbox: list[float] | None = None
    segmentation: Raw = Raw()
    attributes: Raw = Raw()
    keypoints: Raw = Raw()
    category_id: int | str | None = None
    iscrowd: bool | float | None = None
    ignore: bool | float | None = None


class _Coco(Struct):
    images: list[Raw]
    annotations: list[Raw]
    categories: list[_Category] = []


_PLAIN = _Attributes()


def read_coco(file: Path, _: Locator) -> Findings:
    data = read_text(file).encode()
    coco = decode(data, _Coco)
    labels = {str(category.id): str(category.name) for category in coco.categories}
    point_names = {str(category.id): category.keypoints for category in coco.categories}
    images: dict[str, _Image] = {}
    only_crowds = all(map(_is_crowd, coco.annotations))

    def parse_image(line: int, raw: Raw) -> list[Mention]:
        image = decode(raw, _Image)
        if images.setdefault(str(image.id), image) != image:
            raise Malformed(f"two images have the id {image.id!r}")
        return [Mention(image.file_name, line, size=(image.width or 0, image.height or 0))]

    def parse_annotation(line: int, raw: Raw) -> Findings:
        note = decode(raw, _Annotation)
        if (image := images.get(str(note.image_id))) is None:
            raise Malformed(f"no image has the id {note.image_id!r}")
        category = "" if note.category_id is None else str(note.category_id)
        extra = decode(note.attributes, _Attributes) if _is_object(note.attributes) else _PLAIN
        # CVAT marks every mask as a crowd, because in COCO only crowds have masks.
        cvat_mask = (only_crowds or extra.occluded) and _is_object(note.segmentation)
        crowd = note.iscrowd and not cvat_mask
        bounds = around_rectangle(_bounds(note), extra.rotation or 0)
        try:
            landmarks = _landmarks(note.keypoints, point_names.get(category))
        except Malformed as error:  # the box is still good
            landmarks = ()
            yield Problem(file, line, f"the box's keypoints are left out: {error}")
        label, ignore = labels.get(category, category), bool(crowd or note.ignore)
        yield Mention(image.file_name, line, sized_box(bounds, label, ignore, landmarks))

    yield from parse_rows(file, numbered(data, coco.images), parse_image)
    yield from parse_rows(file, numbered(data, coco.annotations), parse_annotation)


def _bounds(note: _Annotation) -> Bounds:
    if not note.bbox and _is_list(note.segmentation):
        polygons = decode(note.segmentation, list[list[float]])
        return around_points([point for polygon in polygons for point in paired(polygon)])
    if not note.bbox or len(note.bbox) != 4:
        raise Malformed("the annotation has no `bbox` of four numbers")
    x, y, w, h = note.bbox
    return x, y, w, h


def _landmarks(keypoints: Raw, names: Raw | None) -> tuple[Landmark, ...]:
    if not _is_list(keypoints) or not (values := decode(keypoints, list[float])):
        return ()
    listed = decode(names, list[str | int]) if names and _is_list(names) else []
    return snapped(named_points(values, 3, [str(name).strip() for name in listed]))


def _is_crowd(annotation: Raw) -> bool:
    try:
        return bool(decode(annotation, _Annotation).iscrowd)
    except Malformed:  # reported with its line when its turn comes
        return True


def _is_list(value: Raw) -> bool:
    return memoryview(value)[:1] == b"["


def _is_object(value: Raw) -> bool:
    return memoryview(value)[:1] == b"{"
