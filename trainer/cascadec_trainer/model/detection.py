"""What a detector is asked and what it answers, in the same integers in Python and in C."""

from typing import NamedTuple


class Search(NamedTuple):
    """Choices made at run time."""

    threshold: int | None = None  # the least score; None is the model's own
    region: tuple[int, int, int, int] | None = None  # x, y, width, height, inside the frame
    min_size: int = 0  # pixels, of a box's longer side; 0 is no limit
    max_size: int = 0


EVERYTHING = -(1 << 31)
"""A threshold that no box is below."""


class Detection(NamedTuple):
    x: int
    y: int
    width: int
    height: int
    score: int
    members: int
    leaf: int
    label: int
    view: int
    yaw: int  # hundredths of a degree; 0 without pose
    pitch: int
    roll: int


class Findings(NamedTuple):
    detections: list[Detection]  # the best first
    crowded: bool  # too crowded to keep all the objects apart, so some may be missing
