"""Variance normalisation from integral images, as Viola and Jones have it."""

import math
from typing import ClassVar, Protocol

from cascadec_core.jitable import inlined, jitable, widen
from cascadec_core.model.geometry import half_pixels
from cascadec_core.model.window import Window
from cascadec_core.steps.base import BaseStep, Reads
from cascadec_core.steps.cells import (
    LOW_32,
    Planes,
    centre,
)
from cascadec_core.steps.checking import Checker, check_index, most_pixels, require, within
from cascadec_core.steps.state import State
from cascadec_core.steps.trees import (
    Forest,
    ForestBuilder,
)

# Deviations are in 16ths of a grey level.
_ASSUMED_DEVIATION = 32 * 16
_MOST_DEVIATION = 2040  # half black and half white
_NO_PLANE = -1


class _Record(Protocol):
    sums: int
    squares: int
    half_width: int
    half_height: int
    least: int


class Variance(BaseStep, frozen=True, tag="variance"):
    """Sets the norm from the window's area and the standard deviation of its central box."""

    sums: int  # plane
    squares: int | None  # plane; without it the deviation is taken to be 32 grey levels
    half_width: int
    half_height: int
    least: int = 0  # rejects a flatter window; in 16ths of a grey level

    Record: ClassVar[type] = _Record

    def check(self, checker: Checker) -> int:
        planes = checker.pyramid.planes
        check_index("the variance's sums", self.sums, planes)
        require(planes[self.sums].kind == "sums", "the variance's sums are not sums")
        if self.squares is not None:
            check_index("the variance's squares", self.squares, planes)
            require(planes[self.squares].kind == "squares", "its squares are not squares")
            require(planes[self.squares].blurs == planes[self.sums].blurs, "its planes differ")
        for half in (self.half_width, self.half_height):
            within("a half side for variance", half, 1, 1 << 15)
            pixels = most_pixels(checker.window, half)
            within("a half side for variance, in pixels,", pixels, 1, 127)
        within("the least deviation", self.least, 0, 4096)
        return 0

    def reads(self) -> tuple[Reads, ...]:
        planes = () if self.squares is None else (self.sums, self.squares)
        boxes = tuple((plane, self.half_width, self.half_height) for plane in planes)
        return (Reads(boxes=boxes, norms=True),)

    def greatest_norm(self, window: Window) -> int:
        return _norm(window.sizes[-1], _MOST_DEVIATION)

    def encode(self, forest: ForestBuilder) -> tuple[int, ...]:
        squares = _NO_PLANE if self.squares is None else self.squares
        return self.sums, squares, self.half_width, self.half_height, self.least

    @staticmethod
    @jitable
    def run(step: _Record, w: State, planes: Planes, forest: Forest) -> bool:
        scale, deviation = planes.window.sizes[w.size], _ASSUMED_DEVIATION
        if step.squares != _NO_PLANE:
            across, down = half_pixels(scale, step.half_width), half_pixels(scale, step.half_height)
            area = 4 * across * down
            total = _box_sum(planes, centre(planes, w, step.sums), across, down)
            squares = _box_sum(planes, centre(planes, w, step.squares), across, down)
            # Under 2**23, where a float's square root rounds down exactly.
            deviation = int(math.sqrt(256 * (area * squares - total * total) // (area * area)))
        w.norm = _norm(scale, deviation)
        return deviation >= step.least


@inlined
def _norm(scale: int, deviation: int) -> int:
    return scale * scale * max(deviation, 16) >> 10


@inlined
def _box_sum(planes: Planes, middle: int, across: int, down: int) -> int:
    sums, top, bottom = planes.sums, middle - down * planes.pitch, middle + down * planes.pitch
    plus = widen(sums[top - across]) + widen(sums[bottom + across])
    minus = widen(sums[top + across]) + widen(sums[bottom - across])
    return (plus - minus) & LOW_32
