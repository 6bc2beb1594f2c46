"""Differences of two smoothed pixels: Gaussian first derivatives, at any angle and spacing."""

import math
from dataclasses import dataclass

import numpy as np

from cascadec_trainer.features.family import Candidates
from cascadec_trainer.model.parts import Cell, Contrast, Plane, Pyramid

_LADDER = np.array([-52, -32, -20, -12, -7, -3, -1, 0, 2, 4, 8, 13, 21, 33, 53], np.int32)
_MOST_CELLS = 256  # on a plane, so that one byte names a cell


@dataclass(frozen=True)
class Pairs:
    pyramid: Pyramid
    cells: tuple[Cell, ...]
    contrast: Contrast
    pools: tuple[Candidates, ...]
    rolls: tuple[int, ...] = (0,)
    opening: tuple[()] = ()


def pair_family(
    width: int,
    height: int,
    planes: tuple[tuple[int, int, int, float], ...] = ((0, 0, 256, 0.18), (1, 0, 144, 0.35)),
) -> Pairs:
    """Pairs over a region, in subunits, round the window's centre.

    Each of `planes` is its octave, its blurs, its number of cells, and how far apart a pair may be
    as a share of the region's side.
    """
    cells: list[Cell] = []
    pools = []
    for index, (_, _, count, apart) in enumerate(planes):
        points = _grid(width, height, min(count, _MOST_CELLS))
        first, second = np.triu_indices(len(points), 1)
        near = np.hypot(*(points[first] - points[second]).T) <= apart * math.sqrt(width * height)
        taps = (len(cells) + np.column_stack([first, second])[near]).astype(np.int32)
        pools.append(
            Candidates(taps, np.tile(np.array([1, -1], np.int32), (len(taps), 1)), _LADDER)
        )
        cells += [(index, x, y) for x, y in points.tolist()]
    # The middle of the last, smoothest plane, where the background has no say.
    middle = _grid(width * 5 // 8, height * 3 // 4, 16, exact=True)
    nearest = np.abs(middle[:, None] - points).sum(axis=2).argmin(axis=1) + len(cells) - len(points)
    return Pairs(
        Pyramid(tuple(Plane(octave, blurs) for octave, blurs, _, _ in planes)),
        tuple(cells),
        Contrast(tuple(nearest.tolist()), gain=160, floor=16),
        tuple(pools),
    )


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
