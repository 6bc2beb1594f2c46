"""A model that follows its objects from frame to frame."""

from collections.abc import Sequence

from cascadec.detection.detector import ModelLike, load, warn_of_crowds
from cascadec.detection.inputs import Picture, checked_budget, make_search
from cascadec_core.reference.boxes import Box
from cascadec_core.reference.search import SearchResult


class Tracker:
    """For one clip or camera, and one thread."""

    def __init__(
        self,
        model: ModelLike,
        *,
        budget: int | None = None,
        threshold: float | None = None,
        region: Sequence[int] | None = None,
        min_size: int | None = None,
        max_size: int | None = None,
        engine: str | None = None,
    ) -> None:
        """`budget` is the percent of a full search that a frame may take. See `Detector.detect`."""
        self._search = make_search(threshold, region, min_size, max_size)
        self._budget, self.detector = checked_budget(budget), load(model, engine)
        self.reset()

    def reset(self) -> None:
        """Forgets every object, and counts ids from 1 again."""
        self._find = self.detector.tracking(self._budget)

    def track(self, image: Picture, *, format: str | None = None) -> list[Box]:
        """The objects in the next frame, the best first, each with its id."""
        found = self.scan(image, format)
        if found.crowded:
            warn_of_crowds(["the frame"], tracked=True)
        return self.detector.boxes(found.detections)

    def scan(self, image: Picture, format: str | None = None) -> SearchResult:
        """`track` in the integers of the C, and with a flag in place of the warning."""
        return self.detector.scan_with(self._find, image, self._search, format)
