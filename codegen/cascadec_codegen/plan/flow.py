"""Which states a window can be in when it reads which cells."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from cascadec_core.model import geometry
from cascadec_core.model.parts import Model, PoseArray
from cascadec_core.model.window import Window
from cascadec_core.steps import Chain, Contrast, Feature, Move, Node, Steer, Tree, Variance

Range = tuple[int, int]  # both ends included


class Span(NamedTuple):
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


@dataclass(eq=False)
class Stretch:
    """Reads that happen at one placement, and the steps in size and roll that follow them."""

    cells: set[int] = field(default_factory=set)
    variances: list[Variance] = field(default_factory=list)
    sizes: Range = (0, 0)
    rolls: Range = (0, 0)
    moves: bool = False
    norms: bool = False

    def read(self, features: Iterable[Feature]) -> None:
        self.cells.update(cell for feature in features for cell, _ in feature)

    def walk(self, trees: Iterable[Tree]) -> None:
        self.read(feature for tree in trees for feature in tree.features)


Visit = tuple[Span, Stretch]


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
    chains = [_stretches(chain) for chain in model.chains]
    pose, mirrors = _pose_stretches(model), _pose_mirrors(model)
    leaves, normed = set(model.leaves), set()

    def pose_visits(sizes: Range, moved: bool) -> Iterator[Visit]:
        for mirror in mirrors:
            yield from _run(window, Span(sizes, upright, mirror, moved), pose)[0]

    def sweep_visits(size: int) -> Iterator[Visit]:
        exits: list[Span] = []
        for index, branch in enumerate(model.branches):
            span = exits[branch.parent] if branch.parent >= 0 else Span((size, size), upright)
            rolls = _shifted(span.rolls, (branch.turn, branch.turn), len(window.rolls))
            span = span._replace(rolls=rolls, mirror=span.mirror != branch.mirror)
            if span.normed:
                normed.add(branch.chain)
            visits, span = _run(window, span, chains[branch.chain])
            exits.append(span)
            yield from visits
            if index in leaves:
                yield from pose_visits(span.sizes, span.moved)

    sweeps = tuple(frozenset(sweep_visits(sweep.size)) for sweep in model.sweeps)
    supplied = frozenset(pose_visits((0, len(window.sizes) - 1), False))
    return Flow(sweeps, supplied, frozenset(normed))


def _pose_mirrors(model: Model) -> tuple[bool, ...]:
    return (False, True)[: 1 + model.pose.both_ways] if model.pose else ()


def _pose_stretches(model: Model) -> list[Stretch]:
    if model.pose is None:
        return []
    stretches, estimator = _stretches(model.pose.prepare), model.pose.estimator
    if isinstance(estimator, PoseArray):
        stretches[-1].walk(t for cell in estimator.cells for n in cell.nodes for t in n.trees)
    else:
        stretches[-1].walk(estimator.trees)
    return stretches


def _stretches(chain: Chain) -> list[Stretch]:
    stretches = [Stretch()]
    for step in chain:
        last = stretches[-1]
        match step:
            case Node():
                last.walk(step.trees)
            case Contrast():
                last.cells.update(step.cells)
                last.norms = True
            case Variance():
                last.variances.append(step)
                last.norms = True
            case Move():
                last.walk(step.trees)
                last.moves, last.sizes, last.rolls = True, _steps(step, 2), _steps(step, 3)
                stretches.append(Stretch())
            case Steer():
                rolling = Stretch(rolls=_choices(step.rolls))
                rolling.read(feature for feature, _ in step.rolls)
                last.read(feature for feature, _ in step.sizes)
                last.sizes = _choices(step.sizes)
                stretches += [rolling, Stretch()]
    return stretches


def _steps(move: Move, output: int) -> Range:
    columns = [tree.leaves[output :: tree.outputs] for tree in move.trees if output < tree.outputs]
    bits = move.shift + 5
    low, high = ((sum(map(end, columns)) + (1 << bits >> 1)) >> bits for end in (min, max))
    return low, high


def _choices(choices: tuple[tuple[Feature, int], ...]) -> Range:
    steps = [step for _, step in choices] or [0]
    return min(steps), max(steps)


def _shifted(values: Range, steps: Range, count: int) -> Range:
    low, high = (min(max(v + s, 0), count - 1) for v, s in zip(values, steps, strict=True))
    return low, high


def _run(window: Window, span: Span, stretches: list[Stretch]) -> tuple[list[Visit], Span]:
    visits = []
    for stretch in stretches:
        visits.append((span, stretch))
        low, high = stretch.rolls
        turns = (-high, -low) if span.mirror else (low, high)
        span = Span(
            _shifted(span.sizes, stretch.sizes, len(window.sizes)),
            _shifted(span.rolls, turns, len(window.rolls)),
            span.mirror,
            span.moved or stretch.moves,
            span.normed or stretch.norms,
        )
    return visits, span
