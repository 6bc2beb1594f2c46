"""What a detector is asked and what it answers, in the same integers in Python and in C."""

from collections.abc import Iterable
from typing import NamedTuple

from cascadec_core.reference.boxes import Detection

EVERYTHING = -(1 << 31)
"""A threshold that no box is below."""


class Search(NamedTuple):
    """Choices made at run time."""

    threshold: int | None = None  # the least score; None is the model's own
    region: tuple[int, int, int, int] | None = None  # x, y, width, height, inside the frame
    min_size: int = 0  # pixels, of a box's longer side; 0 is no limit
    max_size: int = 0

    def wanted(self, detections: Iterable[Detection], default_threshold: int) -> list[Detection]:
        """Those with the score and the size that were asked for."""
        least = default_threshold if self.threshold is None else self.threshold
        return [
            found
            for found in detections
            if found.score >= least
            and self.min_size <= max(found.width, found.height)
            and not 0 < self.max_size < max(found.width, found.height)
        ]


class SearchResult(NamedTuple):
    detections: list[Detection]  # the best first
    crowded: bool  # neighbouring objects may have been merged
