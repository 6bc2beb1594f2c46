"""A model flattened into the integer arrays that the kernels of `window` walk."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cascadec_core.model import geometry
from cascadec_core.model.parts import Model
from cascadec_core.steps import Contrast, Feature, Move, Node, Steer, Step, Tree, Variance

END, NODE, MOVE, CONTRAST, VARIANCE, STEER = range(6)
WIDE, BILINEAR = 1, 2  # flags of a plane
GENERAL = -1  # in place of a tree's plane: its tests are not all differences of two pixels there

Code = NDArray[np.int32]


class Tables(NamedTuple):
    cells: NDArray[np.int64]  # plane, x, y
    planes: NDArray[np.int64]  # octave, flags
    matrices: NDArray[np.int64]
    sizes: NDArray[np.int64]
    rolls: int
    travel: int
    inset_x: int
    inset_y: int


@dataclass(frozen=True)
class Program:
    model: Model
    tables: Tables
    code: Code
    branches: NDArray[np.int64]  # where its chain starts in `code`, parent, mirror, turn
    offsets: NDArray[np.int32]  # [(x, y), placement, cell]
    padding: int  # enough for any read round any centre


def flatten(model: Model) -> Program:
    window = model.window
    chains = [encode_chain(model, chain) for chain in model.chains]
    starts = np.cumsum([0, *map(len, chains)])
    branches = [(starts[b.chain], b.parent, b.mirror, b.turn) for b in model.branches]
    planes = [
        (plane.octave, WIDE * (plane.kind != "pixels") + BILINEAR * plane.bilinear)
        for plane in model.pyramid.planes
    ]
    tables = Tables(
        np.array(window.cells, np.int64),
        np.array(planes, np.int64),
        geometry.matrices(window),
        np.array(window.sizes, np.int64),
        len(window.rolls),
        window.travel,
        *geometry.inset(window, 0),
    )
    offsets = geometry.cell_offsets(model)
    steps = [step for chain in model.chains for step in chain]
    halves = [
        geometry.half_pixels(window, -1, max(step.half_width, step.half_height))
        for step in (*steps, *(model.pose.prepare if model.pose else ()))
        if isinstance(step, Variance)
    ]
    return Program(
        model,
        tables,
        np.concatenate([*chains, np.array([END], np.int32)]),
        np.array(branches, np.int64).reshape(-1, 4),
        np.ascontiguousarray(offsets.transpose(2, 0, 1), np.int32),
        max([int(np.abs(offsets).max()), *halves]) + 3,
    )


def encode_chain(model: Model, steps: Iterable[Step]) -> Code:
    """Each step as its kind, its length and its fields; then END."""
    code = []
    for step in steps:
        kind, *fields = _encode_step(model, step)
        code += [kind, len(fields) + 2, *fields]
    return np.array([*code, END], np.int32)


def _encode_step(model: Model, step: Step) -> list[int]:
    match step:
        case Node():
            return [NODE, step.fresh, step.threshold, *encode_trees(model, step.trees)]
        case Move():
            return [MOVE, step.shift, *encode_trees(model, step.trees)]
        case Contrast():
            return [CONTRAST, step.gain, step.floor, len(step.cells), *step.cells]
        case Variance():
            squares = -1 if step.squares is None else step.squares
            halves = [
                geometry.half_pixels(model.window, size, half)
                for size in range(len(model.window.sizes))
                for half in (step.half_width, step.half_height)
            ]
            return [VARIANCE, step.sums, squares, step.least, *halves]
        case Steer():
            choices = [
                number
                for feature, change in (*step.sizes, *step.rolls)
                for number in (change, *_encode_feature(feature))
            ]
            return [STEER, len(step.sizes), len(step.rolls), *choices]


def _encode_feature(feature: Feature) -> list[int]:
    return [len(feature), *(number for tap in feature for number in tap)]


def encode_trees(model: Model, trees: Sequence[Tree], general: bool = False) -> list[int]:
    """Their number; then for each its length, depth, outputs, plane, tests, leaves and taps.

    A test is two cells and a threshold or, in a GENERAL tree, where its taps lie from the tree's
    start, a spare and a threshold.
    """
    code = [len(trees)]
    for tree in trees:
        plane = GENERAL if general else pair_plane(model, tree)
        tests: list[int] = []
        taps: list[int] = []
        first_tap = 4 + 3 * len(tree.features) + len(tree.leaves)
        for feature, threshold in zip(tree.features, tree.thresholds, strict=True):
            if plane == GENERAL:
                tests += (first_tap + len(taps), 0, threshold)
                taps += _encode_feature(feature)
            else:
                tests += (feature[0][0], feature[1][0], threshold)
        code += [first_tap + len(taps), tree.depth, tree.outputs, plane]
        code += [*tests, *tree.leaves, *taps]
    return code


def pair_plane(model: Model, tree: Tree) -> int:
    """The plane on which every test is one whole pixel less another, or GENERAL."""
    if not all(len(f) == 2 and f[0][1] == 1 and f[1][1] == -1 for f in tree.features):
        return GENERAL
    cells = model.window.cells
    index, *others = {cells[cell][0] for feature in tree.features for cell, _ in feature}
    plane = model.pyramid.planes[index]
    return GENERAL if others or plane.kind != "pixels" or plane.bilinear else index
