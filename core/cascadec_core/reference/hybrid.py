"""The whole path from a grey frame to boxes, for a cascade of trees with a network as last node."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cascadec_core.errors import CascadecError
from cascadec_core.images import Grey
from cascadec_core.model import geometry
from cascadec_core.model.parts import Hybrid
from cascadec_core.model.turning import Turn, turns_of
from cascadec_core.model.window import Plane
from cascadec_core.networks.convolution import Network
from cascadec_core.networks.extents import MOST_OUTPUT
from cascadec_core.networks.judging import Judged, angles_in, detections, verdicts
from cascadec_core.networks.patch_network import BOX_OUTPUTS, LUMAS, steps_of
from cascadec_core.networks.patches import normalise, sample_grey
from cascadec_core.networks.proposals import Proposals, ranked
from cascadec_core.reference.detector import Reference
from cascadec_core.reference.planes import build_planes
from cascadec_core.reference.pose import windows_at
from cascadec_core.reference.proposing import as_proposals, propose, windows_of
from cascadec_core.reference.search import Search, SearchResult
from cascadec_core.steps.cells import Planes
from cascadec_core.steps.state import States
from cascadec_core.tracking.focus import Focus

_UPRIGHT = Turn(256, 0, 0, 0, 0)
_BATCH = 1024  # patches at a time


class Frame(NamedTuple):
    planes: Planes
    width: int
    height: int


class HybridReference(Reference):
    model: Hybrid

    def __init__(self, model: Hybrid) -> None:
        super().__init__(model)
        self.last_node = Network(model.last_node.layers, padded=False)
        self._turns = turns_of(model)
        sides = [geometry.box_sides(model.window, size) for size in range(len(model.window.sizes))]
        extents = np.pad(sides, ((0, 0), (2, 0)))
        self._steps = steps_of(model.last_node, extents, np.zeros(len(sides), np.int64)).tolist()

    def find(
        self, image: Grey, search: Search = Search(), focus: Focus | None = None
    ) -> SearchResult:
        left, top, width, height = search.region or (0, 0, *image.shape[::-1])
        frame = self.frame(image[top : top + height, left : left + width])
        proposals = self.proposals(frame, search, focus)
        if focus and len(frame.planes.sides) > self.model.first_octave:
            proposals = np.concatenate([focus.unknown(proposals), self._known(frame, focus)])
        kept, crowded = self.kept(frame, self.judge(frame, proposals))
        found = detections(self.model, kept, width, height, (left, top))
        return SearchResult(search.wanted(found, self.model.threshold), crowded)

    def pose(self, image: Grey, boxes: NDArray[np.int64]) -> NDArray[np.int64]:
        if self.model.pose:
            return super().pose(image, boxes)
        planes = self.frame(image).planes
        if len(planes.sides) <= self.model.first_octave:
            raise CascadecError("the image is too small to hold the model's window")
        windows = windows_at(self.model, planes, boxes, self.model.first_octave)
        return angles_in(self.model, self._outputs(planes, windows, [_UPRIGHT] * len(windows)))

    def frame(self, image: Grey) -> Frame:
        return Frame(build_planes(self.program, image), *image.shape[::-1])

    def proposals(
        self, frame: Frame, search: Search = Search(), focus: Focus | None = None
    ) -> Proposals:
        return propose(self.model, self.accepted(*frame, search, focus))

    def judge(self, frame: Frame, proposals: Proposals) -> Judged:
        windows = windows_of(self.model, proposals)
        turns = [self._turns[leaf] for leaf in proposals["leaf"].tolist()]
        outputs = self._outputs(frame.planes, windows, turns)
        if any(turn.roll for turn in turns):
            self._turn_back(outputs, np.array(turns))
        judged = verdicts(self.model, proposals, outputs, frame.width, frame.height)
        if self.model.pose:
            return judged._replace(angles=self.angles(frame.planes, windows))
        return judged

    def kept(self, frame: Frame, judged: Judged) -> tuple[Judged, bool]:
        """The best of the accepted that there is room for, and whether there were more."""
        order = ranked(judged.proposals, "score")
        order = order[judged.proposals["score"][order] >= 0]
        room = self.model.capacity(frame.width, frame.height)
        return judged.some(order[:room]), len(order) > room

    def _known(self, frame: Frame, focus: Focus) -> Proposals:
        windows = windows_at(self.model, frame.planes, focus.rectangles, self.model.first_octave)
        known = focus.as_known(as_proposals(self.model, windows))
        return known[focus.changed(self._patches(frame.planes, windows, [_UPRIGHT] * len(known)))]

    def _turn_back(self, outputs: NDArray[np.int64], turns: NDArray[np.int64]) -> None:
        model, (cos, _, sin_down, sin_across, roll) = self.model, turns.T
        angles = BOX_OUTPUTS + len(model.labels)
        for first in (0, *range(angles + model.angles, outputs.shape[1], 2)):
            x, y = outputs[:, first : first + 2].clip(-MOST_OUTPUT, MOST_OUTPUT).T
            outputs[:, first] = cos * x - sin_across * y >> 8
            outputs[:, first + 1] = sin_down * x + cos * y >> 8
        if model.angles > 2:
            outputs[:, angles + 2] += roll

    def _outputs(self, planes: Planes, windows: States, turns: list[Turn]) -> NDArray[np.int64]:
        outputs = np.empty((len(windows), self.model.last_node.layers[-1].outputs), np.int64)
        for start in range(0, len(windows), _BATCH):
            some = slice(start, start + _BATCH)
            patches = self._patches(planes, windows[some], turns[some])
            outputs[some] = self.last_node.activations(patches)[-1][:, 0, 0]
        return outputs

    def _patches(self, planes: Planes, windows: States, turns: list[Turn]) -> NDArray[np.uint8]:
        node, plane = self.model.last_node, self.model.pyramid.planes.index(Plane())
        pixels, images = planes.pixels.reshape(-1, planes.pitch), []
        for origin, (width, height) in zip(planes.origins[:, plane], planes.sides, strict=True):
            top, left = divmod(origin, planes.pitch)
            images.append(pixels[top : top + height, left : left + width])
        patches = np.empty((len(windows), node.blocks, node.blocks, LUMAS), np.uint8)
        places = windows[["octave", "x", "y", "size"]].tolist()
        for patch, turn, (octave, x, y, size) in zip(patches, turns, places, strict=True):
            steps = turn.steps(*self._steps[size])
            sample_grey(images[octave], 256 * x + 128, 256 * y + 128, *steps, patch)
        normalise(patches, node.contrast_floor)
        return patches
