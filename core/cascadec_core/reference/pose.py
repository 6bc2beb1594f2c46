"""Pose of a window: by the array of cascades, or by regression trees."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cascadec_core.model import geometry
from cascadec_core.model.parts import MIRRORED_SIGNS, Model, Pose, PoseArray
from cascadec_core.model.validation import MAX_ANGLE
from cascadec_core.reference.cascade import (
    regress,
    run_chain,
)
from cascadec_core.reference.program import Code, encode_steps
from cascadec_core.reference.scan import start_windows
from cascadec_core.steps import PLAIN_NORM
from cascadec_core.steps.cells import Planes
from cascadec_core.steps.state import States
from cascadec_core.steps.trees import Forest, flatten_trees

FULL_DEPTH = 256


@dataclass(frozen=True)
class PoseProgram:
    pose: Pose
    upright: int
    prepare: Code
    cascades: tuple[Code, ...]  # of an array
    trees: Forest  # of regression


def flatten_pose(model: Model, pose: Pose) -> PoseProgram:
    estimator = pose.estimator
    cells, trees = (
        (estimator.cells, ()) if isinstance(estimator, PoseArray) else ((), estimator.trees)
    )
    return PoseProgram(
        pose,
        model.window.rolls.index(0),
        encode_steps(model, pose.prepare),
        tuple(encode_steps(model, cell.nodes) for cell in cells),
        flatten_trees(model.pyramid, model.window, trees),
    )


def estimate(program: PoseProgram, planes: Planes, windows: States) -> NDArray[np.int64]:
    """[window, (yaw, pitch, roll)] in hundredths of a degree; roll is 0 if the model has none."""
    pose = program.pose
    angles = np.zeros((len(windows), 3), np.int64)
    for mirror in range(1 + pose.both_ways):
        states = prepared(program, planes, windows, mirror)
        raw = raw_outputs(program, planes, states)
        mapped = np.clip((raw * pose.gains >> 8) + pose.offsets, -MAX_ANGLE, MAX_ANGLE)
        count = len(pose.gains)
        angles[:, :count] += mapped * MIRRORED_SIGNS[:count] if mirror else mapped
    return angles >> pose.both_ways


def prepared(program: PoseProgram, planes: Planes, windows: States, mirror: int) -> States:
    """Of a detector's window, pose keeps only the anchor, the centre and the size."""
    states = windows.copy()
    states["roll"], states["mirror"], states["norm"] = program.upright, mirror, PLAIN_NORM
    run_chain(planes, states, program.prepare)
    return states


def raw_outputs(program: PoseProgram, planes: Planes, states: States) -> NDArray[np.int64]:
    """[window, angle], before the linear map. If every cascade rejects at once, they are 0."""
    estimator = program.pose.estimator
    if isinstance(estimator, PoseArray):
        weights = responses(program, planes, states)
        poses = np.array([(cell.yaw, cell.pitch) for cell in estimator.cells])
        return weights @ poses // np.maximum(weights.sum(axis=1, keepdims=True), 1)
    sums = np.empty((len(states), 4), np.int64)
    regress(planes, states, program.trees, sums)
    return sums[:, : len(program.pose.gains)]


def responses(program: PoseProgram, planes: Planes, states: States) -> NDArray[np.int64]:
    """[window, cell]: the fractional depth reached in each cascade of an array, in 256ths."""
    assert isinstance(program.pose.estimator, PoseArray)
    columns = []
    for cell, code in zip(program.pose.estimator.cells, program.cascades, strict=True):
        states["score"] = 0
        run_chain(planes, states, code)
        columns.append(FULL_DEPTH * states["depth"] // len(cell.nodes))
    return np.stack(columns, axis=1)


def windows_at(
    model: Model, planes: Planes, boxes: NDArray[np.int64], first_octave: int = 0
) -> States:
    """The windows nearest to boxes (x, y, width, height), in a frame that has `first_octave`.

    Sizes are compared by width plus height. A tie goes to the lower octave, then the smaller size.
    """
    sizes, sums = len(model.window.sizes), geometry.all_box_sides(model.window).sum(axis=1)
    choices = (sums << np.arange(first_octave, len(planes.sides))[:, None]).reshape(-1)
    nearest = np.abs(choices - 16 * boxes[:, 2:].sum(axis=1, keepdims=True)).argmin(axis=1)
    octave, size = np.divmod(nearest + first_octave * sizes, sizes)
    up = octave[:, None]
    inset = np.array(geometry.inset(model.window, 0))
    centres = (2 * boxes[:, :2] + boxes[:, 2:] - 1 + (1 << up)) >> (up + 1)
    x, y = np.clip(centres, inset, planes.sides[octave] - 1 - inset).T
    return start_windows(model, octave, size, x, y)
