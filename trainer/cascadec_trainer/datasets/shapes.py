"""The upright box round each shape that labelling tools draw. Angles are clockwise degrees."""

import math
from collections.abc import Hashable, Iterable, Iterator, Sequence

from cascadec_trainer.datasets.parsing import Malformed, Mention, sized_box
from cascadec_trainer.datasets.records import Problem

Point = tuple[float, float]
Bounds = tuple[float, float, float, float]  # x, y, w, h


def around_points(points: Sequence[Point]) -> Bounds:
    if not points:
        raise Malformed("the shape has no points")
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)


def around_rectangle(bounds: Bounds, degrees: float, pivot: Point | None = None) -> Bounds:
    """For a rectangle turned about `pivot`, or about its centre."""
    if not degrees:
        return bounds
    x, y, w, h = bounds
    px, py = pivot or (x + w / 2, y + h / 2)
    cos, sin = _turn(degrees)
    corners = [(cx - px, cy - py) for cx in (x, x + w) for cy in (y, y + h)]
    return around_points([(px + u * cos - v * sin, py + u * sin + v * cos) for u, v in corners])


def around_ellipse(centre: Point, rx: float, ry: float, degrees: float = 0) -> Bounds:
    cos, sin = _turn(degrees)
    across, down = math.hypot(rx * cos, ry * sin), math.hypot(rx * sin, ry * cos)
    return centre[0] - across, centre[1] - down, 2 * across, 2 * down


def paired(numbers: Sequence[float]) -> list[Point]:
    if len(numbers) % 2:
        raise Malformed("a point of the shape has an x but no y")
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def join_parts(findings: Iterable[Mention | Problem]) -> Iterator[Mention | Problem]:
    """One box for the outlines of an object that something in front of it cuts into parts."""
    wholes: dict[Hashable, Mention] = {}
    for part in findings:
        if isinstance(part, Problem) or part.group is None or part.box is None:
            yield part
            continue
        whole = wholes.setdefault((part.image, part.box.label, part.group), part)
        boxes = [box for box in (whole.box, part.box) if box]
        corners = [corner for b in boxes for corner in ((b.x, b.y), (b.x + b.w, b.y + b.h))]
        whole.box = sized_box(around_points(corners), part.box.label, part.box.ignore)
    yield from wholes.values()


def _turn(degrees: float) -> tuple[float, float]:
    if not math.isfinite(degrees):
        raise Malformed(f"the rotation is {degrees}")
    return math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
