"""Training a detector, from datasets to a calibrated model."""

import math
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from cascadec_trainer.datasets import Dataset
from cascadec_trainer.errors import CascadecError
from cascadec_trainer.learning.learner import Workshop
from cascadec_trainer.model.parts import Model, Node
from cascadec_trainer.model.validation import validate
from cascadec_trainer.progress import Progress
from cascadec_trainer.recipe import Recipe
from cascadec_trainer.sampling.corpus import Corpus, Intake, hold_out, load_corpus
from cascadec_trainer.sampling.sampler import Sampler
from cascadec_trainer.training import appearance, defaults
from cascadec_trainer.training.branching import TreeTrainer
from cascadec_trainer.training.calibration import Validation, calibrate
from cascadec_trainer.training.chains import Grower
from cascadec_trainer.training.checkpoint import Checkpoint, fingerprint
from cascadec_trainer.training.framing import frame_model, raised
from cascadec_trainer.training.methods import choose_family, choose_learner, make_schedule
from cascadec_trainer.training.notes import data_notes, result_note
from cascadec_trainer.training.usage import features_a_window
from cascadec_trainer.training.views import item_weights, split_views
from cascadec_trainer.workers import Workers, start_workers

_RECALL_SLACK = 0.02  # that a cheaper tree may give up and still be the best of a sweep


@dataclass(frozen=True)
class Resources:
    """How training runs. None of it changes the model."""

    workers: int | None = None
    cluster: str | None = None
    memory: int | None = None  # bytes
    checkpoints: Path | None = None
    show_progress: bool = False


@dataclass(frozen=True)
class Trained:
    model: Model  # for scenes as the corpus holds them; `Session.finish` gives the user's
    validation: Validation  # whose images can be loaded while the session is open


@dataclass(frozen=True)
class Material:
    """The data, read and ready to be learned from."""

    corpus: Corpus
    found: defaults.Survey
    emphasis: NDArray[np.float64]  # of each labelled image
    octaves_skipped: int  # scenes are shrunk by this many, since no object is that small
    resources: Resources
    workers: Workers
    progress: Progress


@dataclass(frozen=True)
class Session:
    material: Material
    recipe: Recipe
    trees: TreeTrainer
    notes: tuple[str, ...]

    @property
    def sampler(self) -> Sampler:
        return self.trees.grower.sampler

    def train(self) -> Trained:
        """The cheapest tree among those, one for each λ, whose recall is near the best."""
        strengths = self.recipe.merging if len(self.trees.views) > 1 else self.recipe.merging[:1]
        sweep = {strength: self.calibrated(self.trees.train(strength)) for strength in strengths}
        if len(sweep) == 1:
            return sweep[strengths[0]]
        recalls = {
            k: t.validation.curve.at_threshold(t.model.threshold)[0] for k, t in sweep.items()
        }
        costs = {
            k: features_a_window(t.model, (trial.load() for trial in t.validation.trials[:50]))
            for k, t in sweep.items()
        }
        # A gap within two standard errors of the held-out objects says nothing.
        most, held = max(recalls.values()), int(self.material.corpus.objects["held"].sum())
        slack = max(_RECALL_SLACK, 2 * math.sqrt(2 * most * (1 - most) / max(held, 1)))
        good = [k for k in sweep if recalls[k] >= most - slack]
        best = min(good, key=costs.__getitem__)
        notes = [
            f"λ {k:g}: recall {recalls[k]:.1%} at {costs[k]:.1f} features a window"
            + (" (chosen)" if k == best else "")
            for k in sweep
        ]
        model = sweep[best].model
        return Trained(replace(model, notes=(*model.notes, *notes)), sweep[best].validation)

    def calibrated(self, model: Model) -> Trained:
        if not any(isinstance(step, Node) for chain in model.chains for step in chain):
            raise CascadecError(f"nothing could be learned: {'; '.join(model.notes)}")
        model = replace(model, grouping=self.sampler.frame.grouping)
        validate(model)
        return Trained(*calibrate(model, self.sampler, self.recipe.false_hits, self.recipe.seed))

    def finish(self, trained: Trained) -> Model:
        """The model for full-sized frames, with all that training has to say."""
        model = raised(trained.model, self.material.octaves_skipped)
        result = result_note(trained.model, trained.validation)
        return replace(model, notes=(*self.notes, *model.notes, result))


@contextmanager
def open_session(
    data: Dataset, backgrounds: Sequence[Dataset], recipe: Recipe, resources: Resources
) -> Iterator[Session]:
    found = defaults.survey(data, recipe)
    scan = recipe.scan or defaults.default_scan(recipe, found)
    skipped = max(0, math.floor(math.log2(1.02 * found.least / scan.resolution)))
    others = [item for each in backgrounds for item in each.items]
    sources = [index for index, each in enumerate((data, *backgrounds)) for _ in each.items]
    share = defaults.default_held_out(found) if recipe.held_out is None else recipe.held_out
    held = np.concatenate([hold_out(items, share, recipe.seed) for items in (data.items, others)])
    emphasis = item_weights(data.items, recipe)
    intake = Intake(found.labels, 3.5 * scan.resolution, 1 << skipped)
    progress = Progress(resources.show_progress)
    with (
        tempfile.TemporaryFile() as scratch,
        start_workers(resources.workers, resources.cluster) as workers,
    ):
        corpus = load_corpus(data.items, others, held, intake, scratch, workers, progress, sources)
        _check_corpus(corpus)
        material = Material(corpus, found, emphasis, skipped, resources, workers, progress)
        session = prepare_session(material, replace(recipe, scan=scan))
        for note in session.notes:
            progress.say(note)
        yield session


def _check_corpus(corpus: Corpus) -> None:
    if not len(corpus.objects):
        raise CascadecError("every box has its centre outside its image")
    if not corpus.scenes:
        raise CascadecError(
            "the objects fill their images, so there is nothing to tell them from; "
            "add images without the object with --backgrounds"
        )


def prepare_session(material: Material, recipe: Recipe) -> Session:
    """`recipe` has a scan, and differs from the one that read the data at most in how to learn."""
    corpus, found, workers = material.corpus, material.found, material.workers
    assert recipe.scan is not None
    some = appearance.some_objects(corpus)
    looks = appearance.thumbnails(corpus, some, found.aspect)
    mirror = recipe.mirror
    if mirror is None:
        mirror = appearance.mirror_images_occur(looks, corpus.objects["item"][some])

    family = choose_family(recipe, found.aspect, bare=bool(corpus.objects["bare"].mean() > 0.5))
    sizes = (size / 2**material.octaves_skipped for size in (found.least, found.most))
    frame = frame_model(recipe.scan, family, found.aspect, *sizes)
    frame = replace(frame, grouping=recipe.grouping or defaults.default_grouping(recipe))
    effort = defaults.effort(recipe, corpus)
    any_turn = mirror and appearance.any_turn_occurs(looks, corpus.objects["item"][some])
    rules = recipe.augmentation or defaults.default_augmentation(found, any_turn)
    records = len(corpus.objects) + len(corpus.scenes)
    grower = Grower(
        Sampler(frame, corpus, rules, mirror, workers),
        Workshop(frame, family.pools, workers),
        choose_learner(recipe, effort),
        make_schedule(recipe, effort, family, frame, material.resources.memory, records),
        recipe.seed,
        Checkpoint(material.resources.checkpoints, fingerprint(corpus, (recipe, found))),
        material.progress,
    )
    views = split_views(corpus, found, recipe, mirror, material.emphasis)
    names = tuple(label or next(iter(recipe.labels), "object") for label in found.labels)
    if len(set(names)) < len(names):
        raise CascadecError("some boxes have no label, and some have 'object'; pick with --label")
    trees = TreeTrainer(grower, views, names, effort.nodes, effort.pilot_nodes)
    notes = data_notes(corpus, found, frame, mirror, looks if len(views) == 1 else None)
    return Session(material, recipe, trees, notes)


def train(
    data: Dataset,
    backgrounds: Sequence[Dataset] = (),
    recipe: Recipe = Recipe(),  # noqa: B008
    resources: Resources = Resources(),
) -> Model:
    with open_session(data, backgrounds, recipe, resources) as session:
        return session.finish(session.train())
