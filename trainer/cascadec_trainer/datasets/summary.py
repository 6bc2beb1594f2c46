"""What a dataset holds and what is wrong with it, for `cascadec inspect`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

import msgspec
import numpy as np

from cascadec_core.errors import CascadecError
from cascadec_trainer.datasets.crops import unreadable
from cascadec_trainer.datasets.reading import read_dataset
from cascadec_trainer.datasets.records import Dataset, Item, Problem, Split

_PERCENTILES = (0, 5, 50, 95, 100)


class Spread(msgspec.Struct, frozen=True):
    min: float
    p5: float
    median: float
    p95: float
    max: float


class Angles(msgspec.Struct, frozen=True):
    boxes: int
    degrees: Spread


class Note(msgspec.Struct, frozen=True):
    """A `Problem` in types that JSON has."""

    file: str
    line: int | None
    message: str
    fatal: bool


class Summary(msgspec.Struct, frozen=True):
    """Sizes, labels, pose and landmarks are of the boxes that are not ignored."""

    form: str
    images: int
    empty_images: int
    splits: dict[str, int]  # images in each of the dataset's own splits that has any
    boxes: int  # with a size, the ignored ones too
    ignored: int
    past_edge: int  # boxes that are partly outside their image
    labels: dict[str, int]  # most common first
    width: Spread | None  # pixels
    height: Spread | None
    aspect: Spread | None  # width over height
    pose: dict[str, Angles]  # those of yaw, pitch and roll that any box has
    problems: tuple[Note, ...]
    landmarks: dict[str, int] = {}  # how many boxes have each


def summarise(data: str | Path | Dataset) -> Summary:
    """Counts, sizes and problems. It decodes every image, to find the damaged ones."""
    dataset = data if isinstance(data, Dataset) else read_dataset(data, strict=False)
    problems, past_edge = list(dataset.problems), 0
    for item in dataset.items:
        try:
            height, width = item.load().shape
        except CascadecError as error:
            problems.append(unreadable(item.path, error))
            continue
        outside = list(_outside(item, width, height))
        problems += (*outside, *_repeats(item))
        past = (min(b.x, b.y, width - b.x - b.w, height - b.y - b.h) < -0.5 for b in item.boxes)
        past_edge += sum(past) - len(outside)
    boxes = [box for item in dataset.items for box in item.boxes]
    used = [box for box in boxes if not box.ignore]
    angles = {
        name: [angle for box in used if (angle := getattr(box, name)) is not None]
        for name in ("yaw", "pitch", "roll")
    }
    splits = Counter(item.split for item in dataset.items)
    problems.sort(key=lambda problem: not problem.fatal)
    return Summary(
        form=dataset.form,
        images=len(dataset.items),
        empty_images=sum(not item.boxes for item in dataset.items),
        splits={name: splits[name] for name in get_args(Split) if splits[name]},
        boxes=len(boxes),
        ignored=len(boxes) - len(used),
        past_edge=past_edge,
        labels=dict(Counter(box.label for box in used).most_common()),
        width=_spread([box.w for box in used]),
        height=_spread([box.h for box in used]),
        aspect=_spread([box.w / box.h for box in used]),
        pose={n: Angles(len(a), spread) for n, a in angles.items() if (spread := _spread(a))},
        problems=tuple(Note(str(p.file), p.line, p.message, p.fatal) for p in problems),
        landmarks=dict(Counter(name for box in used for name, _, _ in box.landmarks)),
    )


def _outside(item: Item, width: int, height: int) -> Iterator[Problem]:
    for box, line in zip(item.boxes, item.lines, strict=False):
        if box.x >= width or box.y >= height or box.x + box.w <= 0 or box.y + box.h <= 0:
            message = f"the box at {box.x:g},{box.y:g} is outside {item.name} ({width}x{height})"
            yield Problem(item.source or item.path, line, message)


def _repeats(item: Item) -> Iterator[Problem]:
    for earlier, box, line in zip(item.boxes, item.boxes[1:], item.lines[1:], strict=False):
        if box == earlier:
            yield Problem(item.source or item.path, line, f"a box on {item.name} is there twice")


def _spread(values: Sequence[float]) -> Spread | None:
    return Spread(*np.percentile(values, _PERCENTILES).round(2).tolist()) if values else None
