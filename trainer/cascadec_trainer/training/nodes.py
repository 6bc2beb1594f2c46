"""Adding nodes to a chain, for as long as its samples last."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import msgspec
import numpy as np

from cascadec_core.model.truncation import count_nodes
from cascadec_core.steps import Chain, Step
from cascadec_trainer.learning.learner import FeatureSpace, Learner, Stage
from cascadec_trainer.sampling.sampler import Key
from cascadec_trainer.sampling.samples import Samples

_FEWEST_NEGATIVES = 20  # with fewer, a node would only learn them by heart
_FEWEST_POSITIVES = 20
_JOB_SECONDS = 20.0  # after which a job on a cluster begins no further node


class PartialCascade(msgspec.Struct, frozen=True):
    """A path from the root, and what is known of it."""

    steps: Chain = ()
    pass_rate: float = 1.0  # of false windows
    recall: float = 1.0  # of single windows on the objects
    mined_at: int = -1  # the node before which mining last ran out of sheets
    why: str = ""  # it stopped

    @property
    def nodes(self) -> int:
        return count_nodes(self.steps)


@dataclass(frozen=True)
class Schedule:
    """What happens before which node, counted from the root, and how many samples there are."""

    positives: int
    negatives: int
    sheets: int  # the most that one round of mining scans
    false_goal: float = 0.0  # a chain is done once no more than this share of windows pass
    moves: Mapping[int, int] = field(default_factory=dict)  # how many trees each has
    normalisers: Mapping[int, tuple[Step, ...]] = field(default_factory=dict)

    def why_done(self, cascade: PartialCascade, nodes: int) -> str:
        if cascade.nodes >= nodes:
            return f"it reached the limit of {nodes} nodes"
        return "it reached the false-positive goal" if cascade.pass_rate <= self.false_goal else ""

    def changes_window(self, node: int) -> bool:
        """Whether steps come before the node, which make the samples so far useless."""
        return node in self.moves or bool(self.normalisers.get(node))

    def wants_mining(self, cascade: PartialCascade, negatives: Samples) -> bool:
        """Once half are gone, but seldom when mining has become costly."""
        resting = cascade.mined_at >= 0 and cascade.nodes < cascade.mined_at * 5 // 4 + 1
        scarce = 2 * len(negatives) <= self.negatives
        return len(negatives) < _FEWEST_NEGATIVES or (scarce and not resting)


def why_starved(positives: Samples, negatives: Samples) -> str:
    if len(negatives) < _FEWEST_NEGATIVES:
        return "the backgrounds have no false windows left"
    if np.count_nonzero(~positives.held) < _FEWEST_POSITIVES:
        return "too few of the objects are still accepted"
    return ""


def node_rng(key: Key, node: int) -> np.random.Generator:
    return np.random.default_rng([*key, node, 0])


@dataclass(frozen=True)
class NodeJob:
    """Every node is seeded by its place, so it does not matter where a job ends."""

    space: FeatureSpace
    learner: Learner
    schedule: Schedule
    key: Key
    nodes: int  # the most from the root

    def run_on_cluster(
        self, cascade: PartialCascade, pos: Samples, neg: Samples, rng: np.random.Generator
    ) -> tuple[PartialCascade, Samples, Samples]:
        """Several nodes, since samples take a while to send. They come back without their cells."""
        plan, end = self.schedule, time.monotonic() + _JOB_SECONDS
        while True:
            cascade, pos, neg = self.add_node(cascade, pos, neg, rng)
            if (
                time.monotonic() >= end
                or plan.why_done(cascade, self.nodes)
                or plan.changes_window(cascade.nodes)
                or plan.wants_mining(cascade, neg)
                or why_starved(pos, neg)
            ):
                return cascade, replace(pos, cells=pos.cells[:0]), replace(neg, cells=neg.cells[:0])
            rng = node_rng(self.key, cascade.nodes)

    def add_node(
        self, cascade: PartialCascade, pos: Samples, neg: Samples, rng: np.random.Generator
    ) -> tuple[PartialCascade, Samples, Samples]:
        stage = Stage(pos, neg, cascade.nodes, cascade.pass_rate)
        learned = self.learner.learn(self.space, stage, rng)
        true, false = learned.positive_scores, learned.negative_scores
        kept, passed = true >= learned.node.threshold, false >= learned.node.threshold
        cascade = msgspec.structs.replace(
            cascade,
            steps=(*cascade.steps, learned.node),
            pass_rate=cascade.pass_rate * max(1, int(passed.sum())) / len(passed),
            recall=cascade.recall * float(kept.mean()),
        )
        return cascade, replace(pos, score=true)[kept], replace(neg, score=false)[passed]
