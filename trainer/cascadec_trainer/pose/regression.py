"""Pose by boosted regression trees, whose leaves are then fitted together."""

from itertools import islice

import numpy as np
from numpy.typing import NDArray

from cascadec_core.kernels import kernel
from cascadec_core.model.parts import PER_DEGREE, Pose, PoseTrees
from cascadec_core.steps import Tree
from cascadec_trainer.learning.regression import Regression, boost_regression
from cascadec_trainer.options.pose import TreeOptions
from cascadec_trainer.pose.task import PoseTask
from cascadec_trainer.sampling.samples import leaves_reached, outputs

_STEPS = 8  # of a leaf, in a degree
_IMPORTANCE = np.array([1.0, 1.0, 0.6])  # of yaw, pitch and roll when tests are chosen
_ROUND = 16  # trees between checkpoints
_CLIP = 1.5  # errors count up to this many times their mean size
_RESTRAINT = 0.001  # every leaf is taken to hold this share of the samples more, which want 0


def train_trees(task: PoseTask, options: TreeOptions) -> Pose:
    space, samples, angles = task.space, task.examples.samples, task.examples.angles
    count = 3 if options.roll and not np.isnan(angles[:, 2]).all() else 2
    known = ~np.isnan(angles[:, :count])
    centres = np.round(np.nansum(angles[:, :count], axis=0) / np.maximum(known.sum(axis=0), 1))
    targets = _STEPS * (angles[:, :count] - centres)
    objects = len(np.unique(samples.source >> 1))
    depth = options.depth or (7 if objects >= 10_000 else 5)
    rule = Regression(depth, options.tries, options.drawn, options.shrinkage)

    trees = task.resume(Tree)
    sums = outputs(space.skeleton, trees, samples, space.workers)[:, :count]
    with task.progress.task("Pose trees", options.count) as advance:
        advance(len(trees))
        for start in range(len(trees), options.count, _ROUND):
            rng = np.random.default_rng([task.seed, 1, start])
            grown = boost_regression(space, samples, targets - sums, _IMPORTANCE[:count], rule, rng)
            trees += islice(grown, min(_ROUND, options.count - start))
            sums += outputs(space.skeleton, trees[start:], samples, space.workers)[:, :count]
            task.keep(trees)
            advance(len(trees) - start)
    if options.refits:
        restraint = _RESTRAINT * len(samples)
        trees = _refitted(task, trees, targets - sums, options.refits, restraint)
    gains = (256 * PER_DEGREE // _STEPS,) * count
    offsets = tuple(PER_DEGREE * int(centre) for centre in centres)
    return Pose(task.prepare, PoseTrees(tuple(trees)), gains, offsets)


def _refitted(
    task: PoseTask, trees: list[Tree], errors: NDArray[np.float64], passes: int, restraint: float
) -> list[Tree]:
    """Boosting set each tree's leaves knowing nothing of the later trees. This sets them again."""
    space, samples = task.space, task.examples.samples
    reached = np.array(
        [
            leaves_reached(space.skeleton, tree, samples, space.workers).astype(np.uint8)
            for tree in trees
        ]
    )
    leaves = np.array([tree.leaves for tree in trees]).reshape(len(trees), -1, errors.shape[1])

    def refit(output: int) -> None:
        known = ~np.isnan(errors[:, output])
        if known.any():
            error = errors[known, output]
            bound = _CLIP * float(np.abs(error).mean())
            mine = np.ascontiguousarray(reached[:, known])
            _backfit(mine, leaves[:, :, output], error, bound, restraint, passes)

    space.workers.map(refit, range(errors.shape[1]))
    return [
        Tree(tree.features, tree.thresholds, tuple(values.reshape(-1).tolist()))
        for tree, values in zip(trees, leaves, strict=True)
    ]


@kernel
def _backfit(
    reached: NDArray[np.uint8],
    leaves: NDArray[np.int64],
    errors: NDArray[np.float64],
    bound: float,
    restraint: float,
    passes: int,
) -> None:
    """Ridge regression with Huber's loss, a tree at a time, on `leaves` [tree, leaf] in place."""
    for _ in range(passes):
        for tree in range(len(leaves)):
            values, leaf = leaves[tree], reached[tree]
            pull, weight = -restraint * values, np.full(len(values), restraint)
            for i in range(len(errors)):
                pull[leaf[i]] += min(max(errors[i], -bound), bound)
                weight[leaf[i]] += 1
            change = np.clip(np.rint(values + pull / weight), -127, 127) - values
            values += change.astype(np.int64)
            for i in range(len(errors)):
                errors[i] -= change[leaf[i]]
