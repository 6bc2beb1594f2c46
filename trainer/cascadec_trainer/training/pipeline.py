"""Training a detector. Each stage has a file, and takes what the one before it made:

datasets -> training_set -> setup -> branching -> chains -> nodes
                                         \\-> calibration -> lambda_search -> the model
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from msgspec.structs import replace

from cascadec_core.model.parts import Model
from cascadec_trainer.datasets import Dataset
from cascadec_trainer.options.recipe import Recipe
from cascadec_trainer.training.branching import train_trees
from cascadec_trainer.training.calibration import Trained, calibrate
from cascadec_trainer.training.lambda_search import best_tree
from cascadec_trainer.training.notes import Counts, opening_notes, result_note
from cascadec_trainer.training.resources import Resources
from cascadec_trainer.training.setup import Setup, choose_setup
from cascadec_trainer.training.skeleton import raised
from cascadec_trainer.training.training_set import open_training_set


def train(
    data: Dataset,
    backgrounds: Sequence[Dataset] = (),
    recipe: Recipe = Recipe(),
    resources: Resources = Resources(),
) -> Model:
    with open_setup(data, backgrounds, recipe, resources) as setup:
        return finish(setup, train_best_tree(setup))


@contextmanager
def open_setup(
    data: Dataset, backgrounds: Sequence[Dataset], recipe: Recipe, resources: Resources
) -> Iterator[Setup]:
    """Reads the data and makes the choices. Images can be loaded for as long as it is open."""
    opening = open_training_set(data, backgrounds, recipe, resources)
    del data, backgrounds  # so that their memory can be freed
    with opening as training_set:
        setup = choose_setup(training_set, recipe)
        for note in opening_notes(setup):
            setup.context.progress.say(note)
        yield setup


def train_best_tree(setup: Setup) -> Trained:
    """The best of the calibrated trees, one for each λ."""
    several = len(setup.data.views) > 1
    strengths = list(dict.fromkeys(setup.recipe.merging))[: None if several else 1]
    trees = [calibrate(setup, tree) for tree in train_trees(setup, strengths)]
    held_out = int(setup.data.corpus.objects["held"].sum())
    return best_tree(dict(zip(strengths, trees, strict=True)), held_out)


def finish(setup: Setup, trained: Trained) -> Model:
    """The model for full-sized frames, with all that training has to say."""
    model, corpus = raised(trained.model, setup.data.octaves_skipped), setup.data.corpus
    result = result_note(model.threshold, trained.validation, Counts.of(corpus), setup.recipe.frame)
    notes = (*opening_notes(setup), *model.notes, result)
    return replace(model, notes=notes, learned_from=corpus.learned_from)


def as_proposer(setup: Setup, trained: Trained) -> Model:
    """`finish` for a hybrid's trees, whose own result says nothing of the hybrid's."""
    model = finish(setup, trained)
    return replace(model, notes=model.notes[:-1])
