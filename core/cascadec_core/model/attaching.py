"""Giving a detector the pose estimator of another model."""

import math
from dataclasses import dataclass

from msgspec.structs import replace

from cascadec_core.errors import CascadecError
from cascadec_core.model.fingerprints import combined
from cascadec_core.model.parts import Model, Pose, PoseArray, PoseTrees
from cascadec_core.model.validation import validate
from cascadec_core.model.window import Cell, Plane, Window
from cascadec_core.steps import Contrast, Move, Tree, Variance

POSE_NOTE = "pose: "  # starts the notes that belong to a model's estimator

_MOST_STRETCH = 1.5  # between the shapes of the two boxes
_MOST_ZOOM = 1.5  # between the pixels that the two windows cover, once octaves are matched
_MOST_BLUR = 1  # passes by which the two pyramids may differ


def attach_pose(detector: Model, pose_model: Model) -> Model:
    """The detector, which finds the same boxes as before, with pose in place of any that it had.

    The estimator's cells are scaled to the detector's box. Its angles are the same as before if
    the two models have the same pyramid and sizes, and near to them otherwise.
    """
    if not detector.branches:
        raise CascadecError("the model to attach pose to has no detector")
    if pose_model.pose is None:
        raise CascadecError("the model to take pose from has none")
    ours, theirs = detector.window, pose_model.window
    scale = (ours.width + ours.height) / (theirs.width + theirs.height)
    zoom = scale * math.sqrt(ours.sizes[0] * ours.sizes[-1] / (theirs.sizes[0] * theirs.sizes[-1]))
    octaves = max(0, round(math.log2(zoom)))
    _check_alike(detector, pose_model, zoom / 2**octaves)

    graft = _Graft(
        pose_model,
        scale,
        octaves,
        _size_step(theirs) / _size_step(ours),
        list(detector.pyramid.planes),
        list(ours.cells),
        {cell: index for index, cell in enumerate(ours.cells)},
    )
    pose = graft.pose(pose_model.pose)
    # Travel limits only moves, so a detector that has none is not changed by more of it.
    moves = any(isinstance(step, Move) for chain in detector.chains for step in chain)
    recentres = any(isinstance(step, Move) for step in pose.prepare)
    travel = max(ours.travel, theirs.travel) if recentres and not moves else ours.travel
    model = replace(
        detector,
        pyramid=replace(detector.pyramid, planes=tuple(graft.planes)),
        window=replace(ours, cells=tuple(graft.cells), travel=travel),
        pose=pose,
        learned_from=combined(detector.learned_from, pose_model.learned_from),
        notes=(
            *(note for note in detector.notes if not note.startswith(POSE_NOTE)),
            *(note for note in pose_model.notes if note.startswith(POSE_NOTE)),
        ),
    )
    try:
        validate(model)
    except CascadecError as error:
        raise _unfit(f"together, {error}") from error
    return model


def _unfit(why: str) -> CascadecError:
    return CascadecError(
        f"this pose does not fit this detector: {why}; retrain it with the detector"
    )


def _check_alike(detector: Model, pose_model: Model, zoom: float) -> None:
    ours, theirs = detector.window, pose_model.window
    stretch = ours.width * theirs.height / (ours.height * theirs.width)
    if max(stretch, 1 / stretch) > _MOST_STRETCH:
        raise _unfit("their boxes differ in shape")
    if zoom < 1 / _MOST_ZOOM:
        raise _unfit("the detector's window has too few pixels")
    a, b = detector.pyramid, pose_model.pyramid
    if max(abs(a.prefilter - b.prefilter), abs(a.passes - b.passes)) > _MOST_BLUR:
        raise _unfit("their pyramids are blurred differently")


def _size_step(window: Window) -> float:
    """The logarithm of the ratio between neighbouring sizes; with one size, a step is endless."""
    gaps = len(window.sizes) - 1
    return math.log(window.sizes[-1] / window.sizes[0]) / gaps if gaps else 1e9


@dataclass(frozen=True)
class _Graft:
    """Rewrites an estimator for the detector's window, adding the planes and cells it lacks."""

    source: Model
    scale: float  # of lengths
    octaves: int  # by which planes move up
    size_steps: float  # of the detector, in one of the source
    planes: list[Plane]
    cells: list[Cell]
    indices: dict[Cell, int]

    def pose(self, pose: Pose) -> Pose:
        estimator = pose.estimator
        if isinstance(estimator, PoseTrees):
            estimator = PoseTrees(self.trees(estimator.trees))
        else:
            estimator = PoseArray(
                tuple(
                    replace(c, nodes=tuple(replace(n, trees=self.trees(n.trees)) for n in c.nodes))
                    for c in estimator.cells
                )
            )
        return replace(pose, prepare=tuple(map(self.step, pose.prepare)), estimator=estimator)

    def step(self, step: Move | Contrast | Variance) -> Move | Contrast:
        if isinstance(step, Contrast):
            return replace(step, cells=tuple(map(self.cell, step.cells)))
        if isinstance(step, Variance) or any(tree.outputs != 3 for tree in step.trees):
            raise _unfit("it normalises by variance or turns the window")
        factors = (self.scale, self.scale, self.size_steps)
        trees = [
            replace(t, leaves=tuple(round(v * factors[i % 3]) for i, v in enumerate(t.leaves)))
            for t in self.trees(step.trees)
        ]
        return replace(step, trees=tuple(trees))

    def trees(self, trees: tuple[Tree, ...]) -> tuple[Tree, ...]:
        return tuple(
            replace(t, features=tuple(tuple((self.cell(c), k) for c, k in f) for f in t.features))
            for t in trees
        )

    def cell(self, index: int) -> int:
        number, x, y = self.source.window.cells[index]
        plane = self.source.pyramid.planes[number]
        if plane.kind != "pixels":
            raise _unfit("it reads an integral image")
        plane = replace(plane, octave=plane.octave + self.octaves)
        if plane not in self.planes:
            self.planes.append(plane)
        cell = (self.planes.index(plane), round(x * self.scale), round(y * self.scale))
        if cell not in self.indices:
            self.indices[cell] = len(self.cells)
            self.cells.append(cell)
        return self.indices[cell]
