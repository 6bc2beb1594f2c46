"""The whole path from a grey frame to boxes, for a cascade of trees that ends in two networks."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cascadec_core.errors import CascadecError
from cascadec_core.images import Grey
from cascadec_core.model.geometry import all_box_sides
from cascadec_core.model.parts import Hybrid
from cascadec_core.model.turning import MOST_TURNS, TURN_BITS, turns_of
from cascadec_core.model.window import Plane
from cascadec_core.networks.convolution import Network
from cascadec_core.networks.extents import MOST_OUTPUT, Integers, adjusted
from cascadec_core.networks.judging import Judged, angles_in, detections, verdicts
from cascadec_core.networks.patch_network import (
    BOX_OUTPUTS,
    LUMAS,
    MAX_SCORE,
    PatchNetwork,
    steps_of,
)
from cascadec_core.networks.patches import normalise, sample_grey
from cascadec_core.networks.proposals import Proposals, ranked
from cascadec_core.reference.detector import Reference
from cascadec_core.reference.planes import build_planes
from cascadec_core.reference.pose import windows_at
from cascadec_core.reference.proposing import as_proposals, propose, windows_of
from cascadec_core.reference.search import Search, SearchResult
from cascadec_core.steps.cells import Planes
from cascadec_core.tracking.focus import KNOWN_PLACE, Focus

_BATCH = 1024  # patches at a time


class Frame(NamedTuple):
    planes: Planes
    width: int
    height: int


class HybridReference(Reference):
    model: Hybrid

    def __init__(self, model: Hybrid) -> None:
        super().__init__(model)
        self.screen = Network(model.screen.network.layers, padded=False)
        self.last_node = Network(model.last_node.layers, padded=False)
        table, self._upright, of_branches = turns_of(model)
        self._turns, self._leaf_turns = np.array(table), np.array(of_branches)
        self._reaches = np.minimum(all_box_sides(model.window).max(axis=1) >> 4, model.reach)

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
        frame = self.frame(image)
        if len(frame.planes.sides) <= self.model.first_octave:
            raise CascadecError("the image is too small to hold the model's window")
        windows = windows_at(self.model, frame.planes, boxes, self.model.first_octave)
        proposals = as_proposals(self.model, windows)
        proposals["turn"] = self._upright
        outputs = self._outputs(frame, self.aimed(frame, proposals))
        return angles_in(self.model, outputs)

    def frame(self, image: Grey) -> Frame:
        return Frame(build_planes(self.program, image), *image.shape[::-1])

    def proposals(
        self, frame: Frame, search: Search = Search(), focus: Focus | None = None
    ) -> Proposals:
        return self._turned(propose(self.model, self.accepted(*frame, search, focus)))

    def judge(self, frame: Frame, proposals: Proposals) -> Judged:
        """Of those that the screen lets through."""
        aimed = screened(self.model, self.aimed(frame, proposals))
        judged = verdicts(self.model, aimed, self._outputs(frame, aimed), frame.width, frame.height)
        if self.model.pose:
            return judged._replace(angles=self.angles(frame.planes, windows_of(self.model, aimed)))
        return judged

    def kept(self, frame: Frame, judged: Judged) -> tuple[Judged, bool]:
        """The best of the accepted that there is room for, and whether there were more."""
        order = ranked(judged.proposals, "score")
        order = order[judged.proposals["score"][order] >= 0]
        room = self.model.capacity(frame.width, frame.height)
        return judged.some(order[:room]), len(order) > room

    def _turned(self, proposals: Proposals) -> Proposals:
        proposals["turn"] = self._leaf_turns[proposals["leaf"]]
        return proposals

    def _known(self, frame: Frame, focus: Focus) -> Proposals:
        windows = windows_at(self.model, frame.planes, focus.rectangles, self.model.first_octave)
        known = self._turned(focus.as_known(as_proposals(self.model, windows)))
        return known[focus.changed(self._patches(frame, known, self.model.screen.network))]

    def aimed(self, frame: Frame, proposals: Proposals) -> Proposals:
        """With the screen's score, box and turn. The box keeps its shape."""
        outputs = self._read(frame, proposals, self.model.screen.network, self.screen)
        self._turn_back(outputs, 0, proposals["turn"])
        outputs[:, 2:4] = outputs[:, 2:4].sum(axis=1, keepdims=True) >> 1
        aimed, (scores, rolls) = proposals.copy(), outputs[:, BOX_OUTPUTS:].T
        aimed["extent"] = adjusted(proposals["extent"], outputs, frame.width, frame.height)
        aimed["turn"] += (rolls + (1 << TURN_BITS - 1) >> TURN_BITS).clip(-MOST_TURNS, MOST_TURNS)
        aimed["screened"] = scores
        return aimed

    def _outputs(self, frame: Frame, aimed: Proposals) -> Integers:
        """The last node's, in the frame's own axes."""
        model, turns = self.model, aimed["turn"]
        outputs = self._read(frame, aimed, model.last_node, self.last_node)
        angles = BOX_OUTPUTS + len(model.labels)
        for first in (0, *range(angles + model.angles, outputs.shape[1], 2)):
            self._turn_back(outputs, first, turns)
        if model.angles:  # yaw and pitch say where the nose points, and that turns too
            self._turn_back(outputs, angles, turns, in_sides=False)
        if model.angles > 2:
            outputs[:, angles + 2] += turns - self._upright << TURN_BITS
        return outputs

    def _turn_back(
        self, outputs: Integers, first: int, turns: Integers, in_sides: bool = True
    ) -> None:
        cos, sin, sin_down, sin_across = self._turns[turns].T
        x, y = outputs[:, first : first + 2].clip(-MOST_OUTPUT, MOST_OUTPUT).T
        outputs[:, first] = cos * x - (sin_across if in_sides else sin) * y >> 8
        outputs[:, first + 1] = (sin_down if in_sides else sin) * x + cos * y >> 8
        outputs[:, first : first + 2] = outputs[:, first : first + 2].clip(
            -MOST_OUTPUT, MOST_OUTPUT
        )

    def _read(
        self, frame: Frame, proposals: Proposals, reader: PatchNetwork, network: Network
    ) -> Integers:
        outputs = np.empty((len(proposals), reader.layers[-1].outputs), np.int64)
        for start in range(0, len(proposals), _BATCH):
            patches = self._patches(frame, proposals[start : start + _BATCH], reader)
            outputs[start : start + _BATCH] = network.activations(patches)[-1][:, 0, 0]
        return outputs

    def _patches(
        self, frame: Frame, proposals: Proposals, reader: PatchNetwork
    ) -> NDArray[np.uint8]:
        planes, plane = frame.planes, self.model.pyramid.planes.index(Plane())
        pixels, images = planes.pixels.reshape(-1, planes.pitch), []
        for origin, (width, height) in zip(planes.origins[:, plane], planes.sides, strict=True):
            top, left = divmod(origin, planes.pitch)
            images.append(pixels[top : top + height, left : left + width])
        windows, extents = windows_of(self.model, proposals), proposals["extent"]
        octaves, reaches = windows["octave"], self._reaches[windows["size"]]
        tops, ends = np.maximum(windows["y"] - reaches, 0), windows["y"] + reaches + 1
        x, y = (extents[:, :2] - 8 << 4 >> octaves[:, None]).T + 128
        (across, down), turns = steps_of(reader, extents, octaves).T, self._turns[proposals["turn"]]
        matrices = turns[:, [0, 1, 1, 0]] * np.column_stack([across, -down, across, down]) >> 8
        rows = np.column_stack([octaves, tops, ends, x, y - 256 * tops, matrices]).tolist()
        patches = np.empty((len(rows), reader.blocks, reader.blocks, LUMAS), np.uint8)
        for patch, (octave, top, end, *place) in zip(patches, rows, strict=True):
            sample_grey(images[octave][top:end], *place, patch)  # type: ignore[call-arg]
        normalise(patches, reader.contrast_floor)
        return patches


def screen_scores(proposals: Proposals) -> Integers:
    return (proposals["first_score"] + proposals["screened"]).clip(-MAX_SCORE, MAX_SCORE)


def screened(model: Hybrid, aimed: Proposals) -> Proposals:
    """Those that go on to the last node, as known objects always do, with the screen's share."""
    passed = aimed[(screen_scores(aimed) >= model.screen.least) | (aimed["place"] >= KNOWN_PLACE)]
    passed["first_score"] = screen_scores(passed) * model.screen.share >> 8
    return passed
