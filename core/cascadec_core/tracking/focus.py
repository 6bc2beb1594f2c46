"""What one frame's scan looks at: this frame's turn of the search, and the known objects."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from cascadec_core.model import geometry
from cascadec_core.model.window import Window
from cascadec_core.networks.extents import LEAST_SIDE, Extents, Integers, overlapping
from cascadec_core.networks.proposals import Proposals
from cascadec_core.networks.pyramid import Picture, lumas_of
from cascadec_core.steps.state import States
from cascadec_core.tracking.rules import Rules
from cascadec_core.tracking.tracks import Track

KNOWN_PLACE = 0xFFFFFF00  # plus its slot, as the place of a known object's proposal
_PERIOD = 7  # frames; with no budget, the first two each search half
_COVERED = 90  # 256ths; a proposal that overlaps a known object so far is not judged
_MOST_RESTS = 2
_SAME_LOOK = 45  # grey levels, summed over a look


class Focus:
    """The rows of all the octaves, end to end, are a ring. A turn is a stretch of it."""

    def __init__(
        self,
        rules: Rules,
        region: tuple[int, int, int, int],
        tracks: Mapping[int, Track],
        start: int,
        budget: int,
        frame: int,
    ) -> None:
        """`tracks` are those that are followed, by slot. A `budget` of 0 is none.

        `frame` counts from the first of this size.
        """
        left, top, width, height = region
        octaves = np.arange(geometry.MAX_OCTAVES)
        self._widths = (width - 1 >> octaves) + 1
        areas = self._widths * ((height - 1 >> octaves) + 1) * (octaves >= rules.first_octave)
        self._offsets, self._total, self._start = np.cumsum(areas) - areas, int(areas.sum()), start
        percent = self._total // 100 + 1
        if budget:
            self._length = min(
                max(budget * percent - len(tracks) * rules.price, percent), self._total
            )
        else:
            self._length = (self._total + 1) // 2 if frame % _PERIOD < 2 else 0
        self.first_score, self.tracks = rules.first_score, tracks
        self.rested = set[int]()
        predicted = np.array([track.predicted() for track in tracks.values()], np.int64)
        self.extents: Extents = predicted.reshape(-1, 4) - 16 * np.array([left, top, 0, 0])
        self.extents[:, :2] = self.extents[:, :2].clip(0, [16 * width, 16 * height])
        self.extents[:, 2:] = np.maximum(self.extents[:, 2:], LEAST_SIDE)
        self._missed = np.array([track.missed for track in tracks.values()], np.int64)

    @property
    def next_start(self) -> int:
        return (self._start + self._length) % self._total

    @property
    def rectangles(self) -> Integers:
        """Of the known objects: x, y, width and height in whole pixels."""
        corners = 2 * self.extents[:, :2] - self.extents[:, 2:] + 16 >> 5
        return np.hstack([corners, self.extents[:, 2:] + 8 >> 4])

    def in_turn(self, octave: Integers | int, y: Integers) -> NDArray[np.bool_]:
        place = self._offsets[octave] + y * self._widths[octave]
        return (place - self._start) % self._total < self._length

    def anchors(self, window: Window, some: States, only_missed: bool) -> States:
        """Of one sweep and octave: those in the turn, and those near a known object's box."""
        octave, wanted = int(some["octave"][0]), self.in_turn(some["octave"], some["y"])
        side = max(geometry.box_sides(window, some["size"][0])) << octave >> 4
        for (x, y, *sides), missed in zip(self.extents.tolist(), self._missed, strict=True):
            own = max(sides) >> 4
            if (missed or not only_missed) and 2 * side <= 3 * own and 2 * own <= 3 * side:
                reach = (own * (3 if missed else 2) >> 3 >> octave) + 1
                across, down = some["x"] - (x >> 4 >> octave), some["y"] - (y >> 4 >> octave)
                wanted |= np.maximum(np.abs(across), np.abs(down)) <= reach
        return some[wanted]

    def unknown(self, proposals: Proposals) -> Proposals:
        """Those that are not on an object which was there in the last frame."""
        present = self.extents[self._missed == 0]
        covered = overlapping(proposals["extent"][:, None], present, _COVERED)
        return proposals[~covered.any(axis=1)]

    def as_known(self, proposals: Proposals) -> Proposals:
        """Marks one proposal for each known object as that."""
        proposals["place"] = KNOWN_PLACE + np.array(list(self.tracks), np.int64)
        proposals["first_score"] = self.first_score
        proposals["leaf"] = [track.leaf for track in self.tracks.values()]
        return proposals

    def changed(self, patches: NDArray[np.uint8]) -> NDArray[np.bool_]:
        """Which known objects need the last node. One that still looks the same rests a while."""
        for (slot, track), patch in zip(self.tracks.items(), patches, strict=True):
            look = look_of(patch)
            change = sum(abs(new - old) for new, old in zip(look, track.look, strict=True))
            settled = track.age > 2 and not track.missed
            if settled and track.rests < _MOST_RESTS and change <= _SAME_LOOK:
                self.rested.add(slot)
            else:
                track.look = look
        return np.array([slot not in self.rested for slot in self.tracks], np.bool_)


def look_of(patch: Picture) -> list[int]:
    """The mean luma in each of 3x3 squares."""
    lumas = lumas_of(patch)
    side = len(lumas) // 3
    squares = lumas[: 3 * side, : 3 * side].reshape(3, side, 3, side)
    means: list[int] = (squares.sum(axis=(1, 3)) // side**2).ravel().tolist()
    return means
