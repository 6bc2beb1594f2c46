"""Candidate features evaluated on samples once, and reduced to a few bins each."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cascadec_core.kernels import kernel
from cascadec_core.steps import PLAIN_NORM
from cascadec_trainer.features.family import Candidates
from cascadec_trainer.sampling.samples import Samples

BINS = 16
_PROBES = 256  # samples whose quantiles place a feature's thresholds
_BLOCK = 64  # samples transposed at a time, which stay in the cache


@dataclass(frozen=True)
class Binned:
    """A sample's bin is how many of its feature's thresholds it reaches."""

    bins: NDArray[np.uint8]  # [feature, sample]
    thresholds: NDArray[np.int32]  # [feature, BINS - 1]


def bin_features(candidates: Candidates, samples: Samples) -> Binned:
    """Binning is in floating point. It only guides the choice: the reference scores samples."""
    first, last = candidates.cells.min(), candidates.cells.max()
    columns = _transposed(samples.cells, samples.rows, first, last + 1)
    thresholds = np.empty((len(candidates), BINS - 1), np.int32)
    if candidates.fixed_thresholds is not None:
        thresholds[:] = candidates.fixed_thresholds
    gains = (PLAIN_NORM / samples.norm).astype(np.float32)
    cells, fixed = candidates.cells - first, candidates.fixed_thresholds is not None
    return Binned(_bin(columns, gains, cells, candidates.weights, thresholds, fixed), thresholds)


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


@kernel
def _bin(
    columns: NDArray[np.integer],
    gains: NDArray[np.float32],
    cells: NDArray[np.int32],
    weights: NDArray[np.int32],
    thresholds: NDArray[np.int32],
    fixed: bool,
) -> NDArray[np.uint8]:
    count = len(gains)
    bins = np.empty((len(cells), count), np.uint8)
    sums, values = np.empty(count, np.int32), np.empty(count, np.float32)
    for feature in range(len(cells)):
        sums[:] = 0
        for tap in range(cells.shape[1]):
            column, weight = columns[cells[feature, tap]], weights[feature, tap]
            if weight:
                for i in range(count):
                    sums[i] += weight * np.int32(column[i])
        for i in range(count):
            values[i] = np.float32(sums[i]) * gains[i]
        if not fixed:
            probes = np.sort(values[:: max(1, count // _PROBES)])
            for cut in range(BINS - 1):
                thresholds[feature, cut] = np.ceil(probes[(cut + 1) * len(probes) // BINS])
        edges, out = thresholds[feature].astype(np.float32), bins[feature]
        for i in range(count):
            reached = np.int32(0)
            for cut in range(BINS - 1):
                reached = np.int32(reached + (values[i] >= edges[cut]))
            out[i] = reached
    return bins
