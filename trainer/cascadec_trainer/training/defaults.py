"""Options chosen from the data, for those that the user left open."""

import dataclasses
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from cascadec_core.errors import CascadecError
from cascadec_core.images import read_header
from cascadec_core.model.parts import Grouping
from cascadec_trainer.datasets import Box, Dataset, Item
from cascadec_trainer.options.augmentation import Augmentation
from cascadec_trainer.options.recipe import Recipe, given_keys, merged
from cascadec_trainer.options.scan import Scan
from cascadec_trainer.sampling.corpus import fitting_scale, is_crop, scales_to_keep

Sizes = NDArray[np.float64]

_LEAST_SIZE = 16
_LEAST_SMALL_SIZE = 12  # when most objects are smaller than the usual least
_MOST_MEASURED = 2000  # photos whose sizes are looked up
_MOST_JUDGED = 200  # photos that are asked whether they are crops
_LEAST_PHOTOS, _LEAST_OBJECTS = 20, 40  # for networks
_TIGHT = 0.7  # of its photo that a box covers, from which networks have too little round it
_MOST_ASPECT = 12


@dataclass(frozen=True)
class BoxStatistics:
    """What the boxes say, before any image is decoded."""

    labels: tuple[str, ...]
    count: int
    aspect: float
    least: float  # size to be found
    most: float
    too_small: float  # share of the objects that are under `least` in the frame


def without_test(data: Dataset) -> Dataset:
    items = tuple(item for item in data.items if item.split != "test")
    if data.items and not items:
        raise CascadecError("every image is in the data's test split, which is never learned from")
    return dataclasses.replace(data, items=items)


def chosen_labels(data: Dataset, recipe: Recipe) -> tuple[str, ...]:
    """Those to learn, as the data names them."""
    known = data.labels
    if not known:
        raise CascadecError("the data has no boxes to learn from")
    # Data with no labels takes the name that the user gives it.
    labels = known if known == ("",) else tuple(dict.fromkeys(recipe.labels)) or known
    if unknown := [label for label in labels if label not in known]:
        raise CascadecError(f"the data has no label {unknown[0]!r}; it has {_listed(known)}")
    return labels


def label_names(labels: Sequence[str], recipe: Recipe) -> tuple[str, ...]:
    """As the model will name them."""
    names = tuple(label or next(iter(recipe.labels), "object") for label in labels)
    if len(set(names)) < len(names):
        raise CascadecError("some boxes have no label, and some have 'object'; pick with --label")
    return names


def box_statistics(data: Dataset, recipe: Recipe) -> BoxStatistics:
    labels = chosen_labels(data, recipe)
    boxes = [b for item in data.items for b in item.boxes if not b.ignore and b.label in labels]
    aspects = [_aspect([box for box in boxes if box.label == label]) for label in labels]
    if max(aspects) > 2 * min(aspects):
        raise CascadecError(
            f"the labels {_listed(labels)} differ too much in shape to share a window; "
            "pick one with --label, or train with --kind networks"
        )
    aspect = _aspect(boxes)
    if not 1 / _MOST_ASPECT <= aspect <= _MOST_ASPECT:
        raise CascadecError(
            f"the boxes are more than {_MOST_ASPECT} times as long as they are wide"
        )
    sizes = np.sqrt([box.w * box.h for box in boxes])
    in_frame = sizes_in_frame(data.items, labels, recipe.frame)
    most = recipe.max_size or math.inf
    least = min(recipe.min_size or _least_size(sizes, in_frame, recipe), most)
    if least < _LEAST_SMALL_SIZE:
        raise CascadecError(
            f"trees find no objects under {_LEAST_SMALL_SIZE} px; train with --kind networks"
        )
    if least < recipe_resolution(recipe) / 1.02:
        raise CascadecError(
            f"objects of {least:g} px cannot be found with a scan.resolution of "
            f"{recipe_resolution(recipe):g}; lower that, or ask for larger objects"
        )
    too_small = float(np.mean(in_frame < 0.9 * least)) if len(in_frame) else 0
    return BoxStatistics(labels, len(boxes), aspect, least, most, too_small)


def recipe_resolution(recipe: Recipe) -> float:
    """The least window of the recipe's own `scan.resolution`, or 0 if it is left to the data."""
    given = "resolution" in given_keys(recipe.scan)
    return merged(Scan(), recipe.scan).least_window if given else 0


def sizes_in_frame(
    items: Sequence[Item],
    labels: Sequence[str],
    frame: tuple[int, int],
    only_far_larger: bool = False,
) -> Sizes:
    """The objects' sizes, once their photos, or the far larger ones, are fitted to the frame."""
    sizes = []
    for item in items[:: -(-len(items) // _MOST_MEASURED)]:
        boxes = [box for box in item.boxes if not box.ignore and box.label in labels]
        with suppress(CascadecError):  # decoding it will say what is wrong
            width, height = _image_size(item)
            if is_crop(boxes, width, height):
                # A crop does not say how large its object will appear, only that it will fit.
                sizes += [min(math.sqrt(box.w * box.h), 0.3 * min(frame)) for box in boxes]
            else:
                scale = fitting_scale(width, height, frame)
                scale = scales_to_keep(width, height, frame)[-1] if only_far_larger else scale
                sizes += [scale * math.sqrt(box.w * box.h) for box in boxes]
    return np.array(sizes)


def suits_networks(data: Dataset) -> bool:
    """Networks learn from objects in their surroundings, and need more of them than trees do."""
    boxed = [item for item in without_test(data).items if any(not b.ignore for b in item.boxes)]
    objects, verdicts = sum(not box.ignore for item in boxed for box in item.boxes), []
    if data.crops or len(boxed) < _LEAST_PHOTOS or objects < _LEAST_OBJECTS:
        return False
    for item in boxed[:: 1 + len(boxed) // _MOST_JUDGED]:
        with suppress(CascadecError):  # decoding it will say what is wrong
            verdicts.append(
                is_crop([b for b in item.boxes if not b.ignore], *_image_size(item), _TIGHT)
            )
    return 2 * sum(verdicts) <= len(verdicts)


def _image_size(item: Item) -> tuple[int, int]:
    if item.pixels is not None:
        return item.pixels.shape[1], item.pixels.shape[0]
    header = read_header(item.path)
    return header.width, header.height


def _least_size(sizes: Sizes, in_frame: Sizes, recipe: Recipe) -> float:
    """Small enough for nearly every object, both in its photo and in the frame."""
    both = [each for each in (sizes, in_frame) if len(each)]
    least = 0.8 * min(float(np.percentile(each, 2)) for each in both)
    if len(sizes) == 1:  # one picture of an object says nothing of how large it will appear
        least = min(32, min(recipe.frame) / 4)
    floor = _LEAST_SMALL_SIZE if 0.8 * np.median(both[-1]) < _LEAST_SIZE else _LEAST_SIZE
    return max(least, floor, recipe_resolution(recipe))


def _aspect(boxes: Sequence[Box]) -> float:
    return float(np.median([box.w / box.h for box in boxes]))


def _listed(labels: Sequence[str]) -> str:
    return ", ".join(map(repr, labels[:20])) + (" ..." if len(labels) > 20 else "")


def choose_scan(recipe: Recipe, stats: BoxStatistics) -> Scan:
    """Sweeps whose smallest size, in some octave, is the smallest to be found."""
    if recipe.learner == "boost":
        scan = Scan(step=0.16, upper_steps=(0.12,), overhang=0.28)
    else:  # with no move, the scan itself must come near the object
        scan = Scan(sweeps=4, step=0.08, travel=0)
    if recipe.features != "jet":
        scan = replace(scan, resolution=24)
    sweeps = merged(scan, recipe.scan).sweeps
    bands = math.log2(stats.least / scan.resolution) * sweeps
    resolution = stats.least / 2 ** (max(0, math.floor(bands + 1e-6)) / sweeps)
    scan = merged(replace(scan, resolution=resolution, rungs=2 * sweeps), recipe.scan)
    if scan.rungs % (2 * scan.sweeps):
        raise CascadecError(f"scan.rungs must be a multiple of twice scan.sweeps ({scan.sweeps})")
    return scan


def held_share(objects: int) -> float:
    return 0.15 if objects < 5000 else 0.08


def choose_augmentation(recipe: Recipe, stats: BoxStatistics, any_turn: bool) -> Augmentation:
    if stats.count < 10:  # every view of the object has to be made up
        chosen = Augmentation(roll=9, stretch=0.14, shear=0.08, lighting=1.5)
    else:  # a turn moves the ends of a long object further
        roll = 180 if any_turn else 6 * min(stats.aspect, 1 / stats.aspect) ** 0.7
        chosen = Augmentation(roll=roll, stretch=0.06, faint=0.04)
    return merged(chosen, recipe.augmentation)


def choose_grouping(recipe: Recipe) -> Grouping:
    chosen = Grouping(support=64) if recipe.learner == "boost" else Grouping(median=True, voters=64)
    return merged(chosen, recipe.grouping)


@dataclass(frozen=True)
class Capacity:
    """How large the model is, and how many samples it learns from."""

    nodes: int
    pilot_nodes: int
    positives: int
    negatives: int
    sheets: int
    depths: tuple[tuple[int, int], ...]
    cull: float


def choose_capacity(recipe: Recipe, count: int, pixels: int) -> Capacity:
    """For `count` objects, and scenes of so many pixels in all.

    Few objects get shallow trees, which cannot learn them by heart.
    """
    soft = recipe.learner == "boost"
    proposing = recipe.kind == "hybrid"
    many = count >= 5000 and recipe.features == "jet"  # the others' samples are far larger
    nodes = recipe.nodes or ((400 if many else 300) if soft else 20) // (3 if proposing else 1)
    deepest = 6 if many else 5 if count >= 1500 else 4
    return Capacity(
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
