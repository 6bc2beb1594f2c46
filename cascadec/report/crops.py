"""Misses, false hits and missed labels, cut out of their images."""

from __future__ import annotations

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PIL import Image

from cascadec.report.results import Picture
from cascadec_trainer.datasets import Box
from cascadec_trainer.datasets.sheet import view_of
from cascadec_trainer.evaluation import Mistake

if TYPE_CHECKING:  # training takes a while to import
    from cascadec_trainer.training.missed_labels import MissedLabel

_MOST = 16


@dataclass(frozen=True)
class Crop:
    png: str  # in base 64
    file: str
    label: str
    score: float | None  # None if nothing was detected there
    cause: str = ""


def worst(mistakes: list[Mistake], pictures: Sequence[Picture], detected: bool) -> list[Crop]:
    """`detected` gives the boxes the colour of detections."""
    crops = []
    for each in mistakes[:_MOST]:
        picture, box = pictures[each.image], each.box
        x, y, w, h = (value / picture.zoom for value in (box.x, box.y, box.w, box.h))
        png = _png(picture, Box(x, y, w, h, ignore=detected))
        crops.append(Crop(png, each.file, box.label, each.score, each.cause))
    return crops


def likeliest_missed_labels(missed: list[MissedLabel]) -> list[Crop]:
    return [
        Crop(_png(Picture(m.image.load), m.as_scanned), str(m.path), m.box.label, m.score)
        for m in missed[:_MOST]
    ]


def _png(picture: Picture, box: Box) -> str:
    data = io.BytesIO()
    view_of(Image.fromarray(picture.load()), box).save(data, "PNG")
    return base64.b64encode(data.getvalue()).decode()
