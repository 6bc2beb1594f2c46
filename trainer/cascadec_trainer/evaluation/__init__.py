"""Scoring detections against labelled boxes."""

from cascadec_trainer.evaluation.alignment import Framing
from cascadec_trainer.evaluation.curve import Curve, FalseHit, Outcome, Point
from cascadec_trainer.evaluation.matching import Found, evaluate

__all__ = ["Curve", "FalseHit", "Found", "Framing", "Outcome", "Point", "evaluate"]
