"""Recall against false positives, as the score threshold falls."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cascadec_trainer.evaluation.alignment import Alignment

_TABLE_RATES = (0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2)  # false positives an image


@dataclass(frozen=True, slots=True)
class Outcome:
    """What became of the object `truth[image][index]`."""

    image: int
    index: int
    score: float | None  # of the detection that found it; None if none did


@dataclass(frozen=True, slots=True)
class FalseHit:
    """The detection `found[image][index]`, which is on no object or on one already found."""

    image: int
    index: int
    score: float


@dataclass(frozen=True, slots=True)
class Point:
    """The result of keeping the detections that score `threshold` or more."""

    threshold: float
    recall: float
    false_positives: int
    per_image: float  # false positives


@dataclass(frozen=True)
class Curve:
    images: int
    alignment: Alignment
    outcomes: tuple[Outcome, ...]  # one for each object that is not ignored, in the truth's order
    false_hits: tuple[FalseHit, ...]  # highest score first

    @property
    def objects(self) -> int:
        return len(self.outcomes)

    def at_threshold(self, score: float) -> tuple[float, int]:
        """The recall and the false positives of the detections that score this or more."""
        hits, false = (len(s) - int(s.searchsorted(score)) for s in (self._hits, self._false))
        return hits / max(1, self.objects), false

    def threshold_at(self, false_positives: float) -> float:
        """The lowest detection's score that lets through no more false positives than this.

        If even the top score lets through more, it is one above the top score. With no
        detections it is 0.
        """
        allowed = max(0, math.floor(min(false_positives, len(self._false))))
        barred = self._false[-1 - allowed] if allowed < len(self._false) else -math.inf
        index = self._scores.searchsorted(barred, side="right")
        if index < len(self._scores):
            return float(self._scores[index])
        return float(barred) + 1 if len(self._scores) else 0.0

    def recall_at(self, false_positives: float) -> float:
        return self.at_threshold(self.threshold_at(false_positives))[0]

    def table(self, rates: Iterable[float] = _TABLE_RATES) -> list[Point]:
        """The distinct points at these numbers of false positives an image, highest first."""
        # Rounded, because 0.29 * 100 falls just short of 29.
        thresholds = {self.threshold_at(round(rate * self.images, 6)) for rate in rates}
        return [self._point(threshold) for threshold in sorted(thresholds, reverse=True)]

    def misses(self, threshold: float) -> list[Outcome]:
        """The objects lost at a threshold: first those never found, then by rising score."""
        lost = (o for o in self.outcomes if o.score is None or o.score < threshold)
        return sorted(lost, key=lambda o: -math.inf if o.score is None else o.score)

    def _point(self, threshold: float) -> Point:
        recall, false = self.at_threshold(threshold)
        return Point(threshold, recall, false, false / max(1, self.images))

    @cached_property
    def _hits(self) -> NDArray[np.float64]:
        return np.sort(np.array([o.score for o in self.outcomes if o.score is not None], float))

    @cached_property
    def _false(self) -> NDArray[np.float64]:
        return np.sort(np.array([hit.score for hit in self.false_hits], float))

    @cached_property
    def _scores(self) -> NDArray[np.float64]:
        return np.union1d(self._hits, self._false)
