"""A last node for a cascade of trees: how much the trees propose, and how much they count."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from cascadec_core.model.parts import Hybrid
from cascadec_core.networks.layers import ONE
from cascadec_core.reference.proposing import first_scores
from cascadec_trainer.networks.setup import Setup
from cascadec_trainer.networks.validation import (
    SCORE_FLOOR,
    Tried,
    average_precision,
    validation_of,
)
from cascadec_trainer.training.calibration import Validation, default_threshold

_MOST_LOGITS = (1, 2, 3, 5)  # that the trees may add to a box's score
_FULL_AT = (25, 50, 75)  # percentiles of the strengths of the accepted, at which they add all that


def candidates(
    setup: Setup, model: Hybrid, tried: Sequence[Tried]
) -> Iterator[tuple[Hybrid, Validation]]:
    """Calibrated models: first the one that the options ask for, then ever cheaper ones."""
    model = max(_weightings(model, tried), key=lambda m: average_precision(m, _as_for(m, tried)))
    proposals = np.concatenate([each.judged.proposals for each in tried])
    false = np.sort(proposals["strength"][proposals["score"] < ONE * SCORE_FLOOR])[::-1]
    frames = sum(np.prod(each.image.size) for each in tried) / np.prod(setup.recipe.frame)
    for share in (1, 0.7, 0.5, 0.35, 0.25, 0.12, 0.06, 0):
        allowed = int(share * setup.recipe.networks.false_proposals * frames)
        least = int(false[allowed]) + 1 if allowed < len(false) else 0
        model = replace(model, proposing=replace(model.proposing, least=least))
        validation = validation_of(model, _as_for(model, tried))
        threshold = default_threshold(validation, setup.recipe.false_hits)
        yield replace(model, threshold=threshold), validation


def _weightings(model: Hybrid, tried: Sequence[Tried]) -> Iterator[Hybrid]:
    proposals = np.concatenate([each.judged.proposals for each in tried])
    accepted = proposals["strength"][proposals["score"] >= ONE * SCORE_FLOOR]
    yield model
    for full in np.percentile(accepted, _FULL_AT) if len(accepted) else ():
        for most in (ONE * logits for logits in _MOST_LOGITS):
            gain = int(np.clip(256 * most / max(full, 1), 1, 2048))
            yield replace(model, proposing=replace(model.proposing, gain=gain, most=most))


def _as_for(model: Hybrid, tried: Sequence[Tried]) -> list[Tried]:
    """From what a model found whose trees proposed everything, and added nothing to a score."""
    changed = []
    for image, judged in tried:
        kept = judged.some(judged.proposals["strength"] >= model.proposing.least)
        kept.proposals["score"] += first_scores(model, kept.proposals)
        changed.append(Tried(image, kept))
    return changed
