"""Growing one tree's tests from histograms. Its leaves are for the caller to set."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cascadec_core.jitable import inlined
from cascadec_core.kernels import kernel
from cascadec_core.steps import Tree
from cascadec_trainer.features.family import Candidates
from cascadec_trainer.learning.binning import BINS, Columns, bin_features
from cascadec_trainer.parallel.workers import Workers
from cascadec_trainer.sampling.samples import Samples, joined

Floats = NDArray[np.float32]

CANDIDATE_TREES = (
    2  # trees grown at once, at least; fixed, so that the model does not depend on the cores
)


@dataclass(frozen=True)
class TreeSamples:
    """What a tree is to learn: two classes with weights, or weighted targets."""

    parts: tuple[Samples, ...]  # for classes, the negatives and then the positives
    weights: Floats
    targets: Floats | None = None  # [sample, output]


def grow_tree(
    rng: np.random.Generator,
    pools: tuple[Candidates, ...],
    subset: TreeSamples,
    depth: int,
    tries: int,
    workers: Workers,
) -> Tree:
    """The best of a few trees, each of which chooses from `tries` random features of one pool."""
    tried_pools = [pools[i % len(pools)] for i in range(max(CANDIDATE_TREES, len(pools)))]
    drawn = [
        pool[rng.choice(len(pool), min(tries, len(pool)), replace=False)] for pool in tried_pools
    ]
    samples = subset.parts[0] if len(subset.parts) == 1 else joined(subset.parts)
    if subset.targets is None:
        classes = np.repeat(np.arange(2, dtype=np.uint32), [len(part) for part in subset.parts])
        stats = subset.weights[:, None]
    else:
        classes = np.zeros(len(samples), np.uint32)
        stats = np.column_stack([subset.weights, subset.weights[:, None] * subset.targets])

    def grow(candidates: Candidates) -> tuple[float, Tree]:
        binned = bin_features(candidates, Columns.of(samples, candidates))
        loss, chosen, cuts = _grow(binned.bins, classes, np.ascontiguousarray(stats), depth)
        features = tuple(candidates.feature(index) for index in chosen)
        return loss, Tree(features, tuple(binned.thresholds[chosen, cuts].tolist()), ())

    return min(workers.map(grow, drawn), key=lambda grown: grown[0])[1]


@kernel
def _grow(
    bins: NDArray[np.uint8], classes: NDArray[np.uint32], stats: Floats, depth: int
) -> tuple[float, NDArray[np.int64], NDArray[np.int64]]:
    """Level by level. Returns the loss, and each test's feature, and which of its thresholds."""
    count, regressing = len(classes), stats.shape[1] > 1
    width = stats.shape[1] if regressing else 2
    chosen, cuts = np.zeros((1 << depth) - 1, np.int64), np.zeros((1 << depth) - 1, np.int64)
    places, slots = np.zeros(count, np.uint32), np.empty(count, np.uint32)
    weights = stats.reshape(-1)
    left, total = np.empty(width, np.float32), np.empty(width, np.float32)
    loss = 0.0
    for level in range(depth):
        nodes, first = 1 << level, (1 << level) - 1
        best = np.full(nodes, np.inf)
        # Neighbours use different copies, so that an addition need not wait for the one before.
        copies, size = max(1, 4 >> level), nodes * BINS * width
        counts = np.empty(copies * size, np.float32)
        for i in range(count):
            slots[i] = (i & (copies - 1)) * size + places[i] * BINS * width + classes[i]
        for feature in range(len(bins)):
            counts[:] = 0
            column = bins[feature]
            if regressing:
                _add_rows(counts, slots, column, stats)
            else:
                for i in range(count):
                    counts[slots[i] + np.uint32(2) * column[i]] += weights[i]
            for copy in range(1, copies):
                for i in range(size):
                    counts[i] += counts[copy * size + i]
            for node in range(nodes):
                score, cut = _best_split(counts[node * BINS * width :], regressing, left, total)
                if score < best[node]:
                    best[node], chosen[first + node], cuts[first + node] = score, feature, cut
        for i in range(count):
            test = first + places[i]
            places[i] = 2 * places[i] + (bins[chosen[test], i] > cuts[test])
        loss = best.sum()
    return loss, chosen, cuts


@inlined
def _add_rows(
    counts: Floats, slots: NDArray[np.uint32], column: NDArray[np.uint8], stats: Floats
) -> None:
    u = np.uint64
    width = u(stats.shape[1])
    for i in range(len(slots)):
        at = u(slots[i]) + width * u(column[i])
        counts[at] += stats[i, 0]
        counts[at + u(1)] += stats[i, 1]
        if width > 2:
            counts[at + u(2)] += stats[i, 2]
        if width > 3:
            counts[at + u(3)] += stats[i, 3]
        if width > 4:
            counts[at + u(4)] += stats[i, 4]


@inlined
def _best_split(counts: Floats, regressing: bool, left: Floats, total: Floats) -> tuple[float, int]:
    """The least loss over a node's thresholds: AdaBoost's normaliser Z, or the squared error."""
    width, one = len(total), np.float32(1)
    for k in range(width):
        left[k] = total[k] = 0
        for cut in range(BINS):
            total[k] += counts[cut * width + k]
    best, where = np.float32(np.inf), 0
    for cut in range(BINS - 1):
        for k in range(width):
            left[k] += counts[cut * width + k]
        # A prior of one sample a side keeps tiny, pure leaves from looking perfect.
        near, far = left[0] + one, total[0] - left[0] + one
        if regressing:
            loss = np.float32(0)
            for k in range(1, width):
                loss -= left[k] ** 2 / near + (total[k] - left[k]) ** 2 / far
        else:
            loss = np.sqrt(near * (left[1] + one)) + np.sqrt(far * (total[1] - left[1] + one))
        if loss < best:
            best, where = loss, cut
    return float(best), where
