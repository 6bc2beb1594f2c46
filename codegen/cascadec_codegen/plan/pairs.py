"""Trees whose tests each compare two pixels of one plane, rearranged to suit the C."""

from collections.abc import Sequence
from typing import NamedTuple

from cascadec_core.model.parts import Model
from cascadec_core.steps import Tree
from cascadec_core.steps.trees import GENERAL, pair_plane

MOST_DIFFERENCE = 255


class PairTest(NamedTuple):
    a: int  # cell
    b: int
    threshold: int


class PairTree(NamedTuple):
    """In heap order. Test i leads to 2i + 2 if a - b is at least its threshold, as in a Tree."""

    plane: int
    tests: tuple[PairTest, ...]
    leaves: tuple[int, ...]

    @property
    def depth(self) -> int:
        return len(self.tests).bit_length()


def common_depth(trees: Sequence[PairTree] | None) -> int:
    """Of trees that are packed together, or 0 for none."""
    return trees[0].depth if trees else 0


def as_pairs(model: Model, tree: Tree, most_norm: int = 0) -> PairTree | None:
    """The tree for a plain norm, or for norms up to `most_norm`; None if it needs general taps."""
    plane = pair_plane(model.pyramid, model.window, tree)
    greatest = max(map(abs, tree.thresholds)) if most_norm else 0
    if plane == GENERAL or greatest >= 1 << 15 or greatest * most_norm >= 1 << 31:
        return None
    tests, nodes = [], [0]
    for _ in range(tree.depth):
        children = []
        for node in nodes:
            (a, _), (b, _) = tree.features[node]
            test = PairTest(a, b, tree.thresholds[node])
            test, swapped = (test, False) if most_norm else _unsigned(*test)
            tests.append(test)
            children += [2 * node + 1 + swapped, 2 * node + 2 - swapped]
        nodes = children
    outputs = tree.outputs
    starts = ((node - len(tests)) * outputs for node in nodes)
    leaves = tuple(value for start in starts for value in tree.leaves[start : start + outputs])
    return PairTree(plane, tuple(tests), leaves)


def _unsigned(a: int, b: int, threshold: int) -> tuple[PairTest, bool]:
    """a - b >= t is the opposite of b - a >= 1 - t, so every threshold can be an unsigned byte."""
    swapped = threshold < 0
    if swapped:
        a, b, threshold = b, a, 1 - threshold
    return PairTest(a, b, threshold) if threshold <= MOST_DIFFERENCE else PairTest(a, a, 1), swapped
