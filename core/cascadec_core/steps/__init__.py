"""tmp"""

from cascadec_core.model.window import Part

PLAIN_NORM = 256
Feature = tuple[tuple[int, int], ...]
"""Taps, each a cell's index and its weight."""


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


class Node(Part, frozen=True, tag="node"):
    """Adds its trees to the score, and rejects the window if the score is below `threshold`."""

    trees: tuple[Tree, ...]
    threshold: int
    fresh: bool = False  # the score starts again from 0


class Move(Part, frozen=True, tag="move"):
    """Shifts the window by what its trees regress.

    Their sums, rounded down by `shift` bits, are x and y in subunits, then 32nds of a step in
    Window.sizes and, if there is a fourth output, in Window.rolls.
    """

    trees: tuple[Tree, ...]
    shift: int


class Contrast(Part, frozen=True, tag="contrast"):
    """Sets the norm to floor + gain / 256 * the cells' summed distance from their mean."""

    cells: tuple[int, ...]  # a power of two of them
    gain: int
    floor: int


class Variance(Part, frozen=True, tag="variance"):
    """Sets the norm from the window's area and the standard deviation of its central box."""

    sums: int  # plane
    squares: int | None  # plane; without it the deviation is taken to be 32 grey levels
    half_width: int
    half_height: int
    least: int = 0  # rejects a flatter window; in 16ths of a grey level


class Steer(Part, frozen=True, tag="steer"):
    """Normalises scale, then orientation. Of equal responses the first wins."""

    sizes: tuple[tuple[Feature, int], ...]  # the greatest magnitude names a step in Window.sizes
    rolls: tuple[tuple[Feature, int], ...]  # the greatest value names a step in Window.rolls


Step = Node | Move | Contrast | Variance | Steer
Chain = tuple[Step, ...]
