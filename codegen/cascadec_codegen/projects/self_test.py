"""The scenes of a project's self-test, and what the reference finds in them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cascadec_codegen.engine.requests import box_records
from cascadec_codegen.projects.picture_search import find_test_picture
from cascadec_codegen.verification.cases import ALL_BOXES, some_boxes
from cascadec_core.images import Grey
from cascadec_core.model.file import AnyModel
from cascadec_core.reference.boxes import ANGLES, Detection, detections_of, set_fields
from cascadec_core.reference.choosing import reference_for
from cascadec_core.reference.formats import Format, as_seen

ROOM = 3  # boxes that a scene checks of those found, and of those supplied for pose
# Blue is grey less this many halvings of it. In a strong tint, a model of colour finds nothing.
_STRONG_TINT, _FAINT_TINT = 1, 5


@dataclass(frozen=True)
class Scene:
    width: int
    height: int
    format: Format
    zoom: int  # each pixel of the picture covers 2 ** zoom on a side
    found: list[Detection]  # the best, with no final threshold
    supplied: list[Detection]  # with their poses


@dataclass(frozen=True)
class SelfTest:
    picture: Grey
    scenes: list[Scene]
    tint: int
    room: int = ROOM


def make_self_test(model: AnyModel, frame: tuple[int, int]) -> SelfTest:
    """No scene is larger than the frame, so the frame's workspace serves."""
    reference = reference_for(model)
    tint = _FAINT_TINT if model.colour else _STRONG_TINT

    def seen(
        picture: Grey, width: int, height: int, format: Format, zoom: int
    ) -> NDArray[np.uint8]:
        pixels = scene_pixels(picture, width, height, format, zoom, tint)
        return as_seen(pixels, format, model.colour)

    def tinted(picture: Grey) -> NDArray[np.uint8]:
        width = min(picture.shape[1] + Format.RGB565_BE, frame[0])  # as in that format's scene
        return seen(picture, width, len(picture), Format.RGB565_BE, 0)

    picture = find_test_picture(reference, frame, tinted)
    tall, wide = picture.shape

    def scene(width: int, height: int, format: Format, zoom: int) -> Scene:
        width, height = min(width, frame[0]), min(height, frame[1])
        image = seen(picture, width, height, format, zoom)
        boxes = some_boxes(model, height, width)
        supplied = box_records(boxes, len(model.landmarks))[:ROOM]
        if boxes is not None:
            set_fields(supplied, ANGLES, reference.pose(image, boxes[:ROOM]))
        found = reference.detect(image, ALL_BOXES)[:ROOM]
        return Scene(width, height, format, zoom, found, detections_of(supplied))

    scenes = [scene(wide + format, tall, format, 0) for format in Format]
    scenes += [scene(3 * wide + 1, 2 * tall + 1, Format.GREY, zoom) for zoom in (0, 1)]
    return SelfTest(picture, scenes, tint)


def scene_pixels(
    picture: Grey, width: int, height: int, format: Format, zoom: int, tint: int
) -> NDArray[np.uint8]:
    """The rows that cc_test_row makes: the picture repeated, and tinted so that order matters."""
    y, x = np.indices((height, width)) >> zoom
    grey = picture[y % picture.shape[0], x % picture.shape[1]]
    if format == Format.GREY:
        return grey
    blue = grey - (grey >> tint)
    if format in (Format.YUYV, Format.UYVY):
        channels = [grey, (~grey >> tint - 1) + (128 - (256 >> tint))]
    elif format in (Format.RGB565_LE, Format.RGB565_BE):
        channels = [grey << 3 & 0xE0 | blue >> 3, grey & 0xF8 | grey >> 5]
    else:
        channels = [grey, grey, blue]
    backwards = format in (Format.UYVY, Format.RGB565_BE, Format.BGR888)
    return np.dstack(channels[::-1] if backwards else channels)
