"""From a hybrid's hits to its proposals. The result does not depend on the order of the hits."""

import itertools
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from cascadec_core.model.geometry import all_box_sides
from cascadec_core.model.parts import Hybrid
from cascadec_core.networks.extents import FRACTION_BITS, MOST_SIDE
from cascadec_core.networks.patch_network import MAX_SCORE
from cascadec_core.networks.proposals import PROPOSAL, Proposals
from cascadec_core.reference.hits import hit_scores
from cascadec_core.reference.scan import start_windows
from cascadec_core.steps.state import States, centres_of

_MOST_TOTAL = (1 << 16) - 1
_CELL = np.dtype([(name, np.int64) for name in ("key", "score", "total", "place", "size", "leaf")])
_ROW = 1 << 15  # in a cell's key
_AROUND = np.array([y * _ROW + x for y, x in itertools.product((-1, 0, 1), repeat=2)])


def propose(model: Hybrid, batches: Iterable[States]) -> Proposals:
    cells = _merged(np.concatenate([np.zeros(0, _CELL), *(_cells(model, b) for b in batches)]))
    found = _at(model, cells["place"], cells["size"])
    keys = cells["key"][:, None] + _AROUND
    others = np.searchsorted(cells["key"], keys).clip(None, len(cells) - 1)
    windows = windows_of(model, found)
    centres, sides = (
        centres_of(windows) << FRACTION_BITS,
        all_box_sides(model.window)[cells["size"]],
    )
    larger, smaller = (each(sides[:, None], sides[others]) for each in (np.maximum, np.minimum))
    near = np.abs(centres[others] - centres[:, None]) <= larger * model.grouping.spread >> 8
    near = (near & (2 * larger <= 3 * smaller)).all(axis=2) & (cells["key"][others] == keys)
    # Of two equal neighbours, the earlier is the better.
    better = cells["score"][others] + (_AROUND < 0) > cells["score"][:, None]
    support = (cells["total"][others] * near).sum(axis=1) - np.maximum(cells["score"], 0)
    found["strength"] = cells["score"] + (support * model.grouping.support >> 8)
    found["first_score"], found["leaf"] = first_scores(model, found), cells["leaf"]
    return found[~(near & better).any(axis=1) & (found["strength"] >= model.proposing.least)]


def first_scores(model: Hybrid, proposals: Proposals) -> NDArray[np.int64]:
    rule = model.proposing
    return (proposals["strength"] * rule.gain >> 8).clip(-rule.most, rule.most)


def as_proposals(model: Hybrid, windows: States) -> Proposals:
    """With no strength."""
    return _at(model, _places(windows), windows["size"])


def windows_of(model: Hybrid, proposals: Proposals) -> States:
    place = proposals["window"]
    octave, y, x = place >> 28, place >> 14 & 0x3FFF, place & 0x3FFF
    return start_windows(model, octave, proposals["size"], x, y)


def _at(model: Hybrid, places: NDArray[np.int64], sizes: NDArray[np.int64]) -> Proposals:
    found = np.zeros(len(places), PROPOSAL)
    found["place"], found["window"], found["size"] = places, places, sizes
    windows, octaves = windows_of(model, found), places[:, None] >> 28
    # A pixel's centre lies half a pixel past its index.
    found["extent"][:, :2] = (centres_of(windows) << octaves + FRACTION_BITS) + 8
    found["extent"][:, 2:] = np.minimum(all_box_sides(model.window)[sizes] << octaves, MOST_SIDE)
    return found


def _places(windows: States) -> NDArray[np.int64]:
    return windows["octave"] << 28 | windows["y"] << 14 | windows["x"]


def _cells(model: Hybrid, hits: States) -> NDArray[np.void]:
    cells, (x, y) = np.zeros(len(hits), _CELL), (centres_of(hits) // model.proposing.cell).T
    cells["key"] = (hits["octave"] * _ROW + y) * _ROW + x
    cells["score"] = hit_scores(model, hits).clip(-MAX_SCORE, MAX_SCORE)
    cells["total"], cells["place"] = np.maximum(cells["score"], 0), _places(hits)
    cells["size"], cells["leaf"] = hits["size"], hits["branch"]
    return _merged(cells)


def _merged(cells: NDArray[np.void]) -> NDArray[np.void]:
    """The best of each key, with the total of them all, by rising key."""
    order = np.lexsort(
        [cells["leaf"], cells["size"], cells["place"], -cells["score"], cells["key"]]
    )
    firsts = np.unique(cells["key"][order], return_index=True)[1]
    best = cells[order[firsts]]
    if len(best):
        best["total"] = np.minimum(np.add.reduceat(cells["total"][order], firsts), _MOST_TOTAL)
    return best
