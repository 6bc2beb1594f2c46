"""Generated images on which implementations tend to part ways."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from cascadec_codegen.verification.probe import Job, Mode, as_clip
from cascadec_core.model import geometry
from cascadec_core.model.file import AnyModel
from cascadec_core.model.parts import Model
from cascadec_core.reference.formats import Format
from cascadec_core.reference.search import EVERYTHING, Search

ALL_BOXES = Search(threshold=EVERYTHING)
_LARGEST_WINDOW = 256


def blotches(random: np.random.Generator, height: int, width: int) -> NDArray[np.uint8]:
    """Noise at every scale, which keeps some contrast in each octave."""
    total = np.zeros((height, width))
    for octave in range(5):
        coarse = random.normal(0, 35, ((height >> octave) + 1, (width >> octave) + 1))
        total += coarse[np.ix_(np.arange(height) >> octave, np.arange(width) >> octave)]
    return np.clip(128 + total, 0, 255).astype(np.uint8)


def some_boxes(model: AnyModel, height: int, width: int) -> NDArray[np.int64] | None:
    """Boxes of every size, in and round an image, if the model can give their pose."""
    no_room = (
        isinstance(model, Model)
        and geometry.octave_count(model.window, width, height) <= model.first_octave
    )
    if no_room or not model.axes:
        return None
    random = np.random.default_rng([height, width])
    sides = (max(width, height) * 2 ** random.uniform(-4, 0.3, (12, 1))).astype(
        np.int64
    ) + np.array([1, 2])
    centres = random.integers(-4, [width + 4, height + 4], (12, 2))
    return np.hstack([centres - sides // 2, sides])


def _sizes(model: AnyModel, small: bool) -> tuple[int, int, int, int, int]:
    """The longer side of a box, the least width and height of an image, and a roomy image's."""
    if isinstance(model, Model):
        least_x, least_y = (2 * inset + 1 for inset in geometry.inset(model.window, 0))
        side = max(geometry.box_sides(model.window, 0)) >> 4
    else:
        side = min(model.root.side << model.root.first_octave, _LARGEST_WINDOW)
        least_x = least_y = 9 if small else side // 2 + 1
    width, height = (least_x + 13, least_y + 22) if small else (4 * least_x + 27, 4 * least_y + 38)
    return side, least_x, least_y, width, height


def hard_clips(model: AnyModel, small: bool = False) -> Iterator[Job]:
    """Blotches that stand, drift, jump, go black and shrink. Some frames come row by row."""
    random, (*_, width, height) = np.random.default_rng(0), _sizes(model, small)
    scene = np.dstack([blotches(random, height + 40, width + 40) for _ in range(3)])
    shifts = [0] * 10 + [1, 2, 3, 5, 7, 9] + [40] * 3 + [38, 37, 37, 37, 37, 37]

    def frame(index: int, format: Format, search: Search) -> Job:
        x, y = shifts[index], shifts[index] // 2
        pixels = scene[y : y + height, x : x + width][..., 0 if format == Format.GREY else slice(3)]
        pixels = pixels * np.uint8(index not in (20, 21))
        if index == len(shifts) - 2 and search.region is None:
            pixels = pixels[:2, :3]
        mode = Mode.STREAM if index % 3 == 1 else Mode.DIGEST
        return Job(
            f"frame {index} of moving blotches", pixels, format, search, mode=mode, skew=index % 4
        )

    for budget, format, search in (
        (0, Format.GREY, ALL_BOXES),
        (60, Format.RGB888, Search(None, (3, 5, width - 8, height - 7))),
    ):
        yield from as_clip((frame(index, format, search) for index in range(len(shifts))), budget)


def hard_jobs(model: AnyModel, small: bool = False) -> Iterator[Job]:
    """`small` keeps to what a board with very little RAM can hold."""
    random = np.random.default_rng(0)
    side, least_x, least_y, width, height = _sizes(model, small)
    y, x = np.indices((height, width))
    greys = {
        "black": np.zeros((height, width)),
        "white": np.full((height, width), 255),
        "a checkerboard": (x + y) % 2 * 255,
        "saturated blotches": (blotches(random, height + 1, width + 1) > 128) * 255,
        "noise": random.integers(0, 256, (height + 2, width + 3)),
        "one pixel": np.full((1, 1), 77),
        "less than a window": blotches(random, max(least_y - 1, 1), width),
        "one window": blotches(random, least_y, least_x),
        "a tall strip": blotches(random, 3 * height, least_x + 5),
        "a wide strip": blotches(random, least_y + 6, width if small else 1031),
    }
    for index, (name, grey) in enumerate(greys.items()):
        boxes, mode = some_boxes(model, *grey.shape), (Mode.DIGEST, Mode.STREAM)[index % 2]
        yield Job(
            name, grey.astype(np.uint8), Format.GREY, ALL_BOXES, boxes, mode, index % 4, index
        )
    for format in list(Format)[1:]:
        channels = [blotches(random, height, width + format) for _ in range(format.pixel_bytes)]
        yield Job(
            f"{format.name} blotches", np.dstack(channels), format, ALL_BOXES, skew=format % 4
        )
    grey = blotches(random, height, width)
    yield Job("a region", grey, search=Search(EVERYTHING, (3, 5, width - 8, height - 7)))
    if model.colour:  # the region starts between two pixels that share their chroma
        yuyv = np.dstack([blotches(random, height, width | 1) for _ in range(2)])
        search = Search(EVERYTHING, (3, 1, (width | 1) - 3, height - 2))
        yield Job("a YUYV region", yuyv, Format.YUYV, search)
    yield Job("limited sizes", grey, search=Search(None, None, 3 * side // 2, 3 * side))
