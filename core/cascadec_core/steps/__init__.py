"""The kinds of step that a window goes through. Each has a file, which is its definition."""

from typing import get_args

from cascadec_core.steps.base import BaseStep, Reads
from cascadec_core.steps.contrast import Contrast
from cascadec_core.steps.move import Move
from cascadec_core.steps.node import Node
from cascadec_core.steps.state import PLAIN_NORM
from cascadec_core.steps.steer import Steer
from cascadec_core.steps.trees import Feature, Tree
from cascadec_core.steps.variance import Variance

Step = Node | Move | Contrast | Variance | Steer
Chain = tuple[Step, ...]
KINDS: tuple[type[BaseStep], ...] = get_args(Step)

__all__ = [
    "KINDS",
    "PLAIN_NORM",
    "Chain",
    "Contrast",
    "Feature",
    "Move",
    "Node",
    "Reads",
    "Steer",
    "Step",
    "Tree",
    "Variance",
]
