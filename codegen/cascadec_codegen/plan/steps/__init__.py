"""A file for each kind of step, which plans the operation that templates/steps writes as C."""

from typing import assert_never

from cascadec_codegen.plan.runs import Tables
from cascadec_codegen.plan.steps.contrast import plan_contrast
from cascadec_codegen.plan.steps.move import plan_move
from cascadec_codegen.plan.steps.node import plan_nodes
from cascadec_codegen.plan.steps.operation import Operation
from cascadec_codegen.plan.steps.steer import plan_steer
from cascadec_codegen.plan.steps.variance import plan_variance
from cascadec_core.steps import Chain, Contrast, Move, Node, Steer, Variance


def plan_operation(tables: Tables, steps: Chain, normed: bool) -> Operation:
    """For the first of the steps, and any after it that can share its code.

    `normed` is whether the window's norm may differ from plain by then.
    """
    step = steps[0]
    match step:
        case Node():
            return plan_nodes(tables, steps, normed)
        case Move():
            return plan_move(tables, step, normed)
        case Contrast():
            return plan_contrast(tables, step)
        case Variance():
            return plan_variance(tables, step)
        case Steer():
            return plan_steer(tables, step)
        case _:
            assert_never(step)
