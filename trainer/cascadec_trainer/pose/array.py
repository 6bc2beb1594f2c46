"""The thesis's array of cascades (chapter 4): one for each cell of a grid of poses."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from cascadec_core.errors import CascadecError
from cascadec_core.model.parts import PER_DEGREE, Pose, PoseArray, PoseCell
from cascadec_core.model.validation import MAX_ANGLE
from cascadec_core.reference.pose import flatten_pose, raw_outputs
from cascadec_core.steps import Node, Tree
from cascadec_core.steps.state import STATE
from cascadec_trainer.learning.boosting import SoftCascade
from cascadec_trainer.learning.learner import FeatureSpace, Stage
from cascadec_trainer.options.pose import ArrayOptions
from cascadec_trainer.parallel.workers import ALONE
from cascadec_trainer.pose.angles import Angles
from cascadec_trainer.pose.grid import Grid, Places
from cascadec_trainer.pose.task import PoseTask
from cascadec_trainer.sampling.samples import Samples, as_planes, joined

MOST_DEGREES = 120  # of a cell's pose

_POSITIVES, _NEGATIVES = 4000, 8000  # that one cascade learns from, at most
_DRAWN = 3000
_CELLS_A_WORKER = 4  # between checkpoints
_MOST_GAIN = 256 * 64
_FITTED = 20_000  # samples that the linear map is fitted on


def train_array(task: PoseTask, grid: Grid, options: ArrayOptions) -> Pose:
    """Cells that no example falls in get no cascade."""
    samples, workers = task.examples.samples, task.space.workers
    places = grid.places(task.examples.angles)
    filled = [cell for cell in np.unique(places, axis=0) if not grid.around(places, cell).all()]
    if len(filled) < 2:
        raise CascadecError("the poses are too alike to tell apart on this grid; use a finer one")
    space = replace(task.space, workers=ALONE)

    def jobs(some: list[Places]) -> Iterator[tuple[object, ...]]:
        for cell in some:
            rng = np.random.default_rng([task.seed, 1, *cell])
            near = grid.around(places, cell)
            # Examples come in random order, so the first are a fair share.
            parts = samples[near][:_POSITIVES], samples[~near][:_NEGATIVES]
            pose = PER_DEGREE * grid.yaws[cell[0]], PER_DEGREE * grid.pitches[cell[1]]
            yield space, *(joined([part]) for part in parts), *map(round, pose), options, rng

    cells = task.resume(PoseCell)
    batch = _CELLS_A_WORKER * max(workers.count, workers.cluster.threads if workers.cluster else 0)
    with task.progress.task("Pose array", len(filled)) as advance:
        advance(len(cells))
        for start in range(len(cells), len(filled), batch):
            cells += workers.jobs(_train_cell, jobs(filled[start : start + batch]))
            task.keep(cells)
            advance(len(cells) - start)

    plain = Pose(task.prepare, PoseArray(tuple(cells)), (256, 256), (0, 0))
    last = slice(-_FITTED, None)  # which the fewest cascades have seen
    states = np.zeros(len(samples[last]), STATE)
    states["y"], states["norm"] = samples.rows[last], samples.norm[last]
    means = raw_outputs(
        flatten_pose(space.skeleton, plain), as_planes(space.skeleton, samples), states
    )
    return Pose(plain.prepare, plain.estimator, *fit_map(means, task.examples.angles[last]))


def _train_cell(
    space: FeatureSpace,
    positives: Samples,
    negatives: Samples,
    yaw: int,
    pitch: int,
    options: ArrayOptions,
    rng: np.random.Generator,
) -> PoseCell:
    """A cascade whose every node rejects the same share of the cell's own positives.

    Depth then falls smoothly with the distance from the cell. Rejected samples are still learned
    from, since there are no new negatives to mine and the last few would be learned by heart.
    """
    learner = SoftCascade(((0, options.depth),), options.tries, _DRAWN, options.shrinkage, 0, 0)
    pos, neg = (replace(part, score=np.zeros_like(part.score)) for part in (positives, negatives))
    alive, nodes = np.ones(len(pos), np.bool_), []
    for index in range(options.nodes):
        trees: tuple[Tree, ...] = ()
        for tree in range(index * options.trees, (index + 1) * options.trees):
            learned = learner.learn(space, Stage(pos, neg, tree, 1.0), rng)
            pos = replace(pos, score=learned.positive_scores)
            neg = replace(neg, score=learned.negative_scores)
            trees += learned.node.trees
        passing = round(len(pos) * options.recall ** ((index + 1) / options.nodes))
        threshold = int(np.sort(pos.score[alive])[-min(max(passing, 1), int(alive.sum()))])
        alive &= pos.score >= threshold
        nodes.append(Node(trees, threshold))
    return PoseCell(yaw, pitch, tuple(nodes))


def fit_map(means: NDArray[np.int64], angles: Angles) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Gains in 256ths and offsets, by least squares: Equation 4.2. An unlabelled axis gives 0."""
    gains, offsets = [], []
    for mean, label in zip(means.T, PER_DEGREE * angles.T, strict=False):
        x, y = mean[~np.isnan(label)], label[~np.isnan(label)]
        centre_x, centre_y = (x.mean(), y.mean()) if len(x) else (0.0, 0.0)
        slope = np.sum((x - centre_x) * (y - centre_y)) / max(np.sum((x - centre_x) ** 2), 1)
        gains.append(round(np.clip(256 * slope, -_MOST_GAIN, _MOST_GAIN)))
        offsets.append(round(np.clip(centre_y - gains[-1] * centre_x / 256, -MAX_ANGLE, MAX_ANGLE)))
    return tuple(gains), tuple(offsets)
