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
    room: int = ROOM


def make_self_test(model: AnyModel, frame: tuple[int, int]) -> SelfTest:
    """No scene is larger than the frame, so the frame's workspace serves."""
    reference = reference_for(model)
    picture = find_test_picture(reference, frame)
    tall, wide = picture.shape

    def scene(width: int, height: int, format: Format, zoom: int) -> Scene:
        width, height = min(width, frame[0]), min(height, frame[1])
        image = as_seen(scene_pixels(picture, width, height, format, zoom), format, model.colour)
        boxes = some_boxes(model, height, width)
        supplied = box_records(boxes, len(model.landmarks))[:ROOM]
        if boxes is not None:
            set_fields(supplied, ANGLES, reference.pose(image, boxes[:ROOM]))
        found = reference.detect(image, ALL_BOXES)[:ROOM]
        return Scene(width, height, format, zoom, found, detections_of(supplied))

    scenes = [scene(wide + format, tall, format, 0) for format in Format]
    scenes += [scene(3 * wide + 1, 2 * tall + 1, Format.GREY, zoom) for zoom in (0, 1)]
    return SelfTest(picture, scenes)


def scene_pixels(
    picture: Grey, width: int, height: int, format: Format, zoom: int
) -> NDArray[np.uint8]:
    """The rows that cc_test_row makes: the picture repeated, and tinted so that order matters."""
    y, x = np.indices((height, width)) >> zoom
    grey = picture[y % picture.shape[0], x % picture.shape[1]]
    if format == Format.GREY:
        return grey
    if format in (Format.YUYV, Format.UYVY):
        channels = [grey, ~grey]
    elif format in (Format.RGB565_LE, Format.RGB565_BE):
        channels = [grey << 3 & 0xE0 | grey >> 4, grey & 0xF8 | grey >> 5]
    else:
        channels = [grey, grey, grey >> 1]
    backwards = format in (Format.UYVY, Format.RGB565_BE, Format.BGR888)
    return np.dstack(channels[::-1] if backwards else channels)
