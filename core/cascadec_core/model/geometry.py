"""Where windows and their cells lie in pixels. The reference and the generator both ask here."""

import math

import numpy as np
from numpy.typing import NDArray

from cascadec_core.jitable import inlined
from cascadec_core.model.window import Pyramid, Window

MATRIX_BITS = 18  # a subunit times a matrix entry is a pixel in this many fraction bits
MAX_OCTAVES = 16


def placement(window: Window, size: int, roll: int, mirror: bool) -> int:
    """The row of `matrices` for indices into the window's sizes and rolls."""
    return (size * len(window.rolls) + roll) * 2 + mirror


def matrices(window: Window) -> NDArray[np.int64]:
    """For each placement, (a, b, c, d): a point (x, y) lies at (ax + by, cx + dy)."""
    rows = []
    for size in window.sizes:
        for roll in window.rolls:
            cos = round(256 * size * math.cos(math.radians(roll)))
            sin = round(256 * size * math.sin(math.radians(roll)))
            rows += [(cos, -sin, sin, cos), (-cos, -sin, -sin, cos)]
    return np.array(rows, np.int64)


def exact_offsets(window: Window) -> NDArray[np.int64]:
    """[placement, cell, (x, y)]: pixels from the window's centre, with MATRIX_BITS of fraction."""
    points = np.array(window.cells, np.int64).reshape(-1, 3)[:, 1:]
    offsets: NDArray[np.int64] = np.einsum(
        "pij,cj->pci", matrices(window).reshape(-1, 2, 2), points
    )
    return offsets


def cell_offsets(pyramid: Pyramid, window: Window) -> NDArray[np.int64]:
    """[placement, cell, (x, y)]: the nearest pixel of the cell's plane, from the window's centre.

    On a plane `o` octaves up, the centre of a window at (x, y) is (x >> o, y >> o).
    """
    cells = np.array(window.cells, np.int64).reshape(-1, 3)
    bits = MATRIX_BITS + np.array([plane.octave for plane in pyramid.planes])[cells[:, :1]]
    return (exact_offsets(window) + (1 << (bits - 1))) >> bits


def blends(pyramid: Pyramid, window: Window) -> tuple[NDArray[np.int64], NDArray[np.int64]] | None:
    """None unless all cells lie between the pixels of one integral image, of the window's octave.

    By [placement, cell]: (x, y) of the pixel above and left of it, from the window's centre; and
    the shares of the four round it, in 256ths: the left column's two, and then the right one's.
    """
    cells = np.array(window.cells, np.int64)
    plane = pyramid.planes[cells[0, 0]]
    if np.ptp(cells[:, 0]) or plane.kind == "pixels" or plane.octave or not plane.bilinear:
        return None
    sixteenths = exact_offsets(window) + (1 << MATRIX_BITS - 5) >> MATRIX_BITS - 4
    corners, fractions = np.divmod(sixteenths, 16)
    right, down = np.moveaxis(fractions, 2, 0)
    shares = [across * below for across in (16 - right, right) for below in (16 - down, down)]
    return corners, np.stack(shares, axis=2)


def box_sides(window: Window, size: int) -> tuple[int, int]:
    """Width and height of a size's box, in 16ths of a pixel of its octave."""
    scale = window.sizes[size]
    return window.width * scale >> 6, window.height * scale >> 6


def all_box_sides(window: Window) -> NDArray[np.int64]:
    """[size, (width, height)]"""
    return np.array([box_sides(window, size) for size in range(len(window.sizes))])


@inlined
def half_pixels(scale: int, subunits: int) -> int:
    """A half side of a box on an integral image, in whole pixels, at one of Window.sizes."""
    return max(1, (subunits * scale + 512) >> 10)


def inset(window: Window, size: int) -> tuple[int, int]:
    """How far from the edges of an octave a size's anchors stay.

    No window's centre, moved or not, comes nearer than the smallest size's inset.
    """
    width, height = (side * (128 - window.overhang) >> 12 for side in box_sides(window, size))
    return width, height


def octave_side(side: int, octave: int) -> int:
    return ((side - 1) >> octave) + 1


def octave_count(window: Window, width: int, height: int) -> int:
    """How many octaves of a frame have room for a window's centre."""
    x, y = inset(window, 0)
    return sum(
        octave_side(width, octave) > 2 * x and octave_side(height, octave) > 2 * y
        for octave in range(MAX_OCTAVES)
    )
