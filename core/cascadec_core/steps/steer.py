"""Normalising a window's scale and orientation, as the Gaussian-derivative paper does."""

from typing import ClassVar, Protocol

from cascadec_core.jitable import jitable
from cascadec_core.steps.base import BaseStep, Range, Reads
from cascadec_core.steps.cells import (
    Planes,
    reshape,
)
from cascadec_core.steps.checking import Checker, within
from cascadec_core.steps.state import State
from cascadec_core.steps.trees import (
    Feature,
    Forest,
    ForestBuilder,
    cells_of,
    feature_value,
)

Choices = tuple[tuple[Feature, int], ...]  # each feature names a step


class _Record(Protocol):
    first_size: int  # each choice is a test, with its step for a threshold
    end_size: int
    first_roll: int
    end_roll: int


class Steer(BaseStep, frozen=True, tag="steer"):
    """Normalises scale, then orientation. Of equal responses the first wins."""

    sizes: Choices  # the greatest magnitude names a step in Window.sizes
    rolls: Choices  # the greatest value names a step in Window.rolls

    Record: ClassVar[type] = _Record

    def check(self, checker: Checker) -> int:
        for choices in (self.sizes, self.rolls):
            within("the number of steering choices", len(choices), 0, 64)
            for feature, change in choices:
                checker.check_feature(feature)
                within("a steering step", change, -64, 64)
        return 0

    def reads(self) -> tuple[Reads, ...]:
        sizing, rolling = (cells_of(f for f, _ in choices) for choices in (self.sizes, self.rolls))
        return Reads(sizing, sizes=_range(self.sizes)), Reads(rolling, rolls=_range(self.rolls))

    def encode(self, forest: ForestBuilder) -> tuple[int, ...]:
        return *forest.add_tests(self.sizes), *forest.add_tests(self.rolls)

    @staticmethod
    @jitable
    def run(step: _Record, w: State, planes: Planes, forest: Forest) -> bool:
        reshape(planes, w, _choose(planes, w, forest, step.first_size, step.end_size, True), 0)
        reshape(planes, w, 0, _choose(planes, w, forest, step.first_roll, step.end_roll, False))
        return True


def _range(choices: Choices) -> Range:
    changes = [change for _, change in choices] or [0]
    return min(changes), max(changes)


@jitable
def _choose(planes: Planes, w: State, forest: Forest, first: int, end: int, magnitude: bool) -> int:
    best, change = -(1 << 32), 0
    for choice in forest.tests[first:end]:
        value = feature_value(planes, w, forest, choice)
        response = abs(value) if magnitude else value
        if response > best:
            best, change = response, choice.threshold
    return change
