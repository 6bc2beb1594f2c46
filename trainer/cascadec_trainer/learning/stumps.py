"""Nodes of stumps, which grow until they meet a detection rate and a false-positive rate."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from cascadec_core.steps import Node, Tree
from cascadec_trainer.features.family import Candidates
from cascadec_trainer.learning.binning import Columns, bin_features
from cascadec_trainer.learning.learner import FeatureSpace, Learned, Stage
from cascadec_trainer.sampling.samples import Ints, Samples, joined, outputs

T = TypeVar("T")

CACHE_BYTES = 256 << 20  # what a learner remembers of a node's features, unless told how many
BATCH = 2048  # features; fixed, so that the model does not depend on the cores


@dataclass(frozen=True)
class Batch:
    """Features that one thread works on."""

    candidates: Candidates
    thresholds: NDArray[np.int32]  # as Binned.thresholds

    def stump(self, feature: int, cut: int, above: bool, vote: int) -> Tree:
        """A stump that gives `vote` to what lies on one side of a threshold, and else 0."""
        threshold = int(self.thresholds[feature, cut])
        leaves = (0, vote) if above else (vote, 0)
        return Tree((self.candidates.feature(feature),), (threshold,), leaves)


@dataclass(frozen=True)
class StumpProblem:
    """The samples and features that a node's stumps are chosen from."""

    space: FeatureSpace
    samples: Samples  # the positives, then the negatives
    positives: int
    candidates: list[Candidates]

    @property
    def negatives(self) -> int:
        return len(self.samples) - self.positives

    def remember(self, digest: Callable[[NDArray[np.uint8]], T]) -> tuple[list[Batch], list[T]]:
        """Bins each batch of features, and keeps only what `digest` makes of the bins."""

        columns = Columns.of(self.samples, *self.candidates)

        def work(candidates: Candidates) -> tuple[Batch, T]:
            binned = bin_features(candidates, columns)
            return Batch(candidates, binned.thresholds), digest(binned.bins)

        done = self.space.workers.map(work, self.candidates)
        return [batch for batch, _ in done], [kept for _, kept in done]

    def votes(self, stump: Tree) -> Ints:
        return outputs(self.space.skeleton, [stump], self.samples)[:, 0]


def prepare(
    space: FeatureSpace,
    positives: Samples,
    negatives: Samples,
    tries: int,
    rng: np.random.Generator,
) -> StumpProblem:
    """The samples that are not held out, and about `tries` features, or all if there are fewer."""
    training = [part[~part.held] for part in (positives, negatives)]
    share = min(1, tries / sum(map(len, space.pools)))
    batches = []
    for pool in space.pools:
        drawn = np.sort(rng.choice(len(pool), math.ceil(share * len(pool)), replace=False))
        batches += [pool[drawn[start : start + BATCH]] for start in range(0, len(drawn), BATCH)]
    return StumpProblem(space, joined(training), len(training[0]), batches)


@dataclass(frozen=True)
class StumpCascade:
    """A learner whose nodes stand alone, as in both papers."""

    choose: Callable[[StumpProblem], Iterator[Tree]]  # ever more stumps
    bits: int  # that `choose` keeps for each feature and sample
    detection: float
    false_positives: float
    most_stumps: int
    tries: int | None = None

    def learn(self, space: FeatureSpace, stage: Stage, rng: np.random.Generator) -> Learned:
        """The detection rate always holds. If the other cannot, the node that comes nearest."""
        pos, neg = stage.positives, stage.negatives
        tries = self.tries or max(1, 8 * CACHE_BYTES // self.bits // (len(pos) + len(neg)))
        stumps: tuple[Tree, ...] = ()
        true, false = np.zeros(len(pos), np.int64), np.zeros(len(neg), np.int64)
        best, least = None, math.inf
        for stump in islice(self.choose(prepare(space, pos, neg, tries, rng)), self.most_stumps):
            stumps += (stump,)
            true = true + outputs(space.skeleton, [stump], pos)[:, 0]
            false = false + outputs(space.skeleton, [stump], neg)[:, 0]
            # Objects that were learned from pass more easily than new ones will.
            groups = (true[pos.held], true[~pos.held])
            threshold = min(keeping(scores, self.detection) for scores in groups if len(scores))
            if (rate := float(np.mean(false >= threshold))) < least:
                best, least = Learned(Node(stumps, threshold, fresh=True), true, false), rate
            if rate <= self.false_positives:
                break
        assert best is not None
        return best


def keeping(scores: Ints, share: float) -> int:
    """The highest threshold that at least `share` of the scores reach."""
    lost = len(scores) - max(1, math.ceil(share * len(scores) - 1e-9))
    return int(np.partition(scores, lost)[lost])
