"""Features and decision trees: their fields, their flat form, and how a window walks them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from cascadec_core.jitable import index, inlined, widen
from cascadec_core.model.window import Part, Pyramid, Window
from cascadec_core.steps.cells import Planes, centre, placement, read_blend, read_cell
from cascadec_core.steps.state import PLAIN_NORM, State, record_type

Feature = tuple[tuple[int, int], ...]
"""Taps, each a cell's index and its weight."""

GENERAL = -1  # in place of a tree's plane: its tests are not all differences of two pixels there


class Tree(Part, frozen=True, array_like=True):
    """A complete decision tree in heap order.

    Test i leads to 2i + 2 if 256 * feature >= threshold * norm, and else to 2i + 1. Each leaf has
    one value for each of the tree's outputs.
    """

    features: tuple[Feature, ...]
    thresholds: tuple[int, ...]
    leaves: tuple[int, ...]

    @property
    def depth(self) -> int:
        return len(self.features).bit_length()

    @property
    def outputs(self) -> int:
        return len(self.leaves) >> self.depth


def cells_of(features: Iterable[Feature]) -> frozenset[int]:
    return frozenset(cell for feature in features for cell, _ in feature)


def features_of(trees: Iterable[Tree]) -> list[Feature]:
    return [feature for tree in trees for feature in tree.features]


def pair_plane(pyramid: Pyramid, window: Window, tree: Tree) -> int:
    """The plane on which every test is one whole pixel less another, or GENERAL."""
    if not all(len(f) == 2 and f[0][1] == 1 and f[1][1] == -1 for f in tree.features):
        return GENERAL
    number, *others = {window.cells[cell][0] for cell in cells_of(tree.features)}
    plane = pyramid.planes[number]
    return GENERAL if others or plane.kind != "pixels" or plane.bilinear else number


class TreeRecord(Protocol):
    depth: int
    outputs: int
    plane: int  # as `pair_plane` gives it
    first_test: int
    first_leaf: int


class TestRecord(Protocol):
    threshold: int
    first_tap: int
    end_tap: int
    plus: int  # the cells of the first and the last tap, which are all that a pair has
    minus: int


class TapRecord(Protocol):
    cell: int
    weight: int


TREE, TEST, TAP = record_type(TreeRecord), record_type(TestRecord), record_type(TapRecord)


class Forest(NamedTuple):
    """Trees and features, as kernels take them."""

    trees: NDArray[np.void]
    tests: NDArray[np.void]
    taps: NDArray[np.void]
    leaves: NDArray[np.int32]


class ForestBuilder:
    """Each `add` returns the range of what it added: the first index, and that past the last."""

    def __init__(self, pyramid: Pyramid, window: Window) -> None:
        self._pyramid, self._window = pyramid, window
        self._trees: list[tuple[int, ...]] = []
        self._tests: list[tuple[int, ...]] = []
        self._taps: list[tuple[int, int]] = []
        self._leaves: list[int] = []

    def add_taps(self, taps: Iterable[tuple[int, int]]) -> tuple[int, int]:
        first = len(self._taps)
        self._taps += taps
        return first, len(self._taps)

    def add_tests(self, tests: Iterable[tuple[Feature, int]]) -> tuple[int, int]:
        first = len(self._tests)
        self._tests += [(t, *self.add_taps(taps), taps[0][0], taps[-1][0]) for taps, t in tests]
        return first, len(self._tests)

    def add_trees(self, trees: Sequence[Tree]) -> tuple[int, int]:
        for tree in trees:
            plane = pair_plane(self._pyramid, self._window, tree)
            first_test, _ = self.add_tests(zip(tree.features, tree.thresholds, strict=True))
            self._trees.append((tree.depth, tree.outputs, plane, first_test, len(self._leaves)))
            self._leaves += tree.leaves
        return len(self._trees) - len(trees), len(self._trees)

    def finish(self) -> Forest:
        return Forest(
            np.array(self._trees, TREE),
            np.array(self._tests, TEST),
            np.array(self._taps, TAP),
            np.array(self._leaves, np.int32),
        )


def flatten_trees(pyramid: Pyramid, window: Window, trees: Sequence[Tree]) -> Forest:
    builder = ForestBuilder(pyramid, window)
    builder.add_trees(trees)
    return builder.finish()


@inlined
def feature_value(planes: Planes, w: State, forest: Forest, test: TestRecord) -> int:
    tap: TapRecord
    total = 0
    if len(planes.window.shares):
        middle, placed = centre(planes, w, planes.window.cells[0].plane), placement(planes, w)
        for number in range(test.first_tap, test.end_tap):
            tap = forest.taps[index(number)]
            total += tap.weight * read_blend(planes, middle, placed, tap.cell)
    else:
        for number in range(test.first_tap, test.end_tap):
            tap = forest.taps[index(number)]
            total += tap.weight * read_cell(planes, w, tap.cell)
    return widen(np.int32(total))  # undoes the wrapping of integral images


@inlined
def find_leaf(planes: Planes, w: State, forest: Forest, tree: TreeRecord) -> int:
    """Where the outputs lie, among the forest's leaves, of the leaf that the window reaches."""
    test: TestRecord
    node, norm = 0, w.norm
    if tree.plane == GENERAL:
        for _ in range(tree.depth):
            test = forest.tests[tree.first_test + node]
            value = feature_value(planes, w, forest, test)
            node = 2 * node + 1 + (PLAIN_NORM * value >= test.threshold * norm)
    else:  # the same, faster
        offsets, middle = planes.offsets[placement(planes, w)], centre(planes, w, tree.plane)
        for _ in range(tree.depth):
            test = forest.tests[index(tree.first_test + node)]
            plus = planes.pixels[index(middle + offsets[index(test.plus)])]
            minus = planes.pixels[index(middle + offsets[index(test.minus)])]
            value = widen(plus) - widen(minus)
            node = 2 * node + 1 + (PLAIN_NORM * value >= test.threshold * norm)
    leaf = node + 1 - (1 << tree.depth)
    return tree.first_leaf + leaf * tree.outputs


@inlined
def sum_outputs(
    planes: Planes, w: State, forest: Forest, first: int, end: int
) -> tuple[int, int, int, int]:
    """The sums of up to four outputs over a range of the forest's trees."""
    a = b = c = d = 0
    for number in range(first, end):
        tree: TreeRecord = forest.trees[index(number)]
        leaf = find_leaf(planes, w, forest, tree)
        a += forest.leaves[index(leaf)]
        b += forest.leaves[index(leaf + 1)] if tree.outputs > 1 else 0
        c += forest.leaves[index(leaf + 2)] if tree.outputs > 2 else 0
        d += forest.leaves[index(leaf + 3)] if tree.outputs > 3 else 0
    return a, b, c, d
