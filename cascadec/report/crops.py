"""The worst misses, false hits and missed labels, cut out of their images."""

import base64
import io
from dataclasses import dataclass

from PIL import Image

from cascadec_trainer.datasets import Box
from cascadec_trainer.datasets.sheet import view_of
from cascadec_trainer.training.calibration import Validation, ValidationImage
from cascadec_trainer.training.missed_labels import MissedLabel

_MOST = 16


@dataclass(frozen=True)
class Crop:
    png: str  # in base 64
    score: int | None  # None if nothing was detected there
    file: str  # empty for a painted copy of a crop


def worst_misses(validation: Validation, threshold: int) -> list[Crop]:
    images = validation.images
    return [
        _crop(images[miss.image], images[miss.image].truth[miss.index], miss.score)
        for miss in validation.curve.misses(threshold)[:_MOST]
    ]


def worst_false_hits(validation: Validation) -> list[Crop]:
    crops = []
    for hit in validation.curve.false_hits[:_MOST]:
        found = validation.found[hit.image][hit.index]
        box = Box(found.x, found.y, found.w, found.h, ignore=True)  # for the other colour
        crops.append(_crop(validation.images[hit.image], box, hit.score))
    return crops


def likeliest_missed_labels(missed: list[MissedLabel]) -> list[Crop]:
    return [_crop(each.image, each.as_scanned, each.score) for each in missed[:_MOST]]


def _crop(image: ValidationImage, box: Box, score: float | None) -> Crop:
    data = io.BytesIO()
    view_of(Image.fromarray(image.load()), box).save(data, "PNG")
    png, file = (
        base64.b64encode(data.getvalue()).decode(),
        image.scene.path.name if image.scene else "",
    )
    return Crop(png, None if score is None else int(score), file)
