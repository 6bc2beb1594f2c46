"""Laying a window on a frame's planes, and reading its cells."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from cascadec_core.jitable import index, inlined, widen
from cascadec_core.model import geometry
from cascadec_core.model.geometry import MATRIX_BITS
from cascadec_core.model.window import Pyramid, Window
from cascadec_core.steps.state import State, record_type

LOW_32 = 0xFFFFFFFF
NO_SHARES = np.zeros((0, 0, 4), np.uint32)


class CellRecord(Protocol):
    plane: int
    x: int
    y: int


class PlaneRecord(Protocol):
    octave: int  # above the window's
    integral: int
    bilinear: int


class WindowTables(NamedTuple):
    """A model's pyramid and window, as kernels take them."""

    cells: NDArray[np.void]
    planes: NDArray[np.void]
    matrices: NDArray[np.int64]  # [placement, (a, b, c, d)]
    sizes: NDArray[np.int64]
    rolls: int  # how many
    travel: int
    inset_x: int
    inset_y: int
    shares: NDArray[np.uint32]  # as `geometry.blends` has them, or else empty


class Planes(NamedTuple):
    """A frame's planes, padded and stacked at one pitch so that a cell is a constant offset."""

    pixels: NDArray[np.uint8]
    sums: NDArray[np.uint32]  # the integral images
    origins: NDArray[np.int64]  # [octave, plane]: where (0, 0) lies in `pixels` or `sums`
    sides: NDArray[np.int64]  # [octave, (width, height)]
    offsets: NDArray[np.int32]  # [placement, cell]
    pitch: int
    window: WindowTables


CELL, PLANE = record_type(CellRecord), record_type(PlaneRecord)


def window_tables(pyramid: Pyramid, window: Window) -> WindowTables:
    blends = geometry.blends(pyramid, window)
    return WindowTables(
        np.array(window.cells, np.int32).reshape(-1).view(CELL),
        np.array([(p.octave, p.kind != "pixels", p.bilinear) for p in pyramid.planes], PLANE),
        geometry.matrices(window),
        np.array(window.sizes, np.int64),
        len(window.rolls),
        window.travel,
        *geometry.inset(window, 0),
        blends[1].astype(np.uint32) if blends else NO_SHARES,
    )


@inlined
def clamp(value: int, least: int, most: int) -> int:
    return min(max(value, least), most)


@inlined
def round_shift(value: int, bits: int) -> int:
    return (value + ((1 << bits) >> 1)) >> bits


@inlined
def placement(planes: Planes, w: State) -> int:
    return index((w.size * planes.window.rolls + w.roll) * 2 + w.mirror)


@inlined
def centre(planes: Planes, w: State, plane: int) -> int:
    """Where the window's centre lies on one of its planes."""
    up = planes.window.planes[index(plane)].octave
    return planes.origins[index(w.octave), index(plane)] + (w.y >> up) * planes.pitch + (w.x >> up)


@inlined
def project(planes: Planes, w: State, x: int, y: int, bits: int) -> tuple[int, int]:
    """A point of the window as pixels from its centre, rounded to `bits` fraction bits."""
    m, shift = planes.window.matrices[placement(planes, w)], MATRIX_BITS - bits
    return round_shift(m[0] * x + m[1] * y, shift), round_shift(m[2] * x + m[3] * y, shift)


@inlined
def reshape(planes: Planes, w: State, sizes: int, rolls: int) -> None:
    """Takes steps in size and roll, as seen through the window, which may be mirrored."""
    w.size = clamp(w.size + sizes, 0, len(planes.window.sizes) - 1)
    w.roll = clamp(w.roll + (-rolls if w.mirror else rolls), 0, planes.window.rolls - 1)


@inlined
def read_cell(planes: Planes, w: State, number: int) -> int:
    """The nearest value of the cell's plane or, on a bilinear one, 256 times the value between."""
    cell: CellRecord = planes.window.cells[number]
    plane: PlaneRecord = planes.window.planes[cell.plane]
    if not plane.bilinear:
        offset = planes.offsets[placement(planes, w), number]
        return _value(planes, plane, centre(planes, w, cell.plane) + offset)
    dx, dy = project(planes, w, cell.x, cell.y, 4)
    x, y = (16 * w.x + dx) >> plane.octave, (16 * w.y + dy) >> plane.octave
    above = planes.origins[w.octave, cell.plane] + (y >> 4) * planes.pitch + (x >> 4)
    below, right, down = above + planes.pitch, x & 15, y & 15
    top = (16 - right) * _value(planes, plane, above) + right * _value(planes, plane, above + 1)
    bottom = (16 - right) * _value(planes, plane, below) + right * _value(planes, plane, below + 1)
    return ((16 - down) * top + down * bottom) & LOW_32


@inlined
def read_blend(planes: Planes, middle: int, placed: int, number: int) -> int:
    """`read_cell`, faster, in a window that has shares. Only its low 32 bits count."""
    at, cell = middle + planes.offsets[placed, index(number)], index(number)
    sums, shares, pitch = planes.sums, planes.window.shares, planes.pitch
    left = (
        shares[placed, cell, 0] * sums[index(at)]
        + shares[placed, cell, 1] * sums[index(at + pitch)]
    )
    right = shares[placed, cell, 2] * sums[index(at + 1)]
    return widen(left + right + shares[placed, cell, 3] * sums[index(at + pitch + 1)])


@inlined
def _value(planes: Planes, plane: PlaneRecord, at: int) -> int:
    return widen(planes.sums[at]) if plane.integral else widen(planes.pixels[at])
