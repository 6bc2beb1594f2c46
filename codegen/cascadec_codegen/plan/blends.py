"""Features between the pixels of an integral image, on a processor with memory to spare.

A window's cells are worked out once, in the order in which its nodes first read them. The first
nodes are then straight code over those values, which serves every size.
"""

from itertools import accumulate, takewhile
from typing import NamedTuple

import numpy as np

from cascadec_codegen.plan.runs import Tables
from cascadec_core.model import geometry

_MOST_CELLS, _MOST_PLACED = 1024, 1 << 16  # of 4 bytes of stack each, and of 20 bytes of table
_MOST_UNROLLED = 260  # trees; more take longer to compile than they save

Test = tuple[list[tuple[int, int]], int]  # taps, each a cell and its weight; and the threshold


class UnrolledTree(NamedTuple):
    tests: list[Test | None]  # in heap order; None for one whose two leaves are equal
    first_leaf: int


class UnrolledNode(NamedTuple):
    least: int
    fresh: bool
    cells: int  # how many of the window's it needs
    trees: list[UnrolledTree]


class Blends(NamedTuple):
    table: list[list[list[list[int]]]]  # [placement, pair of cells]: the fields of cc_between
    nodes: list[UnrolledNode]  # the first of run 0


def plan_blends(tables: Tables, placements: list[int]) -> Blends | None:
    """None if the model has no use for them."""
    blends, cells = geometry.blends(tables.model.pyramid, tables.model.window), list(tables.cells)
    if not (blends and 0 < len(cells) <= min(_MOST_CELLS, _MOST_PLACED // len(placements))):
        return None
    cells += cells[: len(cells) % 2]
    corners, shares = (each[np.ix_(placements, cells)] for each in blends)
    offsets = (corners @ (tables.layout.pitch, 1)).reshape(len(placements), -1, 2)
    left, right = (each.reshape(len(placements), -1, 4) for each in np.split(shares, 2, axis=2))
    rows = zip(left.tolist(), right.tolist(), offsets.tolist(), strict=True)
    return Blends([list(map(list, zip(*row, strict=True))) for row in rows], _unrolled(tables))


def _unrolled(tables: Tables) -> list[UnrolledNode]:
    if not tables.runs or (run := tables.runs[0]).form.kind != "nodes":
        return []
    ends = takewhile(_MOST_UNROLLED.__ge__, accumulate(count for _, count, _ in run.nodes))
    starts, nodes = [*(first for first, _ in tables.tests), len(tables.taps)], []
    all_records = run.node_trees
    for end, (least, count, fresh) in zip(ends, run.nodes, strict=False):
        records = all_records[end - count : end]
        if not records or max(record.tree.depth for record in records) > 2:
            break
        trees = []
        for (first_test, first_leaf, depth), *_ in records:
            tests: list[Test | None] = [
                (tables.taps[starts[test] : starts[test + 1]], tables.tests[test][1])
                for test in range(first_test, first_test + 2 * depth - 1)
            ]
            for side in range(len(tests) - 1):
                leaf = first_leaf + 2 * side
                if tables.leaves[leaf] == tables.leaves[leaf + 1]:
                    tests[1 + side] = None
            trees.append(UnrolledTree(tests, first_leaf))
        nodes.append(UnrolledNode(least, fresh, records[0].cells, trees))
    return nodes
