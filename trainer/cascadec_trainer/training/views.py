"""Splitting the objects into views: by label, and then by yaw or, without yaw, by their looks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cascadec_core.errors import CascadecError
from cascadec_trainer.datasets import Item
from cascadec_trainer.options.recipe import Recipe
from cascadec_trainer.sampling.corpus import Corpus
from cascadec_trainer.sampling.sampler import Selection
from cascadec_trainer.training.appearance import kinds, thumbnails
from cascadec_trainer.training.defaults import BoxStatistics

_BAND = 15  # degrees of yaw that are balanced as one


@dataclass(frozen=True)
class View:
    name: str
    label: int
    selection: Selection
    twin: int  # the view that is its mirror image, or else itself


def split_views(
    corpus: Corpus,
    stats: BoxStatistics,
    recipe: Recipe,
    mirror: bool,
    emphasis: NDArray[np.float64],
) -> list[View]:
    """`emphasis` is a weight for each labelled image."""
    count, aspect = recipe.views, stats.aspect
    views: list[View] = []
    for label, name in enumerate(stats.labels):
        objects = np.flatnonzero(corpus.objects["label"] == label)
        sources = np.concatenate([2 * objects, 2 * objects + 1]) if mirror else 2 * objects
        yaw = corpus.objects["yaw"][sources >> 1] * np.where(sources & 1, -1, 1)
        weights = yaw_weights(yaw, recipe.balance) * emphasis[corpus.objects["item"][sources >> 1]]
        twins = list(range(count))
        if count == 1:
            parts, names = np.zeros(len(sources), np.int64), ["any"]
        elif np.isnan(yaw).all():
            parts = np.tile(kinds(thumbnails(corpus, objects, aspect), count)[0], 1 + mirror)
            names = [f"kind {kind + 1}" for kind in range(count)]
        else:
            edges = np.linspace(max(np.nanmin(yaw), -90), min(np.nanmax(yaw), 90), count + 1)
            parts = np.where(np.isnan(yaw), -1, np.digitize(yaw, edges[1:-1]))
            names = [f"yaw {round(edges[i])} to {round(edges[i + 1])}" for i in range(count)]
            twins = twins[::-1] if mirror else twins
        first = len(views)
        for part in range(count):
            chosen = parts == part
            if corpus.objects["held"][sources[chosen] >> 1].all():
                raise CascadecError(
                    f"no {name or 'object'} is left to learn the view '{names[part]}' from; "
                    "ask for fewer views, or leave out the label"
                )
            selection = Selection(sources[chosen], weights[chosen])
            views.append(View(names[part], label, selection, first + twins[part]))
    return views


def item_weights(items: Sequence[Item], recipe: Recipe) -> NDArray[np.float64]:
    for column, table in recipe.emphasis.items():
        if unknown := set(table) - {item.tags.get(column) for item in items}:
            raise CascadecError(f"emphasis: no image has {min(unknown)!r} in a column {column!r}")
    tables = recipe.emphasis.items()
    return np.array(
        [math.prod(t.get(item.tags.get(column, ""), 1.0) for column, t in tables) for item in items]
    )


def yaw_weights(yaw: NDArray[np.float64], balance: float) -> NDArray[np.float64]:
    """Weights with a mean of 1, so that labels keep their shares."""
    bands = (np.minimum(np.abs(np.nan_to_num(yaw)), 89) // _BAND).astype(np.int64)
    weights = np.bincount(bands)[bands] ** -float(balance)
    return weights / weights.mean()
