"""From a plan to the text of an export."""

import hashlib
from importlib.metadata import version
from typing import Any, NamedTuple

from cascadec_codegen.plan.bands import PlaneRecord
from cascadec_codegen.plan.front import NO_EXIT, FrontContrast
from cascadec_codegen.plan.unrolling import default_unroll
from cascadec_codegen.plan.whole import CACHE_AFTER, SLICE, Plan, SweepRecord, make_plan
from cascadec_codegen.targets.table import ALL_INSTRUCTION_SETS, Target
from cascadec_codegen.templates.environment import environment
from cascadec_codegen.templates.sources import check_prefix
from cascadec_core.errors import CascadecError
from cascadec_core.limits import MAX_SIDE
from cascadec_core.model import geometry
from cascadec_core.model.file import to_bytes
from cascadec_core.model.parts import Model

DEFAULT_FRAME = (320, 240)
DEFAULT_PREFIX = "detector"

# Each file but the header, by what follows the prefix in its name: its template and its title.
_PARTS = {
    ".c": ("main.c.j2", "the cascade, and the only file to compile"),
    "_tables.h": ("tables.h.j2", "the model's constants and tables"),
    "_front.h": ("front.h.j2", "the cascade's first nodes"),
    "_rows.h": ("rows/rows.h", "the kernels that work on rows of pixels"),
    "_runtime.h": ("core/runtime.h", "the code that all models share"),
}


class Origin(NamedTuple):
    """What the header says of where the model came from."""

    name: str | None = None  # of its file, without folders
    dropped_nodes: int = 0


def render(
    model: Model,
    frame: tuple[int, int] = DEFAULT_FRAME,
    prefix: str = DEFAULT_PREFIX,
    target: Target | None = None,
    unroll: int | None = None,
    origin: Origin = Origin(),  # noqa: B008 (it is immutable)
) -> dict[str, str]:
    """The files of a valid model's export, by name. Only PREFIX.c is to be compiled.

    `unroll` is the most trees of each root that get constant offsets. A target sets its default,
    and leaves out the tuned code of other processors. The C still builds for any.
    """
    check_prefix(prefix)
    if not all(1 <= side <= MAX_SIDE for side in frame):
        raise CascadecError(f"a frame's sides are 1 to {MAX_SIDE}, not {frame[0]}x{frame[1]}")
    trees = default_unroll(model, target) if unroll is None else unroll
    context = _context(make_plan(model, trees), frame)
    context |= {"origin": origin, "target": target, "version": version("cascadec")}
    jinja = environment(prefix, target.instruction_sets if target else ALL_INSTRUCTION_SETS)

    def fill(template: str, **more: object) -> str:
        return jinja.get_template(template).render(context, **more)

    bodies = {ending: fill(template) for ending, (template, _) in _PARTS.items()}
    # Each file checks the header's digest of them all, so that no mix of two exports compiles.
    export_id = _digest("".join([fill("header.h.j2", export_id=""), *bodies.values()]).encode())
    files = {f"{prefix}.h": fill("header.h.j2", export_id=export_id)}
    for ending, (_, title) in _PARTS.items():
        parts = {"ending": ending, "title": title, "body": bodies[ending].strip()}
        files[prefix + ending] = fill("part.j2", export_id=export_id, **parts)
    return files


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _context(plan: Plan, frame: tuple[int, int]) -> dict[str, Any]:
    model, layout, window, tables = plan.model, plan.layout, plan.model.window, plan.tables
    parts = [part for front in plan.fronts.values() for part in front.parts]
    shapes = {part.record[1] for part in parts}
    branches = range(len(model.branches))
    return {
        "plan": plan,
        "model": model,
        "layout": layout,
        "frame": frame,
        "forms": plan.forms,
        "model_id": _digest(to_bytes(model)),
        "max_up": max(plane.up for plane in layout.planes),
        "inset": geometry.inset(window, 0),
        "box_sides": [geometry.box_sides(window, size) for size in range(len(window.sizes))],
        "branches": [(branch.bias, branch.label, branch.view) for branch in model.branches],
        "children": [[c for c in branches if model.branches[c].parent == b] for b in branches],
        "cells": [(*window.cells[cell][1:], tables.plane(cell)) for cell in tables.cells],
        "front_shapes": sum(1 << shape for shape in shapes),
        "front_cells": max([1, *(len(p.reads) for p in parts if isinstance(p, FrontContrast))]),
        "lane_orders": [
            sorted(range(8), key=lambda lane: not lanes >> lane & 1) for lanes in range(256)
        ],
        "plane_columns": PlaneRecord._fields,
        "sweep_columns": SweepRecord._fields,
        "slice": SLICE,
        "cache_after": CACHE_AFTER,
        "no_exit": NO_EXIT,
    }
