"""A model's whole plan."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cascadec_codegen.plan.bands import Layout, lay_out
from cascadec_codegen.plan.blends import Blends, UnrolledNode, plan_blends
from cascadec_codegen.plan.flow import follow
from cascadec_codegen.plan.front import MOST_SPREAD, EntryPoint, Front, entry_point, take_front
from cascadec_codegen.plan.integers import narrowest
from cascadec_codegen.plan.routines import PoseRoutine, Routine, plan_chain, plan_pose
from cascadec_codegen.plan.runs import Form, Tables
from cascadec_core.model import geometry
from cascadec_core.model.hit_buffer import HitBuffer, hit_buffer_for
from cascadec_core.model.parts import Model
from cascadec_core.model.window import Sweep
from cascadec_core.steps import PLAIN_NORM

SLICE = 96  # the most anchors that one cc_drain takes
CACHE_AFTER = 16  # nodes; a window that passes so many tends to pass many more
_MOST_CACHED = 512  # bytes of stack


class SweepRecord(NamedTuple):
    """The fields of cc_sweep."""

    step: int
    inset_x: int
    inset_y: int
    first_x: int
    first_y: int
    lag: int
    side: int
    slice: int
    size: int
    first_octave: int
    last_octave: int


@dataclass(frozen=True)
class Placements:
    """The placements that a window can reach, each a row of these tables."""

    rows: list[int]  # by placement; 0 for one that cannot be reached
    matrices: list[list[int]]
    offsets: list[list[int]]  # [row, column]
    first_columns: list[int]  # by plane, and then their number
    blends: Blends | None

    @property
    def reach(self) -> int:
        return max(abs(offset) for row in self.offsets for offset in row)


@dataclass(frozen=True)
class Plan:
    model: Model
    layout: Layout
    sweeps: tuple[SweepRecord, ...]
    fronts: dict[int, Front]  # by chain
    entries: tuple[EntryPoint, ...]
    chains: dict[int, Routine]
    pose: PoseRoutine | None
    tables: Tables
    placements: Placements
    types: dict[str, str]

    @property
    def room(self) -> HitBuffer:
        return hit_buffer_for(self.model)

    @property
    def forms(self) -> list[Form]:
        return list(dict.fromkeys(run.form for run in self.tables.runs))

    @property
    def any_taps(self) -> bool:
        """Whether the C needs general features, as it does to walk even no general trees."""
        return self.tables.has_tests or any(form.shape is None for form in self.forms)

    @property
    def first_nodes(self) -> list[UnrolledNode]:
        """Those of run 0 that are straight code, unless it is a pose array's."""
        blends, of_pose = self.placements.blends, self.pose.runs if self.pose else ()
        return blends.nodes if blends and all(run.number for run in of_pose) else []

    @property
    def any_norm(self) -> bool:
        routines = [*self.chains.values(), *([self.pose.prepare] if self.pose else [])]
        return any(routine.normed for routine in routines)

    @property
    def least_cached_run(self) -> int:
        """In a run of more nodes than this, copying out every cell is likely to pay."""
        return CACHE_AFTER + 3 * len(self.placements.offsets[0]) // 4

    @property
    def caching(self) -> set[Form]:
        fits = len(self.placements.offsets[0]) <= _MOST_CACHED
        return {
            run.form for run in self.tables.runs if fits and len(run.trees) > self.least_cached_run
        }


def make_plan(model: Model, front_trees: int, longest_run: int | None = None) -> Plan:
    """Up to `front_trees` trees of each root get constant offsets.

    A run of soft nodes is one table, so `longest_run` lets a long chain lie in several memories.
    """
    window, flow = model.window, follow(model)
    layout = lay_out(model, flow)
    offsets = geometry.cell_offsets(model.pyramid, window) @ (layout.pitch, 1)
    fronts, entries = _fronts(model, layout, offsets, front_trees)
    tables = Tables(model, layout, _most_norm(model), longest_run)
    chains = {
        chain: plan_chain(
            tables,
            model.chains[chain],
            chain in flow.normed_chains or (chain in fronts and fronts[chain].normed),
            fronts[chain].steps if chain in fronts else 0,
        )
        for chain in sorted({branch.chain for branch in model.branches})
    }
    pose = plan_pose(tables, model.pose) if model.pose else None
    all_bounds = {bounds for bounds, _ in flow.visits}
    reached = sorted(
        {placement for bounds in all_bounds for placement in bounds.placements(window)}
    )
    placements = _placements(tables, reached, offsets)
    sweeps = (
        _sweep_record(model, layout, *both) for both in zip(model.sweeps, layout.lags, strict=True)
    )
    types = _types(tables, placements)
    return Plan(
        model, layout, tuple(sweeps), fronts, entries, chains, pose, tables, placements, types
    )


def _sweep_record(model: Model, layout: Layout, sweep: Sweep, lag: int) -> SweepRecord:
    x, y = geometry.inset(model.window, sweep.size)
    step = sweep.step
    # The columns of a slice, and the offsets from them, together fit a 16-bit lane.
    anchors = min(SLICE, 1 + (MOST_SPREAD // layout.pitch) // step)
    side = max(geometry.box_sides(model.window, sweep.size))
    place = (step, x, y, x + -x % step, y + -y % step, lag, side, anchors * step)
    return SweepRecord(*place, sweep.size, sweep.first_octave, sweep.last_octave)


def _fronts(
    model: Model, layout: Layout, offsets: NDArray[np.int64], most_trees: int
) -> tuple[dict[int, Front], tuple[EntryPoint, ...]]:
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
    entries = (entry_point(layout, fronts[c], *where, offsets[p]) for c, p, where in starts)
    return fronts, tuple(entries)


def _most_norm(model: Model) -> int:
    return max([PLAIN_NORM, *(step.greatest_norm(model.window) for step in model.steps)])


def _placements(tables: Tables, reached: list[int], offsets: NDArray[np.int64]) -> Placements:
    cells: list[int] = []
    first_columns = []
    for plane in range(len(tables.layout.planes)):
        first_columns.append(len(cells))
        cells += tables.columns.get(plane, ())
    table = offsets[reached][:, cells].tolist() if cells else [[0]] * len(reached)
    rows = np.zeros(len(offsets), np.int64)
    rows[reached] = range(len(reached))
    matrices = geometry.matrices(tables.model.window)[reached]
    columns = [*first_columns, len(cells)]
    return Placements(
        rows.tolist(), matrices.tolist(), table, columns, plan_blends(tables, reached)
    )


def _types(tables: Tables, placements: Placements) -> dict[str, str]:
    model = tables.model
    counts = [trees for run in tables.runs for _, trees, _ in run.nodes]
    side = max(geometry.box_sides(model.window, -1)) << (tables.layout.octaves - 1)
    return {
        "offset": narrowest([placements.reach], bits=16),
        "count": narrowest([*counts, len(tables.taps), len(tables.leaves)], signed=False, bits=16),
        "threshold": narrowest((threshold for _, threshold in tables.tests), bits=16),
        # Grouping multiplies a side by the spread, and adds up the voters' sides.
        "total": narrowest([side * max(model.grouping.spread, model.grouping.voters)], bits=32),
    }
