"""How much a hybrid's trees and its screen let through, and how much each counts in a score."""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from msgspec.structs import replace

from cascadec_core.model.parts import Hybrid
from cascadec_core.networks.extents import Integers
from cascadec_core.networks.layers import ONE
from cascadec_core.networks.patch_network import MAX_SCORE
from cascadec_core.reference.hybrid import screen_scores, screened
from cascadec_core.reference.proposing import first_scores
from cascadec_trainer.networks.setup import Setup
from cascadec_trainer.networks.validation import (
    SCORE_FLOOR,
    Tried,
    average_precision,
    validation_of,
)
from cascadec_trainer.training.calibration import Validation, default_threshold

_MOST_LOGITS = (1, 2, 3, 5)  # that the trees may add to a proposal's score
_FULL_AT = (25, 50, 75)  # percentiles of the strengths of the accepted, at which they add all that
_SHARES = (64, 112, 160, 256)


def candidates(
    setup: Setup, model: Hybrid, tried: Sequence[Tried]
) -> Iterator[tuple[Hybrid, Validation]]:
    """Calibrated models: first the one that the options ask for, then ever cheaper ones."""
    options, precision = setup.recipe.networks, partial(_precision, tried)
    model = max(_weightings(_with_share(model, _SHARES[1]), tried), key=precision)
    model = max((_with_share(model, share) for share in _SHARES), key=precision)
    proposals = np.concatenate([each.judged.proposals for each in tried])
    false = proposals[proposals["score"] < ONE * SCORE_FLOOR]
    false["first_score"] = first_scores(model, false)
    frames = sum(np.prod(each.image.size) for each in tried) / np.prod(setup.recipe.frame)
    for share in (1, 0.7, 0.5, 0.35, 0.25, 0.12, 0.06, 0):
        weakest = _least(false["strength"], share * options.false_proposals * frames, 0)
        scores = screen_scores(false[false["strength"] >= weakest])
        least = min(_least(scores, share * options.false_passes * frames, -MAX_SCORE), MAX_SCORE)
        model = replace(
            model,
            proposing=replace(model.proposing, least=weakest),
            screen=replace(model.screen, least=least),
        )
        validation = validation_of(model, _as_for(model, tried))
        threshold = default_threshold(validation, setup.recipe.false_hits)
        yield replace(model, threshold=threshold), validation


def _least(values: Integers, allowed: float, lowest: int) -> int:
    """That only so many of the values reach."""
    return int(np.sort(values)[::-1][int(allowed)]) + 1 if allowed < len(values) else lowest


def _with_share(model: Hybrid, share: int) -> Hybrid:
    return replace(model, screen=replace(model.screen, share=share))


def _precision(tried: Sequence[Tried], model: Hybrid) -> float:
    return average_precision(model, _as_for(model, tried))


def _weightings(model: Hybrid, tried: Sequence[Tried]) -> Iterator[Hybrid]:
    """The trees always count: even where the last node gains nothing by them, the screen does."""
    proposals = np.concatenate([each.judged.proposals for each in tried])
    accepted = proposals["strength"][proposals["score"] >= ONE * SCORE_FLOOR]
    fulls = np.percentile(accepted if len(accepted) else [1], _FULL_AT)
    for full, logits in itertools.product(fulls, _MOST_LOGITS):
        gain = int(np.clip(256 * ONE * logits / max(full, 1), 1, 2048))
        yield replace(model, proposing=replace(model.proposing, gain=gain, most=ONE * logits))


def _as_for(model: Hybrid, tried: Sequence[Tried]) -> list[Tried]:
    """From what a model found in which everything reached the last node, and only that scored."""
    changed = []
    for image, judged in tried:
        kept = judged.some(judged.proposals["strength"] >= model.proposing.least)
        kept.proposals["first_score"] = first_scores(model, kept.proposals)
        kept = kept.some(screen_scores(kept.proposals) >= model.screen.least)
        kept.proposals["score"] += screened(model, kept.proposals)["first_score"]
        changed.append(Tried(image, kept))
    return changed
