"""Training pose, from a dataset to a model."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from cascadec_core.errors import CascadecError
from cascadec_core.model.attaching import POSE_NOTE, attach_pose
from cascadec_core.model.geometry import box_sides
from cascadec_core.model.parts import AXES, PER_DEGREE, Model
from cascadec_core.model.validation import MAX_ANGLE, validate
from cascadec_trainer.datasets import Dataset
from cascadec_trainer.learning.learner import FeatureSpace
from cascadec_trainer.learning.regression import Regression, learn_move
from cascadec_trainer.options.augmentation import Augmentation
from cascadec_trainer.options.pose import PoseRecipe
from cascadec_trainer.options.recipe import Recipe, merged
from cascadec_trainer.parallel.progress import Progress
from cascadec_trainer.parallel.workers import Workers
from cascadec_trainer.pose.angles import box_angles
from cascadec_trainer.pose.array import MOST_DEGREES, train_array
from cascadec_trainer.pose.examples import (
    HITS_A_COPY,
    Examples,
    PoseSampler,
    Prepare,
    object_angles,
)
from cascadec_trainer.pose.grid import fit_grid
from cascadec_trainer.pose.regression import train_trees
from cascadec_trainer.pose.skeleton import detector_skeleton, free_skeleton
from cascadec_trainer.pose.task import PoseTask
from cascadec_trainer.sampling.corpus import Corpus, LoadOptions, load_corpus
from cascadec_trainer.training.checkpoint import Checkpoint
from cascadec_trainer.training.defaults import box_statistics, without_test
from cascadec_trainer.training.resources import MemoryNeed, Resources, open_context

_STORED_SIDE = 84  # pixels that an object keeps, unless the detector's window needs more
_MOVE_RULE = Regression(5, 100, 12_000, 0.5)
_MOVE_SAMPLES = 30_000
_FEWEST_EXAMPLES = 50
_BYTES_A_SAMPLE = 1600  # its cells twice, while they are joined, and its leaves and errors


def train_pose(
    data: Dataset,
    recipe: PoseRecipe = PoseRecipe(),
    resources: Resources = Resources(),
    detector: Model | None = None,
    backgrounds: Sequence[Dataset] = (),
) -> Model:
    """The detector with pose attached or, with no detector, a model for the caller's boxes.

    `backgrounds` are painted round objects that were cut out tightly.
    """
    if detector is not None and not detector.branches:
        raise CascadecError("the model to train pose for has no detector")
    data = without_test(data)
    stats = box_statistics(data, Recipe(labels=recipe.labels))
    _check_labels(data, stats.labels, recipe)
    copies = recipe.samples or min(max(20 * stats.count, 20_000), 200_000)
    recipe = replace(recipe, samples=copies)
    samples = copies * (HITS_A_COPY if detector else 1)
    need = MemoryNeed(samples * (_BYTES_A_SAMPLE + 2 * recipe.trees.count), "lower `samples`")
    largest = math.sqrt(math.prod(box_sides(detector.window, -1))) / 16 if detector else 0
    options = LoadOptions(stats.labels, max(_STORED_SIDE, 1.75 * largest))
    others = [item for each in backgrounds for item in without_test(each).items]
    with open_context(resources, need, stats.count + len(others)) as context:
        workers, progress = context.workers, context.progress
        corpus, _ = load_corpus([data.items, others], options, context.store, workers, progress)
        context.make_room()
        checkpoint = Checkpoint.of(context.checkpoints, corpus.store, recipe, stats, detector)
        with context.admitted():
            return _learn(corpus, stats.aspect, recipe, detector, workers, checkpoint, progress)


def _check_labels(data: Dataset, labels: tuple[str, ...], recipe: PoseRecipe) -> None:
    most = MOST_DEGREES if recipe.method == "array" else MAX_ANGLE // PER_DEGREE
    boxes = [(i, b) for i in data.items for b in i.boxes if not b.ignore and b.label in labels]
    angles = box_angles(box for _, box in boxes)
    posed = angles[~np.isnan(angles[:, 0]), :2]
    if not len(posed):
        raise CascadecError("no box has a yaw; pose needs a CSV with yaw and pitch, in degrees")
    if len(np.unique(np.nan_to_num(posed), axis=0)) < 2:
        raise CascadecError("every box has the same pose, so there is nothing to learn")
    for index, axis in np.argwhere(np.abs(angles) > (most, most, MAX_ANGLE // PER_DEGREE))[:1]:
        raise CascadecError(
            f"{boxes[index][0].path} has a {AXES[axis]} of {angles[index, axis]:g}°; the method "
            f"'{recipe.method}' takes -{most}° to {most}°, with 0 facing the camera"
        )


def _learn(
    corpus: Corpus,
    aspect: float,
    recipe: PoseRecipe,
    detector: Model | None,
    workers: Workers,
    checkpoint: Checkpoint,
    progress: Progress,
) -> Model:
    assert recipe.samples is not None
    labels = object_angles(corpus)
    labels = labels[~np.isnan(labels[:, 0])]
    if not len(labels):
        raise CascadecError("every box with a yaw has its centre outside its image")
    cropped = corpus.cropped
    skeleton = (
        detector_skeleton(recipe, detector, cropped)
        if detector
        else free_skeleton(recipe, aspect, cropped)
    )
    # Where roll is not labelled, nothing says how a turn changes yaw and pitch.
    roll = 3 if np.isnan(labels[:, 2]).all() else 12
    augmentation = merged(Augmentation(roll=roll), recipe.augmentation)
    sampler = PoseSampler(skeleton.model, detector, corpus, recipe, augmentation, workers)
    space = FeatureSpace(skeleton.model, skeleton.pools, workers)

    prepare: Prepare = (skeleton.contrast,)
    progress.say(f"Painting {recipe.samples:,} copies of {len(labels):,} objects")
    if recipe.move:
        some = _enough(sampler.draw(prepare, min(recipe.samples, _MOVE_SAMPLES), key=2))
        rng = np.random.default_rng([recipe.seed, 3])
        prepare += (
            learn_move(space, some.samples, recipe.move, _MOVE_RULE, rng),
            skeleton.contrast,
        )
    examples = _enough(sampler.draw(prepare, recipe.samples, key=4))
    task = PoseTask(space, prepare, examples, recipe.seed, checkpoint, progress)
    if recipe.method == "array":
        pose = train_array(task, fit_grid(labels, recipe.array.grid), recipe.array)
    else:
        pose = train_trees(task, recipe.trees)

    note = f"{POSE_NOTE}{', '.join(pose.axes)} from {len(labels):,} objects, by {pose.method}"
    pose = replace(pose, both_ways=recipe.both_ways)
    model = replace(
        skeleton.model, sweeps=(), pose=pose, notes=(note,), learned_from=corpus.learned_from
    )
    validate(model)
    if detector is None:
        return model
    grouping = replace(detector.grouping, voters=recipe.voters or detector.grouping.voters)
    return attach_pose(replace(detector, grouping=grouping), model)


def _enough(examples: Examples) -> Examples:
    if len(examples.samples) < _FEWEST_EXAMPLES:
        raise CascadecError("the detector accepts almost none of the objects; raise `missed`")
    return examples
