"""The window and the sweeps that cover a range of object sizes."""

import math
from itertools import groupby
from typing import TypeVar

from msgspec.structs import replace

from cascadec_core.model.geometry import MAX_OCTAVES
from cascadec_core.model.parts import Model
from cascadec_core.model.window import SUBUNITS, UNIT_SIZE, Sweep, Window
from cascadec_trainer.features.family import Family
from cascadec_trainer.options.scan import Scan

M = TypeVar("M", bound=Model)

WINDOW_SIDE = 24  # units in the side of the square with the box's area, as in both papers


def box_subunits(aspect: float) -> tuple[int, int]:
    side = WINDOW_SIDE * SUBUNITS
    return round(side * math.sqrt(aspect)), round(side / math.sqrt(aspect))


def first_octave(scan: Scan, least: float) -> int:
    """The lowest octave that is scanned for objects of `least` pixels and up."""
    return max(0, math.floor(math.log2(1.02 * least / scan.least_window)))


def make_skeleton(scan: Scan, family: Family, aspect: float, least: float, most: float) -> Model:
    """A model with no chains yet, whose sweeps find objects from `least` to `most` pixels."""
    rungs = range(-scan.coarse_sweeps * scan.rungs // scan.sweeps, scan.rungs + 1)
    sides = [scan.resolution * 2 ** (rung / scan.rungs) for rung in rungs]
    # On an integral image, boxes have exact areas when a unit is whole 16ths of a pixel.
    grain = 4 if any(plane.kind == "sums" for plane in family.pyramid.planes) else 1
    sizes = [grain * round(side * UNIT_SIZE / WINDOW_SIDE / grain) for side in sides]
    window = Window(
        *box_subunits(aspect),
        tuple(sorted(set(sizes))),
        family.cells,
        tuple(sorted({*scan.rolls, *family.rolls})),
        scan.travel,
        round(256 * scan.overhang),
    )
    reach = 2 ** (0.5 / scan.sweeps) / 1.02
    first = first_octave(scan, least)
    narrow = min(aspect, 1 / aspect) ** 0.25  # a thin object is easier to step over
    shares, sweeps = (scan.step, *scan.upper_steps), []
    for band in range(scan.coarse_sweeps + scan.sweeps):
        rung = (2 * band + 1) * scan.rungs // (2 * scan.sweeps)
        octaves = [k for k in range(MAX_OCTAVES) if least / reach <= sides[rung] * 2**k]
        octaves = [k for k in octaves if sides[rung] * 2**k <= most * reach * 1.04]
        octaves = [k for k in octaves if band >= scan.coarse_sweeps or k == first]
        steps = {}
        for octave in octaves:
            share = shares[min(max(octave - first, 0), len(shares) - 1)]
            steps[octave] = max(1, round(share * narrow * sides[rung]))
        size = window.sizes.index(sizes[rung])
        for step, run in groupby(octaves, steps.__getitem__):
            alike = list(run)
            sweeps.append(Sweep(size, step, alike[0], alike[-1]))
    return Model(family.pyramid, window, tuple(sweeps))


def raised(model: M, octaves: int) -> M:
    """The model for frames that are larger by `octaves`."""
    top = MAX_OCTAVES - 1
    sweeps = [
        Sweep(s.size, s.step, s.first_octave + octaves, min(s.last_octave + octaves, top))
        for s in model.sweeps
    ]
    return replace(model, sweeps=tuple(sweeps))
