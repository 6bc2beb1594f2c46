"""Fitting a crowd's hits into the room that the C has, whatever their order."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cascadec_core.model.hit_buffer import BOX_GRAIN, FINEST_GRAIN, hit_buffer_for
from cascadec_core.model.parts import Model
from cascadec_core.reference.cascade import (
    Indices,
)
from cascadec_core.reference.hits import hit_labels, own_tallies, ranking
from cascadec_core.steps.state import STATE, States, centres_of, joined_states

_MOST_TALLY = (255, (1 << 23) - 1)


class Pool(NamedTuple):
    hits: States  # the best first
    tallies: NDArray[np.int64]  # as `own_tallies`, summed over the windows that a hit stands for
    grain: int  # 0 if each hit stands for itself alone


def pool(model: Model, batches: Iterable[States], capacity: int) -> Pool:
    """All the hits if they fit, or else the best of each bin, with the finest bins that fit.

    Pooling some hits early gives the same result, and is done only to bound the memory.
    """
    hits = [np.empty(0, STATE)]
    tallies, grain, count = [own_tallies(model, hits[0])], 0, 0
    for batch in batches:
        hits.append(batch)
        tallies.append(own_tallies(model, batch))
        count += len(batch)
        if count > 2 * capacity:
            kept = _fit(model, joined_states(hits), np.vstack(tallies), grain, capacity)
            hits, tallies, grain, count = [kept.hits], [kept.tallies], kept.grain, len(kept.hits)
    return _fit(model, joined_states(hits), np.vstack(tallies), grain, capacity)


def _fit(model: Model, hits: States, tallies: NDArray[np.int64], grain: int, capacity: int) -> Pool:
    order = ranking(model, hits)
    kept = Pool(hits[order], tallies[order], 0)
    if grain:
        kept = _in_bins(model, kept, grain)
    while len(kept.hits) > capacity:
        kept = _in_bins(model, kept, max(kept.grain + 1, FINEST_GRAIN))
    return kept


def _in_bins(model: Model, kept: Pool, grain: int) -> Pool:
    best = _best_in_bin(model, kept.hits, grain)
    tallies = np.zeros_like(kept.tallies)
    np.add.at(tallies, best, kept.tallies)
    left = np.unique(best)
    return Pool(kept.hits[left], np.minimum(tallies[left], _MOST_TALLY), grain)


def pose_sources(model: Model, kept: Pool) -> Indices:
    """For each hit, the one whose pose stands for its own, which spares the C most estimates.

    That is itself, unless `voters` windows of better hits share its bin of a box's size, and then
    the best of those.
    """
    best = _best_in_bin(model, kept.hits, BOX_GRAIN)
    sources, windows = np.arange(len(best)), np.zeros(len(best), np.int64)
    for hit, first in enumerate(best.tolist()):
        if windows[first] >= model.grouping.voters:
            sources[hit] = first
        windows[first] += kept.tallies[hit, 0]
    return sources


def _best_in_bin(model: Model, hits: States, grain: int) -> Indices:
    """For each of the ranked hits, the best one of its label, octave and bin."""
    places = centres_of(hits) * hit_buffer_for(model).bin_scales >> (grain // 2, (grain + 1) // 2)
    bins = np.column_stack([hits["octave"], hit_labels(model, hits), places])
    _, firsts, bin_of = np.unique(bins, axis=0, return_index=True, return_inverse=True)
    return firsts[bin_of.ravel()]
