"""Choosing among the trees of a sweep of λ."""

import math
from collections.abc import Mapping

from cascadec_trainer.training.calibration import Trained
from cascadec_trainer.training.usage import measure_usage

_RECALL_SLACK = 0.02  # that a cheaper tree may give up and still be the best
_COSTED_TRIALS = 50


def best_tree(sweep: Mapping[float, Trained], held_objects: int) -> Trained:
    """The cheapest tree among those whose recall is near the best."""
    if len(sweep) == 1:
        return next(iter(sweep.values()))
    recalls = {k: t.validation.curve.at_threshold(t.model.threshold)[0] for k, t in sweep.items()}
    costs = {k: _cost(trained) for k, trained in sweep.items()}
    # A gap within two standard errors of the held-out objects says nothing.
    most = max(recalls.values())
    slack = max(_RECALL_SLACK, 2 * math.sqrt(2 * most * (1 - most) / max(held_objects, 1)))
    best = min((k for k in sweep if recalls[k] >= most - slack), key=costs.__getitem__)
    notes = (
        f"λ {k:g}: recall {recalls[k]:.1%} at {costs[k]:.1f} features a window"
        + (" (chosen)" if k == best else "")
        for k in sweep
    )
    return sweep[best].noted(*notes)


def _cost(trained: Trained) -> float:
    images = (trial.load() for trial in trained.validation.trials[:_COSTED_TRIALS])
    return measure_usage(trained.model, images).features_a_window
