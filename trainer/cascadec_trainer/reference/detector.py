"""The whole path from a grey frame to boxes and pose."""

import numpy as np
from numpy.typing import NDArray

from cascadec_trainer.errors import CascadecError
from cascadec_trainer.images import Grey
from cascadec_trainer.model.detection import Detection, Search
from cascadec_trainer.model.geometry import hit_capacity
from cascadec_trainer.model.parts import Model
from cascadec_trainer.reference import pose
from cascadec_trainer.reference.grouping import best_hits, group
from cascadec_trainer.reference.planes import Planes, build_planes
from cascadec_trainer.reference.program import flatten
from cascadec_trainer.reference.scan import anchors, survivors
from cascadec_trainer.reference.window import FIELDS, States


class Reference:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.program = flatten(model)
        self.pose_program = pose.flatten_pose(model, model.pose) if model.pose else None

    def detect(self, image: Grey, search: Search = Search()) -> list[Detection]:
        """A region is scanned as if it were the whole frame."""
        left, top, width, height = search.region or (0, 0, *image.shape[::-1])
        planes = build_planes(self.program, image[top : top + height, left : left + width])
        hits = self.hits(planes, width, height, search)
        if not len(hits):
            return []
        least = self.model.threshold if search.threshold is None else search.threshold
        return [
            found._replace(x=found.x + left, y=found.y + top)
            for found in group(self.model, hits, self._angles(planes, hits))
            if found.score >= least
            and search.min_size <= max(found.width, found.height)
            and not 0 < search.max_size < max(found.width, found.height)
        ]

    def hits(
        self, planes: Planes, width: int, height: int, search: Search, room: int | None = None
    ) -> States:
        """The windows that leaves accept, as many of the best as grouping has room for."""
        model, room = self.model, room or hit_capacity(width, height)
        hits = np.empty((0, FIELDS), np.int64)
        for windows in anchors(model, width, height, search.min_size, search.max_size):
            more = survivors(self.program, planes, windows, model.leaves)
            if len(more):
                hits = best_hits(model, np.vstack([hits, more]), room)
        return hits

    def pose(self, image: Grey, boxes: NDArray[np.int64]) -> NDArray[np.int64]:
        """[box, (yaw, pitch, roll)] for boxes (x, y, width, height) that the caller supplies."""
        planes = build_planes(self.program, image)
        if not len(planes.sides):
            raise CascadecError("the image is too small to hold the model's window")
        return self._angles(planes, pose.windows_at(self.model, planes, boxes))

    def _angles(self, planes: Planes, windows: States) -> NDArray[np.int64]:
        if self.pose_program is None:
            return np.zeros((len(windows), 3), np.int64)
        return pose.estimate(self.pose_program, self.program.tables, planes, windows)
