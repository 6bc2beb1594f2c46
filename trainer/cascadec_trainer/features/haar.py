"""The thesis's features: two, three or four equal, adjacent rectangles on an integral image."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from cascadec_core.model.window import SUBUNITS, Cell, Plane, Pyramid
from cascadec_core.steps import Variance
from cascadec_trainer.features.family import Candidates

# Each rectangle's weight, [row][column]. The middle one of three counts double, so that no feature
# answers to plain brightness.
SHAPES = (
    ((1, -1),),
    ((1,), (-1,)),
    ((1, -2, 1),),
    ((1,), (-2,), (1,)),
    ((1, -1), (-1, 1)),
)
_MOST_TAPS = 9
_FINEST = 30  # steps along the side of a square region; the pool grows with the fourth power


@dataclass(frozen=True)
class Haar:
    pyramid: Pyramid
    cells: tuple[Cell, ...]
    opening: tuple[Variance]
    pools: tuple[Candidates]
    rolls: tuple[int, ...] = (0,)
    contrast: None = None


def haar_family(width: int, height: int, normalise: bool = True) -> Haar:
    """Every feature of a region, in subunits, round the window's centre."""
    pitch = SUBUNITS * math.ceil(math.sqrt(width * height) / SUBUNITS / _FINEST)
    columns, rows = (max(2, round(side / pitch)) for side in (width, height))
    half_width, half_height = columns * pitch // 2, rows * pitch // 2
    cells = tuple(
        (0, x * pitch - half_width, y * pitch - half_height)
        for y, x in product(range(rows + 1), range(columns + 1))
    )
    opening = Variance(0, 1 if normalise else None, half_width, half_height)
    return Haar(integral_pyramid(normalise), cells, (opening,), (_pool(columns, rows),))


def integral_pyramid(squares: bool) -> Pyramid:
    """The sums are read between pixels, so that a box has the same shape at every size."""
    sums = Plane(kind="sums", bilinear=True)
    return Pyramid((sums, Plane(kind="squares")) if squares else (sums,))


def corner_weights(shape: tuple[tuple[int, ...], ...]) -> NDArray[np.int64]:
    """The taps at the rectangles' corners. Neighbours share theirs, so two need 6 and not 8."""
    return np.diff(np.diff(np.pad(shape, 1), axis=0), axis=1)


def _pool(columns: int, rows: int) -> Candidates:
    cells, weights = [], []
    for shape in SHAPES:
        corners = corner_weights(shape)
        ys, xs = _spans(rows, len(shape)), _spans(columns, len(shape[0]))
        taps = ys[:, None, :, None] * (columns + 1) + xs[None, :, None, :]
        taps = taps.reshape(-1, corners.size)
        spare = ((0, 0), (0, _MOST_TAPS - corners.size))
        cells.append(np.pad(taps, spare, mode="edge"))
        weights.append(np.pad(np.tile(corners.reshape(-1), (len(taps), 1)), spare))
    return Candidates(np.vstack(cells).astype(np.int32), np.vstack(weights).astype(np.int32))


def _spans(length: int, parts: int) -> NDArray[np.int64]:
    """[span, edge]: every way to lay equal parts side by side within a length."""
    spans = [
        range(start, start + size * parts + 1, size)
        for size in range(1, length // parts + 1)
        for start in range(length - size * parts + 1)
    ]
    return np.array(spans, np.int64).reshape(-1, parts + 1)
