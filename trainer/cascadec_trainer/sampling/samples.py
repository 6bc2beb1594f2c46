"""Windows as learning sees them: the values of their cells, their norm and their score."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cascadec_core.model.parts import Model
from cascadec_core.model.window import Pyramid
from cascadec_core.reference.cascade import (
    read_cells,
    regress_rows,
)
from cascadec_core.reference.program import Program
from cascadec_core.steps import Tree
from cascadec_core.steps.cells import CELL, NO_SHARES, PLANE, Planes, WindowTables
from cascadec_core.steps.state import States
from cascadec_core.steps.trees import GENERAL, flatten_trees
from cascadec_trainer.parallel.workers import ALONE, Workers

Ints = NDArray[np.int64]


@dataclass(frozen=True)
class Samples:
    """Selecting samples is cheap, because only `rows` and the small arrays are copied."""

    cells: NDArray[np.integer]  # [row, cell]
    rows: Ints  # [sample]: its row of `cells`
    norm: Ints
    score: Ints
    held: NDArray[np.bool_]  # held out from learning
    source: Ints  # of a positive, its object's index times 2, plus 1 if it is flipped
    error: NDArray[np.float32]  # of a positive, [sample, 4]: the ideal outputs of a Move
    turn: NDArray[np.float32]  # of a positive, the degrees clockwise that it was turned by

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: NDArray[np.bool_] | Ints | slice) -> "Samples":
        return replace(self, **{name: getattr(self, name)[which] for name in _SMALL})


_SMALL = [field.name for field in fields(Samples) if field.name != "cells"]


def cell_type(pyramid: Pyramid) -> type[np.uint8] | type[np.uint32]:
    narrow = all(plane.kind == "pixels" and not plane.bilinear for plane in pyramid.planes)
    return np.uint8 if narrow else np.uint32


def read_samples(program: Program, planes: Planes, states: States) -> Samples:
    count = len(states)
    cells = np.empty((count, len(program.model.window.cells)), cell_type(program.model.pyramid))
    read_cells(planes, states, cells)
    return Samples(
        cells,
        np.arange(count),
        states["norm"].copy(),
        states["score"].copy(),
        np.zeros(count, np.bool_),
        np.zeros(count, np.int64),
        np.zeros((count, 4), np.float32),
        np.zeros(count, np.float32),
    )


def joined(parts: Sequence[Samples]) -> Samples:
    """The samples of all the parts, holding no cells but their own."""
    total = sum(map(len, parts))
    cells = np.empty((total, parts[0].cells.shape[1]), parts[0].cells.dtype)
    start = 0
    for part in parts:
        np.take(part.cells, part.rows, axis=0, out=cells[start : start + len(part)], mode="clip")
        start += len(part)
    small = {name: np.concatenate([getattr(part, name) for part in parts]) for name in _SMALL}
    return Samples(cells, **{**small, "rows": np.arange(total)})


def as_planes(model: Model, samples: Samples) -> Planes:
    """The samples as the reference reads them: a frame in which each is the window on its row."""
    width, wide = samples.cells.shape[1], samples.cells.dtype == np.uint32
    flat: NDArray[Any] = samples.cells.reshape(-1)
    kinds, nothing = np.zeros(len(model.pyramid.planes), PLANE), np.zeros((1, 4), np.int64)
    kinds["integral"] = wide
    return Planes(
        np.empty(0, np.uint8) if wide else flat,
        flat if wide else np.empty(0, np.uint32),
        np.zeros((1, len(kinds)), np.int64),
        nothing,
        np.arange(width, dtype=np.int32)[None],
        width,
        WindowTables(np.zeros(width, CELL), kinds, nothing, nothing[0], 1, 0, 0, 0, NO_SHARES),
    )


def outputs(
    model: Model, trees: Sequence[Tree], samples: Samples, workers: Workers = ALONE
) -> Ints:
    """[sample, 4]: the trees' sums, by the reference."""
    planes, forest = as_planes(model, samples), flatten_trees(model.pyramid, model.window, trees)
    if samples.cells.dtype == np.uint32:  # the faster walk of pairs reads only bytes
        forest.trees["plane"] = GENERAL
    sums = np.empty((len(samples), 4), np.int64)

    def run(part: slice) -> None:
        regress_rows(planes, samples.rows[part], samples.norm[part], forest, sums[part])

    workers.map(run, workers.slices(len(samples)))
    return sums


def leaves_reached(model: Model, tree: Tree, samples: Samples, workers: Workers = ALONE) -> Ints:
    numbered = Tree(tree.features, tree.thresholds, tuple(range(1 << tree.depth)))
    return outputs(model, [numbered], samples, workers)[:, 0].copy()
