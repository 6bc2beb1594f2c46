"""Candidate features evaluated on samples once, and reduced to a few bins each."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cascadec_core.jitable import inlined
from cascadec_core.kernels import kernel
from cascadec_core.steps import PLAIN_NORM
from cascadec_trainer.features.family import Candidates
from cascadec_trainer.sampling.samples import Samples

BINS = 16
_PROBES = 256  # samples whose quantiles place a feature's thresholds
_BLOCK = 64  # samples transposed at a time, which stay in the cache
_RUN = 2048  # samples binned at a time, likewise

Floats = NDArray[np.float32]
Int32s = NDArray[np.int32]


@dataclass(frozen=True)
class Binned:
    """A sample's bin is how many of its feature's thresholds it reaches."""

    bins: NDArray[np.uint8]  # [feature, sample]
    thresholds: NDArray[np.int32]  # [feature, BINS - 1]


@dataclass(frozen=True)
class Columns:
    """Some of the cells of samples, laid out for binning."""

    values: NDArray[np.integer]  # [cell, sample]
    first: int  # cell
    gains: NDArray[np.float32]  # of each sample, which undo its norm

    @classmethod
    def of(cls, samples: Samples, *pools: Candidates) -> "Columns":
        """Of the cells that these read."""
        first, last = min(p.cells.min() for p in pools), max(p.cells.max() for p in pools)
        values = _transposed(samples.cells, samples.rows, first, last + 1)
        return cls(values, first, (PLAIN_NORM / samples.norm).astype(np.float32))


def bin_features(candidates: Candidates, columns: Columns) -> Binned:
    """Binning is in floating point. It only guides the choice: the reference scores samples."""
    taps = candidates.cells - columns.first, candidates.weights
    thresholds = np.empty((len(candidates), BINS - 1), np.int32)
    if candidates.fixed_thresholds is None:
        step = max(1, len(columns.gains) // _PROBES)
        probes = _values(columns.values[:, ::step].copy(), columns.gains[::step].copy(), *taps)
        probes.sort()  # several times as fast as numba's own sort
        thresholds[:] = np.ceil(probes[:, np.arange(1, BINS) * probes.shape[1] // BINS])
    else:
        thresholds[:] = candidates.fixed_thresholds
    edges = thresholds.astype(np.float32)
    return Binned(_bin(columns.values, columns.gains, *taps, edges), thresholds)


@kernel
def _transposed(
    cells: NDArray[np.integer], rows: NDArray[np.int64], first: int, stop: int
) -> NDArray[np.integer]:
    columns = np.empty((stop - first, len(rows)), cells.dtype)
    block = np.empty((_BLOCK, stop - first), cells.dtype)
    for start in range(0, len(rows), _BLOCK):
        count = min(_BLOCK, len(rows) - start)
        for i in range(count):
            source, target = cells[rows[start + i], first:stop], block[i]
            for cell in range(stop - first):
                target[cell] = source[cell]
        for cell in range(stop - first):
            column = columns[cell, start:]
            for i in range(count):
                column[i] = block[i, cell]
    return columns


@inlined
def _add_taps(
    columns: NDArray[np.integer], start: int, cells: Int32s, weights: Int32s, sums: Int32s
) -> None:
    """One feature's value for each sample from `start` on."""
    sums[:] = 0
    for tap in range(0, len(cells), 3):  # a Haar feature has 6, 8 or 9
        second, third = min(tap + 1, len(cells) - 1), min(tap + 2, len(cells) - 1)
        a, b, c = (
            columns[cells[tap], start:],
            columns[cells[second], start:],
            columns[cells[third], start:],
        )
        u, v, w = weights[tap], weights[second] * (second > tap), weights[third] * (third > second)
        if u or v or w:
            for i in range(len(sums)):
                sums[i] += u * np.int32(a[i]) + v * np.int32(b[i]) + w * np.int32(c[i])


@kernel
def _values(columns: NDArray[np.integer], gains: Floats, cells: Int32s, weights: Int32s) -> Floats:
    """[feature, sample]"""
    values, sums = np.empty((len(cells), len(gains)), np.float32), np.empty(len(gains), np.int32)
    for feature in range(len(cells)):
        _add_taps(columns, 0, cells[feature], weights[feature], sums)
        for i in range(len(gains)):
            values[feature, i] = np.float32(sums[i]) * gains[i]
    return values


@kernel
def _bin(
    columns: NDArray[np.integer], gains: Floats, cells: Int32s, weights: Int32s, edges: Floats
) -> NDArray[np.uint8]:
    bins, room = np.empty((len(cells), len(gains)), np.uint8), np.empty(_RUN, np.int32)
    for start in range(0, len(gains), _RUN):
        sums, own = room[: len(gains) - start], gains[start:]
        for feature in range(len(cells)):
            _add_taps(columns, start, cells[feature], weights[feature], sums)
            cuts, out = edges[feature], bins[feature, start:]
            for i in range(len(sums)):
                value, reached = np.float32(sums[i]) * own[i], np.int32(0)
                for cut in range(BINS - 1):
                    reached = np.int32(reached + (value >= cuts[cut]))
                out[i] = reached
    return bins
