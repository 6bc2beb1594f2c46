"""Chains and pose as lists of operations, each of which becomes a few lines of C."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from cascadec_codegen.plan.pairs import PairTree
from cascadec_codegen.plan.runs import Kind, Run, Store
from cascadec_core.model import geometry
from cascadec_core.model.parts import Pose, PoseArray
from cascadec_core.steps import Chain, Contrast, Move, Node, Steer, Step, Tree, Variance


class RunNodes(NamedTuple):
    step: int  # of the first
    run: Run


class RunMove(NamedTuple):
    runs: tuple[Run, ...]
    shift: int


class RunContrast(NamedTuple):
    cells: tuple[tuple[int, int], ...]  # view, column
    gain: int
    floor: int


class RunVariance(NamedTuple):
    step: int
    views: tuple[int, int] | None  # sums and squares
    halves: tuple[tuple[int, int], ...]  # for each size
    least: int


class RunSteer(NamedTuple):
    first_test: int
    sizes: int  # how many choices
    rolls: int


Operation = RunNodes | RunMove | RunContrast | RunVariance | RunSteer


class Routine(NamedTuple):
    operations: tuple[Operation, ...]
    steps: int  # in the whole chain


class PoseRoutine(NamedTuple):
    prepare: Routine
    runs: tuple[Run, ...]
    cells: tuple[tuple[int, int, int, int, int], ...]  # as cc_pose_cell; none for trees


def plan_chain(store: Store, chain: Chain, normed: bool, start: int = 0) -> Routine:
    """The steps from `start` on. `normed` is whether the norm may differ from plain by then."""
    operations: list[Operation] = []
    index = start
    for are_nodes, group in groupby(chain[start:], lambda step: isinstance(step, Node)):
        steps = list(group)
        if are_nodes:
            for run in _node_runs(store, [s for s in steps if isinstance(s, Node)], normed):
                operations.append(RunNodes(index, run))
                index += len(run.nodes)
            continue
        for step in steps:
            operations.append(_operation(store, step, index, normed))
            normed |= isinstance(step, Contrast | Variance)
            index += 1
    return Routine(tuple(operations), len(chain))


def plan_pose(store: Store, pose: Pose) -> PoseRoutine:
    prepare = plan_chain(store, pose.prepare, False)
    normed = any(isinstance(step, Contrast | Variance) for step in pose.prepare)
    if not isinstance(pose.estimator, PoseArray):
        return PoseRoutine(prepare, _regression(store, pose.estimator.trees, normed), ())
    cells = []
    nodes: list[Node] = []
    trees: list[Tree] = []
    for cell in pose.estimator.cells:
        cells.append((cell.yaw, cell.pitch, len(cell.nodes), len(nodes), len(trees)))
        nodes += cell.nodes
        trees += [tree for node in cell.nodes for tree in node.trees]
    run = store.add_run("nodes", trees, store.pairs(trees, normed), normed, nodes)
    return PoseRoutine(prepare, (run,), tuple(cells))


def _depth(paired: Sequence[PairTree] | None) -> int:
    return paired[0].depth if paired else 0


def _joined(lists: Iterable[Sequence[PairTree] | None]) -> list[PairTree] | None:
    return [tree for paired in lists for tree in paired or ()] or None


def _node_runs(store: Store, nodes: list[Node], normed: bool) -> Iterator[Run]:
    def form(item: tuple[Node, list[PairTree] | None]) -> tuple[Kind, int]:
        node, paired = item
        return "soft" if paired and len(paired) == 1 and not node.fresh else "nodes", _depth(paired)

    for (kind, _), group in groupby(((n, store.pairs(n.trees, normed)) for n in nodes), form):
        members, paired = zip(*group, strict=True)
        trees = [tree for node in members for tree in node.trees]
        yield store.add_run(kind, trees, _joined(paired), normed, members)


def _regression(store: Store, trees: Sequence[Tree], normed: bool) -> tuple[Run, ...]:
    """The order of a sum is free, so each depth makes one run."""
    items = sorted(((t, store.pairs([t], normed)) for t in trees), key=lambda i: _depth(i[1]))
    runs = []
    for _, group in groupby(items, lambda item: _depth(item[1])):
        members, paired = zip(*group, strict=True)
        runs.append(store.add_run("regress", members, _joined(paired), normed))
    return tuple(runs)


def _operation(store: Store, step: Step, index: int, normed: bool) -> Operation:
    window, view_of = store.model.window, store.layout.view_of
    match step:
        case Move():
            return RunMove(_regression(store, step.trees, normed), step.shift)
        case Contrast():
            cells = tuple((store.view(cell), store.column(cell)) for cell in step.cells)
            return RunContrast(cells, step.gain, step.floor)
        case Variance():
            halves = tuple(
                (
                    geometry.half_pixels(scale, step.half_width),
                    geometry.half_pixels(scale, step.half_height),
                )
                for scale in window.sizes
            )
            views = None if step.squares is None else (view_of[step.sums], view_of[step.squares])
            return RunVariance(index, views, halves, step.least)
    assert isinstance(step, Steer)
    return RunSteer(store.add_tests((*step.sizes, *step.rolls)), len(step.sizes), len(step.rolls))
