"""Finding the objects that the labels seem to have missed."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cascadec_core.model.parts import Model
from cascadec_trainer.datasets import Box
from cascadec_trainer.sampling.negatives import clear_of
from cascadec_trainer.sampling.sampler import Sampler
from cascadec_trainer.training.calibration import Validation, ValidationImage, some_images, try_on


@dataclass(frozen=True)
class MissedLabel:
    """A detection that reaches the default threshold, away from every box."""

    path: Path
    box: Box  # in the photo's own pixels
    score: int
    image: ValidationImage
    as_scanned: Box  # on `image`


def find_missed_labels(model: Model, sampler: Sampler) -> list[MissedLabel]:
    """In the photos that were learned from too, and the likeliest first."""
    corpus = sampler.corpus
    scenes = sorted((s for s in corpus.scenes if s.fitted == 1), key=lambda s: s.source > 0)
    tried = try_on(model, some_images(corpus, scenes), sampler)
    return missed_labels_of(tried, model.threshold, model.labels, corpus.oversampling)


def missed_labels_of(
    tried: Validation, threshold: int, labels: Sequence[str], oversampling: int = 1
) -> list[MissedLabel]:
    missed = []
    for hit in tried.curve.false_hits:
        image, found = tried.images[hit.image], tried.found[hit.image][hit.index]
        place = np.array([[found.x, found.y, found.w, found.h]], np.float64)
        # The box of an object hides its parts too, as one to be ignored does.
        boxes = image.boxes.copy()
        boxes[:, 4] = 1
        if hit.score >= threshold and image.scene and clear_of(place, boxes)[0]:
            x, y, width, height = np.round(place[0] * oversampling / image.scene.scale).tolist()
            box = Box(x, y, width, height, labels[int(found.label)])
            as_scanned = Box(found.x, found.y, found.w, found.h, ignore=True)
            missed.append(MissedLabel(image.scene.path, box, int(hit.score), image, as_scanned))
    return missed
