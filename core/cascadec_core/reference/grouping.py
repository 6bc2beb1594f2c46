"""From hits to boxes. The result does not depend on the order in which hits were found."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from cascadec_core.model import geometry
from cascadec_core.model.parts import Model
from cascadec_core.reference.boxes import Detection
from cascadec_core.reference.cascade import (
    Indices,
)
from cascadec_core.reference.hits import hit_labels, hit_scores, own_tallies, ranking
from cascadec_core.steps.checking import MAX_SUM
from cascadec_core.steps.state import States, centres_of


def best_hits(model: Model, hits: States, capacity: int | None = None) -> States:
    """The hits, or the best `capacity` of them, the best first."""
    return hits[ranking(model, hits)[:capacity]]


def group(
    model: Model, hits: States, angles: NDArray[np.int64], tallies: NDArray[np.int64] | None = None
) -> list[Detection]:
    """Boxes from ranked hits and their poses, by falling score and then by their leaders' rank.

    A hit with no better one of its label near leads a group. The members are the hits near it, it
    included, whose size is within 3/2 of its own. The first `voters` of those that have fewer than
    `voters` better hits near them decide the box and the pose. A pooled hit joins, scores and votes
    for all the windows in its `tallies`.
    """
    rule, window = model.grouping, model.window
    scores, labels = hit_scores(model, hits), hit_labels(model, hits)
    counts, totals = (own_tallies(model, hits) if tallies is None else tallies).T
    table = np.array([geometry.box_sides(window, size) for size in range(len(window.sizes))])
    octaves = hits["octave"][:, None]
    sides = table[hits["size"]] << octaves  # in 16ths of a pixel, as the centres
    centres = centres_of(hits) << (octaves + 4)
    near = _nearness(centres, sides * rule.spread >> 8, labels)
    widths, heights = sides.T

    better = np.zeros(len(hits), np.int64)
    for hit in range(len(hits)):
        # Each pair is counted once, by the taller or else the worse of the two.
        others = near(hit)
        others = others[heights[others] < heights[hit] + (others < hit)]
        np.add.at(better, np.maximum(others, hit), 1)
    found = []
    for leader in np.flatnonzero(better == 0).tolist():
        members, width = near(leader), widths[leader]
        members = members[(2 * widths[members] <= 3 * width) & (2 * width <= 3 * widths[members])]
        count = counts[members].sum()
        if count < rule.least_members:
            continue
        voters = members[better[members] < rule.voters]
        voters = np.repeat(voters, counts[voters])[: rule.voters]
        votes = np.hstack([centres[voters], sides[voters], angles[voters]])
        if rule.median:
            agreed, score = np.sort(votes, axis=0)[(len(voters) - 1) // 2], count
        else:
            support = min(MAX_SUM, totals[members].sum() - max(scores[leader], 0))
            agreed = votes.sum(axis=0) // len(voters)
            score = scores[leader] + (support * rule.support >> 8)
        centre, side, pose = agreed[:2], agreed[2:4], agreed[4:]
        # A pixel's centre lies half a pixel past its index.
        box = [*((2 * centre + 32 - side) >> 5), *((side + 8) >> 4)]
        leaf = hits["branch"][leader]
        branch = model.branches[leaf]
        numbers = [*box, score, count, leaf, branch.label, branch.view, *pose, 0]
        found.append(Detection._make([*map(int, numbers), ()]))
    return sorted(found, key=lambda detection: -detection.score)


def _nearness(
    centres: NDArray[np.int64], reaches: NDArray[np.int64], labels: NDArray[np.int64]
) -> Callable[[int], Indices]:
    """Two hits of one label are near if on both axes one of them reaches the other's centre.

    The function gives the hits near one, the best first. It searches only the rows round that hit,
    and so may leave out those that are over twice as tall.
    """
    downwards = np.argsort(centres[:, 1])
    rows, y, margin = centres[downwards, 1], centres[:, 1], 2 * reaches[:, 1] + 1
    firsts, ends = np.searchsorted(rows, y - margin), np.searchsorted(rows, y + margin, "right")

    def near(hit: int) -> Indices:
        strip = downwards[firsts[hit] : ends[hit]]
        within = np.abs(centres[strip] - centres[hit]) <= np.maximum(reaches[strip], reaches[hit])
        return np.sort(strip[within[:, 0] & within[:, 1] & (labels[strip] == labels[hit])])

    return near
