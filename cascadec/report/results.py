"""A model's results on labelled images, as both reports take them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cascadec_core.images import Grey
from cascadec_core.model.parts import Model
from cascadec_core.model.reach import smallest_box
from cascadec_trainer.evaluation import Curve, Finding, Scores


@dataclass(frozen=True)
class Picture:
    load: Callable[[], Grey]
    zoom: float = 1  # pixels of the photo, which its boxes are in, to one that is loaded


@dataclass(frozen=True)
class Results:
    pictures: Sequence[Picture]  # of the images that were scored
    scores: Scores
    diagnosis: list[Finding]
    curve: Curve
    photos: float  # that the curve's false hits are spread over


def least_size(model: Model) -> float:
    """The square root of the area of the smallest box that the model looks for."""
    return math.sqrt(math.prod(smallest_box(model) or (0,)))
