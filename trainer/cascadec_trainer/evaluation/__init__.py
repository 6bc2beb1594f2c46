"""Scoring detections against labelled boxes."""

from cascadec_trainer.evaluation.alignment import Alignment
from cascadec_trainer.evaluation.curve import Curve, FalseHit, Outcome, Point
from cascadec_trainer.evaluation.matching import Found, evaluate

__all__ = ["Alignment", "Curve", "FalseHit", "Found", "Outcome", "Point", "evaluate"]
