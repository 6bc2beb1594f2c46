"""Hits are the windows that leaves accept. They rank in a total order."""

import numpy as np
from numpy.typing import NDArray

from cascadec_core.model.parts import Model
from cascadec_core.reference.cascade import (
    Indices,
)
from cascadec_core.steps.state import States

# Hits rank by falling score, then by these rising, which leaves no two different hits tied.
_TIE_BREAKS = ("octave", "y", "x", "size", "branch", "anchor_y", "anchor_x")


def ranking(model: Model, hits: States) -> Indices:
    """The best first."""
    keys = [hits[field] for field in reversed(_TIE_BREAKS)]
    return np.lexsort([*keys, -hit_scores(model, hits)])


def hit_scores(model: Model, hits: States) -> NDArray[np.int64]:
    biases = np.array([branch.bias for branch in model.branches], np.int64)
    return hits["score"] + biases[hits["branch"]]


def hit_labels(model: Model, hits: States) -> NDArray[np.int64]:
    return np.array([branch.label for branch in model.branches], np.int64)[hits["branch"]]


def own_tallies(model: Model, hits: States) -> NDArray[np.int64]:
    """[hit, (count of windows, total of their positive scores)] for hits that stand alone."""
    return np.column_stack([np.ones(len(hits), np.int64), np.maximum(hit_scores(model, hits), 0)])
