"""Chains and pose as lists of operations, each of which becomes a few lines of C."""

from typing import NamedTuple

from cascadec_codegen.plan.runs import Run, Tables
from cascadec_codegen.plan.steps import plan_operation
from cascadec_codegen.plan.steps.operation import Operation
from cascadec_core.model.parts import Pose, PoseArray
from cascadec_core.steps import Chain, Node, Tree


class Routine(NamedTuple):
    operations: dict[int, Operation]  # by the index of each one's first step
    steps: int  # in the whole chain
    normed: bool  # whether the norm may differ from plain at its end


class PoseRoutine(NamedTuple):
    prepare: Routine
    runs: tuple[Run, ...]
    cells: tuple[tuple[int, int, int, int, int], ...]  # as cc_pose_cell; none for trees


def plan_chain(tables: Tables, chain: Chain, normed: bool, start: int = 0) -> Routine:
    """The steps from `start` on. `normed` is whether the norm may differ from plain by then."""
    operations, index = {}, start
    while index < len(chain):
        operation = operations[index] = plan_operation(tables, chain[index:], normed)
        done = chain[index : index + operation.steps]
        normed |= any(step.greatest_norm(tables.model.window) for step in done)
        index += operation.steps
    return Routine(operations, len(chain), normed)


def plan_pose(tables: Tables, pose: Pose) -> PoseRoutine:
    prepare = plan_chain(tables, pose.prepare, False)
    normed = prepare.normed
    if not isinstance(pose.estimator, PoseArray):
        return PoseRoutine(prepare, tables.add_regression(pose.estimator.trees, normed), ())
    cells = []
    nodes: list[Node] = []
    trees: list[Tree] = []
    for cell in pose.estimator.cells:
        cells.append((cell.yaw, cell.pitch, len(cell.nodes), len(nodes), len(trees)))
        nodes += cell.nodes
        trees += [tree for node in cell.nodes for tree in node.trees]
    run = tables.add_run("nodes", trees, tables.pairs(trees, normed), normed, nodes)
    return PoseRoutine(prepare, (run,), tuple(cells))
