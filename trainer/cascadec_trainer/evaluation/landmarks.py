"""Measuring landmarks against labelled ones."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cascadec_core.reference.boxes import Detection
from cascadec_trainer.datasets.records import Box


@dataclass(frozen=True)
class LandmarkError:
    count: int
    distance: float  # the mean, as a share of the object's size


def landmark_errors(
    names: Sequence[str], pairs: Iterable[tuple[Box, Detection | None]]
) -> dict[str, LandmarkError]:
    """Of those that both sides have. Each pair is an object and what found it."""
    distances = defaultdict(list)
    for box, found in pairs:
        for name, *point in box.landmarks:
            if found and name in names:
                own = found.landmarks[2 * names.index(name) :][:2]
                distances[name].append(math.dist(point, own) / math.sqrt(box.w * box.h))
    return {
        name: LandmarkError(len(each), sum(each) / len(each)) for name, each in distances.items()
    }
