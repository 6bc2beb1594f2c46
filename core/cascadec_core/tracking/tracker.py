"""The reference tracker."""

import numpy as np
from numpy.typing import NDArray

from cascadec_core.limits import MAX_TRACKS
from cascadec_core.reference.choosing import AnyReference
from cascadec_core.reference.search import Search, SearchResult
from cascadec_core.tracking.focus import Focus
from cascadec_core.tracking.rules import rules_for
from cascadec_core.tracking.tracks import Tracks

_MOST_THRESHOLD = 1 << 30


class ReferenceTracker:
    def __init__(self, reference: AnyReference, budget: int = 0) -> None:
        """`budget` is in percent of a full search, and 0 is none."""
        self._reference, self._budget = reference, budget
        self._rules = rules_for(reference.model)
        self._tracks = Tracks(MAX_TRACKS, self._rules.leeway)
        self._size, self._start, self._frame = (0, 0), 0, 0

    def track(self, image: NDArray[np.uint8], search: Search = Search()) -> SearchResult:
        """A frame of another size than the last has none of its objects."""
        region = search.region or (0, 0, image.shape[1], image.shape[0])
        if region[2:] != self._size:
            self._size, self._start, self._frame = region[2:], 0, 0
            self._tracks.slots = [None] * MAX_TRACKS
        followed = {slot: t for slot, t in enumerate(self._tracks.slots) if t and t.followed}
        focus = Focus(self._rules, region, followed, self._start, self._budget, self._frame)
        asked = self._reference.model.threshold if search.threshold is None else search.threshold
        threshold = min(max(asked, -_MOST_THRESHOLD), _MOST_THRESHOLD)
        lenient = search._replace(threshold=threshold - self._rules.leeway)
        found, crowded = self._reference.find(image, lenient, focus)
        full = self._tracks.update(found, focus.rested, threshold)
        self._start, self._frame = focus.next_start, self._frame + 1
        return SearchResult(self._tracks.boxes(), crowded or full)
