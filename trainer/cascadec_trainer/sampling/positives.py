"""Positives: objects painted where the scan could meet them, and read by the reference."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from cascadec_core.model import geometry
from cascadec_core.model.parts import Model
from cascadec_core.model.window import SUBUNITS, UNIT_SIZE
from cascadec_core.reference.planes import build_planes
from cascadec_core.reference.program import Program
from cascadec_core.reference.scan import start_windows, survivors
from cascadec_core.steps.cells import Planes
from cascadec_core.steps.state import States, centres_of
from cascadec_trainer.options.augmentation import Augmentation
from cascadec_trainer.sampling.augmentation import object_warps, random_turns
from cascadec_trainer.sampling.mining_sheets import ScenePool, packed_scenes
from cascadec_trainer.sampling.samples import Samples, read_samples
from cascadec_trainer.sampling.warping import Sheet, paint

COLUMNS = 16
PER_SHEET = COLUMNS * COLUMNS


@dataclass(frozen=True)
class Mosaic:
    """A sheet of objects, each with the window of the scan that is nearest to it."""

    sheet: Sheet
    windows: States
    truth: NDArray[np.float64]  # x and y as a window's, side, turn, and roll with the turn
    sources: NDArray[np.int64]  # as Samples.source
    held: NDArray[np.bool_]


def tile_size(program: Program) -> tuple[int, int]:
    """Room for all that a window may read, in multiples of 8 to suit every plane's grid."""
    model = program.model
    ups = np.array([model.pyramid.planes[cell[0]].octave for cell in model.window.cells])
    reach = ((np.abs(program.offsets) + 1) << ups).max(axis=(1, 2)) + model.window.travel // 2
    width, height = -(-2 * np.maximum(reach, geometry.inset(model.window, -1)) // 8) * 8
    return int(width), int(height)


def lay_out(
    rng: np.random.Generator,
    program: Program,
    pool: ScenePool,
    sources: NDArray[np.int64],
    augmentation: Augmentation,
    jitter: float,
) -> Mosaic:
    """Each object is off its window by up to `jitter` halves of the scan's step and size gap."""
    model, count = program.model, len(sources)
    objects = pool.corpus.objects[sources >> 1]
    sweeps = np.array([(sweep.size, sweep.step) for sweep in model.sweeps])
    size, step = sweeps[rng.integers(len(sweeps), size=count)].T
    gap = 1 / len(set(sweeps[:, 0]))  # in octaves

    tile = tile_size(program)
    anchor = np.array(tile) // 2 + rng.integers(2, size=(count, 2)) * step[:, None] % 2
    centre = anchor + rng.uniform(-0.5, 0.5, (count, 2)) * jitter * step[:, None]
    side = _sides(model)[size] * 2 ** (rng.uniform(-0.5, 0.5, count) * gap * jitter)
    turn = random_turns(rng, count, augmentation)
    flips = (sources & 1).astype(np.bool_)
    poses = np.column_stack([centre + 0.5, side, turn])
    warps = object_warps(rng, objects, augmentation, tile, COLUMNS, poses, flips)
    _cut(rng, warps["margins"], anchor, tile, model, size, augmentation.cut)

    extent = (COLUMNS * tile[0], -(-count // COLUMNS) * tile[1])
    sheet = Sheet(*extent, tuple(pool.corpus.store[i] for i in objects["picture"]), warps)
    if pool.scenes and objects["cropped"].any():
        sheet = sheet.over(packed_scenes(rng, pool, None, extent).sheet)
    corner = warps["rect"][:, :2]
    windows = start_windows(model, 0, size, *(corner + anchor).T)
    windows["origin"] = np.arange(count)
    roll = turn + np.where(flips, -1, 1) * np.nan_to_num(objects["roll"])
    truth = np.column_stack([corner + centre, side, turn, roll])
    return Mosaic(sheet, windows, truth, sources, objects["held"])


def _cut(
    rng: np.random.Generator,
    margins: NDArray[np.int64],
    anchor: NDArray[np.int64],
    tile: tuple[int, int],
    model: Model,
    size: NDArray[np.int64],
    share: float,
) -> None:
    """Ends the frame on one side of some windows, as near to them as the scan lets it."""
    insets = np.array([geometry.inset(model.window, i) for i in range(len(model.window.sizes))])
    room = np.hstack([anchor, np.array(tile) - 1 - anchor]) - np.tile(insets[size], 2)
    chosen = np.flatnonzero(rng.random(len(size)) < share)
    edge = rng.integers(4, size=len(chosen))
    margins[chosen, edge] = np.maximum(room[chosen, edge] - rng.integers(3, size=len(chosen)), 0)


def _sides(model: Model) -> NDArray[np.float64]:
    """For each size, the side in pixels of the square with its box's area."""
    window = model.window
    return math.sqrt(window.width * window.height) * np.array(window.sizes) / SUBUNITS / UNIT_SIZE


def gather(program: Program, mosaic: Mosaic) -> Samples:
    """The mosaic's windows that the model's one chain accepts, as it leaves them."""
    planes = build_planes(program, paint(mosaic.sheet))
    states = survivors(program, planes, mosaic.windows, program.model.leaves)
    return read_positives(program, planes, states, mosaic)


def read_positives(program: Program, planes: Planes, states: States, mosaic: Mosaic) -> Samples:
    """Samples for windows that started as the mosaic's."""
    model, which = program.model, states["origin"]
    truth = mosaic.truth[which]

    window = model.window
    placed = geometry.matrices(window).reshape(len(window.sizes), len(window.rolls), 2, 2, 2)
    inverse = np.linalg.inv(placed[states["size"], states["roll"], 0])
    shift = np.einsum("nij,nj->ni", inverse, truth[:, :2] - centres_of(states))
    rolls = np.array(window.rolls)
    size = _steps(np.log(truth[:, 2]), np.log(_sides(model))) - states["size"]
    roll = _steps(truth[:, 4], rolls) - states["roll"]
    error = np.column_stack([shift * (1 << geometry.MATRIX_BITS), 32 * size, 32 * roll])
    return replace(
        read_samples(program, planes, states),
        held=mosaic.held[which],
        source=mosaic.sources[which],
        error=error.astype(np.float32),
        turn=truth[:, 3].astype(np.float32),
    )


def _steps(values: NDArray[np.float64], ladder: NDArray[np.number]) -> NDArray[np.float64]:
    """Where values lie on an evenly spaced ladder, in rungs; a little past its ends too."""
    if len(ladder) == 1:
        return np.zeros(len(values))
    rungs = (values - ladder[0]) / (ladder[-1] - ladder[0]) * (len(ladder) - 1)
    return np.clip(rungs, -1, len(ladder))
