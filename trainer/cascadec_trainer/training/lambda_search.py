"""Choosing among the trees of several values of λ."""

import math
from collections.abc import Mapping

from cascadec_trainer.training.calibration import Trained
from cascadec_trainer.training.usage import measure_usage

_RECALL_SLACK = 0.02  # that a cheaper tree may give up and still be the best
_COSTED_IMAGES = 50


def best_tree(trees: Mapping[float, Trained], held_objects: int) -> Trained:
    """The cheapest tree among those whose recall is near the best."""
    if len(trees) == 1:
        return next(iter(trees.values()))
    recalls = {k: t.validation.curve.at_threshold(t.model.threshold)[0] for k, t in trees.items()}
    costs = {k: _cost(trained) for k, trained in trees.items()}
    # A gap within two standard errors of the held-out objects says nothing.
    most = max(recalls.values())
    slack = max(_RECALL_SLACK, 2 * math.sqrt(2 * most * (1 - most) / max(held_objects, 1)))
    best = min((k for k in trees if recalls[k] >= most - slack), key=costs.__getitem__)
    notes = (
        f"λ {k:g}: recall {recalls[k]:.1%} at {costs[k]:.1f} features a window"
        + (" (chosen)" if k == best else "")
        for k in trees
    )
    return trees[best].noted(*notes)


def _cost(trained: Trained) -> float:
    images = (image.load() for image in trained.validation.images[:_COSTED_IMAGES])
    return measure_usage(trained.model, images).features_a_window
