"""Training a detector, from datasets to a calibrated model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from cascadec_core.errors import CascadecError
from cascadec_core.model.parts import Model
from cascadec_core.model.reach import check_frame
from cascadec_core.model.validation import validate
from cascadec_core.steps import Node
from cascadec_trainer.datasets import Dataset
from cascadec_trainer.learning.learner import Workshop
from cascadec_trainer.options.recipe import Recipe, Scan
from cascadec_trainer.sampling.corpus import Corpus, Intake, load_corpus
from cascadec_trainer.sampling.holdout import Sides, choose_sides
from cascadec_trainer.sampling.sampler import Sampler
from cascadec_trainer.training import appearance, defaults, methods
from cascadec_trainer.training.branching import TreeTrainer
from cascadec_trainer.training.calibration import Trained, calibrate
from cascadec_trainer.training.chains import Grower
from cascadec_trainer.training.checkpoint import Checkpoint
from cascadec_trainer.training.lambda_search import best_tree
from cascadec_trainer.training.notes import data_notes, frame_notes, result_note, split_notes
from cascadec_trainer.training.resources import Resources, Workplace, open_workplace
from cascadec_trainer.training.skeleton import first_octave, frame_model, raised
from cascadec_trainer.training.views import item_weights, split_views


@dataclass(frozen=True)
class Material:
    """The data, read and ready to be learned from."""

    corpus: Corpus
    found: defaults.Survey
    sides: Sides
    emphasis: NDArray[np.float64]  # of each labelled image
    octaves_skipped: int  # scenes are shrunk by this many, since no object is that small
    checkpoints: Path | None
    place: Workplace


@dataclass(frozen=True)
class Session:
    material: Material
    recipe: Recipe
    scan: Scan
    trees: TreeTrainer
    notes: tuple[str, ...]

    @property
    def sampler(self) -> Sampler:
        return self.trees.grower.sampler

    def train(self) -> Trained:
        """The best of the trees, one for each λ."""
        several = len(self.trees.views) > 1
        strengths = list(dict.fromkeys(self.recipe.merging))[: None if several else 1]
        sweep = zip(strengths, map(self.calibrated, self.trees.train(strengths)), strict=True)
        return best_tree(dict(sweep), int(self.material.corpus.objects["held"].sum()))

    def calibrated(self, model: Model) -> Trained:
        if not any(isinstance(step, Node) for chain in model.chains for step in chain):
            raise CascadecError(f"nothing could be learned: {'; '.join(model.notes)}")
        model = replace(model, grouping=self.sampler.frame.grouping)
        validate(model)
        return calibrate(model, self.sampler, self.recipe.false_hits, self.recipe.seed)

    def finish(self, trained: Trained) -> Model:
        """The model for full-sized frames, with all that training has to say."""
        model = raised(trained.model, self.material.octaves_skipped)
        corpus = self.material.corpus
        result = result_note(trained.model, trained.validation, corpus, self.recipe.frame)
        notes = (*self.notes, *model.notes, result)
        return replace(model, notes=notes, learned_from=corpus.learned_from)


@contextmanager
def open_session(
    data: Dataset, backgrounds: Sequence[Dataset], recipe: Recipe, resources: Resources
) -> Iterator[Session]:
    """Annotations take far more memory than the corpus, so it keeps none once that is read."""
    data, backgrounds = defaults.without_test(data), list(map(defaults.without_test, backgrounds))
    found = defaults.survey(data, recipe)
    scan = defaults.choose_scan(recipe, found)
    skipped = first_octave(scan, found.least)
    emphasis = item_weights(data.items, recipe)
    need = methods.chain_need(recipe, scan, found, afar=resources.cluster is not None)
    records = found.count + sum(len(each.items) for each in backgrounds)
    with open_workplace(resources, need, records) as place:
        frame = recipe.frame if found.too_small < 0.5 else None
        intake = Intake(found.labels, 3.5 * scan.resolution, 1 << skipped, frame)
        corpus, sides = _read([data, *backgrounds], intake, found, recipe, place)
        del data, backgrounds
        _check_corpus(corpus)
        place.make_room()
        material = Material(corpus, found, sides, emphasis, skipped, resources.checkpoints, place)
        session = prepare_session(material, recipe)
        for note in session.notes:
            place.progress.say(note)
        yield session


def _read(
    datasets: Sequence[Dataset],
    intake: Intake,
    found: defaults.Survey,
    recipe: Recipe,
    place: Workplace,
) -> tuple[Corpus, Sides]:
    """The corpus, and the sides of the labelled photos."""
    labelled, *others = parts = [each.items for each in datasets]
    corpus, signatures = load_corpus(parts, intake, place.store, place.workers, place.progress)
    share = defaults.default_held_out(found) if recipe.held_out is None else recipe.held_out
    ours, theirs = (
        choose_sides(items, some, share, recipe.held_out is None, recipe.seed)
        for items, some in (
            (labelled, signatures[: len(labelled)]),
            ([item for each in others for item in each], signatures[len(labelled) :]),
        )
    )
    learned, held = np.r_[ours.learned, theirs.learned], np.r_[ours.held, theirs.held]
    return corpus.divided(learned, held), ours


def _check_corpus(corpus: Corpus) -> None:
    if not len(corpus.objects):
        raise CascadecError("every box has its centre outside its image")
    if not corpus.scenes:
        raise CascadecError(
            "the objects fill their images, so there is nothing to tell them from; "
            "add images without the object with --backgrounds"
        )


def prepare_session(material: Material, recipe: Recipe) -> Session:
    """`recipe` differs from the one that read the data at most in how to learn."""
    corpus, found, workers = material.corpus, material.found, material.place.workers
    scan = defaults.choose_scan(recipe, found)
    some = appearance.some_objects(corpus)
    looks = appearance.thumbnails(corpus, some, found.aspect)
    mirror = recipe.mirror
    if mirror is None:
        mirror = appearance.mirror_images_occur(looks, corpus.objects["item"][some])

    family = methods.choose_family(recipe, scan, found.aspect, corpus.bare)
    sizes = (size / 2**material.octaves_skipped for size in (found.least, found.most))
    frame = frame_model(scan, family, found.aspect, *sizes)
    frame = replace(frame, grouping=defaults.choose_grouping(recipe))
    check_frame(raised(frame, material.octaves_skipped), recipe.frame)
    pixels = sum(scene.area for scene in corpus.scenes)
    effort = defaults.choose_effort(recipe, len(corpus.objects), pixels)
    any_turn = mirror and appearance.any_turn_occurs(looks, corpus.objects["item"][some])
    rules = defaults.choose_augmentation(recipe, found, any_turn)
    views = split_views(corpus, found, recipe, mirror, material.emphasis)
    grower = Grower(
        Sampler(frame, corpus, rules, mirror, workers),
        Workshop(frame, family.pools, workers),
        methods.choose_learner(recipe, effort),
        methods.make_schedule(recipe, effort, family),
        recipe.seed,
        Checkpoint.of(material.checkpoints, corpus, recipe, found, material.emphasis.tobytes()),
        material.place,
        # One chain learns no faster on one worker than it does here.
        afar=workers.cluster is not None and len(views) > 1,
    )
    names = tuple(label or next(iter(recipe.labels), "object") for label in found.labels)
    if len(set(names)) < len(names):
        raise CascadecError("some boxes have no label, and some have 'object'; pick with --label")
    trees = TreeTrainer(grower, views, names, effort.nodes, effort.pilot_nodes)
    notes = data_notes(corpus, found, frame, mirror, looks if len(views) == 1 else None)
    notes += split_notes(material.sides) + frame_notes(found, recipe)
    return Session(material, recipe, scan, trees, notes)


def train(
    data: Dataset,
    backgrounds: Sequence[Dataset] = (),
    recipe: Recipe = Recipe(),
    resources: Resources = Resources(),
) -> Model:
    with open_session(data, backgrounds, recipe, resources) as session:
        return session.finish(session.train())
