"""Discrete AdaBoost: each round takes the stump with the least weighted error, and reweights."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from cascadec_core.kernels import kernel
from cascadec_core.steps import Tree
from cascadec_trainer.learning.binning import BINS
from cascadec_trainer.learning.stumps import StumpProblem

BITS = 4  # hold a bin
VOTE_UNIT = 32  # a vote is this many times the log odds that its stump is right
_MOST_VOTE = 127


def boosted_stumps(problem: StumpProblem) -> Iterator[Tree]:
    batches, packed = problem.remember(_paired)
    counts = [problem.positives, problem.negatives]
    signs, weights = np.repeat([1, -1], counts), np.repeat(0.5 / np.array(counts), counts)
    while True:
        search = partial(_best_stump, signed=(signs * weights).astype(np.float32))
        found = problem.space.workers.map(search, packed)
        index = max(range(len(found)), key=lambda i: abs(found[i][0]))
        edge, feature, cut = found[index]
        feature = min(feature, len(batches[index].candidates) - 1)
        stump = partial(batches[index].stump, feature, cut, edge > 0)

        wrong = (problem.votes(stump(1)) > 0) != (signs > 0)
        error = min(max(weights[wrong].sum(), 1e-9), 0.5)
        vote = min(max(round(VOTE_UNIT * math.log((1 - error) / error)), 1), _MOST_VOTE)
        yield stump(vote)
        weights[wrong] *= math.exp(vote / VOTE_UNIT)
        weights /= weights.sum()
        np.maximum(weights, 1e-20, out=weights)  # denormal floats are very slow to add


def _paired(bins: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Two features' bins in each byte, so that one pass over the samples serves both.

    An odd feature out is paired with itself.
    """
    packed = bins[::2] * np.uint8(BINS + 1)
    packed[: len(bins) // 2] += bins[1::2] - bins[:-1:2]
    return packed


@kernel
def _best_stump(packed: NDArray[np.uint8], signed: NDArray[np.float32]) -> tuple[float, int, int]:
    """The edge, feature and cut of the first stump whose edge has the greatest magnitude.

    The edge is the weight that "an object lies above" gets right, less what it gets wrong.
    """
    joint = np.empty((2, BINS * BINS), np.float32)
    sums = np.empty((2, BINS), np.float32)
    total, count = signed.sum(), len(signed)
    best, where, step = 0.0, 0, 0
    for pair in range(len(packed)):
        row, even, odd = packed[pair], joint[0], joint[1]
        joint[:] = 0
        # Neighbours use different copies, so that an addition need not wait for the one before.
        for i in range(count >> 1):
            even[row[2 * i]] += signed[2 * i]
            odd[row[2 * i + 1]] += signed[2 * i + 1]
        if count & 1:
            even[row[count - 1]] += signed[count - 1]
        sums[:] = 0
        for first in range(BINS):
            across = np.float32(0)
            for second in range(BINS):
                weight = even[first * BINS + second] + odd[first * BINS + second]
                across += weight
                sums[1, second] += weight
            sums[0, first] = across
        for half in range(2):
            edge = float(total)
            for cut in range(BINS - 1):
                edge -= 2 * sums[half, cut]
                if abs(edge) > abs(best):
                    best, where, step = edge, 2 * pair + half, cut
    return best, where, step
