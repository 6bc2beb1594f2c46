"""The Gaussian jet in full: five derivatives at any place, scale and angle, as weighted taps.

An octave of the paper's pyramid is three images, p0, p1 and p2, with σ = 1, √2 and 2 of its
pixels. A derivative is a 3x3 stencil on each, and a scale between them is a parabola through the
three results. All of that is linear, so it folds into one set of fixed-point weights. Cells are
read bilinearly, which gives the places between pixels.
"""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from cascadec_core.model.window import SUBUNITS, Cell, Plane, Pyramid
from cascadec_core.steps import Feature, Steer
from cascadec_trainer.features.family import Candidates

Stencil = NDArray[np.float64]  # [y, x]
Indices = NDArray[np.int64]

WEIGHT_UNIT = 256
SIGMAS = np.array([1, math.sqrt(2), 2])
PYRAMID = Pyramid(
    tuple(Plane(octave, blurs, bilinear=True) for octave in (0, 1) for blurs in (0, 2, 6)),
    prefilter=2,
    passes=6,
)

# The paper's stencils, each divided by its gain so that they can be mixed.
_SAME, _SLOPE, _BEND = np.array([[0, 1, 0], [-0.5, 0, 0.5], [1, -2, 1]])
DX, DY = np.outer(_SAME, _SLOPE), np.outer(_SLOPE, _SAME)
DXX, DYY, DXY = np.outer(_SAME, _BEND), np.outer(_BEND, _SAME), np.outer(_SLOPE, _SLOPE)

_ANGLES = (0, 45, 90, 135)  # of the pool; a half turn only changes a sign
_QUARTERS = ((0, 1, 2, 3), (0, 1, 2, 3, 4))  # of an octave: the pool's scales, for each octave
_MARGIN = 4 * SUBUNITS  # along the region's edges, where the paper has no features of fine scale
_ROLL_STEP = 15  # degrees


def steered(order: int, degrees: float) -> Stencil:
    """The first or second derivative along a direction, clockwise from the x axis."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    if order == 1:
        return cos * DX + sin * DY
    return cos * cos * DXX + 2 * cos * sin * DXY + sin * sin * DYY


def tap_weights(stencil: Stencil, order: int, sigma: float) -> Indices:
    """[plane, y, x]: WEIGHT_UNIT times σ ** order times the derivative, for σ from 1 to 2."""
    t = 2 * math.log2(sigma)
    parabola = np.array([(t - 1) * (t - 2) / 2, t * (2 - t), t * (t - 1) / 2])
    exact = WEIGHT_UNIT * (parabola * SIGMAS**order)[:, None, None] * stencil
    weights = np.round(exact).astype(np.int64)
    weights[:, 1, 1] -= weights.sum(axis=(1, 2))  # rounding must not let brightness in
    return weights


@dataclass(frozen=True)
class Jet:
    cells: tuple[Cell, ...]
    pools: tuple[Candidates, ...]  # one for each octave
    rolls: tuple[int, ...] = (0,)
    opening: tuple[Steer, ...] = ()
    pyramid: Pyramid = PYRAMID
    contrast: None = None


def jet_family(
    width: int, height: int, normalise: bool = False, rungs: int = 8, rolls: tuple[int, ...] = ()
) -> Jet:
    """The jet over a region, in subunits, round the window's centre.

    To `normalise`, it has to know the window's sizes an octave, and its other `rolls`.
    """
    cells: list[Cell] = []
    pools = []
    for octave, margin in enumerate((_MARGIN, 0)):
        pitch = SUBUNITS << octave
        xs, ys = (_ticks(side // 2 - margin, pitch) for side in (width, height))
        grid = len(cells) + np.arange(3 * len(ys) * len(xs)).reshape(3, len(ys), len(xs))
        cells += [(3 * octave + level, x, y) for level, y, x in product(range(3), ys, xs)]
        patches = np.lib.stride_tricks.sliding_window_view(grid, (3, 3, 3)).reshape(-1, 27)
        pools.append(_pool(patches, _QUARTERS[octave]))
    if not normalise:
        return Jet(tuple(cells), tuple(pools))
    rolls = tuple(sorted({*rolls, *range(-180, 181, _ROLL_STEP)}))
    steer = _normaliser(patches[len(patches) // 2], rungs, rolls)
    return Jet(tuple(cells), tuple(pools), rolls, (steer,))


def _ticks(reach: int, pitch: int) -> range:
    """The multiples of `pitch` within reach of 0, and one more each way for the stencils."""
    last = (max(0, reach) // pitch + 1) * pitch
    return range(-last, last + 1, pitch)


def _pool(patches: Indices, quarters: tuple[int, ...]) -> Candidates:
    stencils = [(DXY, 2), *((steered(order, a), order) for order in (1, 2) for a in _ANGLES)]
    filters = [tap_weights(*stencil, 2 ** (q / 4)) for q in quarters for stencil in stencils]
    weights = np.tile(np.reshape(filters, (-1, 27)), (len(patches), 1))
    cells = np.repeat(patches, len(filters), axis=0)
    return Candidates(cells.astype(np.int32), weights.astype(np.int32))


def _normaliser(centre: Indices, rungs: int, rolls: tuple[int, ...]) -> Steer:
    """Sizes the window by the Laplacian's peak, and turns it until the gradient points down it.

    Both are taken at its centre, in the upper octave. The least change wins a tie.
    """

    def feature(weights: Indices) -> Feature:
        taps = zip(centre.tolist(), weights.reshape(-1).tolist(), strict=True)
        return tuple(tap for tap in taps if tap[1])

    steps = sorted(range(-(rungs // 2), rungs // 2 + 1), key=abs)
    return Steer(
        tuple((feature(tap_weights(DXX + DYY, 2, 2 ** (0.5 + k / rungs))), k) for k in steps),
        tuple(
            (feature(tap_weights(steered(1, 90 + roll), 1, 2)), rolls.index(roll) - rolls.index(0))
            for roll in sorted(rolls[1:], key=abs)
        ),
    )
