"""Steering, whose choices are rows of the table of general tests."""

from dataclasses import dataclass

from cascadec_codegen.plan.runs import Tables
from cascadec_codegen.plan.steps.operation import Operation
from cascadec_core.steps import Steer


@dataclass(frozen=True)
class SteerOperation(Operation):
    template = "steer.c.j2"
    title = "steer the window's size, and then its roll"

    first_test: int
    sizes: int  # how many choices
    rolls: int


def plan_steer(tables: Tables, steer: Steer) -> SteerOperation:
    first_test = tables.add_tests((*steer.sizes, *steer.rolls))
    return SteerOperation(first_test, len(steer.sizes), len(steer.rolls))
