"""Choosing the photos that are held out for validation, with near-duplicates on one side."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cascadec_trainer.datasets import Item
from cascadec_trainer.options.recipe import Recipe
from cascadec_trainer.sampling.duplicates import Signatures, similar_pairs

_ROBOFLOW_COPY = re.compile(r"(.+)\.rf\.[0-9a-zA-Z]{16,}\.\w+")  # the original's name comes first
_LARGEST_GROUP = 1 / 3  # of the photos; one long video has to be cut somewhere


@dataclass(frozen=True)
class Holdout:
    """An entry for each photo. One that is on neither side is not used."""

    learned: NDArray[np.bool_]
    held: NDArray[np.bool_]
    leaks: int = 0  # held-out photos that have a near-duplicate among those learned from


def hold_out(
    items: Sequence[Item], signatures: Sequence[Signatures], share: float, use_val: bool, seed: int
) -> Holdout:
    """Holds out `share` of the photos or, with `use_val`, the dataset's own validation split.

    A photo of that split is never learned from. It is left out if a near-duplicate is, and other
    photos are held out if too few remain.
    """
    val = np.array([use_val and item.split == "val" for item in items], np.bool_)
    if not len(items) or not (share or val.any()):
        return Holdout(np.ones_like(val), np.zeros_like(val))
    pairs = similar_pairs(signatures)
    groups = _groups(items, pairs.tolist())
    held = np.zeros_like(val)
    for group in groups:
        held[group] = val[group].all()
    wanted = int(share * len(items))
    if held.sum() < wanted / 2:
        order = np.random.default_rng([seed, zlib.crc32(b"held")]).permutation(len(groups))
        _top_up(held, [groups[index] for index in order], items, wanted)
    learned = ~held & ~val
    both_ways = np.vstack([pairs, pairs[:, ::-1]])
    leaking = both_ways[held[both_ways[:, 0]] & learned[both_ways[:, 1]], 0]
    return Holdout(learned, held, len(np.unique(leaking)))


def hold_out_each(
    datasets: Sequence[Sequence[Item]],
    signatures: Sequence[Signatures],
    usual: float,
    recipe: Recipe,
) -> tuple[Holdout, NDArray[np.bool_], NDArray[np.bool_]]:
    """The first dataset's holdout, and which of all the photos are learned from, and held out."""
    labelled, *others = datasets
    share = usual if recipe.held_out is None else recipe.held_out
    ours, theirs = (
        hold_out(items, some, share, recipe.held_out is None, recipe.seed)
        for items, some in (
            (labelled, signatures[: len(labelled)]),
            ([item for each in others for item in each], signatures[len(labelled) :]),
        )
    )
    return ours, np.r_[ours.learned, theirs.learned], np.r_[ours.held, theirs.held]


def _groups(items: Sequence[Item], similar: Iterable[Sequence[int]]) -> list[list[int]]:
    """Photos of one `subject` or of one original, and then the most alike while there is room."""
    members = [[index] for index in range(len(items))]

    def join(a: int, b: int, most: float) -> None:
        small, large = sorted((members[a], members[b]), key=len)
        if small is not large and len(small) + len(large) <= most:
            large += small
            for index in small:
                members[index] = large

    firsts: dict[tuple[str, str], int] = {}
    for index, item in enumerate(items):
        copy = _ROBOFLOW_COPY.fullmatch(item.path.name)
        for key in (("subject", item.tags.get("subject", "")), ("copy", copy[1] if copy else "")):
            if key[1]:
                join(firsts.setdefault(key, index), index, len(items))
    for a, b in similar:
        join(a, b, _LARGEST_GROUP * len(items))
    return list({id(group): group for group in members}.values())


def _top_up(
    held: NDArray[np.bool_], groups: list[list[int]], items: Sequence[Item], wanted: int
) -> None:
    """Holds out whole groups, in order, but leaves at least half of each label to learn from."""

    def labels(some: Iterable[int]) -> Counter[str]:
        return Counter(box.label for i in some for box in items[i].boxes if not box.ignore)

    spare = {label: count // 2 for label, count in labels(np.flatnonzero(~held)).items()}
    count = int(held.sum())
    # A few large groups would say less than many small ones.
    for largest, enough in ((wanted / 3, wanted), (len(items) / 2, wanted / 2)):
        for group in groups:
            if count >= enough:
                break
            if len(group) > largest or held[group[0]]:
                continue
            taken = labels(group)
            if all(taken[label] <= spare[label] for label in taken):
                held[group], count = True, count + len(group)
                spare |= {label: spare[label] - taken[label] for label in taken}
        groups = sorted(groups, key=len)
