"""What every learner of nodes is given, and what it returns."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from cascadec_core.model.parts import Model
from cascadec_core.steps import Node
from cascadec_trainer.features.family import Candidates
from cascadec_trainer.parallel.workers import Workers
from cascadec_trainer.sampling.samples import Ints, Samples


@dataclass(frozen=True)
class FeatureSpace:
    """The features that a learner may choose from, and the threads that it may use."""

    skeleton: Model  # pyramid and window
    pools: tuple[Candidates, ...]
    workers: Workers


@dataclass(frozen=True)
class Stage:
    """What one node is learned from: the samples that passed every node before it."""

    positives: Samples
    negatives: Samples
    index: int  # how many nodes lie between the root and this one
    pass_rate: float  # the share of all false windows that get this far


@dataclass(frozen=True)
class Learned:
    node: Node
    positive_scores: Ints  # after the node, rejected or not
    negative_scores: Ints


class Learner(Protocol):
    def learn(self, space: FeatureSpace, stage: Stage, rng: np.random.Generator) -> Learned: ...
