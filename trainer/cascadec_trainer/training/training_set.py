"""Reading the datasets, and finding out all that does not depend on how they are learned."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cascadec_core.errors import CascadecError
from cascadec_trainer.datasets import Dataset
from cascadec_trainer.options.recipe import Recipe
from cascadec_trainer.sampling.corpus import Corpus, LoadOptions, load_corpus
from cascadec_trainer.sampling.holdout import Holdout, hold_out_each
from cascadec_trainer.training import defaults, methods
from cascadec_trainer.training.appearance import Appearance, judge_appearance
from cascadec_trainer.training.resources import Context, Resources, open_context
from cascadec_trainer.training.skeleton import first_octave
from cascadec_trainer.training.views import View, item_weights, split_views


@dataclass(frozen=True)
class TrainingSet:
    corpus: Corpus
    stats: defaults.BoxStatistics
    holdout: Holdout  # of the labelled photos
    emphasis: NDArray[np.float64]  # of each labelled photo
    appearance: Appearance
    labels: tuple[str, ...]  # as the model will name them
    views: list[View]
    octaves_skipped: int  # scenes are shrunk by this many, since no object is that small
    context: Context  # in which the corpus can be read


@contextmanager
def open_training_set(
    data: Dataset, backgrounds: Sequence[Dataset], recipe: Recipe, resources: Resources
) -> Iterator[TrainingSet]:
    """Annotations take far more memory than the corpus, so it keeps none once that is read."""
    data, backgrounds = defaults.without_test(data), list(map(defaults.without_test, backgrounds))
    stats = defaults.box_statistics(data, recipe)
    labels = defaults.label_names(stats.labels, recipe)
    scan = defaults.choose_scan(recipe, stats)
    skipped = first_octave(scan, stats.least)
    emphasis = item_weights(data.items, recipe)
    need = methods.chain_need(recipe, scan, stats, on_cluster=resources.cluster is not None)
    records = stats.count + sum(len(each.items) for each in backgrounds)
    with open_context(resources, need, records) as context:
        frame = recipe.frame if stats.too_small < 0.5 else None
        options = LoadOptions(stats.labels, 3.5 * scan.resolution, 1 << skipped, frame)
        corpus, holdout = _read([data, *backgrounds], options, stats, recipe, context)
        del data, backgrounds
        _check_corpus(corpus)
        context.make_room()
        appearance = judge_appearance(corpus, stats.aspect, recipe.mirror)
        views = split_views(corpus, stats, recipe, appearance.mirror, emphasis)
        yield TrainingSet(
            corpus, stats, holdout, emphasis, appearance, labels, views, skipped, context
        )


def _read(
    datasets: Sequence[Dataset],
    options: LoadOptions,
    stats: defaults.BoxStatistics,
    recipe: Recipe,
    context: Context,
) -> tuple[Corpus, Holdout]:
    """The corpus, and the sides of the labelled photos."""
    parts = [each.items for each in datasets]
    corpus, signatures = load_corpus(
        parts, options, context.store, context.workers, context.progress
    )
    ours, learned, held = hold_out_each(parts, signatures, defaults.held_share(stats.count), recipe)
    return corpus.divided(learned, held), ours


def _check_corpus(corpus: Corpus) -> None:
    if not len(corpus.objects):
        raise CascadecError("every box has its centre outside its image")
    if not corpus.scenes:
        raise CascadecError(
            "the objects fill their images, so there is nothing to tell them from; "
            "add images without the object with --backgrounds"
        )
