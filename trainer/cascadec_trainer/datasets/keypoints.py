"""Landmarks from the flat lists of keypoints that COCO and YOLO hold."""

from collections.abc import Sequence

from cascadec_trainer.datasets.parsing import Malformed
from cascadec_trainer.datasets.records import Landmark

UNLABELLED = ((0, 0), (-1, -1))  # what tools write for a point that nobody marked


def named_points(values: Sequence[float], width: int, names: Sequence[str]) -> list[Landmark]:
    """The labelled points. Each has `width` values: x, y, and perhaps a visibility."""
    count, rest = divmod(len(values), width)
    if rest:
        raise Malformed(f"the keypoints have {len(values)} values, which is not {width} for each")
    if names and not len(names) == len(set(names)) == count:
        raise Malformed(f"there are {count} keypoints, and {len(set(names))} names for them")
    names = names or [f"point_{index + 1}" for index in range(count)]
    points = zip(names, values[::width], values[1::width], strict=True)
    if width == 2:
        return [point for point in points if point[1:] not in UNLABELLED]
    return [point for point, seen in zip(points, values[2::width], strict=True) if seen > 0]
