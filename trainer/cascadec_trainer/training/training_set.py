"""Reading the datasets, and finding out all that does not depend on how they are learned."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cascadec_core.errors import CascadecError
from cascadec_trainer.datasets import Dataset
from cascadec_trainer.options.recipe import Recipe
from cascadec_trainer.sampling.corpus import Corpus, Intake, load_corpus
from cascadec_trainer.sampling.holdout import Sides, choose_sides
from cascadec_trainer.training import defaults, methods
from cascadec_trainer.training.appearance import Appearance, judge_appearance
from cascadec_trainer.training.resources import Resources, Workplace, open_workplace
from cascadec_trainer.training.skeleton import first_octave
from cascadec_trainer.training.views import View, item_weights, split_views


@dataclass(frozen=True)
class TrainingSet:
    corpus: Corpus
    found: defaults.Survey
    sides: Sides  # of the labelled photos
    emphasis: NDArray[np.float64]  # of each labelled photo
    appearance: Appearance
    labels: tuple[str, ...]  # as the model will name them
    views: list[View]
    octaves_skipped: int  # scenes are shrunk by this many, since no object is that small
    place: Workplace  # in which the corpus can be read


@contextmanager
def open_training_set(
    data: Dataset, backgrounds: Sequence[Dataset], recipe: Recipe, resources: Resources
) -> Iterator[TrainingSet]:
    """Annotations take far more memory than the corpus, so it keeps none once that is read."""
    data, backgrounds = defaults.without_test(data), list(map(defaults.without_test, backgrounds))
    found = defaults.survey(data, recipe)
    labels = tuple(label or next(iter(recipe.labels), "object") for label in found.labels)
    if len(set(labels)) < len(labels):
        raise CascadecError("some boxes have no label, and some have 'object'; pick with --label")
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
        appearance = judge_appearance(corpus, found.aspect, recipe.mirror)
        views = split_views(corpus, found, recipe, appearance.mirror, emphasis)
        yield TrainingSet(corpus, found, sides, emphasis, appearance, labels, views, skipped, place)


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
