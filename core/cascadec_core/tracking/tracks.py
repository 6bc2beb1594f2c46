"""What is kept of each object between frames, and how a frame's boxes change it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from cascadec_core.reference.boxes import Detection

Extent = list[int]  # x and y of the centre, width and height, in 16ths of a pixel of the frame

MOST_MISSED = 15  # frames in a row, after which an object is forgotten
_MOST_UNSEEN = 5  # frames for which one is kept, when its box may have had no room
_LIMIT = 1 << 19  # of a number in an extent
_MOST_SPEED = (1 << 15) - 1
_SAME, _TWIN = 100, 40  # distances within which a box is a track's, and two tracks are one
_LEAST_GAIN = 56  # 256ths of a small error that a track takes in
_FULL_AT = 10  # an error of a side over this is taken in whole
_FULL_ANGLE = 1600  # and so is one of so many hundredths of a degree


@dataclass
class Track:
    id: int
    extent: Extent
    speeds: list[int] = field(default_factory=lambda: [0] * 4)  # of the extent, a frame
    angles: list[int] = field(default_factory=lambda: [0] * 3)
    points: list[int] = field(default_factory=list)  # x and y, in 128ths of a side from the centre
    score: int = 0
    label: int = 0
    leaf: int = 0
    view: int = 0
    age: int = 0  # frames in which it was measured, up to 255
    missed: int = 0  # frames since it was last there
    rests: int = 0  # frames since it was measured, in which it looked the same
    sure: bool = False  # it has scored well above the threshold
    look: list[int] = field(default_factory=lambda: [0] * 9)  # as `focus.look_of` gives it

    @property
    def followed(self) -> bool:
        """Whether this frame looks for it. One that stays away is looked for now and then."""
        return self.missed <= 1 or self.missed % 4 == 0

    def predicted(self) -> Extent:
        return _limited([sum(pair) for pair in zip(self.extent, self.speeds, strict=True)])

    def take(self, box: Detection) -> None:
        """Moves towards a measurement: little for an error that may be noise, and fully for more.

        The speeds take in a share of each error too, so a steady motion is followed with no lag.
        """
        measured, frames = extent_of(box), 1 + self.missed + self.rests
        young = 256 // (self.age + 1)
        for index, value in enumerate(measured):
            error = value - self.extent[index]
            gain = _gain(error * _FULL_AT, measured[2 + index % 2], young)
            pull = error * (gain * gain >> 9) + 128 * frames
            speed = self.speeds[index] + (pull >> 8) // frames
            self.speeds[index] = min(max(speed, -_MOST_SPEED), _MOST_SPEED)
            self.extent[index] += error * gain + 128 >> 8
        for index, angle in enumerate((box.yaw, box.pitch, box.roll)):
            error = angle - self.angles[index]
            self.angles[index] += error * _gain(error, _FULL_ANGLE, young) + 128 >> 8
        self.points = self.points or [0] * len(box.landmarks)
        for index, point in enumerate(box.landmarks):
            side = measured[2 + index % 2]
            offset = min(max(16 * point - measured[index % 2], -side), side)
            error = min(((offset + side) * 256 // side + 1 >> 1) - 128, 127) - self.points[index]
            self.points[index] += error * _gain(error * _FULL_AT, 128, young) + 128 >> 8
        self.score, self.label, self.leaf, self.view = box.score, box.label, box.leaf, box.view
        self.age, self.missed, self.rests = min(self.age + 1, 255), 0, 0

    def box(self) -> Detection:
        extent = self.extent
        corner = (2 * extent[axis] - extent[2 + axis] + 16 >> 5 for axis in (0, 1))
        sides = (side + 8 >> 4 for side in extent[2:])
        points = tuple(
            extent[index % 2] + (point * extent[2 + index % 2] >> 7) + 8 >> 4
            for index, point in enumerate(self.points)
        )
        said = (self.score, self.age, self.leaf, self.label, self.view, *self.angles, self.id)
        return Detection._make([*corner, *sides, *said, points])


def extent_of(box: Detection) -> Extent:
    x, y, width, height = (min(max(value, -_LIMIT), _LIMIT) for value in box.rectangle)
    return _limited([8 * (2 * x + width), 8 * (2 * y + height), 16 * width, 16 * height])


def distance(a: Extent, b: Extent) -> int:
    """Between two boxes, of which those that just touch are 128 apart."""
    x, y, width, height = (abs(own - other) for own, other in zip(a, b, strict=True))
    return 256 * (2 * (x + y) + width + height >> 1) // (sum(a[2:]) + sum(b[2:]) >> 1)


def _limited(extent: Extent) -> Extent:
    leasts = (-_LIMIT, -_LIMIT, 16, 16)
    return [min(max(value, least), _LIMIT) for value, least in zip(extent, leasts, strict=True)]


def _gain(error: int, full: int, least: int) -> int:
    return min(max(_LEAST_GAIN + 200 * min(abs(error), full) // full, least), 256)


class Tracks:
    def __init__(self, room: int, leeway: int) -> None:
        self.slots: list[Track | None] = [None] * room
        self._leeway, self._last_id = leeway, 0

    def update(self, boxes: Sequence[Detection], rested: set[int], threshold: int) -> bool:
        """`rested` has the slots that looked the same. Returns whether an object found no room.

        Only so many boxes are taken as there are slots. If there were more, an object that has none
        may still be there, and is kept a while.
        """
        more, boxes = len(boxes) > len(self.slots), boxes[: len(self.slots)]
        tracks = {slot: track for slot, track in enumerate(self.slots) if track}
        for slot, track in tracks.items():
            track.extent = track.predicted()
            track.rests += slot in rested
        seen, new = set(rested), []
        for box in boxes:
            apart = {slot: distance(t.extent, extent_of(box)) for slot, t in tracks.items()}
            slot = min(apart.keys() - seen, key=lambda slot: (apart[slot], slot), default=-1)
            nearest = min(apart.values(), default=_SAME + 1)
            if slot >= 0 and apart[slot] <= _SAME and not nearest < _TWIN <= apart[slot]:
                if box.score >= threshold - (self._leeway >> (0 if tracks[slot].sure else 2)):
                    self._measure(tracks[slot], box, threshold)
                    seen.add(slot)
            elif nearest > _SAME * 3 // 4 and box.score >= threshold:
                new.append(box)
        for slot in tracks.keys() - seen:
            if more and not tracks[slot].missed and tracks[slot].rests < _MOST_UNSEEN:
                tracks[slot].rests += 1
            else:
                self._miss(slot, tracks[slot])
        self._drop_twins()
        started = [self._start(box, threshold) for box in new]
        return more or not all(started)

    def boxes(self) -> list[Detection]:
        """Of the objects that are there, the best first."""
        present = (track.box() for track in self.slots if track and not track.missed)
        return sorted(present, key=lambda box: -box.score)

    def _measure(self, track: Track, box: Detection, threshold: int) -> None:
        track.take(box)
        track.sure |= box.score >= threshold + self._leeway

    def _miss(self, slot: int, track: Track) -> None:
        track.missed += 1
        track.speeds = [int(speed / 2) for speed in track.speeds]
        if track.missed > (MOST_MISSED if track.sure or track.age > 2 else 1):
            self.slots[slot] = None

    def _drop_twins(self) -> None:
        """Of two tracks on one object, the one that has been measured more often stays."""
        for second, b in enumerate(self.slots):
            for first, a in enumerate(self.slots[:second]):
                if a and b and not a.missed + b.missed and distance(a.extent, b.extent) < _TWIN:
                    self.slots[first if a.age < b.age else second] = None
                    b = self.slots[second]

    def _start(self, box: Detection, threshold: int) -> bool:
        """In a free slot, or else in that of the object which has been away longest."""
        away = [track.missed if track else MOST_MISSED + 1 for track in self.slots]
        if max(away) == 0:
            return False
        self._last_id = self._last_id % 0xFFFF + 1
        self.slots[away.index(max(away))] = track = Track(self._last_id, extent_of(box))
        self._measure(track, box, threshold)
        return True
