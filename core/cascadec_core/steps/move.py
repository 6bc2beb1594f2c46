"""A move: box regression, which takes a window to the object that it has half found."""

from typing import ClassVar, Protocol

from cascadec_core.jitable import jitable
from cascadec_core.steps.base import BaseStep, Range, Reads
from cascadec_core.steps.cells import (
    Planes,
    clamp,
    project,
    reshape,
    round_shift,
)
from cascadec_core.steps.checking import Checker, within
from cascadec_core.steps.state import State
from cascadec_core.steps.trees import (
    Forest,
    ForestBuilder,
    Tree,
    cells_of,
    features_of,
    sum_outputs,
)

_MOST_SHIFT = 2047  # subunits
_STEP_BITS = 5  # size and roll are regressed in 32nds of a step


class _Record(Protocol):
    first_tree: int
    end_tree: int
    shift: int


class Move(BaseStep, frozen=True, tag="move"):
    """Shifts the window by what its trees regress.

    Their sums, rounded down by `shift` bits, are x and y in subunits, then 32nds of a step in
    Window.sizes and, if there is a fourth output, in Window.rolls.
    """

    trees: tuple[Tree, ...]
    shift: int

    Record: ClassVar[type] = _Record

    def check(self, checker: Checker) -> int:
        within("a move's shift", self.shift, 0, 12)
        checker.check_trees(self.trees, 4 if self.trees and self.trees[0].outputs == 4 else 3)
        return 0

    def reads(self) -> tuple[Reads, ...]:
        cells = cells_of(features_of(self.trees))
        return (Reads(cells, sizes=self._steps(2), rolls=self._steps(3), moves=True),)

    def _steps(self, output: int) -> Range:
        columns = [t.leaves[output :: t.outputs] for t in self.trees if output < t.outputs]
        bits = self.shift + _STEP_BITS
        low, high = (round_shift(sum(map(end, columns)), bits) for end in (min, max))
        return low, high

    def walked_trees(self) -> tuple[Tree, ...]:
        return self.trees

    def encode(self, forest: ForestBuilder) -> tuple[int, ...]:
        return *forest.add_trees(self.trees), self.shift

    @staticmethod
    @jitable
    def run(step: _Record, w: State, planes: Planes, forest: Forest) -> bool:
        window, bits = planes.window, step.shift
        right, down, size, roll = sum_outputs(planes, w, forest, step.first_tree, step.end_tree)
        right = clamp(round_shift(right, bits), -_MOST_SHIFT, _MOST_SHIFT)
        down = clamp(round_shift(down, bits), -_MOST_SHIFT, _MOST_SHIFT)
        dx, dy = project(planes, w, right, down, 0)
        x = clamp(w.x + dx, w.anchor_x - window.travel, w.anchor_x + window.travel)
        y = clamp(w.y + dy, w.anchor_y - window.travel, w.anchor_y + window.travel)
        width, height = planes.sides[w.octave, 0], planes.sides[w.octave, 1]
        w.x = clamp(x, window.inset_x, width - 1 - window.inset_x)
        w.y = clamp(y, window.inset_y, height - 1 - window.inset_y)
        bits += _STEP_BITS
        reshape(planes, w, round_shift(size, bits), round_shift(roll, bits))
        return True
