"""What a scan is asked and what it answers, as the integers that cross into C and back."""

import operator
from enum import IntFlag
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cascadec_core.errors import CascadecError
from cascadec_core.limits import MAX_SIDE
from cascadec_core.reference.boxes import RECTANGLE, Detection, Records, record_type, set_fields
from cascadec_core.reference.formats import Format
from cascadec_core.reference.search import Search

_INT32 = (1 << 31) - 1
_ERRORS = {
    -1: "a pointer is NULL",
    -2: f"an image's sides are 1 to {MAX_SIDE}, and for pose it must hold the model's window",
    -3: "the image's rows overlap",
    -4: "the pixel format is unknown",
    -5: "the region is empty, or not inside the image",
    -6: "a size or the work cap is negative, or there are over 4096 boxes, or one is out of range",
    -7: "the workspace is too short",
    -8: "streaming calls came out of order",
    -9: "the model does not estimate pose",
}


class Flags(IntFlag):
    BOXES_FULL = 1
    HITS_FULL = 2
    CUT_SHORT = 4


class Result(NamedTuple):
    detections: list[Detection]
    poses: NDArray[np.int64]  # [supplied box, (yaw, pitch, roll)]
    flags: Flags
    work: int


def checked(code: int) -> int:
    """A C call's result, unless it is an error."""
    if code < 0:
        raise CascadecError(_ERRORS[code])
    return code


def saturated(value: int) -> int:
    """The nearest int32, which the C judges as it would the number itself."""
    return min(max(operator.index(value), -_INT32 - 1), _INT32)


def option_fields(search: Search, work_cap: int, pose_only: bool, supplied: int) -> list[int]:
    """The integers of cc_options, in order."""
    region = search.region or (0, 0, 0, 0)
    if search.region is not None and (len(region) != 4 or not any(region)):
        raise CascadecError("a region is x, y, width and height, and is not empty")
    threshold = (search.threshold is not None, search.threshold or 0)
    fields = (*threshold, *region, search.min_size, search.max_size, work_cap, pose_only, supplied)
    return [saturated(field) for field in fields]


def box_records(boxes: ArrayLike | None, landmarks: int = 0) -> Records:
    """The C's boxes, for rows of x, y, width and height."""
    given = np.asarray(() if boxes is None else boxes)
    records = np.zeros(len(given) if given.ndim else 0, record_type(landmarks))
    if given.size:
        if given.shape[1:] != (len(RECTANGLE),) or given.dtype.kind not in "iu":
            raise CascadecError("boxes are rows of four integers: x, y, width and height")
        set_fields(records, RECTANGLE, np.clip(given.astype(np.float64), -_INT32, _INT32))
    return records


def with_packed_rows(pixels: NDArray[np.uint8], format: Format) -> NDArray[np.uint8]:
    """The image with each row's bytes together and its rows in order: itself, if they are."""
    size = format.pixel_bytes
    tail, steps = ((), (1,)) if format == Format.GREY else ((size,), (size, 1))
    if not (
        isinstance(pixels, np.ndarray)
        and pixels.dtype == np.uint8
        and pixels.ndim >= 2
        and pixels.shape[2:] == tail
    ):
        shape = " x ".join(map(str, ("height", "width", *tail)))
        raise CascadecError(f"a {format.name} image is a uint8 array of {shape}")
    if not all(1 <= side <= MAX_SIDE for side in pixels.shape[:2]):
        raise CascadecError(f"an image's sides are 1 to {MAX_SIDE}, not {pixels.shape[1::-1]}")
    if pixels.strides[1:] == steps and pixels.shape[1] * size <= pixels.strides[0] <= _INT32:
        return pixels
    return pixels.copy(order="C")
