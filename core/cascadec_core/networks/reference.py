"""The whole path from a frame to boxes, for a model of networks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cascadec_core.model.parts import AXES
from cascadec_core.networks import extents
from cascadec_core.networks.convolution import Network, Tensors
from cascadec_core.networks.extents import Extents, Integers
from cascadec_core.networks.judging import Judged, angles_in, detections, verdicts
from cascadec_core.networks.model import NetworkModel
from cascadec_core.networks.patches import plan_patches, take_patches
from cascadec_core.networks.proposals import PROPOSAL, Proposals, propose, ranked
from cascadec_core.networks.pyramid import Picture, build_pictures, evened, first_picture
from cascadec_core.reference.boxes import Detection
from cascadec_core.reference.search import Search, SearchResult
from cascadec_core.tracking.focus import Focus

Image = NDArray[np.uint8]  # grey, or height x width x (Y, Cb, Cr)


class Frame(NamedTuple):
    pictures: Sequence[Picture]
    width: int
    height: int


class NetworkReference:
    def __init__(self, model: NetworkModel) -> None:
        self.model = model
        self.root = Network(model.root.layers, padded=True)
        self.last_node = Network(model.last_node.layers, padded=False)

    def detect(self, image: Image, search: Search = Search()) -> list[Detection]:
        return self.find(image, search).detections

    def find(
        self, image: Image, search: Search = Search(), focus: Focus | None = None
    ) -> SearchResult:
        """A region is scanned as if it were the whole frame."""
        left, top, width, height = search.region or (0, 0, *image.shape[1::-1])
        frame = self.frame(image[top : top + height, left : left + width])
        proposals, crowded = self.proposals(frame, search, focus)
        found = detections(self.model, self.judge(frame, proposals), width, height, (left, top))
        return SearchResult(search.wanted(found, self.model.threshold), crowded)

    def pose(self, image: Image, boxes: Integers) -> Integers:
        """[box, (yaw, pitch, roll)] for boxes (x, y, width, height) that the caller supplies."""
        frame = self.frame(image)
        given = extents.from_rectangles(boxes, frame.width, frame.height)
        return angles_in(self.model, self._outputs(frame, given, np.zeros(len(given), np.int64))[0])

    def frame(self, image: Image) -> Frame:
        height, width = image.shape[:2]
        first = first_picture(image, self.model.colour)
        return Frame(build_pictures(first, self.model.level_count(width, height)), width, height)

    def root_activations(self, picture: Picture) -> list[Tensors]:
        return self.root.activations(evened(picture)[None])

    def cells(self, frame: Frame, octave: int) -> Integers:
        """[row, column, output] of the root."""
        return self.root_activations(frame.pictures[octave])[-1][0].astype(np.int64)

    def proposals(
        self, frame: Frame, search: Search = Search(), focus: Focus | None = None
    ) -> tuple[Proposals, bool]:
        """The best that there is room for, and whether there were more."""
        model, size = self.model, (frame.width, frame.height)
        parts = [np.zeros(0, PROPOSAL)]
        for octave in model.octaves(*size, search.min_size, search.max_size):
            parts.append(propose(model.root, self.cells(frame, octave), octave, *size))
        found, room = np.concatenate(parts), model.capacity(*size)
        known = found[:0]
        if focus:
            octave, row = found["place"] >> 28, found["place"] >> 14 & 0x3FFF
            found = focus.unknown(found[focus.in_turn(octave, 2 * model.root.cell * row)])
            known, room = self._known(frame, focus), room - len(focus.tracks)
        return np.concatenate([known, found[ranked(found, "first_score")[:room]]]), len(
            found
        ) > room

    def _known(self, frame: Frame, focus: Focus) -> Proposals:
        known, node = focus.as_known(np.zeros(len(focus.tracks), PROPOSAL)), self.model.last_node
        known["extent"] = boxes = focus.extents
        levels, _ = plan_patches(node, boxes, known["known"], frame.height, len(frame.pictures))
        return known[focus.changed(take_patches(node, frame.pictures, boxes, levels))]

    def judge(self, frame: Frame, proposals: Proposals) -> Judged:
        model, node, count = self.model, self.model.last_node, len(proposals)
        landmarks = np.zeros((count, len(model.landmarks), 2), np.int64)
        judged = Judged(proposals.copy(), np.zeros((count, len(AXES)), np.int64), landmarks)
        open_ = np.arange(count)
        for _ in range(node.passes):
            before = judged.proposals[open_]
            outputs, before["known"] = self._outputs(frame, before["extent"], before["known"])
            said = verdicts(model, before, outputs, frame.width, frame.height)
            for whole, part in zip(judged, said, strict=True):
                whole[open_] = part
            settled = extents.overlapping(before["extent"], said.proposals["extent"], node.settled)
            open_ = open_[(said.proposals["score"] >= node.retry) & ~settled]
        return judged

    def _outputs(self, frame: Frame, boxes: Extents, known: Integers) -> tuple[Integers, Integers]:
        """The last node's for each box, and how many rows of the frame it waited for."""
        node = self.model.last_node
        levels, dues = plan_patches(node, boxes, known, frame.height, len(frame.pictures))
        patches = take_patches(node, frame.pictures, boxes, levels)
        return self.last_node.activations(patches)[-1][:, 0, 0].astype(np.int64), dues
