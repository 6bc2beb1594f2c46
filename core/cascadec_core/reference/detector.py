"""The whole path from a grey frame to boxes and pose."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from cascadec_core.errors import CascadecError
from cascadec_core.images import Grey
from cascadec_core.model.hit_buffer import BOX_GRAIN, hit_buffer_for
from cascadec_core.model.parts import Hybrid, Model
from cascadec_core.reference import pose
from cascadec_core.reference.boxes import Detection
from cascadec_core.reference.grouping import best_hits, group
from cascadec_core.reference.planes import build_planes
from cascadec_core.reference.pooling import pool, pose_sources
from cascadec_core.reference.program import flatten
from cascadec_core.reference.scan import anchors, survivors
from cascadec_core.reference.search import Search, SearchResult
from cascadec_core.steps.cells import Planes
from cascadec_core.steps.state import States, joined_states
from cascadec_core.tracking.focus import Focus


class Reference:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.program = flatten(model)
        self.pose_program = pose.flatten_pose(model, model.pose) if model.pose else None

    def detect(self, image: Grey, search: Search = Search()) -> list[Detection]:
        return self.find(image, search).detections

    def find(
        self, image: Grey, search: Search = Search(), focus: Focus | None = None
    ) -> SearchResult:
        """A region is scanned as if it were the whole frame. A `focus` is a tracker's."""
        left, top, width, height = search.region or (0, 0, *image.shape[::-1])
        planes = build_planes(self.program, image[top : top + height, left : left + width])
        capacity = hit_buffer_for(self.model).capacity(width, height)
        kept = pool(self.model, self.accepted(planes, width, height, search, focus), capacity)
        if not len(kept.hits):
            return SearchResult([], False)
        angles = self.angles(planes, kept.hits)
        if self.pose_program:
            angles = angles[pose_sources(self.model, kept)]
        detections = (
            found._replace(x=found.x + left, y=found.y + top)
            for found in group(self.model, kept.hits, angles, kept.tallies)
        )
        return SearchResult(search.wanted(detections, self.model.threshold), kept.grain > BOX_GRAIN)

    def hits(
        self, planes: Planes, width: int, height: int, search: Search, room: int | None = None
    ) -> States:
        """Every window that a leaf accepts, or the best `room` of them, the best first."""
        batches = self.accepted(planes, width, height, search)
        return best_hits(self.model, joined_states(batches), room)

    def pose(self, image: Grey, boxes: NDArray[np.int64]) -> NDArray[np.int64]:
        """[box, (yaw, pitch, roll)] for boxes (x, y, width, height) that the caller supplies."""
        planes = build_planes(self.program, image)
        if not len(planes.sides):
            raise CascadecError("the image is too small to hold the model's window")
        return self.angles(planes, pose.windows_at(self.model, planes, boxes))

    def angles(self, planes: Planes, windows: States) -> NDArray[np.int64]:
        """[window, (yaw, pitch, roll)], which are 0 without pose."""
        if self.pose_program is None:
            return np.zeros((len(windows), 3), np.int64)
        return pose.estimate(self.pose_program, planes, windows)

    def accepted(
        self, planes: Planes, width: int, height: int, search: Search, focus: Focus | None = None
    ) -> Iterator[States]:
        for windows in anchors(self.model, width, height, search.min_size, search.max_size):
            if focus and len(windows):
                # A hybrid's last node follows an object by itself, until it loses it.
                windows = focus.anchors(self.model.window, windows, isinstance(self.model, Hybrid))
            hits = survivors(self.program, planes, windows, self.model.leaves)
            if len(hits):
                yield hits
