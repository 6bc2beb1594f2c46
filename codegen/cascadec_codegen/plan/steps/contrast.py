"""Contrast normalisation, with a read for each cell."""

from dataclasses import dataclass

from cascadec_codegen.plan.runs import Tables
from cascadec_codegen.plan.steps.operation import Operation
from cascadec_core.steps import Contrast


@dataclass(frozen=True)
class ContrastOperation(Operation):
    template = "contrast.c.j2"
    title = "scale later thresholds by the window's contrast"

    cells: tuple[tuple[int, int], ...]  # plane, column
    gain: int
    floor: int


def plan_contrast(tables: Tables, contrast: Contrast) -> ContrastOperation:
    cells = tuple((tables.plane(cell), tables.column(cell)) for cell in contrast.cells)
    return ContrastOperation(cells, contrast.gain, contrast.floor)
