"""From a plan to the text of an export."""

import hashlib
import re
import textwrap
from collections.abc import Sequence
from functools import cache
from typing import Any

import jinja2

from cascadec_codegen.plan.front import MOST_TREES, NO_EXIT, FrontContrast
from cascadec_codegen.plan.routines import RunContrast, RunSteer, RunVariance
from cascadec_codegen.plan.whole import PATCH_AFTER, SLICE, Plan, make_plan
from cascadec_codegen.sources import check_prefix, with_includes, with_prefix
from cascadec_codegen.targets import Target
from cascadec_core.errors import CascadecError
from cascadec_core.limits import MAX_SIDE
from cascadec_core.model import geometry
from cascadec_core.model.file import to_bytes
from cascadec_core.model.parts import Model

DEFAULT_FRAME = (320, 240)
DEFAULT_PREFIX = "detector"
_TEMPLATES = {
    "cc.h": "header.h.j2",
    "cc.c": "main.c.j2",
    "cc_tables.h": "tables.h.j2",
    "cc_front.h": "front.h.j2",
}
_HANDWRITTEN = {"cc_rows.h": "rows/rows.h", "cc_runtime.h": "core/runtime.h"}
_EXPORT_ID = "@EXPORT_ID@"
_MOST_TABLED = 200_000  # tests, in all copies
_FEWEST_UNROLLED, _MOST_UNROLLED = 600, 1700  # tests, in all copies
_WIDTH = 92  # of a table's text, before it is indented


def render(
    model: Model,
    frame: tuple[int, int] = DEFAULT_FRAME,
    prefix: str = DEFAULT_PREFIX,
    target: Target | None = None,
    unroll: int | None = None,
) -> dict[str, str]:
    """The files of a valid model's export, by name. Only PREFIX.c is to be compiled.

    `unroll` is the most trees of each root that get constant offsets. The target only sets its
    default: the C builds for any processor.
    """
    check_prefix(prefix)
    if not all(1 <= side <= MAX_SIDE for side in frame):
        raise CascadecError(f"a frame's sides are 1 to {MAX_SIDE}, not {frame[0]}x{frame[1]}")
    trees = default_unroll(model, target) if unroll is None else unroll
    context = _context(make_plan(model, trees), frame)
    texts = {name: _jinja().get_template(t).render(context) for name, t in _TEMPLATES.items()}
    texts |= {name: f'#include "{path}"\n' for name, path in _HANDWRITTEN.items()}
    texts = _stamped({name: with_includes(text).lstrip() for name, text in texts.items()})
    return {with_prefix(name, prefix): with_prefix(text, prefix) for name, text in texts.items()}


def _stamped(texts: dict[str, str]) -> dict[str, str]:
    """Each file checks the header's digest of them all, so that no mix of two exports compiles."""
    digest = hashlib.sha256("".join(texts.values()).encode()).hexdigest()[:7]
    check = _jinja().get_template("check.h.j2").render(export_id=digest)
    return {
        name: text.replace(_EXPORT_ID, digest, 1) if name == "cc.h" else _checking(text, check)
        for name, text in texts.items()
    }


def _checking(text: str, check: str) -> str:
    """`check` goes after a file's opening comment, and after the header if it includes that."""
    opening = re.match(r'/\*.*?\*/\n+(#include "cc\.h"\n+)?', text, re.DOTALL)
    assert opening is not None
    return f"{opening[0].rstrip()}\n\n{check}\n{text[opening.end() :]}"


def default_unroll(model: Model, target: Target | None) -> int:
    """As many trees as add about a third to the flash that the model's trees take, within limits.

    An unrolled test takes about 20 bytes of Thumb, and a packed one 4.
    """
    tests = [
        [len(tree.features) for step in chain for tree in getattr(step, "trees", ())]
        for chain in model.chains
    ]
    allowed = min(max(sum(map(sum, tests)) // 17, _FEWEST_UNROLLED), _MOST_UNROLLED)
    most = 24
    if target is not None and ("-mavx2" in target.flags or target.name == "aarch64"):
        allowed, most = _MOST_TABLED, MOST_TREES  # their first nodes are tables; flash is ample
    roots = [tests[branch.chain] for branch in model.branches if branch.parent < 0]
    copies = len({sweep.size for sweep in model.sweeps})
    totals = {n: copies * sum(sum(root[:n]) for root in roots) for n in range(most + 1)}
    return max(n for n, total in totals.items() if total <= allowed)


def _context(plan: Plan, frame: tuple[int, int]) -> dict[str, Any]:
    model, layout, window = plan.model, plan.layout, plan.model.window
    routines = [*plan.chains.values(), *([plan.pose.prepare] if plan.pose else [])]
    operations = {type(operation) for routine in routines for operation in routine.operations}
    parts = [part for front in plan.fronts.values() for part in front.parts]
    shapes = {part.record[1] for part in parts}
    branches = range(len(model.branches))
    return {
        "plan": plan,
        "model": model,
        "layout": layout,
        "frame": frame,
        "forms": plan.forms,
        "model_id": hashlib.sha256(to_bytes(model)).hexdigest()[:7],
        "max_up": max(view.up for view in layout.views),
        "inset": geometry.inset(window, 0),
        "box_sides": [geometry.box_sides(window, size) for size in range(len(window.sizes))],
        "leaves": [(branch.bias, branch.label, branch.view) for branch in model.branches],
        "children": [[c for c in branches if model.branches[c].parent == b] for b in branches],
        "cells": [(*window.cells[cell][1:], plan.store.view(cell)) for cell in plan.store.cells],
        "any_taps": RunSteer in operations or any(not form.shape for form in plan.forms),
        "any_norm": bool(operations & {RunContrast, RunVariance})
        or any(front.normed for front in plan.fronts.values()),
        "front_shapes": sum(1 << shape for shape in shapes),
        "front_cells": max([1, *(len(p.reads) for p in parts if isinstance(p, FrontContrast))]),
        "lane_orders": [
            sorted(range(8), key=lambda lane: not lanes >> lane & 1) for lanes in range(256)
        ],
        "slice": SLICE,
        "patch_after": PATCH_AFTER,
        "no_exit": NO_EXIT,
    }


def _flat(value: int | Sequence[Any]) -> str:
    return str(int(value)) if isinstance(value, int) else f"{{{', '.join(map(_flat, value))}}}"


def _initialiser(values: Sequence[Any]) -> str:
    """Nested integers in braces, on one line if they are few."""
    if len(values) < 32 and len(line := _flat(values)) < _WIDTH // 2:
        return line
    items = [f"{_flat(value)}," for value in values]
    longest = max(map(len, items))
    if longest > _WIDTH:
        lines = [
            line for item in items for line in textwrap.wrap(item, _WIDTH, subsequent_indent=" ")
        ]
    else:
        count = (_WIDTH + 1) // (longest + 1)
        lines = [" ".join(items[i : i + count]) for i in range(0, len(items), count)]
    return "{\n" + "".join(f"    {line}\n" for line in lines) + "}"


def _string_literal(text: str) -> str:
    """Octal escapes keep out quotes, trigraphs, line ends, and what would look like our prefix."""
    if "\0" in text:
        raise CascadecError(f"the name {text!r} has a NUL, which would end it in C; rename it")
    escaped = re.sub(
        rb"[^A-Za-z0-9 ,._+-]|(?<=cc|CC)[._]", lambda m: b"\\%03o" % m[0][0], text.encode()
    )
    return f'"{escaped.decode()}"'


@cache
def _jinja() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("cascadec_codegen"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "initialiser": _initialiser,
        "string_literal": _string_literal,
        "flag": lambda value: int(bool(value)),
    }
    return environment
