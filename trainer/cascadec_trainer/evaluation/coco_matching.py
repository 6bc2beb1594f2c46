"""Matching detections with objects by COCO's rules, which take boxes as they are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cascadec_trainer.datasets.records import Box
from cascadec_trainer.evaluation.matching import HIT, Found, rectangles, shared_areas

FALSE, EXCUSED = -1, -2  # what a detection claims if it claims no object


@dataclass(frozen=True)
class LabelledImage:
    """An image's labelled boxes, and all that a model detects in it, at any score."""

    file: str
    truth: Sequence[Box]
    found: Sequence[Found]


@dataclass(frozen=True)
class Matched:
    file: str
    truth: Sequence[Box]
    found: Sequence[Found]  # highest score first
    claims: list[int]  # of each detection: an index into `truth`, FALSE or EXCUSED


def match(image: LabelledImage) -> Matched:
    """From the top score down, a detection claims the free object of its label that it fits best.

    An ignored box is a crowd: it excuses the detections of its label that lie half inside it and
    claim no object. With no label, it does so for every label.
    """
    found = sorted(image.found, key=lambda each: -each.score)
    ignored = np.array([box.ignore for box in image.truth], bool)
    true_labels = np.array([box.label for box in image.truth], str)
    same = np.array([each.label for each in found], str)[:, None] == true_labels
    boxes = rectangles(found)
    inside = shared_areas(boxes, rectangles(image.truth)[ignored]) / _areas(boxes)[:, None]
    excused = ((inside >= HIT) & (same | (true_labels == ""))[:, ignored]).any(axis=1)
    claims = np.where(excused, EXCUSED, FALSE).tolist()
    free = overlaps(found, image.truth) * (same & ~ignored)
    for detection in np.flatnonzero((free >= HIT).any(axis=1)).tolist():
        best = len(image.truth) - 1 - int(free[detection, ::-1].argmax())  # a tie goes to the last
        if free[detection, best] >= HIT:
            claims[detection] = best
            free[:, best] = 0
    return Matched(image.file, image.truth, found, claims)


def overlaps(found: Sequence[Found], truth: Sequence[Box]) -> NDArray[np.float64]:
    """[detection, true box]: intersection over union."""
    a, b = rectangles(found), rectangles(truth)
    shared = shared_areas(a, b)
    return shared / (_areas(a)[:, None] + _areas(b) - shared)


def _areas(boxes: NDArray[np.float64]) -> NDArray[np.float64]:
    return boxes[:, 2] * boxes[:, 3]
