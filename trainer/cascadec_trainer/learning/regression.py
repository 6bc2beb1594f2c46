"""Gradient boosting of trees with several outputs, for moves and for pose."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cascadec_core.steps import Move, Tree
from cascadec_trainer.learning.learner import FeatureSpace
from cascadec_trainer.learning.trees import TreeSamples, grow_tree
from cascadec_trainer.sampling.samples import Samples, leaves_reached

Floats = NDArray[np.floating]

_PRIOR = 8  # samples with no error that every leaf is taken to hold
_MOVE_SHIFT = 1


@dataclass(frozen=True)
class Regression:
    depth: int
    tries: int
    drawn: int
    shrinkage: float
    clip: float = 2.0  # errors count up to this many times their mean size, to mute bad labels


def boost_regression(
    space: FeatureSpace,
    samples: Samples,
    targets: Floats,
    importance: Floats,
    rule: Regression,
    rng: np.random.Generator,
) -> Iterator[Tree]:
    """Ever more trees with byte-sized leaves, whose sums approach `targets` [sample, output].

    `importance` scales each output's error when tests are chosen. A NaN target is not learned.
    """
    known = ~np.isnan(targets.T)
    errors = np.nan_to_num(targets.T).astype(np.float32, order="C")
    while True:
        sizes = np.abs(errors).sum(axis=1) / np.maximum(known.sum(axis=1), 1)
        bounds = (rule.clip * sizes[:, None]).astype(np.float32)
        clipped = np.clip(errors, -bounds, bounds)
        rows = np.sort(rng.choice(len(samples), min(rule.drawn, len(samples)), replace=False))
        wanted = (clipped[:, rows].T * importance).astype(np.float32)
        subset = TreeSamples((samples[rows],), np.ones(len(rows), np.float32), wanted)
        tree = grow_tree(rng, space.pools, subset, rule.depth, rule.tries, space.workers)

        leaf, count = leaves_reached(space.skeleton, tree, samples, space.workers), 1 << rule.depth
        means = [
            np.bincount(leaf, error, count) / (np.bincount(leaf, present, count) + _PRIOR)
            for error, present in zip(clipped, known, strict=True)
        ]
        values = np.clip(np.round(rule.shrinkage * np.array(means)), -127, 127).astype(np.int8)
        errors -= values[:, leaf] * known
        yield Tree(tree.features, tree.thresholds, tuple(values.T.reshape(-1).tolist()))


def learn_move(
    space: FeatureSpace, positives: Samples, trees: int, rule: Regression, rng: np.random.Generator
) -> Move:
    """Trees that take a window to the object that it has half found."""
    window, samples = space.skeleton.window, positives[~positives.held]
    outputs = 4 if len(window.rolls) > 1 else 3
    # How far each output's unit shifts a typical cell, in subunits.
    radius = 0.35 * np.sqrt(window.width * window.height)
    size_step = np.log(window.sizes[-1] / window.sizes[0]) / max(1, len(window.sizes) - 1)
    roll_step = np.radians(window.rolls[-1] - window.rolls[0]) / max(1, len(window.rolls) - 1)
    importance = np.array([1, 1, radius * size_step / 32, radius * roll_step / 32])[:outputs]
    targets = samples.error[:, :outputs] * (1 << _MOVE_SHIFT)
    grown = boost_regression(space, samples, targets, importance, rule, rng)
    return Move(tuple(next(grown) for _ in range(trees)), _MOVE_SHIFT)
