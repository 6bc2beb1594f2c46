"""The limits that keep a step's indices in range, and its sums within 32 bits."""

from collections import Counter
from collections.abc import Sequence

from cascadec_core.errors import CascadecError
from cascadec_core.model.window import Pyramid, Window
from cascadec_core.steps.trees import Feature, Tree

MAX_DEPTH = 8
MAX_TAPS = 64
MAX_SUM = (1 << 22) - 1  # of scores and of regressed outputs
MAX_THRESHOLD = (1 << 30) - 1


def require(holds: bool, complaint: str) -> None:
    if not holds:
        raise CascadecError(complaint)


def within(what: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        raise CascadecError(f"{what} is {value}, outside {least} to {most}")


def check_index(what: str, value: int, into: Sequence[object]) -> None:
    within(what, value, 0, len(into) - 1)


def most_pixels(window: Window, subunits: int) -> int:
    """No less than the most pixels that a length can cover."""
    return (abs(subunits) * window.sizes[-1] >> 10) + 2


class Checker:
    """Checks trees and features against the cells of one valid window."""

    def __init__(self, pyramid: Pyramid, window: Window) -> None:
        self.pyramid, self.window = pyramid, window
        self.planes = [pyramid.planes[plane] for plane, _, _ in window.cells]
        self.on_sums = [plane.kind == "sums" for plane in self.planes]
        # A balanced feature is the same whatever the integral's origin, so take the centre.
        self.greatest = [
            255
            * (256 if plane.bilinear else 1)
            * (most_pixels(window, x) * most_pixels(window, y) if plane.kind == "sums" else 1)
            for plane, (_, x, y) in zip(self.planes, window.cells, strict=True)
        ]

    def check_trees(self, trees: Sequence[Tree], outputs: int) -> int:
        """Returns the most that one output can add up to."""
        for tree in trees:
            within("a tree's depth", tree.depth, 1, MAX_DEPTH)
            tests = (1 << tree.depth) - 1
            require(
                len(tree.features) == len(tree.thresholds) == tests
                and len(tree.leaves) == (tests + 1) * outputs,
                f"a tree is not complete, with {outputs} outputs",
            )
            within("a test's threshold", max(map(abs, tree.thresholds)), 0, MAX_THRESHOLD)
            within("a leaf", max(map(abs, tree.leaves)), 0, (1 << 15) - 1)
            for feature in tree.features:
                self.check_feature(feature)
        most = sum(max(map(abs, tree.leaves)) for tree in trees)
        within("the greatest sum of leaves", most, 0, MAX_SUM)
        return most

    def check_feature(self, feature: Feature) -> None:
        within("the number of taps", len(feature), 1, MAX_TAPS)
        most, on_sums = 0, False
        for cell, weight in feature:
            if not (0 <= cell < len(self.planes) and -32768 < weight < 32768):
                raise CascadecError(f"a tap has cell {cell} and weight {weight}")
            most += abs(weight) * self.greatest[cell]
            on_sums |= self.on_sums[cell]
        within("the greatest value of a feature", most, 0, (1 << 31) - 1)
        if on_sums:
            lines: Counter[tuple[int, str, int]] = Counter()
            for cell, weight in feature:
                plane, x, y = self.window.cells[cell]
                lines[plane, "x", x] += weight * self.on_sums[cell]
                lines[plane, "y", y] += weight * self.on_sums[cell]
            require(not any(lines.values()), "a feature on an integral image is not of boxes")
