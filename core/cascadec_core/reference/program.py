"""A model flattened into the arrays that kernels take."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from cascadec_core.model import geometry
from cascadec_core.model.parts import Model
from cascadec_core.steps import KINDS, Node, Step
from cascadec_core.steps.cells import WindowTables, window_tables
from cascadec_core.steps.state import record_type
from cascadec_core.steps.trees import Forest, ForestBuilder


class StepRecord(Protocol):
    """And the fields of every kind's own record."""

    kind: int  # index into KINDS


class BranchRecord(Protocol):
    first_step: int
    end_step: int
    parent: int
    mirror: int
    turn: int


STEP = record_type(StepRecord, *(kind.Record for kind in KINDS))
BRANCH = record_type(BranchRecord)


class Code(NamedTuple):
    steps: NDArray[np.void]
    forest: Forest


@dataclass(frozen=True)
class Program:
    model: Model
    window: WindowTables
    code: Code  # of all the chains, end to end
    branches: NDArray[np.void]
    offsets: NDArray[np.int32]  # [(x, y), placement, cell]
    padding: int  # enough for any read round any centre


def flatten(model: Model) -> Program:
    ends = np.cumsum([0, *map(len, model.chains)])
    branches = [(*ends[b.chain : b.chain + 2], b.parent, b.mirror, b.turn) for b in model.branches]
    blends = geometry.blends(model.pyramid, model.window)
    offsets = blends[0] if blends else geometry.cell_offsets(model.pyramid, model.window)
    halves = [
        geometry.half_pixels(model.window.sizes[-1], max(halves))
        for step in model.steps
        if not isinstance(step, Node)  # which are many, and read only cells
        for reads in step.reads()
        for _, *halves in reads.boxes
    ]
    return Program(
        model,
        window_tables(model.pyramid, model.window),
        encode_steps(model, [step for chain in model.chains for step in chain]),
        np.array(branches, BRANCH),
        np.ascontiguousarray(offsets.transpose(2, 0, 1), np.int32),
        max([int(np.abs(offsets).max()) + bool(blends), *halves]) + 3,
    )


def encode_steps(model: Model, steps: Sequence[Step]) -> Code:
    forest, records = ForestBuilder(model.pyramid, model.window), []
    for step in steps:
        fields = dict(zip(step.Record.__annotations__, step.encode(forest), strict=True))
        fields["kind"] = KINDS.index(type(step))
        records.append(tuple(fields.get(name, 0) for name in STEP.names or ()))
    return Code(np.array(records, STEP), forest.finish())
