"""The first nodes of a root's chain, which get constant offsets at each swept size."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cascadec_codegen.plan.bands import Layout
from cascadec_codegen.plan.pairs import PairTree, as_pairs
from cascadec_trainer.model.parts import Model, Node

# Scores and offsets fit the 16-bit lanes of the breadth-first form, beside a slice's columns.
MOST_SCORE = (1 << 15) - 2
MOST_SPREAD = (1 << 14) - 1
NO_EXIT = -(1 << 15)
MOST_TREES = 48


class Leaf(NamedTuple):
    value: int


class Fork(NamedTuple):
    a: int  # cell
    b: int
    threshold: int
    yes: "Leaf | Fork"
    no: "Leaf | Fork"
    doomed: bool  # every leaf below rejects the window, and no fork above is doomed


@dataclass(frozen=True)
class FrontTree:
    view: int
    pairs: PairTree
    pruned: Leaf | Fork
    step: int
    least: int  # NO_EXIT if no window can leave here
    first: int  # where it starts in Entrance.table


@dataclass(frozen=True)
class Front:
    chain: int
    steps: int
    trees: tuple[FrontTree, ...]

    @property
    def views(self) -> list[int]:
        return sorted({tree.view for tree in self.trees})


@dataclass(frozen=True)
class Entrance:
    """A root at one swept size."""

    branch: int
    size: int
    roll: int
    front: Front
    offsets: dict[int, int]  # of each cell that the front reads, from the centre
    lowest: tuple[int, ...]  # of those offsets, for each view

    @property
    def table(self) -> list[int]:
        """The trees, as cc_front_tree describes them."""
        table: list[int] = []
        for tree in self.front.trees:
            *sides, thresholds = zip(*tree.pairs.tests, strict=True)
            for cells in sides:
                table += _lesser_last([self.offsets[c] - self.lowest[tree.view] for c in cells])
            table += _lesser_last([*thresholds, *tree.pairs.leaves])
        return table


def _lesser_last(heap: list[int]) -> list[int]:
    """A spare, so that the root is node 1, and then each level of a heap in reverse."""
    levels = (heap[(1 << i) - 1 : (2 << i) - 1] for i in range(len(heap).bit_length()))
    return [0, *(value for level in levels for value in reversed(level))]


def take_front(
    model: Model, layout: Layout, chain: int, offsets: NDArray[np.int64], most_trees: int
) -> Front:
    """As many leading nodes as suit. `offsets` is [placement at which the chain starts, cell]."""
    trees: list[FrontTree] = []
    low = high = steps = first = 0  # bounds on the score
    for step in model.chains[chain]:
        if not isinstance(step, Node) or not step.trees or (step.fresh and steps):
            break
        if len(trees) + len(step.trees) > min(most_trees, MOST_TREES):
            break
        paired = [p for tree in step.trees if (p := as_pairs(model, tree)) is not None]
        cells = [cell for tree in paired for test in tree.tests for cell in test[:2]]
        if len(paired) < len(step.trees) or 2 * np.abs(offsets[:, cells]).max() > MOST_SPREAD:
            break
        if max(-low, high) + sum(max(map(abs, tree.leaves)) for tree in paired) > MOST_SCORE:
            break
        for index, tree in enumerate(paired, 1):
            low += min(tree.leaves)
            exits = index == len(paired) and step.threshold > low
            least = min(step.threshold, MOST_SCORE + 1) if exits else NO_EXIT
            pruned = _prune(tree, 0, least - high, False)
            trees.append(FrontTree(layout.view_of[tree.plane], tree, pruned, steps, least, first))
            high += max(tree.leaves)
            first += 4 << tree.depth
        low, steps = max(low, min(step.threshold, high)), steps + 1
    return Front(chain, steps, tuple(trees))


def enter(
    layout: Layout, front: Front, branch: int, size: int, roll: int, offsets: NDArray[np.int64]
) -> Entrance:
    """`offsets` is [cell], at the root's placement."""
    read: list[dict[int, int]] = [{} for _ in layout.views]
    for tree in front.trees:
        read[tree.view] |= {c: int(offsets[c]) for test in tree.pairs.tests for c in test[:2]}
    lowest = tuple(min(cells.values(), default=0) for cells in read)
    merged = {cell: offset for cells in read for cell, offset in cells.items()}
    return Entrance(branch, size, roll, front, merged, lowest)


def _prune(tree: PairTree, node: int, needed: int, doomed: bool) -> Leaf | Fork:
    """The subtree without the tests that change nothing. A leaf under `needed` always rejects."""
    if node >= len(tree.tests):
        return Leaf(tree.leaves[node - len(tree.tests)])
    a, b, threshold = tree.tests[node]
    if a == b:
        return _prune(tree, 2 * node + (2 if threshold == 0 else 1), needed, doomed)
    height = tree.depth - (node + 1).bit_length() + 1
    first = ((node + 1) << height) - 1 - len(tree.tests)
    hopeless = max(tree.leaves[first : first + (1 << height)]) < needed
    no, yes = (_prune(tree, 2 * node + side, needed, hopeless) for side in (1, 2))
    if isinstance(no, Leaf) and no == yes:
        return no
    return Fork(a, b, threshold, yes, no, hopeless and not doomed)
