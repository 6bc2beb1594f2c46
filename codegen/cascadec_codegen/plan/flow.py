"""Which states a window can be in when it reads which cells."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from cascadec_core.model import geometry
from cascadec_core.model.parts import Model, PoseArray
from cascadec_core.model.window import Window
from cascadec_core.steps import Chain, Node, Reads
from cascadec_core.steps.base import Range


class StateBounds(NamedTuple):
    """Bounds on a window's state."""

    sizes: Range
    rolls: Range
    mirror: bool = False
    moved: bool = False  # it may be up to `travel` from its anchor
    normed: bool = False

    def placements(self, window: Window) -> list[int]:
        return [
            geometry.placement(window, size, roll, self.mirror)
            for size in range(self.sizes[0], self.sizes[1] + 1)
            for roll in range(self.rolls[0], self.rolls[1] + 1)
        ]


Visit = tuple[StateBounds, Reads]


@dataclass(frozen=True)
class Flow:
    sweeps: tuple[frozenset[Visit], ...]  # pose of hits included
    supplied: frozenset[Visit]  # pose of a box that the caller supplies
    normed_chains: frozenset[int]  # which a window can enter with a norm that is not plain

    @property
    def visits(self) -> frozenset[Visit]:
        return self.supplied.union(*self.sweeps)


def follow(model: Model) -> Flow:
    window = model.window
    upright = (window.rolls.index(0),) * 2
    chains = [_merged_reads(chain) for chain in model.chains]
    pose, mirrors = _pose_reads(model), _pose_mirrors(model)
    leaves, normed = set(model.leaves), set()

    def pose_visits(sizes: Range, moved: bool) -> Iterator[Visit]:
        for mirror in mirrors:
            yield from _run(window, StateBounds(sizes, upright, mirror, moved), pose)[0]

    def sweep_visits(size: int) -> Iterator[Visit]:
        exits: list[StateBounds] = []
        for index, branch in enumerate(model.branches):
            bounds = (
                exits[branch.parent] if branch.parent >= 0 else StateBounds((size, size), upright)
            )
            rolls = _shifted(bounds.rolls, (branch.turn, branch.turn), len(window.rolls))
            bounds = bounds._replace(rolls=rolls, mirror=bounds.mirror != branch.mirror)
            if bounds.normed:
                normed.add(branch.chain)
            visits, bounds = _run(window, bounds, chains[branch.chain])
            exits.append(bounds)
            yield from visits
            if index in leaves:
                yield from pose_visits(bounds.sizes, bounds.moved)

    sweeps = tuple(frozenset(sweep_visits(sweep.size)) for sweep in model.sweeps)
    supplied = frozenset(pose_visits((0, len(window.sizes) - 1), False))
    return Flow(sweeps, supplied, frozenset(normed))


def _pose_mirrors(model: Model) -> tuple[bool, ...]:
    return (False, True)[: 1 + model.pose.both_ways] if model.pose else ()


def _pose_reads(model: Model) -> list[Reads]:
    if model.pose is None:
        return []
    estimator = model.pose.estimator
    if isinstance(estimator, PoseArray):
        trees = tuple(tree for cell in estimator.cells for n in cell.nodes for tree in n.trees)
    else:
        trees = estimator.trees
    return _merged_reads((*model.pose.prepare, Node(trees, 0)))


def _merged_reads(chain: Chain) -> list[Reads]:
    """Reads are put together for as long as the window keeps still."""
    merged = [Reads()]
    for reads in (each for step in chain for each in step.reads()):
        last = merged[-1]
        cells, boxes = last.cells | reads.cells, last.boxes + reads.boxes
        merged[-1] = reads._replace(cells=cells, boxes=boxes, norms=last.norms or reads.norms)
        if reads.moves or any(reads.sizes + reads.rolls):
            merged.append(Reads())
    return merged


def _shifted(values: Range, steps: Range, count: int) -> Range:
    low, high = (min(max(v + s, 0), count - 1) for v, s in zip(values, steps, strict=True))
    return low, high


def _run(
    window: Window, bounds: StateBounds, all_reads: list[Reads]
) -> tuple[list[Visit], StateBounds]:
    visits = []
    for reads in all_reads:
        visits.append((bounds, reads))
        low, high = reads.rolls
        turns = (-high, -low) if bounds.mirror else (low, high)
        bounds = StateBounds(
            _shifted(bounds.sizes, reads.sizes, len(window.sizes)),
            _shifted(bounds.rolls, turns, len(window.rolls)),
            bounds.mirror,
            bounds.moved or reads.moves,
            bounds.normed or reads.norms,
        )
    return visits, bounds
