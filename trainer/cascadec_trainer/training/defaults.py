"""Options chosen from the data, for those that the user left open."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from cascadec_trainer.datasets import Box, Dataset
from cascadec_trainer.errors import CascadecError
from cascadec_trainer.model.parts import Grouping
from cascadec_trainer.recipe import Augmentation, Recipe, Scan

_LEAST_SIZE = 16
_MOST_ASPECT = 12


@dataclass(frozen=True)
class Survey:
    """What the boxes say, before any image is read."""

    labels: tuple[str, ...]
    count: int
    aspect: float
    least: float  # size to be found
    most: float


def survey(data: Dataset, recipe: Recipe) -> Survey:
    known = data.labels
    if not known:
        raise CascadecError("the data has no boxes to learn from")
    # Data with no labels takes the name that the user gives it.
    labels = known if known == ("",) else tuple(dict.fromkeys(recipe.labels)) or known
    if unknown := [label for label in labels if label not in known]:
        raise CascadecError(f"the data has no label {unknown[0]!r}; it has {_listed(known)}")
    boxes = [b for item in data.items for b in item.boxes if not b.ignore and b.label in labels]
    aspects = [_aspect([box for box in boxes if box.label == label]) for label in labels]
    if max(aspects) > 2 * min(aspects):
        raise CascadecError(
            f"the labels {_listed(labels)} differ too much in shape to share a window; "
            "pick one with --label"
        )
    aspect = _aspect(boxes)
    if not 1 / _MOST_ASPECT <= aspect <= _MOST_ASPECT:
        raise CascadecError(
            f"the boxes are more than {_MOST_ASPECT} times as long as they are wide"
        )
    sizes = np.sqrt([box.w * box.h for box in boxes])
    # One picture of an object says nothing of how large it will appear.
    least = 32.0 if len(boxes) == 1 else max(_LEAST_SIZE, 0.8 * float(np.percentile(sizes, 2)))
    most = recipe.max_size or math.inf
    return Survey(labels, len(boxes), aspect, min(recipe.min_size or least, most), most)


def _aspect(boxes: Sequence[Box]) -> float:
    return float(np.median([box.w / box.h for box in boxes]))


def _listed(labels: Sequence[str]) -> str:
    return ", ".join(map(repr, labels[:20])) + (" ..." if len(labels) > 20 else "")


def default_scan(recipe: Recipe, found: Survey) -> Scan:
    """Sweeps whose smallest size, in some octave, is the smallest to be found."""
    if recipe.learner == "boost":
        scan = Scan(step=0.16, upper_steps=(0.12,), overhang=0.28)
    else:  # with no move, the scan itself must come near the object
        scan = Scan(sweeps=4, rungs=8, step=0.08, travel=0)
    if recipe.features != "jet":
        scan = replace(scan, resolution=24)
    bands = math.log2(found.least / scan.resolution) * scan.sweeps
    resolution = found.least / 2 ** (max(0, math.floor(bands + 1e-6)) / scan.sweeps)
    return replace(scan, resolution=resolution)


def default_held_out(found: Survey) -> float:
    return 0.15 if found.count < 5000 else 0.08


def default_augmentation(found: Survey, any_turn: bool) -> Augmentation:
    if found.count < 10:  # every view of the object has to be made up
        return Augmentation(roll=9, stretch=0.14, shear=0.08, lighting=1.5)
    # A turn moves the ends of a long object further.
    roll = 180 if any_turn else 6 * min(found.aspect, 1 / found.aspect) ** 0.7
    return Augmentation(roll=roll, stretch=0.06, faint=0.04)


def default_grouping(recipe: Recipe) -> Grouping:
    return Grouping(support=64) if recipe.learner == "boost" else Grouping(median=True, voters=64)


@dataclass(frozen=True)
class Effort:
    nodes: int
    pilot_nodes: int
    positives: int
    negatives: int
    sheets: int
    depths: tuple[tuple[int, int], ...]
    cull: float


def choose_effort(recipe: Recipe, count: int, pixels: int) -> Effort:
    """For `count` objects, and scenes of so many pixels in all.

    Few objects get shallow trees, which cannot learn them by heart.
    """
    soft = recipe.learner == "boost"
    many = count >= 5000 and recipe.features == "jet"  # the others' samples are far larger
    nodes = recipe.nodes or ((400 if many else 300) if soft else 20)
    deepest = 6 if many else 5 if count >= 1500 else 4
    return Effort(
        nodes=nodes,
        pilot_nodes=min(nodes, recipe.pilot_nodes or (32 if soft else 8)),
        positives=recipe.positives or ((150_000 if many else 40_000) if soft else 5000),
        negatives=recipe.negatives or ((80_000 if many else 30_000) if soft else 5000),
        # After some hundred looks at each scene, a new warp shows little that is new.
        sheets=recipe.sheets or int(np.clip(pixels // 3000, 100, 1000)),
        depths=recipe.boosting.depths or ((0, 4), (4, min(5, deepest)), (16, deepest)),
        cull=(0.0005 if many else 0.00005)
        if recipe.boosting.cull is None
        else recipe.boosting.cull,
    )
