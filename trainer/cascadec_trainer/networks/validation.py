"""Trying a model on held-out photos, to choose how much its root proposes, and its threshold."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from cascadec_core.model.parts import Hybrid
from cascadec_core.networks.judging import Judged, WithLastNode, detections
from cascadec_core.networks.layers import ONE
from cascadec_core.networks.model import NetworkModel
from cascadec_core.networks.patch_network import LUMAS
from cascadec_core.networks.pyramid import NO_COLOUR
from cascadec_core.networks.reference import Frame, NetworkReference
from cascadec_core.reference.hybrid import HybridReference
from cascadec_trainer.evaluation import Found, LabelledImage, evaluate, score
from cascadec_trainer.networks import design
from cascadec_trainer.networks.photos import Photo
from cascadec_trainer.networks.setup import Setup
from cascadec_trainer.training.calibration import (
    MOST_PIXELS,
    Validation,
    ValidationImage,
    default_threshold,
    photo_count,
)

SCORE_FLOOR = 6  # is added to the sum of the networks' logits, so that a box's score is positive
PROBABILITIES = (0.08, 0.1, 0.12, 0.15, 0.18, 0.21, 0.25, 0.3, 0.35, 0.4)  # for the root, rising
_USUAL = 0.15
_NEGLIGIBLE, _SLIGHT = 0.001, 0.03  # losses of AP50
_MARGIN = 0.96  # of a budget, for the error of the estimate


class Tried(NamedTuple):
    image: ValidationImage
    judged: Judged

    def above(self, threshold: int) -> "Tried":
        """As if the root had had this higher threshold."""
        kept = self.judged.proposals["first_score"] >= threshold
        return Tried(self.image, self.judged.some(kept))


def root_threshold(probability: float) -> int:
    return round(ONE * math.log(probability / (1 - probability)))


def with_root_threshold(model: NetworkModel, threshold: int) -> NetworkModel:
    return replace(model, root=replace(model.root, threshold=threshold))


def some_photos(photos: Sequence[Photo]) -> Sequence[Photo]:
    """As many, from the first, as can be scanned in a few seconds."""
    areas = np.cumsum([photo.scene.area for photo in photos])
    return photos[: 1 + int(np.searchsorted(areas, MOST_PIXELS))]


def validation_photos(setup: Setup) -> Sequence[Photo]:
    """With no object among those held out, there is only the training data."""
    photos = setup.photos
    chosen = photos.held if any((p.labels >= 0).any() for p in photos.held) else photos.learned
    order = np.random.default_rng([setup.recipe.seed, 3]).permutation(len(chosen))
    return some_photos([chosen[index] for index in order])


def judge_photos(
    model: WithLastNode, setup: Setup, photos: Sequence[Photo], grey: bool = False
) -> list[Tried]:
    reference = HybridReference(model) if isinstance(model, Hybrid) else NetworkReference(model)

    def judged(photo: Photo, size: tuple[int, int]) -> Judged:
        if isinstance(reference, HybridReference):
            planes = reference.frame(setup.photos.grey(photo))
            return reference.judge(planes, reference.proposals(planes))
        pictures = setup.photos.pictures(photo, reference.model.level_count(*size))
        for picture in pictures if grey else ():
            picture[..., LUMAS:] = NO_COLOUR
        frame = Frame(pictures, *size)
        return reference.judge(frame, reference.proposals(frame)[0])

    def judge(photo: Photo) -> Tried:
        scene, size = photo.scene, (photo.scene.width, photo.scene.height)
        load = partial(setup.photos.rgb if setup.photos.colour else setup.photos.grey, photo)
        return Tried(ValidationImage(load, scene.boxes, scene, size), judged(photo, size))

    return setup.context.workers.map(judge, photos)


def found_in(model: WithLastNode, tried: Sequence[Tried]) -> list[list[Found]]:
    """Labelled with their labels' indices, as the images' truth is."""
    return [
        [Found.of(each, str(each.label)) for each in detections(model, judged, *image.size)]
        for image, judged in tried
    ]


def average_precision(model: WithLastNode, tried: Sequence[Tried]) -> float:
    images = (each.image for each in tried)
    return precision_of(model, zip(images, found_in(model, tried), strict=True))


def precision_of(
    model: WithLastNode, found: Iterable[tuple[ValidationImage, list[Found]]]
) -> float:
    """AP50."""
    images = [LabelledImage("", image.truth, some) for image, some in found]
    return score(images, [str(label) for label in range(len(model.labels))], 0).ap50 or 0


def validation_of(model: WithLastNode, tried: Sequence[Tried]) -> Validation:
    images, found = [each.image for each in tried], found_in(model, tried)
    curve = evaluate([image.truth for image in images], found)
    return Validation(images, found, curve, photo_count(images))


def choose_probability(setup: Setup, model: NetworkModel, tried: Sequence[Tried]) -> float:
    """The root's. A higher one is cheaper, and is taken if it loses nothing or cost needs it."""
    precisions, fits = {}, {}
    budget = _MARGIN * setup.limits.m4_instructions
    usual = [each for each in tried if each.image.kind == "fitted"] or tried
    for probability in PROBABILITIES:
        threshold = root_threshold(probability)
        precisions[probability] = average_precision(model, [t.above(threshold) for t in tried])
        passes = np.mean([t.above(threshold).judged.proposals["passes"].sum() for t in usual])
        fits[probability] = design.instructions(model, setup.task.frame, float(passes)) <= budget
    best = max(precisions.values())
    free = [p for p in PROBABILITIES if p <= _USUAL and precisions[p] >= best - _NEGLIGIBLE]
    least = max(free, default=_USUAL)
    cheap = [p for p in PROBABILITIES if p >= least and precisions[p] >= best - _SLIGHT] or [least]
    return next((p for p in PROBABILITIES if p >= least and p <= cheap[-1] and fits[p]), cheap[-1])


def calibrated(
    setup: Setup, model: NetworkModel, tried: Sequence[Tried], probability: float
) -> tuple[NetworkModel, Validation]:
    """With the root's threshold and the default one. `tried` has the proposals of a lower one."""
    threshold = root_threshold(probability)
    validation = validation_of(model, [each.above(threshold) for each in tried])
    model = replace(model, threshold=default_threshold(validation, setup.recipe.false_hits))
    return with_root_threshold(model, threshold), validation
