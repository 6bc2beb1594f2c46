"""Contrast normalisation, from a few of a window's cells."""

from typing import ClassVar, Protocol

from cascadec_core.jitable import jitable
from cascadec_core.model.window import Window
from cascadec_core.steps.base import BaseStep, Reads
from cascadec_core.steps.cells import (
    Planes,
    read_cell,
)
from cascadec_core.steps.checking import Checker, check_index, require, within
from cascadec_core.steps.state import State
from cascadec_core.steps.trees import (
    Forest,
    ForestBuilder,
)


class _Record(Protocol):
    first_tap: int  # each tap names a cell
    end_tap: int
    gain: int
    floor: int


class Contrast(BaseStep, frozen=True, tag="contrast"):
    """Sets the norm to floor + gain / 256 * the cells' summed distance from their mean."""

    cells: tuple[int, ...]  # a power of two of them
    gain: int
    floor: int

    Record: ClassVar[type] = _Record

    def check(self, checker: Checker) -> int:
        require(len(self.cells) in (2, 4, 8, 16, 32, 64), "contrast needs 2, 4 ... 64 cells")
        for cell in self.cells:
            check_index("a contrast cell", cell, checker.window.cells)
            require(checker.greatest[cell] == 255, "contrast reads whole pixels only")
        within("the contrast's gain", self.gain, 0, 4096)
        within("the contrast's floor", self.floor, 1, 4096)
        return 0

    def reads(self) -> tuple[Reads, ...]:
        return (Reads(frozenset(self.cells), norms=True),)

    def greatest_norm(self, window: Window) -> int:
        return self.floor + (128 * len(self.cells) * self.gain >> 8)

    def encode(self, forest: ForestBuilder) -> tuple[int, ...]:
        return *forest.add_taps((cell, 1) for cell in self.cells), self.gain, self.floor

    @staticmethod
    @jitable
    def run(step: _Record, w: State, planes: Planes, forest: Forest) -> bool:
        taps = forest.taps[step.first_tap : step.end_tap]
        total = distance = 0
        for tap in taps:
            total += read_cell(planes, w, tap.cell)
        mean = total // len(taps)
        for tap in taps:
            distance += abs(read_cell(planes, w, tap.cell) - mean)
        w.norm = step.floor + (distance * step.gain >> 8)
        return True
