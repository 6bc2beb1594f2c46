"""A move, as loops over its regression trees."""

from dataclasses import dataclass

from cascadec_codegen.plan.runs import Run, Tables
from cascadec_codegen.plan.steps.operation import Operation
from cascadec_core.steps import Move


@dataclass(frozen=True)
class MoveOperation(Operation):
    template = "move.c.j2"
    title = "move the window by box regression"

    runs: tuple[Run, ...]
    shift: int


def plan_move(tables: Tables, move: Move, normed: bool) -> MoveOperation:
    return MoveOperation(tables.add_regression(move.trees, normed), move.shift)
