"""Differences of two smoothed pixels: Gaussian first derivatives, at any angle and spacing."""

import math
from dataclasses import dataclass

import numpy as np

from cascadec_core.model.window import Cell, Plane, Pyramid
from cascadec_core.steps import Contrast
from cascadec_trainer.features.family import Candidates

_THRESHOLDS = np.array([-52, -32, -20, -12, -7, -3, -1, 0, 2, 4, 8, 13, 21, 33, 53], np.int32)
_APART = (2.88, 4.2)  # how many cells a pair may span on each plane; wider ones help less


@dataclass(frozen=True)
class Pairs:
    pyramid: Pyramid
    cells: tuple[Cell, ...]
    contrast: Contrast
    pools: tuple[Candidates, ...]
    rolls: tuple[int, ...] = (0,)
    opening: tuple[()] = ()


def pair_family(width: int, height: int, counts: tuple[int, int] = (256, 144)) -> Pairs:
    """Pairs over a region, in subunits, round the window's centre.

    They lie on the window's octave and on the one above, which have `counts` cells.
    """
    cells: list[Cell] = []
    pools = []
    for index, count in enumerate(counts):
        points = _grid(width, height, count)
        apart = _APART[index] * math.sqrt(width * height / count)
        pools.append(pair_pool(points, len(cells), apart))
        cells += [(index, x, y) for x, y in points.tolist()]
    # The middle of the last, smoothest plane, where the background has no say.
    middle = _grid(width * 5 // 8, height * 3 // 4, 16, exact=True)
    nearest = np.abs(middle[:, None] - points).sum(axis=2).argmin(axis=1) + len(cells) - len(points)
    return Pairs(
        Pyramid((Plane(octave=0), Plane(octave=1))),
        tuple(cells),
        Contrast(tuple(nearest.tolist()), gain=160, floor=16),
        tuple(pools),
    )


def pair_pool(points: np.ndarray, first_cell: int, apart: float, slack: float = 0) -> Candidates:
    """Pairs of points no further apart than `apart`, or than `slack` times the nearest two."""
    pairs = np.column_stack(np.triu_indices(len(points), 1))
    gaps = np.hypot(*(points[pairs[:, 0]] - points[pairs[:, 1]]).T)
    taps = (first_cell + pairs[gaps <= max(apart, slack * gaps.min())]).astype(np.int32)
    return Candidates(taps, np.tile(np.array([1, -1], np.int32), (len(taps), 1)), _THRESHOLDS)


def _grid(width: int, height: int, count: int, exact: bool = False) -> np.ndarray:
    """The centres of at most `count` nearly square tiles. `exact` needs a power of two."""
    columns = max(2, min(count // 2, round(math.sqrt(count * width / height))))
    if exact:
        columns = 1 << round(math.log2(columns))
    xs, ys = (
        np.round(((np.arange(n) + 0.5) / n - 0.5) * side).astype(np.int64)
        for n, side in ((columns, width), (count // columns, height))
    )
    return np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
