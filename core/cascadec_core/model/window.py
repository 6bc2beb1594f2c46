"""The planes that a model reads, and the window that it lays on them.

Lengths inside a window are in sixteenths of a window unit, from the window's centre. A size says
how many pixels of an octave one unit covers, in 64ths.
"""

from typing import Literal

from msgspec import Struct

SUBUNITS = 16
UNIT_SIZE = 64

Cell = tuple[int, int, int]
"""A place that features read: plane, x, y."""


class Part(Struct, frozen=True, forbid_unknown_fields=True):
    """Of a model. Every number in one is an integer."""


class Plane(Part, frozen=True):
    """One image that a window reads, named relative to the window's own octave."""

    octave: int = 0
    blurs: int = 0  # passes of [1 2 1] x [1 2 1] over the octave's base
    kind: Literal["pixels", "sums", "squares"] = "pixels"  # the last two are integral images
    bilinear: bool = False  # reads interpolate, and are 256 times the plane's values


class Pyramid(Part, frozen=True):
    planes: tuple[Plane, ...]
    prefilter: int = 0  # passes from the frame to the first octave's base
    passes: int = 1  # passes over a base before every second pixel becomes the next base


class Window(Part, frozen=True):
    """The detector's view of an object, and every way in which it can be laid on an octave."""

    width: int  # of the reported box, in subunits
    height: int
    sizes: tuple[int, ...]  # rising
    cells: tuple[Cell, ...]
    rolls: tuple[int, ...] = (0,)  # degrees clockwise, rising, with 0 among them
    travel: int = 0  # pixels that moves may take a window from its anchor, on each axis
    overhang: int = 0  # 256ths of the box's side that may lie beyond an edge of the frame


class Sweep(Part, frozen=True):
    """A grid of anchors at one size, on the multiples of `step` in a range of octaves."""

    size: int  # index into Window.sizes
    step: int
    first_octave: int = 0
    last_octave: int = 15
