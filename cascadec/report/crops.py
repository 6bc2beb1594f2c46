"""The worst misses and false hits, cut out of the held-out images."""

import base64
import io
from dataclasses import dataclass

from PIL import Image

from cascadec_trainer.datasets import Box
from cascadec_trainer.datasets.sheet import view_of
from cascadec_trainer.training.calibration import Validation

_MOST = 16


@dataclass(frozen=True)
class Crop:
    png: str  # in base 64
    score: int | None  # None if nothing was detected there


def worst_misses(validation: Validation, threshold: int) -> list[Crop]:
    trials = validation.trials
    return [
        _crop(validation, miss.image, trials[miss.image].truth[miss.index], miss.score)
        for miss in validation.curve.misses(threshold)[:_MOST]
    ]


def worst_false_hits(validation: Validation) -> list[Crop]:
    crops = []
    for hit in validation.curve.false_hits[:_MOST]:
        found = validation.found[hit.image][hit.index]
        box = Box(found.x, found.y, found.w, found.h, ignore=True)  # for the other colour
        crops.append(_crop(validation, hit.image, box, hit.score))
    return crops


def _crop(validation: Validation, trial: int, box: Box, score: float | None) -> Crop:
    data = io.BytesIO()
    view_of(Image.fromarray(validation.trials[trial].load()), box).save(data, "PNG")
    return Crop(base64.b64encode(data.getvalue()).decode(), None if score is None else int(score))
