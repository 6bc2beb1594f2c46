"""Each miss and false hit at a threshold, with its cause."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from cascadec_trainer.datasets.records import Box
from cascadec_trainer.evaluation.coco_matching import FALSE, Matched, overlaps
from cascadec_trainer.evaluation.matching import HIT, Found

Mask = NDArray[np.bool_]
Cause = Literal[
    "wrong label",  # both a miss and a false hit, as is the next
    "badly placed",
    "too small",  # misses
    "low score",
    "not detected",
    "duplicate",  # false hits
    "other object",
    "background",
]

_NEAR = 0.1  # a detection that overlaps an object by this much was drawn to it


@dataclass(frozen=True, slots=True)
class Place:
    label: str
    x: float
    y: float
    w: float
    h: float

    @classmethod
    def of(cls, box: Box | Found) -> "Place":
        return cls(box.label, box.x, box.y, box.w, box.h)

    @property
    def size(self) -> float:
        return math.sqrt(self.w * self.h)


@dataclass(frozen=True, slots=True)
class Mistake:
    file: str
    image: int  # its place among the images that were scored
    box: Place
    score: float | None  # for a miss, of the detection that finds it at a lower threshold
    cause: Cause
    partner: Place | None = (
        None  # the detection on a missed object, or the object under a false hit
    )


def mistakes_of(
    image: Matched, index: int, labels: Collection[str], threshold: float, least_size: float
) -> tuple[list[Mistake], list[Mistake]]:
    """The misses and the false hits. Objects with other labels than `labels` are not missed."""
    truth = image.truth
    claimed = list(zip(image.found, image.claims, strict=True))
    scores = {claim: found.score for found, claim in claimed if claim >= 0}
    false = [found for found, claim in claimed if claim == FALSE and found.score >= threshold]
    objects = np.array([not box.ignore for box in truth], bool)
    wanted = objects & np.array([box.label in labels for box in truth], bool)
    missed = wanted & np.array(
        [n not in scores or scores[n] < threshold for n in range(len(truth))], bool
    )
    overlap = overlaps(false, truth) * objects
    true_labels = np.array([box.label for box in truth], str)
    same = np.array([found.label for found in false], str)[:, None] == true_labels

    # A false hit and a miss that are one mistake are paired, each once at most.
    free, causes = missed.copy(), dict[int, tuple[Cause, int]]()
    pairings: list[tuple[Cause, Mask, float]] = [
        ("wrong label", ~same, HIT),
        ("badly placed", same, _NEAR),
    ]
    for cause, allowed, least in pairings:
        for row in range(len(false)):
            if row in causes:
                continue
            if (best := _best(overlap[row], allowed[row] & free, least)) is not None:
                causes[row], free[best] = (cause, best), False
    partners = {column: (cause, Place.of(false[row])) for row, (cause, column) in causes.items()}

    false_hits = [
        _false_hit(image, index, found, *(causes.get(row) or _unpaired(overlap[row], same[row])))
        for row, found in enumerate(false)
    ]
    misses = []
    for column in np.flatnonzero(missed).tolist():
        box, score = Place.of(truth[column]), scores.get(column)
        cause, partner = partners.get(column, ("not detected", None))
        if cause != "wrong label" and box.size < least_size:
            cause = "too small"
        elif partner is None and score is not None:
            cause = "low score"
        misses.append(Mistake(image.file, index, box, score, cause, partner))
    return misses, false_hits


def false_hit_of(image: Matched, index: int, found: Found) -> Mistake:
    """A false detection by itself, as it would be if it stood for no miss."""
    overlap = overlaps([found], image.truth)[0] * [not box.ignore for box in image.truth]
    same = np.array([box.label == found.label for box in image.truth], bool)
    return _false_hit(image, index, found, *_unpaired(overlap, same))


def _false_hit(image: Matched, index: int, found: Found, cause: Cause, on: int | None) -> Mistake:
    partner = None if on is None else Place.of(image.truth[on])
    return Mistake(image.file, index, Place.of(found), found.score, cause, partner)


def _unpaired(overlap: NDArray[np.float64], same: Mask) -> tuple[Cause, int | None]:
    """Why a false hit that stands for no miss is there, and the object that it is on."""
    if (best := _best(overlap, ~same, HIT)) is not None:
        return "other object", best
    if (best := _best(overlap, same, _NEAR)) is not None:
        return "duplicate", best
    return "background", None


def _best(overlap: NDArray[np.float64], allowed: Mask, least: float) -> int | None:
    candidates = overlap * allowed
    return int(candidates.argmax()) if candidates.max(initial=0) >= least else None
