"""Scores that can be compared with other detectors', and the mistakes behind them."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from cascadec_trainer.evaluation.coco_matching import FALSE, LabelledImage, Matched, match
from cascadec_trainer.evaluation.mistakes import Mistake, false_hit_of, mistakes_of
from cascadec_trainer.evaluation.precision import LabelScore, score_label

_MOST_BELOW = 16


@dataclass(frozen=True)
class Confusion:
    """`counts[true][detected]`. A last column holds the misses, and a last row the false hits."""

    labels: tuple[str, ...]
    counts: list[list[int]]


@dataclass(frozen=True)
class Scores:
    """All but `ap50` and each label's best are at `threshold`."""

    threshold: float
    least_size: float
    ap50: float | None  # the mean over the labels that have objects; None if none has
    labels: dict[str, LabelScore]
    confusion: Confusion
    misses: list[Mistake]  # first those that no threshold finds, then by rising score
    false_hits: list[Mistake]  # highest score first
    false_below: list[Mistake]  # the first few false hits that a lower threshold would add
    hit_scores: list[float]  # at any threshold


def score(
    images: Sequence[LabelledImage], labels: Sequence[str], threshold: float, least_size: float = 0
) -> Scores:
    """Scores the detections of `labels`. Objects with other labels only explain false hits.

    `least_size` is the square root of the area of the smallest box that the model looks for.
    """
    matched = [
        match(LabelledImage(i.file, i.truth, [each for each in i.found if each.label in labels]))
        for i in images
    ]
    by_label = {label: score_label(matched, label, threshold) for label in labels}
    misses, false_hits, hit_scores = [], [], []
    for index, image in enumerate(matched):
        missed, false = mistakes_of(image, index, by_label, threshold, least_size)
        misses += missed
        false_hits += false
        claimed = zip(image.found, image.claims, strict=True)
        hit_scores += [each.score for each, claim in claimed if claim >= 0]
    misses.sort(key=_score)
    false_hits.sort(key=_score, reverse=True)
    precisions = [each.ap50 for each in by_label.values() if each.ap50 is not None]
    ap50 = fmean(precisions) if precisions else None
    confusion = _confusion(by_label, misses, false_hits)
    below = _false_below(matched, threshold)
    return Scores(
        threshold, least_size, ap50, by_label, confusion, misses, false_hits, below, hit_scores
    )


def _false_below(images: list[Matched], threshold: float) -> list[Mistake]:
    below = (
        (index, found)
        for index, image in enumerate(images)
        for found, claim in zip(image.found, image.claims, strict=True)
        if claim == FALSE and found.score < threshold
    )
    highest = heapq.nlargest(_MOST_BELOW, below, key=lambda pair: pair[1].score)
    return [false_hit_of(images[index], index, found) for index, found in highest]


def _score(mistake: Mistake) -> float:
    return -math.inf if mistake.score is None else mistake.score


def _confusion(
    by_label: dict[str, LabelScore], misses: list[Mistake], false_hits: list[Mistake]
) -> Confusion:
    places = {label: place for place, label in enumerate(by_label)}
    counts = [[0] * (len(places) + 1) for _ in range(len(places) + 1)]
    for label, place in places.items():
        counts[place][place] = by_label[label].default.hits
    for miss in misses:
        taken_for = miss.partner if miss.cause == "wrong label" else None
        counts[places[miss.box.label]][places[taken_for.label] if taken_for else -1] += 1
    for hit in false_hits:
        counts[-1][places[hit.box.label]] += hit.cause != "wrong label"
    return Confusion(tuple(places), counts)
