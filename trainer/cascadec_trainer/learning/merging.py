"""The shape of a cascade tree, from how deep each view's samples get in the others' cascades.

This is Figure 3-4 of the thesis, with one addition: where views have mirror images, what is merged
on one side is merged on the other, so that twins can share their nodes.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

Passes = NDArray[np.bool_]  # [node, sample]: whether the node, by itself, accepts the sample


@dataclass(frozen=True)
class Fork:
    """Views that share their nodes down to `depth`. With no children, they share them all."""

    views: frozenset[int]
    depth: int = 0
    children: tuple["Fork", ...] = ()


@dataclass(frozen=True)
class _Cascade:
    fork: Fork
    paths: tuple[Passes, ...]  # one for each leaf

    def depths(self) -> NDArray[np.int64]:
        """The thesis's l(C, x): the greatest depth at which the cropped tree accepts a sample."""
        reached = [np.logical_and.accumulate(path).sum(axis=0) for path in self.paths]
        return np.max(reached, axis=0)


def similarity(
    depths_a: NDArray[np.int64],
    depths_b: NDArray[np.int64],
    in_a: NDArray[np.bool_],
    in_b: NDArray[np.bool_],
) -> float:
    """f(A, B): how far a sample of one cascade can be expected to get in the other."""
    return float(depths_b[in_a].mean() + depths_a[in_b].mean()) / 2


def merge(
    passes: Sequence[Passes],
    owners: NDArray[np.int64],
    strength: float,
    twins: Sequence[int],
    labels: Sequence[int],
) -> Fork:
    """Merges one cascade for each view, all of one length, at λ = `strength`.

    `owners` is each sample's view, and `twins` each view's mirror image, which may be itself.
    """
    length = len(passes[0])
    pool = {
        frozenset([view]): _Cascade(Fork(frozenset([view]), length), (path,))
        for view, path in enumerate(passes)
    }

    def mirrored(views: frozenset[int]) -> frozenset[int]:
        return frozenset(twins[view] for view in views)

    def join(group: Sequence[frozenset[int]], depth: int) -> None:
        parts = [pool.pop(views) for views in group]
        views = frozenset().union(*group)
        depth = min(depth, *(part.fork.depth for part in parts))
        mine = np.isin(owners, list(views))
        best = max(parts, key=lambda part: np.mean(part.depths()[mine] >= depth))
        trunk = best.paths[0][:depth]
        paths = tuple(np.vstack([trunk, path[depth:]]) for part in parts for path in part.paths)
        forks = tuple(part.fork for part in parts)
        # The final cascades are longer than these, so only λ = ∞ shares them to the end.
        whole = math.isinf(strength) and len({labels[view] for view in views}) == 1
        pool[views] = _Cascade(Fork(views, depth, () if whole else forks), paths)

    while len(pool) > 1:
        depths = {views: cascade.depths() for views, cascade in pool.items()}
        members = {views: np.isin(owners, list(views)) for views in pool}
        ranked = []
        for a, b in combinations(pool, 2):
            alike = similarity(depths[a], depths[b], members[a], members[b])
            wish = math.inf if math.isinf(strength) else strength * alike
            ranked.append((min(wish, pool[a].fork.depth, pool[b].fork.depth), alike, a, b))
        depth, _, a, b = max(ranked, key=lambda pair: pair[:2])
        if mirrored(a) in (a, b) or mirrored(b) == b:
            join(list(dict.fromkeys([a, b, mirrored(a), mirrored(b)])), int(depth))
        else:
            join([a, b], int(depth))
            join([mirrored(a), mirrored(b)], int(depth))
    return next(iter(pool.values())).fork
