"""A tree of pixel pairs as bytes, in an order that makes stepping to a child one instruction.

A track holds one byte for each node in preorder, the subtree for "at least" first. From a node of
height h, that child is 1 byte on and the other is 2**h on. The 1 is folded into constant offsets,
which leaves adding 0 or 2**h - 1: a small number's sign bits, shifted down. Where a track's leaves
have nothing to hold, they hold one more byte for each test.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cascadec_codegen.plan.pairs import PairTree


class Shape(NamedTuple):
    depth: int
    outputs: int
    cell_bytes: int
    threshold_bytes: int
    direct: bool  # a leaf holds its outputs, as signed bytes, and not an index into their table

    @property
    def track(self) -> int:
        return (2 << self.depth) - 1

    @property
    def leaf_slots(self) -> list[int]:
        """Where a leaf's bytes lie, from the sum of the steps taken to it."""
        return [i * self.track + self.depth for i in range(self.outputs if self.direct else 1)]

    def test_slots(self, level: int) -> tuple[list[int], list[int], list[int]]:
        """The same for a test's two cells and its threshold, the low bytes first."""
        full, cell = len(self.leaf_slots), self.cell_bytes
        slots = [track * self.track + level for track in range(full)]
        for track in range(full, full + 3):
            node = track * self.track + level
            slots += [node, node + (1 << self.depth - level) - 1]  # its first subtree's last leaf
        return slots[:cell], slots[cell : 2 * cell], slots[2 * cell :][: self.threshold_bytes]

    @property
    def size(self) -> int:
        ends = [self.leaf_slots[-1] + _steps(self.depth, self.depth, 0)]
        for level in range(self.depth):
            ends += [slot + _steps(self.depth, level, 0) for slot in self.test_slots(level)[2]]
        return max(ends) + 1


def _steps(depth: int, level: int, index: int) -> int:
    """Their sum to the index-th node of a level, counted in heap order."""
    lesser = (bit for bit in range(level) if not index >> bit & 1)
    return sum((2 << depth - level + bit) - 1 for bit in lesser)


def pack(shape: Shape, trees: Sequence[PairTree], columns: dict[int, int]) -> Iterator[list[int]]:
    """`columns` gives each cell's index among its plane's offsets."""
    depth = shape.depth
    places = [
        [[slot + _steps(depth, level, i) for slot in slots] for slots in shape.test_slots(level)]
        for level in range(depth)
        for i in range(1 << level)
    ]
    ends = [slot + _steps(depth, depth, i) for i in range(1 << depth) for slot in shape.leaf_slots]
    size = shape.size
    for tree in trees:
        packed = [0] * size
        for (a, b, threshold), fields in zip(tree.tests, places, strict=True):
            for value, slots in zip((columns[a], columns[b], threshold), fields, strict=True):
                for byte, slot in enumerate(slots):
                    packed[slot] = value >> 8 * byte & 255
        for slot, leaf in zip(
            ends, tree.leaves if shape.direct else range(1 << depth), strict=True
        ):
            packed[slot] = leaf & 255
        yield packed
