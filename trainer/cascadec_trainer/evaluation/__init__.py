"""Scoring detections against labelled boxes."""

from cascadec_trainer.evaluation.alignment import Alignment
from cascadec_trainer.evaluation.coco_matching import LabelledImage
from cascadec_trainer.evaluation.curve import Curve, FalseHit, Outcome, Point
from cascadec_trainer.evaluation.diagnosis import Finding, diagnose
from cascadec_trainer.evaluation.matching import Found, evaluate
from cascadec_trainer.evaluation.mistakes import Mistake
from cascadec_trainer.evaluation.precision import LabelScore, Tradeoff
from cascadec_trainer.evaluation.scores import Confusion, Scores, score

__all__ = [
    "Alignment",
    "Confusion",
    "Curve",
    "FalseHit",
    "Finding",
    "Found",
    "LabelScore",
    "LabelledImage",
    "Mistake",
    "Outcome",
    "Point",
    "Scores",
    "Tradeoff",
    "diagnose",
    "evaluate",
    "score",
]
