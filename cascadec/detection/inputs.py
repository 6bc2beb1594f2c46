"""A caller's image and choices, checked once for both engines."""

import math
import operator
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from cascadec_codegen.engine.requests import saturated, with_packed_rows
from cascadec_core.errors import CascadecError
from cascadec_core.images import as_grey, as_pixels, read_pixels
from cascadec_core.limits import MAX_PIXELS, MAX_SIDE
from cascadec_core.reference.formats import Format, format_of
from cascadec_core.reference.search import Search

Picture = NDArray[np.uint8] | Image.Image | str | Path
Pixels = tuple[NDArray[np.uint8], Format]

DEFAULTS = Search()
_UINT8, _GREY, _RGB = np.dtype(np.uint8), Format.GREY, Format.RGB888


def pixels_of(image: Picture, format: str | None = None, colour: bool = False) -> Pixels:
    """An array that the C reads in place is passed on as it is. Others keep `colour` if asked."""
    if format is not None:
        named = Format.__members__.get(format.upper())
        if named is None:
            names = ", ".join(Format.__members__).lower()
            raise CascadecError(f"unknown pixel format {format!r}: choose from {names}")
        return with_packed_rows(np.asarray(image), named), named
    if isinstance(image, np.ndarray) and image.dtype == _UINT8 and 0 < image.size <= MAX_PIXELS:
        if image.ndim == 2:
            return image, _GREY
        if image.shape[2:] == (3,):
            return image, _RGB
    pixels = read_pixels(image) if isinstance(image, str | os.PathLike) else as_pixels(image)
    return (pixels, format_of(pixels)) if colour else (as_grey(pixels), _GREY)


def make_search(
    threshold: float | None,
    region: Sequence[int] | None,
    min_size: int | None,
    max_size: int | None,
) -> Search:
    if threshold is None and region is None and min_size is None and max_size is None:
        return DEFAULTS
    try:
        least, most = saturated(min_size or 0), saturated(max_size or 0)
        if region is not None:
            x, y, width, height = map(operator.index, region)
            region = x, y, width, height
        if threshold is not None:  # scores are whole, so a fraction rounds up
            threshold = saturated(math.ceil(min(max(threshold, -(2.0**31)), 2.0**31)))
    except (TypeError, ValueError) as error:
        raise CascadecError(
            "a threshold is a number, sizes are integers, and a region is four: x, y, width, height"
        ) from error
    if least < 0 or most < 0 or 0 < most < least:
        raise CascadecError(
            f"no object is at least {least} and at most {most or 'any'} pixels long"
        )
    return Search(threshold, region, least, most)


def checked_budget(budget: int | None, tracked: bool = True) -> int:
    """A tracker's, as the C takes it."""
    if budget is not None and not tracked:
        raise CascadecError("a budget is for tracking; add --track")
    if budget is not None and budget not in range(1, 101):
        raise CascadecError(f"a budget is a whole percent of a full search, 1 to 100, not {budget}")
    return int(budget or 0)


def check_region(region: tuple[int, int, int, int], shape: tuple[int, ...]) -> None:
    x, y, width, height = region
    if not (0 <= x < x + width <= shape[1] and 0 <= y < y + height <= shape[0]):
        raise CascadecError(
            f"the region {x},{y},{width},{height} is empty, "
            f"or not inside the image of {shape[1]}x{shape[0]}"
        )


def whole_boxes(boxes: Sequence[Sequence[object]] | ArrayLike) -> NDArray[np.int64]:
    """Rows of x, y, width and height, from the first four fields of each box."""
    rule = f"boxes are rows of x, y, width and height, with sides of 1 to {MAX_SIDE} pixels"
    try:
        rows = np.array([box[:4] for box in boxes], np.float64).round()  # type: ignore[index, union-attr]
        rows = rows.reshape(len(rows), 4)
    except (TypeError, ValueError, IndexError, KeyError) as error:
        raise CascadecError(rule) from error
    if not ((np.abs(rows) <= MAX_SIDE).all() and (rows[:, 2:] >= 1).all()):
        raise CascadecError(rule)
    return rows.astype(np.int64)
