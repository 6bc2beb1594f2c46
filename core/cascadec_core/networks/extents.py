"""Boxes while the networks work on them: the centre and the sides, in 16ths of a pixel.

An array of extents is [..., (x, y, width, height)].
"""

import numpy as np
from numpy.typing import NDArray

Extents = NDArray[np.int64]
Integers = NDArray[np.int64]

FRACTION_BITS = 4
LEAST_SIDE, MOST_SIDE = 2 << FRACTION_BITS, 1 << 19
SIDE = 1024  # the output that moves a point by one side of its box
DOUBLING = 512  # the output that doubles a side
MOST_OUTPUT = 2047


def power_of_two(value: Integers, exponent: Integers) -> Integers:
    """`value` times 2 to the 256ths in `exponent`, by a parabola that is within 0.5%."""
    fraction = exponent & 255
    factor = 1024 + (fraction * (672 + (fraction * 352 >> 8)) >> 8)
    return value * factor >> (10 - (exponent >> 8))


def moved(centres: Integers, sides: Integers, outputs: Integers) -> Integers:
    return centres + (sides * outputs.clip(-MOST_OUTPUT, MOST_OUTPUT) >> 10)


def adjusted(extents: Extents, outputs: Integers, width: int, height: int) -> Extents:
    """By a network's first four outputs. The centre stays in a frame of this size."""
    centres = moved(extents[..., :2], extents[..., 2:], outputs[..., :2])
    stretches = outputs[..., 2:4].clip(-MOST_OUTPUT, MOST_OUTPUT) >> 1
    sides = power_of_two(extents[..., 2:], stretches).clip(LEAST_SIDE, MOST_SIDE)
    limits = np.array([width, height]) << FRACTION_BITS
    return np.concatenate([centres.clip(0, limits), sides], axis=-1)


def overlapping(a: Extents, b: Extents, least: int) -> NDArray[np.bool_]:
    """Whether the intersection over the union is at least so many 256ths."""
    apart = np.abs(a[..., :2] - b[..., :2])
    shared = np.minimum((a[..., 2:] + b[..., 2:] >> 1) - apart, np.minimum(a[..., 2:], b[..., 2:]))
    both = shared.clip(0).prod(axis=-1)
    return (256 + least) * both >= least * (a[..., 2] * a[..., 3] + b[..., 2] * b[..., 3])


def whole_pixels(sixteenths: Integers) -> Integers:
    return sixteenths + 8 >> FRACTION_BITS


def rectangles(extents: Extents, width: int, height: int) -> Integers:
    """x, y, width and height in pixels, cut to the frame and never empty."""
    half, limits = extents[..., 2:] >> 1, np.array([width, height])
    corners = whole_pixels(extents[..., :2] - half).clip(0, limits - 1)
    ends = whole_pixels(extents[..., :2] + half).clip(corners + 1, limits)
    return np.concatenate([corners, ends - corners], axis=-1)


def from_rectangles(boxes: Integers, width: int, height: int) -> Extents:
    centres = (2 * boxes[:, :2] + boxes[:, 2:]).clip(0, [2 * width, 2 * height])
    sides = (boxes[:, 2:] << FRACTION_BITS).clip(LEAST_SIDE, MOST_SIDE)
    return np.hstack([centres << (FRACTION_BITS - 1), sides])
