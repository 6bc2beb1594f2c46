"""What happens to one window: reading cells, walking trees, taking steps, and branching.

A window's state is a row of integers, so that many are an array. The kernels call each other, and
numba's cache only notices changes within a file, so they share this one.
"""

import math

import numpy as np
from numpy.typing import NDArray

from cascadec_core.kernels import inline_kernel, kernel, lean_kernel, widen
from cascadec_core.model.geometry import MATRIX_BITS
from cascadec_core.reference.planes import Planes
from cascadec_core.reference.program import (
    BILINEAR,
    CONTRAST,
    END,
    GENERAL,
    MOVE,
    NODE,
    VARIANCE,
    WIDE,
    Code,
    Tables,
)
from cascadec_core.steps import PLAIN_NORM

State = NDArray[np.int64]
States = NDArray[np.int64]
Indices = NDArray[np.int64]

# ANCHOR indexes the windows that a scan started from. DEPTH counts the steps of BRANCH's chain
# that the window passed, and ALIVE says whether those were all.
FIELDS = 14
(
    OCTAVE, ANCHOR_X, ANCHOR_Y, X, Y, SIZE, ROLL, MIRROR, NORM, SCORE, ANCHOR, BRANCH, DEPTH, ALIVE
) = range(FIELDS)  # fmt: skip

_BATCH = 256  # windows that take each step together
MOVE_LIMIT = 2047  # subunits
ASSUMED_DEVIATION = 32 * 16
LOW_32 = 0xFFFFFFFF


@inline_kernel
def _clamp(value: int, least: int, most: int) -> int:
    return min(max(value, least), most)


@inline_kernel
def _placement(tables: Tables, w: State) -> int:
    return (w[SIZE] * tables.rolls + w[ROLL]) * 2 + w[MIRROR]


@inline_kernel
def _centre(tables: Tables, planes: Planes, w: State, plane: int) -> int:
    up = tables.planes[np.uint64(plane), 0]
    origin = planes.origins[np.uint64(w[OCTAVE]), np.uint64(plane)]
    return origin + (w[Y] >> up) * planes.pitch + (w[X] >> up)


@inline_kernel
def _place(tables: Tables, w: State, x: int, y: int, bits: int) -> tuple[int, int]:
    """A point of the window as pixels from its centre, rounded to `bits` fraction bits."""
    m = tables.matrices[_placement(tables, w)]
    shift = MATRIX_BITS - bits
    half = 1 << (shift - 1)
    return (m[0] * x + m[1] * y + half) >> shift, (m[2] * x + m[3] * y + half) >> shift


@inline_kernel
def _fetch(planes: Planes, flags: int, at: int) -> int:
    return widen(planes.sums[at]) if flags & WIDE else widen(planes.pixels[at])


@inline_kernel
def _read(tables: Tables, planes: Planes, w: State, cell: int) -> int:
    plane = tables.cells[cell, 0]
    up, flags = tables.planes[plane, 0], tables.planes[plane, 1]
    if not flags & BILINEAR:
        at = _centre(tables, planes, w, plane) + planes.offsets[_placement(tables, w), cell]
        return _fetch(planes, flags, at)
    dx, dy = _place(tables, w, tables.cells[cell, 1], tables.cells[cell, 2], 4)
    x, y = (16 * w[X] + dx) >> up, (16 * w[Y] + dy) >> up
    at = planes.origins[w[OCTAVE], plane] + (y >> 4) * planes.pitch + (x >> 4)
    below, right, down = at + planes.pitch, x & 15, y & 15
    top = (16 - right) * _fetch(planes, flags, at) + right * _fetch(planes, flags, at + 1)
    bottom = (16 - right) * _fetch(planes, flags, below) + right * _fetch(planes, flags, below + 1)
    return ((16 - down) * top + down * bottom) & LOW_32


@lean_kernel
def _feature(tables: Tables, planes: Planes, w: State, code: Code, at: int) -> int:
    total = 0
    for tap in range(at + 1, at + 1 + 2 * code[at], 2):
        total += code[tap + 1] * _read(tables, planes, w, code[tap])
    return widen(np.int32(total))  # undoes the wrapping of integral images


@inline_kernel
def _leaf(tables: Tables, planes: Planes, w: State, code: Code, tree: int) -> int:
    """Where in `code` the outputs lie of the leaf that the window reaches."""
    u = np.uint64  # unsigned indices spare numba its test for counting from the end
    depth, plane, norm = code[u(tree + 1)], code[u(tree + 3)], w[NORM]
    node = 0
    if plane == GENERAL:
        for _ in range(depth):
            test = tree + 4 + 3 * node
            value = _feature(tables, planes, w, code, tree + code[test])
            node = 2 * node + 1 + (PLAIN_NORM * value >= code[test + 2] * norm)
    else:
        pixels, offsets = planes.pixels, planes.offsets[u(_placement(tables, w))]
        centre = _centre(tables, planes, w, plane)
        for _ in range(depth):
            test = tree + 4 + 3 * node
            a = pixels[u(centre + offsets[u(code[u(test)])])]
            b = pixels[u(centre + offsets[u(code[u(test + 1)])])]
            value = widen(a) - widen(b)
            node = 2 * node + 1 + (PLAIN_NORM * value >= code[u(test + 2)] * norm)
    tests = (1 << depth) - 1
    return tree + 4 + 3 * tests + (node - tests) * code[u(tree + 2)]


@inline_kernel
def _regress(
    tables: Tables, planes: Planes, w: State, code: Code, at: int
) -> tuple[int, int, int, int]:
    """The sums of up to four outputs over the trees at `at`."""
    a = b = c = d = 0
    tree = at + 1
    for _ in range(code[at]):
        leaf, outputs = _leaf(tables, planes, w, code, tree), code[tree + 2]
        a += code[leaf]
        b += code[leaf + 1] if outputs > 1 else 0
        c += code[leaf + 2] if outputs > 2 else 0
        d += code[leaf + 3] if outputs > 3 else 0
        tree += code[tree]
    return a, b, c, d


@inline_kernel
def _round_shift(value: int, bits: int) -> int:
    return (value + ((1 << bits) >> 1)) >> bits


@inline_kernel
def _reshape(tables: Tables, w: State, sizes: int, rolls: int) -> None:
    """Takes steps in size and roll, as seen through the window, which may be mirrored."""
    w[SIZE] = _clamp(w[SIZE] + sizes, 0, len(tables.sizes) - 1)
    w[ROLL] = _clamp(w[ROLL] + (-rolls if w[MIRROR] else rolls), 0, tables.rolls - 1)


@lean_kernel
def _move(tables: Tables, planes: Planes, w: State, code: Code, at: int) -> None:
    shift, travel = code[at], tables.travel
    x, y, size, roll = _regress(tables, planes, w, code, at + 1)
    x = _clamp(_round_shift(x, shift), -MOVE_LIMIT, MOVE_LIMIT)
    y = _clamp(_round_shift(y, shift), -MOVE_LIMIT, MOVE_LIMIT)
    dx, dy = _place(tables, w, x, y, 0)
    x = _clamp(w[X] + dx, w[ANCHOR_X] - travel, w[ANCHOR_X] + travel)
    y = _clamp(w[Y] + dy, w[ANCHOR_Y] - travel, w[ANCHOR_Y] + travel)
    w[X] = _clamp(x, tables.inset_x, planes.sides[w[OCTAVE], 0] - 1 - tables.inset_x)
    w[Y] = _clamp(y, tables.inset_y, planes.sides[w[OCTAVE], 1] - 1 - tables.inset_y)
    _reshape(tables, w, _round_shift(size, shift + 5), _round_shift(roll, shift + 5))


@lean_kernel
def _contrast(tables: Tables, planes: Planes, w: State, code: Code, at: int) -> None:
    gain, floor, count = code[at], code[at + 1], code[at + 2]
    total = distance = 0
    for i in range(count):
        total += _read(tables, planes, w, code[at + 3 + i])
    for i in range(count):
        distance += abs(_read(tables, planes, w, code[at + 3 + i]) - total // count)
    w[NORM] = floor + (distance * gain >> 8)


@inline_kernel
def _box_sum(planes: Planes, centre: int, across: int, down: int) -> int:
    top, bottom = centre - down * planes.pitch, centre + down * planes.pitch
    plus = _fetch(planes, WIDE, top - across) + _fetch(planes, WIDE, bottom + across)
    minus = _fetch(planes, WIDE, top + across) + _fetch(planes, WIDE, bottom - across)
    return (plus - minus) & LOW_32


@lean_kernel
def _variance(tables: Tables, planes: Planes, w: State, code: Code, at: int) -> bool:
    deviation = ASSUMED_DEVIATION
    if code[at + 1] >= 0:
        across, down = code[at + 3 + 2 * w[SIZE]], code[at + 4 + 2 * w[SIZE]]
        area = 4 * across * down
        total = _box_sum(planes, _centre(tables, planes, w, code[at]), across, down)
        squares = _box_sum(planes, _centre(tables, planes, w, code[at + 1]), across, down)
        # Under 2**23, where a float's square root rounds down exactly.
        deviation = int(math.sqrt(256 * (area * squares - total * total) // (area * area)))
    w[NORM] = tables.sizes[w[SIZE]] ** 2 * max(deviation, 16) >> 10
    return deviation >= code[at + 2]


@lean_kernel
def _steer(tables: Tables, planes: Planes, w: State, code: Code, at: int) -> None:
    choice = at + 2
    for rolling in range(2):
        best, change = -(1 << 32), 0
        for _ in range(code[at + rolling]):
            value = _feature(tables, planes, w, code, choice + 1)
            response = value if rolling else abs(value)
            if response > best:
                best, change = response, code[choice]
            choice += 2 + 2 * code[choice + 1]
        _reshape(tables, w, 0 if rolling else change, change if rolling else 0)


@lean_kernel
def _run_chain(
    tables: Tables, planes: Planes, states: States, live: Indices, count: int, code: Code, at: int
) -> None:
    """Takes the windows live[:count] through a chain, all of them one step at a time.

    A tree is a chain of dependent loads, which the processor overlaps only between windows.
    """
    depth = 0
    while count and code[at] != END:
        kind, kept = code[at], 0
        for i in range(count):
            w, alive = states[np.uint64(live[i])], True
            if kind == NODE:
                score, tree = 0 if code[at + 2] else w[SCORE], at + 5
                for _ in range(code[at + 4]):
                    score += code[np.uint64(_leaf(tables, planes, w, code, tree))]
                    tree += code[tree]
                w[SCORE], alive = score, score >= code[at + 3]
            elif kind == MOVE:
                _move(tables, planes, w, code, at + 2)
            elif kind == CONTRAST:
                _contrast(tables, planes, w, code, at + 2)
            elif kind == VARIANCE:
                alive = _variance(tables, planes, w, code, at + 2)
            else:
                _steer(tables, planes, w, code, at + 2)
            w[DEPTH], w[ALIVE], live[np.uint64(kept)] = depth, 0, live[i]
            kept += alive
        count, depth, at = kept, depth + 1, at + code[at + 1]
    for i in range(count):
        states[live[i], DEPTH], states[live[i], ALIVE] = depth, 1


@inline_kernel
def _copy(source: State, target: State) -> None:
    for field in range(FIELDS):
        target[field] = source[field]


@kernel
def run_chain(tables: Tables, planes: Planes, states: States, code: Code) -> None:
    """Takes each window through one chain, in place."""
    for start in range(0, len(states), _BATCH):
        live = np.arange(start, min(start + _BATCH, len(states)))
        _run_chain(tables, planes, states, live, len(live), code, widen(0))


@kernel
def run_branches(
    tables: Tables,
    planes: Planes,
    anchors: States,
    code: Code,
    branches: NDArray[np.int64],
    wanted: NDArray[np.int64],
    out: States,
) -> int:
    """Takes each anchor through the cascade tree. Returns how many states it put in `out`.

    A state is kept as it leaves a branch if ALIVE is at least `wanted[branch]`.
    """
    batches = np.empty((len(branches), _BATCH, FIELDS), np.int64)
    entered, live = np.empty(len(branches), np.int64), np.empty(_BATCH, np.int64)
    kept = 0
    for start in range(0, len(anchors), _BATCH):
        for branch in range(len(branches)):
            states, parent, count = batches[branch], branches[branch, 1], widen(0)
            offered = anchors[start : start + _BATCH]
            if parent >= 0:
                offered = batches[parent, : entered[parent]]
            for i in range(len(offered)):
                if parent < 0 or offered[i, ALIVE]:
                    w = states[count]
                    _copy(offered[i], w)
                    w[BRANCH], live[count] = branch, count
                    w[MIRROR] ^= branches[branch, 2]
                    w[ROLL] = _clamp(w[ROLL] + branches[branch, 3], 0, tables.rolls - 1)
                    count += 1
            entered[branch] = count
            _run_chain(tables, planes, states, live, count, code, branches[branch, 0])
            for i in range(count):
                if states[i, ALIVE] >= wanted[branch]:
                    _copy(states[i], out[kept])
                    kept += 1
    return kept


@lean_kernel
def regress(
    tables: Tables, planes: Planes, states: States, code: Code, out: NDArray[np.int64]
) -> None:
    """Fills out[window, 4] with the sums of the trees in `code`."""
    for i in range(len(states)):
        out[i, 0], out[i, 1], out[i, 2], out[i, 3] = _regress(tables, planes, states[i], code, 0)


@lean_kernel
def regress_rows(
    tables: Tables,
    planes: Planes,
    w: State,
    rows: NDArray[np.int64],
    norms: NDArray[np.int64],
    code: Code,
    out: NDArray[np.int64],
) -> None:
    """`regress` for windows that differ from `w` only in row and norm."""
    for i in range(len(rows)):
        w[Y], w[NORM] = rows[i], norms[i]
        out[i, 0], out[i, 1], out[i, 2], out[i, 3] = _regress(tables, planes, w, code, 0)


@lean_kernel
def read_cells(tables: Tables, planes: Planes, states: States, out: NDArray[np.integer]) -> None:
    """Fills out[window, cell] with what features would read."""
    for i in range(len(states)):
        w, row = states[i], out[i]
        for cell in range(len(row)):
            row[cell] = _read(tables, planes, w, cell)
