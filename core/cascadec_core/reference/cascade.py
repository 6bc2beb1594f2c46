"""Taking windows through a chain of steps, and through a whole cascade tree."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cascadec_core.jitable import index, inlined, jitable
from cascadec_core.kernels import kernel, lean_kernel
from cascadec_core.reference.program import BranchRecord, Code
from cascadec_core.steps import KINDS
from cascadec_core.steps.cells import Planes, centre, clamp, placement, read_blend, read_cell
from cascadec_core.steps.state import STATE, State, States
from cascadec_core.steps.trees import Forest, sum_outputs

Indices = NDArray[np.int64]

_BATCH = 256  # windows that take each step together


def _dispatcher(kind: int) -> Callable[[Any, State, Planes, Forest], bool]:
    """Runs a step of this kind or a later one. numba makes it one `if` for each of `KINDS`."""
    run = KINDS[kind].run
    if kind == len(KINDS) - 1:
        return run
    later = _dispatcher(kind + 1)

    @inlined
    def dispatch(step: Any, w: State, planes: Planes, forest: Forest) -> bool:
        return run(step, w, planes, forest) if step.kind == kind else later(step, w, planes, forest)

    # numba tells functions apart by name.
    dispatch.__name__ = dispatch.__qualname__ = f"dispatch_from_{kind}"
    return dispatch


_run_step = _dispatcher(0)


@jitable
def _run_steps(
    planes: Planes, states: States, live: Indices, steps: NDArray[np.void], forest: Forest
) -> None:
    """Takes the windows that `live` names through the steps, all of them one step at a time.

    A tree is a chain of dependent loads, which the processor overlaps only between windows.
    """
    w: State
    count = len(live)
    for depth in range(len(steps)):
        step, kept = steps[depth], 0
        for i in range(count):
            w = states[index(live[i])]
            passed = _run_step(step, w, planes, forest)
            w.depth, w.alive, live[index(kept)] = depth, 0, live[i]
            kept += passed
        count = kept
        if not count:
            return
    for i in range(count):
        w = states[live[i]]
        w.depth, w.alive = len(steps), 1


@kernel
def run_chain(planes: Planes, states: States, code: Code) -> None:
    """Takes each window through all of the code's steps, in place."""
    for start in range(0, len(states), _BATCH):
        live = np.arange(start, min(start + _BATCH, len(states)))
        _run_steps(planes, states, live, code.steps, code.forest)


@kernel
def run_branches(
    planes: Planes,
    anchors: States,
    code: Code,
    branches: NDArray[np.void],
    wanted: NDArray[np.int64],
    out: States,
) -> int:
    """Takes each anchor through the cascade tree. Returns how many states it put in `out`.

    A state is kept as it leaves a branch if its `alive` is at least `wanted[branch]`.
    """
    batches = np.empty((len(branches), _BATCH), STATE)
    entered, live = np.empty(len(branches), np.int64), np.empty(_BATCH, np.int64)
    kept = 0
    for start in range(0, len(anchors), _BATCH):
        for number in range(len(branches)):
            branch: BranchRecord = branches[number]
            states, count = batches[number], 0
            offered = anchors[start : start + _BATCH]
            if branch.parent >= 0:
                offered = batches[branch.parent, : entered[branch.parent]]
            for i in range(len(offered)):
                if branch.parent < 0 or offered[i].alive:
                    states[count] = offered[i]
                    w: State = states[count]
                    w.branch, live[count] = number, count
                    w.mirror ^= branch.mirror
                    w.roll = clamp(w.roll + branch.turn, 0, planes.window.rolls - 1)
                    count += 1
            entered[number] = count
            steps = code.steps[branch.first_step : branch.end_step]
            _run_steps(planes, states, live[:count], steps, code.forest)
            for i in range(count):
                if states[i].alive >= wanted[number]:
                    out[kept] = states[i]
                    kept += 1
    return kept


@lean_kernel
def regress(planes: Planes, states: States, forest: Forest, out: NDArray[np.int64]) -> None:
    """Fills out[window, 4] with the sums of all the forest's trees."""
    for i in range(len(states)):
        sums = sum_outputs(planes, states[i], forest, 0, len(forest.trees))
        out[i, 0], out[i, 1], out[i, 2], out[i, 3] = sums


@kernel
def regress_rows(
    planes: Planes,
    rows: NDArray[np.int64],
    norms: NDArray[np.int64],
    forest: Forest,
    out: NDArray[np.int64],
) -> None:
    """`regress` for windows whose state is all 0 but for their row and their norm."""
    state = np.zeros(1, STATE)
    for i in range(len(rows)):
        w: State = state[0]
        w.y, w.norm = rows[i], norms[i]
        sums = sum_outputs(planes, w, forest, 0, len(forest.trees))
        out[i, 0], out[i, 1], out[i, 2], out[i, 3] = sums


@lean_kernel
def read_cells(planes: Planes, states: States, out: NDArray[np.integer]) -> None:
    """Fills out[window, cell] with what features would read."""
    for i in range(len(states)):
        w, row = states[i], out[i]
        if len(planes.window.shares):
            middle, placed = centre(planes, w, planes.window.cells[0].plane), placement(planes, w)
            for cell in range(len(row)):
                row[cell] = read_blend(planes, middle, placed, cell)
        else:
            for cell in range(len(row)):
                row[cell] = read_cell(planes, w, cell)
