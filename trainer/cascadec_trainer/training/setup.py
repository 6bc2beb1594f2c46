"""Everything that a recipe and a training set decide, gathered before any node is learned."""

from dataclasses import dataclass

from msgspec.structs import replace

from cascadec_core.model.reach import check_frame
from cascadec_trainer.learning.learner import FeatureSpace, Learner
from cascadec_trainer.options.recipe import Recipe
from cascadec_trainer.options.scan import Scan
from cascadec_trainer.sampling.sampler import Sampler
from cascadec_trainer.training import defaults, methods
from cascadec_trainer.training.checkpoint import Checkpoint
from cascadec_trainer.training.nodes import Schedule
from cascadec_trainer.training.resources import Context
from cascadec_trainer.training.skeleton import make_skeleton, raised
from cascadec_trainer.training.training_set import TrainingSet


@dataclass(frozen=True)
class Setup:
    data: TrainingSet
    recipe: Recipe
    scan: Scan
    sampler: Sampler  # supplies positives and mined negatives
    space: FeatureSpace
    learner: Learner  # makes a node from samples
    schedule: Schedule
    nodes: int  # from the root to a leaf
    pilot_nodes: int
    checkpoint: Checkpoint
    context: Context


def choose_setup(data: TrainingSet, recipe: Recipe) -> Setup:
    """`recipe` differs from the one that read the data at most in how to scan and to learn."""
    corpus, stats, context = data.corpus, data.stats, data.context
    scan = defaults.choose_scan(recipe, stats)
    family = methods.choose_family(recipe, scan, stats.aspect, corpus.cropped)
    sizes = (size / 2**data.octaves_skipped for size in (stats.least, stats.most))
    skeleton = make_skeleton(scan, family, stats.aspect, *sizes)
    skeleton = replace(skeleton, grouping=defaults.choose_grouping(recipe))
    check_frame(raised(skeleton, data.octaves_skipped), recipe.frame)
    pixels = sum(scene.area for scene in corpus.scenes)
    capacity = defaults.choose_capacity(recipe, len(corpus.objects), pixels)
    augmentation = defaults.choose_augmentation(recipe, stats, data.appearance.any_turn)
    return Setup(
        data,
        recipe,
        scan,
        Sampler(skeleton, corpus, augmentation, data.appearance.mirror, context.workers),
        FeatureSpace(skeleton, family.pools, context.workers),
        methods.choose_learner(recipe, capacity),
        methods.make_schedule(recipe, capacity, family),
        capacity.nodes,
        capacity.pilot_nodes,
        Checkpoint.of(context.checkpoints, corpus.store, recipe, stats, data.emphasis.tobytes()),
        context,
    )
