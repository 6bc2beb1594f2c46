"""Variance normalisation, with the central box worked out for each size."""

from dataclasses import dataclass

from cascadec_codegen.plan.runs import Tables
from cascadec_codegen.plan.steps.operation import Operation
from cascadec_core.model.geometry import half_pixels
from cascadec_core.steps import Variance


@dataclass(frozen=True)
class VarianceOperation(Operation):
    template = "variance.c.j2"
    title = "scale later thresholds by the window's standard deviation"

    planes: tuple[int, int] | None  # sums and squares
    halves: tuple[tuple[int, int], ...]  # for each size
    least: int


def plan_variance(tables: Tables, variance: Variance) -> VarianceOperation:
    halves = tuple(
        (half_pixels(scale, variance.half_width), half_pixels(scale, variance.half_height))
        for scale in tables.model.window.sizes
    )
    index, squares = tables.layout.plane_index, variance.squares
    planes = None if squares is None else (index[variance.sums], index[squares])
    return VarianceOperation(planes, halves, variance.least)
