"""The first nodes of a root's chain, which get constant offsets at each swept size."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cascadec_codegen.plan.bands import Layout
from cascadec_codegen.plan.pairs import PairTree, as_pairs
from cascadec_core.model.parts import Model
from cascadec_core.steps import Contrast, Node
from cascadec_core.steps.checking import MAX_DEPTH

# Scores, norms and offsets fit the 16-bit lanes of the breadth-first form.
MOST_SCORE = (1 << 15) - 2
MOST_SPREAD = (1 << 14) - 1
NO_EXIT = -(1 << 15)
MOST_TREES = 48


class Leaf(NamedTuple):
    value: int


class Split(NamedTuple):
    a: int  # cell
    b: int
    threshold: int
    yes: "Leaf | Split"
    no: "Leaf | Split"
    always_rejects: bool  # every leaf below rejects the window; only the highest such split has it


@dataclass(frozen=True)
class FrontTree:
    plane: int
    pairs: PairTree
    pruned: Leaf | Split
    normed: bool
    step: int
    least: int  # NO_EXIT if no window can leave here

    @property
    def reads(self) -> list[tuple[int, int]]:
        return [(self.plane, cell) for test in self.pairs.tests for cell in test[:2]]

    @property
    def record(self) -> tuple[int, ...]:
        """The fields of cc_front_part, from `least` on."""
        return self.least, self.pairs.depth + MAX_DEPTH * self.normed, self.plane, self.step

    def table(self, offsets: dict[int, int]) -> list[int]:
        *sides, thresholds = zip(*self.pairs.tests, strict=True)
        values = [*(t * 256 if self.normed else t for t in thresholds), *self.pairs.leaves]
        rows = [*([offsets[cell] for cell in cells] for cells in sides), values]
        return [value for row in rows for value in _lesser_last(row)]


@dataclass(frozen=True)
class FrontContrast:
    reads: list[tuple[int, int]]  # plane and cell, in order
    gain: int
    floor: int
    record = (NO_EXIT, 0, 0, 0)

    def table(self, offsets: dict[int, int]) -> list[int]:
        cells = (value for plane, cell in self.reads for value in (plane, offsets[cell]))
        return [len(self.reads).bit_length() - 1, self.gain, self.floor, *cells]


@dataclass(frozen=True)
class Front:
    chain: int
    steps: int
    parts: tuple[FrontTree | FrontContrast, ...]

    @property
    def planes(self) -> list[int]:
        return sorted({plane for part in self.parts for plane, _ in part.reads})

    @property
    def normed(self) -> bool:
        return any(isinstance(part, FrontContrast) for part in self.parts)


@dataclass(frozen=True)
class EntryPoint:
    """A root at one swept size."""

    branch: int
    size: int
    roll: int
    front: Front
    offsets: dict[int, int]  # of each cell that the front reads, from the centre
    lowest: tuple[int, ...]  # of those offsets, for each plane
    parts: list[tuple[int, ...]]  # as cc_front_part
    table: list[int]


def _lesser_last(heap: list[int]) -> list[int]:
    """A spare, so that the root is node 1, and then each level of a heap in reverse."""
    levels = (heap[(1 << i) - 1 : (2 << i) - 1] for i in range(len(heap).bit_length()))
    return [0, *(value for level in levels for value in reversed(level))]


def take_front(
    model: Model, layout: Layout, chain: int, offsets: NDArray[np.int64], most_trees: int
) -> Front:
    """As many leading steps as suit. `offsets` is [placement at which the chain starts, cell]."""
    near = 2 * np.abs(offsets).max(axis=0) <= MOST_SPREAD
    parts: list[FrontTree | FrontContrast] = []
    front = Front(chain, 0, ())
    low = high = 0  # bounds on the score
    norm, room = 0, min(most_trees, MOST_TREES)
    for index, step in enumerate(model.chains[chain]):
        if isinstance(step, Contrast):
            norm = step.greatest_norm(model.window)
            if norm > MOST_SCORE or not near[list(step.cells)].all() or len(parts) > MOST_TREES:
                break
            reads = ((layout.plane_index[model.window.cells[cell][0]], cell) for cell in step.cells)
            parts.append(FrontContrast(sorted(reads), step.gain, step.floor))
            continue
        if not isinstance(step, Node) or not 0 < len(step.trees) <= room or (step.fresh and index):
            break
        paired = [p for tree in step.trees if (p := as_pairs(model, tree, norm)) is not None]
        tests = [test for tree in paired for test in tree.tests]
        if (
            len(paired) < len(step.trees)
            or not all(near[a] and near[b] and (not norm or -128 <= t < 128) for a, b, t in tests)
            or max(-low, high) + sum(max(map(abs, tree.leaves)) for tree in paired) > MOST_SCORE
        ):
            break
        for count, tree in enumerate(paired, 1):
            low += min(tree.leaves)
            exits = count == len(paired) and step.threshold > low
            least = min(step.threshold, MOST_SCORE + 1) if exits else NO_EXIT
            pruned, plane = _prune(tree, 0, least - high, False), layout.plane_index[tree.plane]
            parts.append(FrontTree(plane, tree, pruned, bool(norm), index, least))
            high += max(tree.leaves)
        low, room = max(low, min(step.threshold, high)), room - len(paired)
        front = Front(chain, index + 1, tuple(parts))
    return front


def entry_point(
    layout: Layout, front: Front, branch: int, size: int, roll: int, offsets: NDArray[np.int64]
) -> EntryPoint:
    """`offsets` is [cell], at the root's placement."""
    planes = {cell: plane for part in front.parts for plane, cell in part.reads}
    placed = {cell: int(offsets[cell]) for cell in planes}
    lowest = tuple(
        min((placed[cell] for cell in planes if planes[cell] == plane), default=0)
        for plane in range(len(layout.planes))
    )
    raised = {cell: placed[cell] - lowest[plane] for cell, plane in planes.items()}
    parts = []
    table: list[int] = []
    for part in front.parts:
        parts.append((len(table), *part.record))
        table += part.table(raised)
    return EntryPoint(branch, size, roll, front, placed, lowest, parts, table)


def _prune(tree: PairTree, node: int, needed: int, parent_rejects: bool) -> Leaf | Split:
    """The subtree without the tests that change nothing. A leaf under `needed` always rejects."""
    if node >= len(tree.tests):
        return Leaf(tree.leaves[node - len(tree.tests)])
    a, b, threshold = tree.tests[node]
    if a == b:
        return _prune(tree, 2 * node + (2 if threshold <= 0 else 1), needed, parent_rejects)
    height = tree.depth - (node + 1).bit_length() + 1
    first = ((node + 1) << height) - 1 - len(tree.tests)
    rejects = max(tree.leaves[first : first + (1 << height)]) < needed
    no, yes = (_prune(tree, 2 * node + side, needed, rejects) for side in (1, 2))
    if isinstance(no, Leaf) and no == yes:
        return no
    return Split(a, b, threshold, yes, no, rejects and not parent_rejects)
