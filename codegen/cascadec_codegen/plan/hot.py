"""Which code and tables go in a board's RAM: those that a frame reads most for their size.

Sizes are estimated, so that an export does not depend on the compilers of the PC that makes it.
"""

from collections.abc import Iterator

from cascadec_codegen.plan.networks import NetworkPlan
from cascadec_codegen.plan.runs import Run
from cascadec_codegen.plan.whole import Plan

CODE = "code"
_KERNEL_BYTES, _UNROLLED_TEST_BYTES = 9000, 20
LONGEST_RUN = 20  # trees that are placed together
_EARLY_TREES = 120  # about so many are walked on backgrounds, and the rest mostly on objects


def choose_hot(plan: Plan | None, networks: NetworkPlan | None, room: int) -> set[str]:
    """`CODE`, and the names of tables without their prefix."""
    chosen = set()
    for name, size in _by_heat(plan, networks):
        if size <= room:
            chosen.add(name)
            room -= size
    return chosen


def _by_heat(plan: Plan | None, networks: NetworkPlan | None) -> Iterator[tuple[str, int]]:
    unrolled = sum(len(entry.table) // 3 for entry in plan.entries) if plan else 0
    yield CODE, _KERNEL_BYTES + _UNROLLED_TEST_BYTES * unrolled
    late, walked = [], 0
    for run in plan.tables.runs if plan else ():
        if walked + len(run.trees) / 2 < _EARLY_TREES:
            yield _sized(run)
        else:
            late.append(_sized(run))
        walked += len(run.trees)
    if plan:
        offsets = plan.placements.offsets
        yield (
            "offsets",
            len(offsets) * len(offsets[0]) * (2 if plan.placements.reach < 1 << 15 else 4),
        )
    for name, layers in networks.layers.items() if networks else ():
        yield from ((f"{name}_weights_{i}", 4 * len(each.table)) for i, each in enumerate(layers))
    yield from late


def _sized(run: Run) -> tuple[str, int]:
    form, size = run.form, 12
    if form.shape:
        size = (
            form.shape.size + 6 + (0 if form.shape.direct else 2 * form.outputs << form.shape.depth)
        )
    return f"run_{run.number}", size * len(run.trees)
