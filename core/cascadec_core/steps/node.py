"""A node: one stage of a cascade, which scores a window and may reject it."""

from typing import ClassVar, Protocol

from cascadec_core.jitable import index, inlined
from cascadec_core.steps.base import BaseStep, Reads
from cascadec_core.steps.cells import (
    Planes,
)
from cascadec_core.steps.checking import MAX_SUM, Checker, within
from cascadec_core.steps.state import State
from cascadec_core.steps.trees import (
    Forest,
    ForestBuilder,
    Tree,
    cells_of,
    features_of,
    find_leaf,
)


class _Record(Protocol):
    first_tree: int
    end_tree: int
    threshold: int
    fresh: int


class Node(BaseStep, frozen=True, tag="node"):
    """Adds its trees to the score, and rejects the window if the score is below `threshold`."""

    trees: tuple[Tree, ...]
    threshold: int
    fresh: bool = False  # the score starts again from 0

    Record: ClassVar[type] = _Record

    def check(self, checker: Checker) -> int:
        within("a node's threshold", self.threshold, -MAX_SUM - 1, MAX_SUM + 1)
        return checker.check_trees(self.trees, 1)

    def reads(self) -> tuple[Reads, ...]:
        return (Reads(cells_of(features_of(self.trees))),)

    def walked_trees(self) -> tuple[Tree, ...]:
        return self.trees

    def encode(self, forest: ForestBuilder) -> tuple[int, ...]:
        return *forest.add_trees(self.trees), self.threshold, self.fresh

    @staticmethod
    @inlined
    def run(step: _Record, w: State, planes: Planes, forest: Forest) -> bool:
        score = 0 if step.fresh else w.score
        for number in range(step.first_tree, step.end_tree):
            score += forest.leaves[index(find_leaf(planes, w, forest, forest.trees[index(number)]))]
        w.score = score
        return score >= step.threshold
