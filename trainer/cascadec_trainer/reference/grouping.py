"""From hits to boxes. The result does not depend on the order in which hits were found."""

import numpy as np
from numpy.typing import NDArray

from cascadec_trainer.model import geometry
from cascadec_trainer.model.detection import Detection
from cascadec_trainer.model.parts import Model
from cascadec_trainer.model.validation import MAX_SUM
from cascadec_trainer.reference import window as w
from cascadec_trainer.reference.window import States

# Hits rank by falling score, then by these rising, which leaves no two different hits tied.
_TIE_BREAKS = (w.OCTAVE, w.Y, w.X, w.SIZE, w.BRANCH, w.ANCHOR_Y, w.ANCHOR_X)


def best_hits(model: Model, hits: States, capacity: int) -> States:
    """The best `capacity` hits, the best first."""
    keys = [hits[:, field] for field in reversed(_TIE_BREAKS)]
    return hits[np.lexsort([*keys, -_scores(model, hits)])[:capacity]]


def _scores(model: Model, hits: States) -> NDArray[np.int64]:
    biases = np.array([branch.bias for branch in model.branches], np.int64)
    return hits[:, w.SCORE] + biases[hits[:, w.BRANCH]]


def group(model: Model, hits: States, angles: NDArray[np.int64]) -> list[Detection]:
    """Boxes from ranked hits and their poses, by falling score and then by their leaders' rank.

    A hit with no better one of its label near leads a group. The members are the hits near it, it
    included, whose size is within 3/2 of its own. The first `voters` of those that have fewer than
    `voters` better hits near them decide the box and the pose.
    """
    rule, window = model.grouping, model.window
    scores = _scores(model, hits)
    labels = np.array([branch.label for branch in model.branches])[hits[:, w.BRANCH]]
    table = np.array([geometry.box_sides(window, size) for size in range(len(window.sizes))])
    octaves = hits[:, [w.OCTAVE]]
    sides = table[hits[:, w.SIZE]] << octaves  # in 16ths of a pixel, as the centres
    centres = hits[:, [w.X, w.Y]] << (octaves + 4)

    def near(hit: int) -> NDArray[np.bool_]:
        reach = np.maximum(sides, sides[hit]) * rule.spread >> 8
        return (np.abs(centres - centres[hit]) <= reach).all(axis=1) & (labels == labels[hit])

    better = np.array([np.count_nonzero(near(hit)[:hit]) for hit in range(len(hits))])
    found = []
    for leader in np.flatnonzero(better == 0).tolist():
        widths, width = sides[:, 0], sides[leader, 0]
        alike = 2 * np.maximum(widths, width) <= 3 * np.minimum(widths, width)
        members = np.flatnonzero(near(leader) & alike)
        if len(members) < rule.least_members:
            continue
        voters = members[better[members] < rule.voters][: rule.voters]
        votes = np.hstack([centres[voters], sides[voters], angles[voters]])
        if rule.median:
            agreed, score = np.sort(votes, axis=0)[(len(voters) - 1) // 2], len(members)
        else:
            others = min(MAX_SUM, np.maximum(scores[members[1:]], 0).sum())
            agreed = votes.sum(axis=0) // len(voters)
            score = scores[leader] + (others * rule.support >> 8)
        centre, side, pose = agreed[:2], agreed[2:4], agreed[4:]
        # A pixel's centre lies half a pixel past its index.
        box = [*((2 * centre + 32 - side) >> 5), *((side + 8) >> 4)]
        leaf = hits[leader, w.BRANCH]
        branch = model.branches[leaf]
        numbers = [*box, score, len(members), leaf, branch.label, branch.view, *pose]
        found.append(Detection(*map(int, numbers)))
    return sorted(found, key=lambda detection: -detection.score)
