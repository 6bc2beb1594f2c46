"""The grid of poses, and binning labels onto it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cascadec_trainer.pose.angles import Angles

_STRAYS = 0.5  # percent of the labels, at each end, that do not stretch the grid

Places = NDArray[np.int64]  # [object, (column, row)]


@dataclass(frozen=True)
class Grid:
    yaws: NDArray[np.float64]  # of the columns, rising, in degrees
    pitches: NDArray[np.float64]  # of the rows

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.yaws), len(self.pitches)

    def places(self, angles: Angles) -> Places:
        """The nearest cells. An unknown pitch counts as level."""
        axes = zip((self.yaws, self.pitches), np.nan_to_num(angles.T), strict=False)
        return np.column_stack([np.searchsorted((c[1:] + c[:-1]) / 2, a) for c, a in axes])

    def around(self, places: Places, cell: Places) -> NDArray[np.bool_]:
        """Which places are the cell or its neighbours.

        On an axis of up to three cells there are no neighbours, or nothing would be left outside.
        """
        return (np.abs(places - cell) <= (np.array(self.shape) > 3)).all(axis=1)


def fit_grid(angles: Angles, shape: tuple[int, int]) -> Grid:
    return Grid(_centres(angles[:, 0], shape[0]), _centres(angles[:, 1], shape[1]))


def _centres(labels: NDArray[np.float64], count: int) -> NDArray[np.float64]:
    """The labels' own values if there are few enough, and else the middles of equal bins."""
    known = labels[~np.isnan(labels)]
    values = np.unique(known)
    if len(values) <= count:
        return values if len(values) else np.zeros(1)
    least, most = np.percentile(known, [_STRAYS, 100 - _STRAYS])
    return np.unique(least + (np.arange(count) + 0.5) * (most - least) / count)
