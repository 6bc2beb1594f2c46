"""Comparing boxes that frame the same object by different habits.

One labeller takes in a face's forehead and another does not. So boxes are compared as squares
of the same centre and area, after one bounded shift and scale for the whole test set.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Squares = NDArray[np.float64]  # the last axis is centre x, centre y, side

_SHIFT_RANGE = (-0.25, 0.25)
_GROWTH_RANGE = (0.7, 1.5)


@dataclass(frozen=True, slots=True)
class Alignment:
    """The move from a detector's squares to the labels'. Shifts are shares of the side."""

    dx: float = 0.0
    dy: float = 0.0
    grow: float = 1.0


def as_squares(boxes: NDArray[np.float64]) -> Squares:
    """From rows of x, y, w, h."""
    return np.column_stack([boxes[:, :2] + boxes[:, 2:] / 2, np.sqrt(boxes[:, 2] * boxes[:, 3])])


def overlap(a: Squares, b: Squares) -> NDArray[np.float64]:
    """Intersection over union."""
    sides_a, sides_b = a[..., 2:], b[..., 2:]
    spans = (sides_a + sides_b) / 2 - np.abs(a[..., :2] - b[..., :2])
    shared = spans.clip(0, np.minimum(sides_a, sides_b)).prod(axis=-1)
    return shared / (a[..., 2] ** 2 + b[..., 2] ** 2 - shared)


def typical_alignment(found: Squares, true: Squares) -> Alignment:
    """The median move from each found square to the true one in the same row."""
    if not len(found):
        return Alignment()
    dx, dy = np.median((true[:, :2] - found[:, :2]) / found[:, 2:], axis=0).clip(*_SHIFT_RANGE)
    grow = np.clip(np.median(true[:, 2] / found[:, 2]), *_GROWTH_RANGE)
    return Alignment(float(dx), float(dy), float(grow))


def aligned(squares: Squares, alignment: Alignment) -> Squares:
    sides = squares[:, 2:]
    return np.hstack(
        [squares[:, :2] + sides * (alignment.dx, alignment.dy), sides * alignment.grow]
    )
