"""Everything that a recipe and a training set decide, gathered before any node is learned."""

from dataclasses import dataclass

from msgspec.structs import replace

from cascadec_core.model.reach import check_frame
from cascadec_trainer.learning.learner import Learner, Workshop
from cascadec_trainer.options.recipe import Recipe, Scan
from cascadec_trainer.sampling.sampler import Sampler
from cascadec_trainer.training import defaults, methods
from cascadec_trainer.training.checkpoint import Checkpoint
from cascadec_trainer.training.nodes import Schedule
from cascadec_trainer.training.resources import Workplace
from cascadec_trainer.training.skeleton import frame_model, raised
from cascadec_trainer.training.training_set import TrainingSet


@dataclass(frozen=True)
class Setup:
    data: TrainingSet
    recipe: Recipe
    scan: Scan
    sampler: Sampler  # supplies positives and mined negatives
    shop: Workshop
    learner: Learner  # makes a node from samples
    schedule: Schedule
    nodes: int  # from the root to a leaf
    pilot_nodes: int
    checkpoint: Checkpoint
    place: Workplace


def choose_setup(data: TrainingSet, recipe: Recipe) -> Setup:
    """`recipe` differs from the one that read the data at most in how to scan and to learn."""
    corpus, found, place = data.corpus, data.found, data.place
    scan = defaults.choose_scan(recipe, found)
    family = methods.choose_family(recipe, scan, found.aspect, corpus.bare)
    sizes = (size / 2**data.octaves_skipped for size in (found.least, found.most))
    skeleton = frame_model(scan, family, found.aspect, *sizes)
    skeleton = replace(skeleton, grouping=defaults.choose_grouping(recipe))
    check_frame(raised(skeleton, data.octaves_skipped), recipe.frame)
    pixels = sum(scene.area for scene in corpus.scenes)
    effort = defaults.choose_effort(recipe, len(corpus.objects), pixels)
    rules = defaults.choose_augmentation(recipe, found, data.appearance.any_turn)
    return Setup(
        data,
        recipe,
        scan,
        Sampler(skeleton, corpus, rules, data.appearance.mirror, place.workers),
        Workshop(skeleton, family.pools, place.workers),
        methods.choose_learner(recipe, effort),
        methods.make_schedule(recipe, effort, family),
        effort.nodes,
        effort.pilot_nodes,
        Checkpoint.of(place.checkpoints, corpus, recipe, found, data.emphasis.tobytes()),
        place,
    )
