"""Deciding which detections found an object, and which are false."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cascadec_core.errors import CascadecError
from cascadec_core.reference.boxes import Detection
from cascadec_trainer.datasets.records import Box
from cascadec_trainer.evaluation.alignment import (
    Alignment,
    Squares,
    aligned,
    as_squares,
    overlap,
    typical_alignment,
)
from cascadec_trainer.evaluation.curve import Curve, FalseHit, Outcome

HIT = 0.5  # the least intersection over union that finds an object
_NEAR = 0.25  # pairs that overlap by more than this show the detector's alignment
_INSIDE = 0.5  # the share of a detection that an ignored box must cover to excuse it


@dataclass(frozen=True, slots=True)
class Found:
    x: float
    y: float
    w: float
    h: float
    score: float
    label: str = ""

    @classmethod
    def of(cls, detection: Detection, label: str = "") -> "Found":
        return cls(*detection.rectangle, detection.score, label)


@dataclass(frozen=True)
class _Scene:
    """One image's boxes as arrays. Rectangles are rows of x, y, w, h."""

    found: Sequence[Found]
    true_rectangles: NDArray[np.float64]
    found_rectangles: NDArray[np.float64]
    ignored: NDArray[np.bool_]
    comparable: NDArray[np.bool_]  # [detection, true box]: their labels do not differ

    def overlaps(self, alignment: Alignment) -> NDArray[np.float64]:
        found = aligned(as_squares(self.found_rectangles), alignment)
        return overlap(found[:, None], as_squares(self.true_rectangles)) * self.comparable


def evaluate(truth: Sequence[Sequence[Box]], found: Sequence[Sequence[Found]]) -> Curve:
    """Scores detections, given as one entry an image on both sides.

    From the highest score down, each detection claims the free object that it overlaps most.
    One that claims none is a false hit, unless it lies on an ignored box. Labels must agree
    where both sides have one.
    """
    if len(truth) != len(found):
        raise CascadecError(f"there is truth for {len(truth)} images, detections for {len(found)}")
    scenes = [_scene(boxes, detections) for boxes, detections in zip(truth, found, strict=True)]
    alignment = typical_alignment(*_near_pairs(scenes))
    outcomes: list[Outcome] = []
    false_hits: list[FalseHit] = []
    for image, scene in enumerate(scenes):
        overlaps = scene.overlaps(alignment)
        claims = _claims(scene, overlaps)
        for index in np.flatnonzero(~scene.ignored).tolist():
            score = scene.found[claims[index]].score if index in claims else None
            outcomes.append(Outcome(image, index, score))
        false = ~_excused(scene, overlaps)
        false[list(claims.values())] = False
        false_hits += (
            FalseHit(image, i, scene.found[i].score) for i in np.flatnonzero(false).tolist()
        )
    false_hits.sort(key=lambda hit: -hit.score)
    return Curve(len(scenes), alignment, tuple(outcomes), tuple(false_hits))


def _scene(truth: Sequence[Box], found: Sequence[Found]) -> _Scene:
    true_labels = np.array([box.label for box in truth], str)
    labels = np.array([box.label for box in found], str)[:, None]
    comparable = (labels == true_labels) | (labels == "") | (true_labels == "")
    ignored = np.array([box.ignore for box in truth], bool)
    return _Scene(found, rectangles(truth), rectangles(found), ignored, comparable)


def rectangles(boxes: Sequence[Box] | Sequence[Found]) -> NDArray[np.float64]:
    """Rows of x, y, w, h."""
    rows = np.array([(box.x, box.y, box.w, box.h) for box in boxes], float).reshape(-1, 4)
    if not (sized := (rows[:, 2:] > 0).all(axis=1)).all():
        raise CascadecError(f"cannot score {boxes[int(sized.argmin())]}, which has no area")
    return rows


def shared_areas(some: NDArray[np.float64], others: NDArray[np.float64]) -> NDArray[np.float64]:
    """Of each rectangle with each of the others."""
    some = some[:, None]
    ends = np.minimum(some[..., :2] + some[..., 2:], others[:, :2] + others[:, 2:])
    return (ends - np.maximum(some[..., :2], others[:, :2])).clip(min=0).prod(axis=-1)


def _near_pairs(scenes: Sequence[_Scene]) -> tuple[Squares, Squares]:
    found, true = [np.empty((0, 4))], [np.empty((0, 4))]
    for scene in scenes:
        rows, columns = np.nonzero((scene.overlaps(Alignment()) > _NEAR) & ~scene.ignored)
        found.append(scene.found_rectangles[rows])
        true.append(scene.true_rectangles[columns])
    return as_squares(np.concatenate(found)), as_squares(np.concatenate(true))


def _claims(scene: _Scene, overlaps: NDArray[np.float64]) -> dict[int, int]:
    """For each object that was found, the detection that found it."""
    free = overlaps * ~scene.ignored
    candidates = np.flatnonzero((free >= HIT).any(axis=1)).tolist()
    claims = {}
    for detection in sorted(candidates, key=lambda index: -scene.found[index].score):
        best = int(free[detection].argmax())
        if free[detection, best] >= HIT:
            claims[best] = detection
            free[:, best] = 0
    return claims


def _excused(scene: _Scene, overlaps: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Detections that match an ignored box or lie mostly in one, as a head does in a crowd."""
    found, ignored = scene.found_rectangles, scene.true_rectangles[scene.ignored]
    inside = shared_areas(found, ignored) >= _INSIDE * found[:, 2:3] * found[:, 3:]
    matched = overlaps[:, scene.ignored] >= HIT
    return np.logical_or.reduce(matched | inside & scene.comparable[:, scene.ignored], axis=1)
