"""From the root's cells to proposals, and from the proposals that the last node judged to boxes."""

import itertools
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from cascadec_core.networks.extents import (
    FRACTION_BITS,
    MOST_SIDE,
    Extents,
    Integers,
    adjusted,
    overlapping,
    power_of_two,
)
from cascadec_core.networks.model import Root
from cascadec_core.networks.patch_network import BOX_OUTPUTS

PROPOSAL = np.dtype(
    [
        ("place", np.int64),  # 4 bits of octave, 14 of row and 14 of column, which break ties
        ("first_score", np.int64),  # the root's
        ("known", np.int64),  # rows of the frame that had come when the box was last set
        ("extent", np.int64, 4),
        ("score", np.int64),
        ("label", np.int64),
        ("passes", np.int64),
        ("leaf", np.int64),  # this and the rest are of a hybrid's window
        ("window", np.int64),  # its octave, y and x, packed as a place is
        ("size", np.int64),
        ("strength", np.int64),
        ("screened", np.int64),  # the screen's own score
        ("turn", np.int64),
    ]
)
Proposals = NDArray[np.void]

_FULL_VOTE = 256
_LEAST_EXPONENT = -2047


def propose(root: Root, cells: Integers, octave: int, width: int, height: int) -> Proposals:
    """`cells` is [row, column, output], of one octave of a frame of this size."""
    scores = cells[..., BOX_OUTPUTS]

    def boxes(y: Integers, x: Integers) -> Extents:
        centres = (2 * np.column_stack([x, y]) + 1) * root.cell << octave + FRACTION_BITS
        sides = np.full_like(centres, min(root.side << octave + FRACTION_BITS, MOST_SIDE))
        return adjusted(np.hstack([centres, sides]), cells[y, x], width, height)

    stretches = cells[..., 2] + cells[..., 3]
    large_enough = (stretches >= root.least_stretch) | (octave == root.first_octave)
    y, x = np.nonzero((scores >= root.threshold) & large_enough & (stretches <= root.most_stretch))
    own = boxes(y, x)
    # Of two equal neighbours, the earlier is the better.
    down, across = np.array(list(itertools.product((-1, 0, 1), repeat=2))).T
    v, u = y[:, None] + down, x[:, None] + across
    inside = (v >= 0) & (v < scores.shape[0]) & (u >= 0) & (u < scores.shape[1])
    better = scores[v * inside, u * inside] + (3 * down + across < 0) > scores[y, x, None]
    cell, side = np.nonzero(inside & better)
    alike = overlapping(own[cell], boxes(v[cell, side], u[cell, side]), root.overlap)

    found = np.zeros(len(own), PROPOSAL)
    found["place"], found["first_score"] = octave << 28 | y << 14 | x, scores[y, x]
    needed = root.blocks_needed(1) + y * root.cell  # a cell waits for its neighbours below
    found["known"], found["extent"] = np.minimum(needed << octave + 1, height), own
    return np.delete(found, cell[alike])


def ranked(proposals: Proposals, by: str) -> Integers:
    return np.lexsort([proposals["place"], -proposals[by]])


def suppress(proposals: Proposals, overlap: int) -> Iterator[tuple[int, int, Extents]]:
    """Each group's leader, its number of members, and its box. The best comes first.

    The best proposal that is left leads all those that it overlaps. Their boxes are averaged, with
    a weight that halves for each 512 by which a score falls short of the leader's.
    """
    extents, scores = proposals["extent"], proposals["score"]
    left = ranked(proposals, "score")
    left = left[scores[left] >= 0]
    while len(left):
        leader = left[0]
        joins = overlapping(extents[left], extents[leader], overlap)
        members, left = left[joins], left[~joins]
        shortfalls = np.maximum(scores[members] - scores[leader] >> 1, _LEAST_EXPONENT)
        votes = power_of_two(np.full_like(members, _FULL_VOTE), shortfalls)
        yield int(leader), len(members), votes @ extents[members] // votes.sum()
