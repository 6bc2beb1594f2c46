"""A model's whole plan."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cascadec_codegen.plan.bands import Layout, lay_out
from cascadec_codegen.plan.flow import follow
from cascadec_codegen.plan.front import MOST_SPREAD, Entrance, Front, enter, take_front
from cascadec_codegen.plan.integers import narrowest
from cascadec_codegen.plan.routines import PoseRoutine, Routine, plan_chain, plan_pose
from cascadec_codegen.plan.runs import Form, Store
from cascadec_core.model import geometry
from cascadec_core.model.hit_buffer import HitBuffer, hit_buffer_for
from cascadec_core.model.parts import Model
from cascadec_core.model.window import Sweep
from cascadec_core.steps import PLAIN_NORM

SLICE = 96  # the most anchors that one cc_drain takes
PATCH_AFTER = 16  # nodes; a window that passes so many tends to pass many more
_MOST_PATCH = 512  # bytes of stack


class Pass(NamedTuple):
    """The fields of cc_sweep."""

    step: int
    inset_x: int
    inset_y: int
    first_x: int
    first_y: int
    lag: int
    side: int
    span: int
    size: int
    first_octave: int
    last_octave: int


@dataclass(frozen=True)
class Placements:
    """The placements that a window can reach, each a row of these tables."""

    rows: list[int]  # by placement; 0 for one that cannot be reached
    matrices: list[list[int]]
    offsets: list[list[int]]  # [row, column]
    first_columns: list[int]  # by view, and then their number

    @property
    def reach(self) -> int:
        return max(abs(offset) for row in self.offsets for offset in row)


@dataclass(frozen=True)
class Plan:
    model: Model
    layout: Layout
    passes: tuple[Pass, ...]
    fronts: dict[int, Front]  # by chain
    entrances: tuple[Entrance, ...]
    chains: dict[int, Routine]
    pose: PoseRoutine | None
    store: Store
    placements: Placements
    types: dict[str, str]

    @property
    def room(self) -> HitBuffer:
        return hit_buffer_for(self.model)

    @property
    def forms(self) -> list[Form]:
        return list(dict.fromkeys(run.form for run in self.store.runs))

    @property
    def patch_run(self) -> int:
        """In a run of more nodes than this, copying out every cell is likely to pay."""
        return PATCH_AFTER + len(self.placements.offsets[0]) // 4

    @property
    def patching(self) -> set[Form]:
        fits = len(self.placements.offsets[0]) <= _MOST_PATCH
        return {run.form for run in self.store.runs if fits and len(run.trees) > self.patch_run}


def make_plan(model: Model, front_trees: int) -> Plan:
    """Up to `front_trees` trees of each root get constant offsets."""
    window, flow = model.window, follow(model)
    layout = lay_out(model, flow)
    offsets = geometry.cell_offsets(model.pyramid, window) @ (layout.pitch, 1)
    fronts, entrances = _fronts(model, layout, offsets, front_trees)
    store = Store(model, layout, _most_norm(model))
    chains = {
        chain: plan_chain(
            store,
            model.chains[chain],
            chain in flow.normed_chains or (chain in fronts and fronts[chain].normed),
            fronts[chain].steps if chain in fronts else 0,
        )
        for chain in sorted({branch.chain for branch in model.branches})
    }
    pose = plan_pose(store, model.pose) if model.pose else None
    spans = {span for span, _ in flow.visits}
    reached = sorted({placement for span in spans for placement in span.placements(window)})
    placements = _placements(store, reached, offsets)
    passes = (_pass(model, layout, *both) for both in zip(model.sweeps, layout.lags, strict=True))
    types = _types(store, placements)
    return Plan(
        model, layout, tuple(passes), fronts, entrances, chains, pose, store, placements, types
    )


def _pass(model: Model, layout: Layout, sweep: Sweep, lag: int) -> Pass:
    x, y = geometry.inset(model.window, sweep.size)
    step = sweep.step
    # The columns of a slice, and the offsets from them, together fit a 16-bit lane.
    anchors = min(SLICE, 1 + (MOST_SPREAD // layout.pitch) // step)
    side = max(geometry.box_sides(model.window, sweep.size))
    place = (step, x, y, x + -x % step, y + -y % step, lag, side, anchors * step)
    return Pass(*place, sweep.size, sweep.first_octave, sweep.last_octave)


def _fronts(
    model: Model, layout: Layout, offsets: NDArray[np.int64], most_trees: int
) -> tuple[dict[int, Front], tuple[Entrance, ...]]:
    window = model.window
    starts = []
    for index, branch in enumerate(model.branches):
        if branch.parent < 0:
            roll = min(max(window.rolls.index(0) + branch.turn, 0), len(window.rolls) - 1)
            for size in sorted({sweep.size for sweep in model.sweeps}):
                placement = geometry.placement(window, size, roll, branch.mirror)
                starts.append((branch.chain, placement, (index, size, roll)))
    inner = {branch.chain for branch in model.branches if branch.parent >= 0}
    fronts = {}
    for chain in sorted({chain for chain, _, _ in starts}):
        placed = offsets[[placement for own, placement, _ in starts if own == chain]]
        fronts[chain] = take_front(
            model, layout, chain, placed, 0 if chain in inner else most_trees
        )
    entrances = (enter(layout, fronts[c], *where, offsets[p]) for c, p, where in starts)
    return fronts, tuple(entrances)


def _most_norm(model: Model) -> int:
    return max([PLAIN_NORM, *(step.greatest_norm(model.window) for step in model.steps)])


def _placements(store: Store, reached: list[int], offsets: NDArray[np.int64]) -> Placements:
    cells: list[int] = []
    first_columns = []
    for view in range(len(store.layout.views)):
        first_columns.append(len(cells))
        cells += store.columns.get(view, ())
    table = offsets[reached][:, cells].tolist() if cells else [[0]] * len(reached)
    rows = np.zeros(len(offsets), np.int64)
    rows[reached] = range(len(reached))
    matrices = geometry.matrices(store.model.window)[reached]
    return Placements(rows.tolist(), matrices.tolist(), table, [*first_columns, len(cells)])


def _types(store: Store, placements: Placements) -> dict[str, str]:
    model = store.model
    counts = [trees for run in store.runs for _, trees, _ in run.nodes]
    side = max(geometry.box_sides(model.window, -1)) << (store.layout.octaves - 1)
    return {
        "offset": narrowest([placements.reach], bits=16),
        "count": narrowest([*counts, len(store.taps), len(store.leaves)], signed=False, bits=16),
        "threshold": narrowest((threshold for _, threshold in store.tests), bits=16),
        # Grouping multiplies a side by the spread, and adds up the voters' sides.
        "total": narrowest([side * max(model.grouping.spread, model.grouping.voters)], bits=32),
    }
