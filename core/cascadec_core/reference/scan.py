"""The multi-scale scan: which windows there are, and what becomes of them."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from cascadec_core.model import geometry
from cascadec_core.model.parts import Model
from cascadec_core.reference.cascade import (
    run_branches,
)
from cascadec_core.reference.program import Program
from cascadec_core.steps import PLAIN_NORM
from cascadec_core.steps.cells import Planes
from cascadec_core.steps.state import STATE, States

_CHUNK = 1 << 15  # anchors at a time, which bounds memory on large frames
_NEVER = 2


def start_windows(
    model: Model,
    octave: NDArray[np.int64] | int,
    size: NDArray[np.int64] | int,
    x: NDArray[np.int64],
    y: NDArray[np.int64],
) -> States:
    """Upright windows with no score yet."""
    states = np.zeros(len(x), STATE)
    states["octave"], states["size"] = octave, size
    states["anchor_x"] = states["x"] = x
    states["anchor_y"] = states["y"] = y
    states["roll"], states["norm"] = model.window.rolls.index(0), PLAIN_NORM
    return states


def anchors(
    model: Model, width: int, height: int, min_size: int = 0, max_size: int = 0
) -> Iterator[States]:
    """The scan's windows, in chunks. Their `origin` is the index of their sweep.

    A sweep is left out of an octave where the longer side of its box is under 3/4 of `min_size` or
    over 4/3 of `max_size`, so that objects of just those sizes are still found. 0 is no limit.
    """
    for octave in range(geometry.octave_count(model.window, width, height)):
        for index, sweep in enumerate(model.sweeps):
            side = max(geometry.box_sides(model.window, sweep.size)) << octave >> 4
            if not sweep.first_octave <= octave <= sweep.last_octave:
                continue
            if 4 * side < 3 * min_size or 0 < 4 * max_size < 3 * side:
                continue
            xs, ys = (
                np.arange(inset + -inset % sweep.step, extent - inset, sweep.step)
                for inset, extent in zip(
                    geometry.inset(model.window, sweep.size),
                    (geometry.octave_side(width, octave), geometry.octave_side(height, octave)),
                    strict=True,
                )
            )
            rows = max(1, _CHUNK // max(1, len(xs)))
            for top in range(0, len(ys), rows):
                band = ys[top : top + rows]
                x, y = np.tile(xs, len(band)), np.repeat(band, len(xs))
                states = start_windows(model, octave, sweep.size, x, y)
                states["origin"] = index
                yield states


def survivors(
    program: Program, planes: Planes, windows: States, branches: tuple[int, ...]
) -> States:
    """The windows that pass any of `branches`, as they leave it."""
    wanted = np.full(len(program.branches), _NEVER)
    wanted[list(branches)] = 1
    return _run(program, planes, windows, wanted)


def exits(program: Program, planes: Planes, windows: States) -> States:
    """Every window as it leaves every branch that it enters, rejected or not."""
    return _run(program, planes, windows, np.zeros(len(program.branches), np.int64))


def _run(program: Program, planes: Planes, windows: States, wanted: NDArray[np.int64]) -> States:
    out = np.empty(len(windows) * np.count_nonzero(wanted != _NEVER), STATE)
    count = run_branches(planes, windows, program.code, program.branches, wanted, out)
    return out[:count].copy()
