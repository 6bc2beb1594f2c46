"""The window that pose is learned in, and the features that it may use."""

import math
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from cascadec_core.model.parts import Model
from cascadec_core.model.window import Cell, Plane, Pyramid, Sweep
from cascadec_core.steps import Contrast
from cascadec_trainer.features.family import Candidates
from cascadec_trainer.features.pairs import pair_family, pair_pool
from cascadec_trainer.options.pose import PoseRecipe
from cascadec_trainer.options.scan import Scan
from cascadec_trainer.training.skeleton import box_subunits, make_skeleton

_ENOUGH_CELLS = 48  # on a plane of the detector, for pose to share them
# A caller's box is taken as it is, even at the frame's edge, and is a pixel or so off.
_FREE_SCAN = Scan(resolution=24, overhang=0.375)
_FREE_STEP = 2
_FREE_BLURS = 1  # of its planes; smoother pixels carry over better to new people


@dataclass(frozen=True)
class PoseSkeleton:
    model: Model  # pyramid, window and the sweeps that samples are jittered by
    pools: tuple[Candidates, ...]
    contrast: Contrast


def free_skeleton(recipe: PoseRecipe, aspect: float, cropped: bool) -> PoseSkeleton:
    """For boxes that the caller supplies."""
    box = box_subunits(aspect)
    model = make_skeleton(_FREE_SCAN, pair_family(*box), aspect, _FREE_SCAN.resolution, math.inf)
    sweeps = tuple(Sweep(size, _FREE_STEP) for size in range(len(model.window.sizes)))
    return _with_cells(replace(model, sweeps=sweeps), {}, recipe, cropped, _FREE_BLURS)


def detector_skeleton(recipe: PoseRecipe, detector: Model, cropped: bool) -> PoseSkeleton:
    """Shares the detector's planes and cells where it can, so that pose adds none."""
    window = detector.window
    limit = np.multiply(recipe.region or (np.inf, np.inf), (window.width, window.height)) / 2
    shared = {}
    for index, plane in enumerate(detector.pyramid.planes):
        points = np.array([cell[1:] for cell in window.cells if cell[0] == index]).reshape(-1, 2)
        points = points[(np.abs(points) <= limit).all(axis=1)]
        if plane.kind == "pixels" and not plane.bilinear and len(points) >= _ENOUGH_CELLS:
            shared[plane] = points
    upright = Model(detector.pyramid, replace(window, rolls=(0,)), detector.sweeps)
    return _with_cells(upright, shared, recipe, cropped, blurs=0)


def _with_cells(
    model: Model, points: dict[Plane, np.ndarray], recipe: PoseRecipe, cropped: bool, blurs: int
) -> PoseSkeleton:
    """With no `points` it takes those of the pair family, on planes with `blurs`."""
    window = model.window
    # The outline of a head tells much of its pose, if the data shows it.
    across, down = recipe.region or ((1.0, 1.0) if cropped else (1.4, 1.4))
    family = pair_family(round(window.width * across), round(window.height * down))
    own = np.array(family.cells)
    points = points or {
        replace(plane, blurs=blurs): own[own[:, 0] == index, 1:]
        for index, plane in enumerate(family.pyramid.planes)
    }

    cells: list[Cell] = []
    pools = []
    for index, (plane, places) in enumerate(points.items()):
        apart = recipe.apart * math.sqrt(window.width * window.height) * 1.5**plane.octave
        pools.append(pair_pool(places, len(cells), apart, slack=1.5))
        cells += [(index, x, y) for x, y in places.tolist()]

    # The family's contrast, on the nearest cells of the last plane.
    wanted = own[list(family.contrast.cells), 1:] / (across, down)
    nearest = np.abs(wanted[:, None] - places).sum(axis=2).argmin(axis=1) + len(cells) - len(places)
    pyramid = Pyramid(tuple(points), model.pyramid.prefilter, model.pyramid.passes)
    return PoseSkeleton(
        replace(model, pyramid=pyramid, window=replace(window, cells=tuple(cells))),
        tuple(pools),
        replace(family.contrast, cells=tuple(nearest.tolist())),
    )
