"""A label's precision and recall, and their summary as COCO's average precision."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cascadec_trainer.evaluation.coco_matching import EXCUSED, Matched

_MOST_DETECTIONS = 100  # of one label in one image, that COCO's average precision counts
_RECALLS = np.linspace(0, 1, 101)

Counts = int | NDArray[np.float64] | NDArray[np.intp]


@dataclass(frozen=True, slots=True)
class Tradeoff:
    """The result of keeping a label's detections that score `threshold` or more."""

    threshold: float
    precision: float | None  # None if no detection is kept
    recall: float | None  # None if there is no object
    hits: int
    false_hits: int


@dataclass(frozen=True, slots=True)
class LabelScore:
    objects: int
    ap50: float | None  # None if there is no object
    default: Tradeoff
    best: Tradeoff | None  # with the highest F1; None if no threshold finds anything


def score_label(images: Sequence[Matched], label: str, threshold: float) -> LabelScore:
    objects = sum(not box.ignore and box.label == label for each in images for box in each.truth)
    rows = []
    for image in images:
        own = (
            pair for pair in zip(image.found, image.claims, strict=True) if pair[0].label == label
        )
        rows += [
            (found.score, claim >= 0, rank < _MOST_DETECTIONS)
            for rank, (found, claim) in enumerate(own)
            if claim != EXCUSED
        ]
    rows.sort(key=lambda row: -row[0])
    scores, right, counted = np.array(rows, np.float64).reshape(-1, 3).T

    def at(least: float) -> Tradeoff:
        kept = right[scores >= least]
        hits, count = int(kept.sum()), len(kept)
        precision, recall = (hits / whole if whole else None for whole in (count, objects))
        return Tradeoff(least, precision, recall, hits, count - hits)

    best = None
    if right.any():
        ends = np.flatnonzero(np.append(scores[1:] < scores[:-1], True))  # ties are kept together
        best = at(rows[ends[f1(right.cumsum()[ends], ends + 1, objects).argmax()]][0])
    ap50 = _average_precision(right[counted > 0], objects) if objects else None
    return LabelScore(objects, ap50, at(threshold), best)


def f1(hits: Counts, detections: Counts, objects: int) -> NDArray[np.float64]:
    """The harmonic mean of precision and recall."""
    return 2 * hits / np.maximum(1, detections + objects)


def _average_precision(right: NDArray[np.float64], objects: int) -> float:
    """The mean, over 101 recalls, of the best precision at that recall or more."""
    hits = right.cumsum()
    precisions = np.append(hits / np.arange(1, len(hits) + 1), 0)
    envelope = np.maximum.accumulate(precisions[::-1])[::-1]
    return float(envelope[np.searchsorted(hits / objects, _RECALLS)].mean())
