"""From a plan to the text of an export."""

import hashlib
from importlib.metadata import version
from typing import Any, NamedTuple

from cascadec_codegen.plan.bands import PlaneRecord
from cascadec_codegen.plan.front import NO_EXIT, FrontContrast
from cascadec_codegen.plan.hot import CODE, LONGEST_RUN, choose_hot
from cascadec_codegen.plan.networks import SPARE_WORDS, plan_networks
from cascadec_codegen.plan.unrolling import default_unroll
from cascadec_codegen.plan.whole import CACHE_AFTER, SLICE, Plan, SweepRecord, make_plan
from cascadec_codegen.targets.table import ALL_INSTRUCTION_SETS, Target
from cascadec_codegen.templates.environment import environment
from cascadec_codegen.templates.sources import check_prefix
from cascadec_core.errors import CascadecError
from cascadec_core.limits import MAX_SIDE
from cascadec_core.model import geometry
from cascadec_core.model.file import AnyModel, to_bytes
from cascadec_core.model.parts import LEAST_BOXES, Hybrid
from cascadec_core.model.turning import MOST_TURNS, TURN_BITS, turns_of
from cascadec_core.networks import model as networks
from cascadec_core.networks.judging import WithLastNode
from cascadec_core.networks.model import NetworkModel
from cascadec_core.networks.patch_network import BOX_OUTPUTS, MAX_PROPOSALS
from cascadec_core.tracking.rules import rules_for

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
_HYBRID_PARTS = _PARTS | {"_runtime.h": ("hybrid/runtime.h", "the code that all hybrids share")}
_NETWORK_PARTS = {
    ".c": ("networks/main.c.j2", "the only file to compile"),
    "_tables.h": ("networks/tables.h.j2", "the model's constants and weights"),
    "_rows.h": _PARTS["_rows.h"],
    "_runtime.h": ("networks/runtime.h", "the code that all models of networks share"),
}


class Origin(NamedTuple):
    """What the header says of where the model came from."""

    name: str | None = None  # of its file, without folders
    dropped_nodes: int = 0


def render(
    model: AnyModel,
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
    memory = target.fast_memory if target else None
    if isinstance(model, NetworkModel):
        parts, context = _NETWORK_PARTS, _network_context(model)
    else:
        trees = default_unroll(model, target) if unroll is None else unroll
        parts, context = _PARTS, _context(make_plan(model, trees, LONGEST_RUN if memory else None))
        if isinstance(model, Hybrid):
            parts = _HYBRID_PARTS
            context |= _last_node_context(model)
            context |= {"hybrid": True, "least_hits": LEAST_BOXES, "turns": turns_of(model)}
            context |= {"turn_bits": TURN_BITS, "most_turns": MOST_TURNS}
    context |= {"model": model, "frame": frame, "model_id": _digest(to_bytes(model))}
    hot = choose_hot(context.get("plan"), context["networks"], memory.size) if memory else set()
    context |= {"rules": rules_for(model), "memory": memory if hot else None, "hot": hot}
    context |= {"hot_code": CODE}
    context |= {"origin": origin, "target": target, "version": version("cascadec")}
    jinja = environment(prefix, target.instruction_sets if target else ALL_INSTRUCTION_SETS)

    def fill(template: str, **more: object) -> str:
        return jinja.get_template(template).render(context, **more)

    bodies = {ending: fill(template) for ending, (template, _) in parts.items()}
    # Each file checks the header's digest of them all, so that no mix of two exports compiles.
    export_id = _digest("".join([fill("header.h.j2", export_id=""), *bodies.values()]).encode())
    files = {f"{prefix}.h": fill("header.h.j2", export_id=export_id)}
    for ending, (_, title) in parts.items():
        part = {"ending": ending, "title": title, "body": bodies[ending].strip()}
        files[prefix + ending] = fill("part.j2", export_id=export_id, **part)
    return files


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _last_node_context(model: WithLastNode) -> dict[str, Any]:
    return {
        "networks": plan_networks(model),
        "channels": networks.block_channels(model.colour),
        "box_outputs": BOX_OUTPUTS,
        "spare_words": SPARE_WORDS,
        "most_hits": MAX_PROPOSALS,
    }


def _network_context(model: NetworkModel) -> dict[str, Any]:
    return _last_node_context(model) | {
        "of_networks": True,
        "hybrid": False,
        "sizes": "networks/sizes.h.j2",
        "levels": model.level_count(MAX_SIDE, MAX_SIDE),
        "top_blocks": networks.TOP_BLOCKS,
        "least_hits": networks.LEAST_PROPOSALS,
    }


def _context(plan: Plan) -> dict[str, Any]:
    model, layout, window, tables = plan.model, plan.layout, plan.model.window, plan.tables
    parts = [part for front in plan.fronts.values() for part in front.parts]
    shapes = {part.record[1] for part in parts}
    branches = range(len(model.branches))
    max_up = max(plane.up for plane in layout.planes)
    return {
        "of_networks": False,
        "hybrid": False,
        "networks": None,
        "sizes": "sizes.h.j2",
        "plan": plan,
        "layout": layout,
        "levels": layout.octaves + max_up,
        "forms": plan.forms,
        "max_up": max_up,
        "inset": geometry.inset(window, 0),
        "box_sides": geometry.all_box_sides(window).tolist(),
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
