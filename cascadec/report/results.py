"""A model's results on labelled images, as both reports take them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cascadec_core.model.file import AnyModel
from cascadec_core.model.reach import smallest_box
from cascadec_trainer.evaluation import Curve, Finding, Scores


@dataclass(frozen=True)
class Picture:
    load: Callable[[], NDArray[np.uint8]]
    zoom: float = 1  # pixels of the photo, which its boxes are in, to one that is loaded


@dataclass(frozen=True)
class Results:
    pictures: Sequence[Picture]  # of the images that were scored
    scores: Scores
    diagnosis: list[Finding]
    curve: Curve
    photos: float  # that the curve's false hits are spread over


def least_size(model: AnyModel) -> float:
    """The square root of the area of the smallest box that the model looks for."""
    return math.sqrt(math.prod(smallest_box(model) or (0,)))
