"""An OpenCV Haar cascade as a model, which scans and groups as `detectMultiScale` does."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from cascadec_core.errors import CascadecError
from cascadec_core.model.parts import Branch, Grouping, Model
from cascadec_core.model.validation import validate
from cascadec_core.model.window import SUBUNITS, UNIT_SIZE, Cell, Sweep, Window
from cascadec_core.steps import Feature, Node, Tree, Variance
from cascadec_core.steps.checking import MAX_DEPTH, MAX_SUM, MAX_THRESHOLD
from cascadec_trainer.datasets.parsing import Malformed
from cascadec_trainer.features.haar import integral_pyramid
from cascadec_trainer.importing.opencv_xml import Cascade, Rectangle, Stage, Weak, read_cascade

MAX_TESTS = 100_000  # once the trees are complete; OpenCV's own largest has 8,468

_SIZES = (64, 72, 80, 88, 96, 104, 116)  # about 1.1 apart, and with exact areas
_LEAST_HITS = 4  # OpenCV keeps the groups with more than minNeighbors, which is 3 by default
_LEAST_DEVIATION = 10 * 16  # OpenCV rejects flatter windows
_MOST_LEAF = (1 << 15) - 1
_TEST_UNIT = 1024  # after Variance, a threshold is this times a sum over the deviation
_NO_FEATURE = ((0, 0),)  # fills a tree out below an early leaf


def import_cascade(path: str | Path) -> Model:
    """Raises CascadecError, naming what is malformed or not supported."""
    path = Path(path)
    try:
        model = _convert(read_cascade(path))
        validate(model)
    except Malformed as error:
        raise error.within(path) from error
    except CascadecError as error:
        raise CascadecError(f"{path}: the cascade does not fit a model: {error}") from error
    return model


def _convert(cascade: Cascade) -> Model:
    cells: dict[Cell, int] = {}
    features = [_taps(rectangles, cascade, cells) for rectangles in cascade.features]
    weaks = [weak for stage in cascade.stages for weak in stage.weaks]
    tests = 0
    for weak in weaks:
        if (tests := tests + (1 << _depth(weak)) - 1) > MAX_TESTS:
            raise Malformed(f"the cascade has more than {MAX_TESTS:,} tests, which is the limit")

    # Leaves get as many bits as the sums have room for.
    peaks = [max(1e-9, *map(abs, weak.leaves)) for weak in weaks]
    scale = min(_MOST_LEAF / max(peaks), (MAX_SUM - len(weaks)) / sum(peaks))
    # OpenCV takes the deviation inside a margin of one pixel, and divides by that area too.
    width, height = cascade.width - 2, cascade.height - 2
    variance = Variance(0, 1, width * SUBUNITS // 2, height * SUBUNITS // 2, _LEAST_DEVIATION)
    nodes = [_node(stage, features, _TEST_UNIT * width * height, scale) for stage in cascade.stages]
    return Model(
        integral_pyramid(squares=True),
        Window(cascade.width * SUBUNITS, cascade.height * SUBUNITS, _SIZES, tuple(cells)),
        _sweeps(),
        ((variance, *nodes),),
        (Branch(0),),
        Grouping(spread=64, voters=64, median=True),
        _LEAST_HITS,
        notes=(
            f"imported from an OpenCV cascade of {len(nodes)} stages and {len(weaks):,} trees, "
            "whose own terms of use still apply",
        ),
    )


def _sweeps() -> tuple[Sweep, ...]:
    """OpenCV steps by two of the window's pixels up to twice its size, and then by one."""
    return tuple(
        Sweep(index, round(pixels * size / UNIT_SIZE), *octaves)
        for pixels, octaves in ((2, (0, 0)), (1, (1,)))
        for index, size in enumerate(_SIZES)
    )


def _taps(rectangles: Sequence[Rectangle], cascade: Cascade, cells: dict[Cell, int]) -> Feature:
    """Adds the corners to `cells`, where they are new."""
    taps: Counter[int] = Counter()
    for box in rectangles:
        for x, across in ((box.x, -1), (box.x + box.width, 1)):
            for y, down in ((box.y, -1), (box.y + box.height, 1)):
                place = (2 * x - cascade.width, 2 * y - cascade.height)
                cell = (0, place[0] * SUBUNITS // 2, place[1] * SUBUNITS // 2)
                taps[cells.setdefault(cell, len(cells))] += across * down * box.weight
    return tuple(tap for tap in taps.items() if tap[1]) or _NO_FEATURE


def _node(stage: Stage, features: Sequence[Feature], unit: int, scale: float) -> Node:
    # A stage's threshold is often exactly one of its possible sums, which rounding must not lose.
    threshold = math.floor(scale * stage.threshold - math.sqrt(len(stage.weaks)))
    trees = tuple(_tree(weak, features, unit, scale) for weak in stage.weaks)
    return Node(trees, min(max(threshold, -MAX_SUM - 1), MAX_SUM + 1), fresh=True)


def _depth(weak: Weak) -> int:
    level = {0}
    for depth in range(1, MAX_DEPTH + 1):
        splits = [weak.splits[index] for index in level]
        if not (level := {child for s in splits for child in (s.left, s.right) if child > 0}):
            return depth
    raise Malformed(f"trees deeper than {MAX_DEPTH} are not supported")


def _tree(weak: Weak, features: Sequence[Feature], unit: int, scale: float) -> Tree:
    """The complete tree that answers as `weak` does."""
    tests: list[tuple[Feature, int]] = []
    level = [0]
    for depth in range(_depth(weak)):
        below = []
        for index in level:
            if index > 0 or depth == 0:
                split = weak.splits[index]
                threshold = min(max(round(unit * split.threshold), -MAX_THRESHOLD), MAX_THRESHOLD)
                tests.append((features[split.feature], threshold))
                below += [split.left, split.right]
            else:
                tests.append((_NO_FEATURE, 0))
                below += [index, index]
        level = below
    leaves = tuple(round(scale * weak.leaves[-index]) for index in level)
    return Tree(tuple(f for f, _ in tests), tuple(t for _, t in tests), leaves)
