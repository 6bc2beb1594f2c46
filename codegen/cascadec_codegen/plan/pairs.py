"""Trees whose tests each compare two pixels of one plane, rearranged to suit the C."""

from typing import NamedTuple

from cascadec_trainer.model.parts import Model, Tree
from cascadec_trainer.reference.program import GENERAL, pair_plane

MOST_DIFFERENCE = 255
_MOST_NORMED = 1 << 16  # no norm is under 1, so a greater threshold acts as this one does


class PairTest(NamedTuple):
    a: int  # cell
    b: int
    threshold: int


class PairTree(NamedTuple):
    """In heap order. Which way a test leads is told in pairs.h."""

    plane: int
    tests: tuple[PairTest, ...]
    leaves: tuple[int, ...]

    @property
    def depth(self) -> int:
        return len(self.tests).bit_length()


def as_pairs(model: Model, tree: Tree, most_norm: int = 0) -> PairTree | None:
    """The tree for a plain norm, or for norms up to `most_norm`; None if it needs general taps."""
    plane = pair_plane(model, tree)
    greatest = min(max(map(abs, tree.thresholds)), _MOST_NORMED) * most_norm
    if plane == GENERAL or greatest + _MOST_NORMED >= 1 << 31:
        return None
    tests, nodes = [], [0]
    for _ in range(tree.depth):
        children = []
        for node in nodes:
            (a, _), (b, _) = tree.features[node]
            test, swapped = (_normed if most_norm else _plain)(a, b, tree.thresholds[node])
            tests.append(test)
            children += [2 * node + 1 + swapped, 2 * node + 2 - swapped]
        nodes = children
    outputs = tree.outputs
    starts = ((node - len(tests)) * outputs for node in nodes)
    leaves = tuple(value for start in starts for value in tree.leaves[start : start + outputs])
    return PairTree(plane, tuple(tests), leaves)


def _plain(a: int, b: int, threshold: int) -> tuple[PairTest, bool]:
    """a - b >= t is the opposite of b - a >= 1 - t, so every threshold can be an unsigned byte."""
    swapped = threshold < 0
    if swapped:
        a, b, threshold = b, a, 1 - threshold
    return PairTest(a, b, threshold) if threshold <= MOST_DIFFERENCE else PairTest(a, a, 1), swapped


def _normed(a: int, b: int, threshold: int) -> tuple[PairTest, bool]:
    return PairTest(a, b, min(max(threshold, -_MOST_NORMED), _MOST_NORMED)), True
