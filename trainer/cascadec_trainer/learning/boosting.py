"""Real AdaBoost with one tree a node, and a rejection threshold on the running sum after each."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cascadec_core.steps import Node, Tree
from cascadec_trainer.learning.learner import FeatureSpace, Learned, Stage
from cascadec_trainer.learning.trees import TreeSamples, grow_tree
from cascadec_trainer.sampling.sampler import resample
from cascadec_trainer.sampling.samples import Ints, Samples, leaves_reached

SCORE_UNIT = 64  # a score is this many times half the log odds
FIRST_TRIES = 8  # times the usual number, for the first trees
_MOST_WEIGHT = 3.3  # times the mean
_PRIOR = 2  # samples of each class that every leaf is taken to hold


@dataclass(frozen=True)
class SoftCascade:
    depths: tuple[tuple[int, int], ...]  # from which node on trees have which depth
    tries: int  # features that a tree chooses from
    drawn: int  # samples that a tree's tests are chosen on
    shrinkage: float
    haste: float  # the share of objects worth losing to save one tree a window
    cull: float  # the share of objects that any node may lose, so that mining keeps its edge

    def learn(self, space: FeatureSpace, stage: Stage, rng: np.random.Generator) -> Learned:
        pos, neg, index = stage.positives, stage.negatives, stage.index
        depth = max(step for step in self.depths if step[0] <= index)[1]
        weights = [self._weights(neg, 1), self._weights(pos, -1)]
        # Nearly every window pays for the first trees, so they are chosen with more care.
        tries = self.tries * (FIRST_TRIES if index < 8 else 3 if index < 32 else 1)
        subset = _subsample(rng, (neg, pos), weights, self.drawn)
        tree = grow_tree(rng, space.pools, subset, depth, tries, space.workers)

        reached = [leaves_reached(space.skeleton, tree, part, space.workers) for part in (neg, pos)]
        false, true = (
            np.bincount(leaf, weight, 1 << depth) + _PRIOR * (weight**2).sum()
            for leaf, weight in zip(reached, weights, strict=True)
        )
        leaves = np.round(self.shrinkage * SCORE_UNIT * 0.5 * np.log(true / false))
        values = np.clip(leaves, -127, 127).astype(np.int64)
        scores = (pos.score + values[reached[1]], neg.score + values[reached[0]])
        tree = Tree(tree.features, tree.thresholds, tuple(values.tolist()))
        return Learned(Node((tree,), self._threshold(stage, *scores)), *scores)

    def _weights(self, samples: Samples, sign: int) -> NDArray[np.float64]:
        margins = (sign / SCORE_UNIT * samples.score).astype(np.float32)
        weights = np.exp(margins - margins.max()).astype(np.float64) * ~samples.held
        # Weights level off, so that wrong labels and hopeless samples do not take over.
        weights /= weights + _MOST_WEIGHT * weights.mean()
        return weights / weights.sum()

    def _threshold(self, stage: Stage, true: Ints, false: Ints) -> int:
        """The threshold at which the trees saved are worth the most beyond the objects lost.

        A window that has come through n nodes goes on through about n more, and dearer ones.
        """
        least = min(true.min(), false.min())
        span = max(true.max(), false.max()) - least + 1

        def below(scores: Ints) -> NDArray[np.float64]:
            counts = np.bincount(scores - least, minlength=span)
            return (np.cumsum(counts) - counts) / max(1, len(scores))

        held = stage.positives.held
        # Objects that were learned from pass more easily than new ones will.
        lost = np.maximum(below(true[~held]), below(true[held]))
        saved = stage.pass_rate * (3 * stage.index + 4) * below(false)
        worthwhile = int(np.argmax(self.haste * saved - lost))
        culled = int(np.searchsorted(lost, self.cull, side="right")) - 1
        return int(least + max(worthwhile, culled))


def _subsample(
    rng: np.random.Generator,
    classes: tuple[Samples, Samples],
    weights: list[NDArray[np.float64]],
    drawn: int,
) -> TreeSamples:
    """Equally many of each class, drawn by weight."""
    picks = [np.unique(resample(rng, w, drawn // 2), return_counts=True) for w in weights]
    parts = tuple(samples[rows] for samples, (rows, _) in zip(classes, picks, strict=True))
    return TreeSamples(parts, np.concatenate([counts for _, counts in picks]).astype(np.float32))
