"""YOLO: a text file for each image, with centres and sizes as shares of the image."""

from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from cascadec_core.errors import CascadecError
from cascadec_core.images import read_header
from cascadec_trainer.datasets.keypoints import named_points
from cascadec_trainer.datasets.locating import Locator
from cascadec_trainer.datasets.parsing import (
    Findings,
    Malformed,
    Mention,
    number,
    parse_rows,
    quoted,
    read_lines,
    sized_box,
    snapped,
)
from cascadec_trainer.datasets.yolo_settings import Classes, nearest_classes

_MOST_SHARE = 2  # a box may pass the image's edge, but larger numbers are surely pixels
_FEWEST_DECIMALS = 4  # a shorter number, such as 0.25, is exact


class YoloReader:
    """Reads label files with the classes of a data.yaml, or else with the nearest to each."""

    def __init__(self, classes: Classes | None = None) -> None:
        self._given = classes
        self._by_folder: dict[Path, Classes] = {}

    def __call__(self, file: Path, locator: Locator) -> Findings:
        if file.parent not in self._by_folder:
            given = self._given if self._given and self._given.names else None
            self._by_folder[file.parent] = given or nearest_classes(file, locator)
        return _read(file, locator, self._by_folder[file.parent])


def _read(file: Path, locator: Locator, classes: Classes) -> Findings:
    if (image := locator.partner(file)) is None:
        yield Mention(f"{file.stem}.*", 1)
        return
    try:
        header = read_header(image)
    except CascadecError as error:
        raise Malformed(str(error)) from error

    def parse(line: int, text: str) -> Iterator[Mention]:
        kind, *words = text.split()
        shares, keypoints = _outline(words, classes.keypoint_values)
        index = number(kind, "the class")
        if not index.is_integer() or index < 0:
            raise Malformed(f"the class is {quoted(kind)}, which is not a whole number from 0")
        label = classes.names.get(int(index), str(int(index)))
        named = (classes.keypoint_names.get(key) for key in (str(int(index)), label, ""))
        names = next(filter(None, named), [])
        points = named_points(keypoints, classes.keypoint_width, names) if keypoints else []
        places = [share for point in points for share in point[1:]]
        if (most := max(map(abs, shares + places))) > _MOST_SHARE:
            raise Malformed(f"{most:g} is not a share of the image; divide pixels by its size")
        decimals = max(_FEWEST_DECIMALS, *map(_decimals, shares))
        x, w = _span(shares[0::2], header.width, decimals)
        y, h = _span(shares[1::2], header.height, decimals)
        landmarks = snapped(
            (name, _pixels(u, header.width, decimals), _pixels(v, header.height, decimals))
            for name, u, v in points
        )
        yield Mention(str(image), line, sized_box((x, y, w, h), label, landmarks=landmarks))

    yield Mention(str(image), 1)
    yield from parse_rows(file, read_lines(file), parse)


def _outline(words: list[str], keypoint_values: int) -> tuple[list[float], list[float]]:
    """The box or the polygon in a row's values, and the keypoints that follow a box."""
    values = [number(word, "a value") for word in words]
    extra = len(values) - 4
    if keypoint_values and extra not in (0, keypoint_values):
        raise Malformed(
            f"the line has {len(words) + 1} values, but kpt_shape asks for {keypoint_values + 5}"
        )
    if keypoint_values or _has_keypoints(values):
        return values[:4], values[4:]
    if extra == 1 and words[4].isdigit():  # a track's number
        return values[:4], []
    if extra < 0 or extra % 2:
        raise Malformed(
            f"the line has {len(words) + 1} values; write class, centre x, centre y, "
            "width and height, or a class and a polygon"
        )
    return values, []


def _has_keypoints(values: list[float]) -> bool:
    """Whether a box is followed by an x, a y and a visibility of 0, 1 or 2 for each keypoint."""
    flags = values[6::3]
    if not flags or len(values) % 3 != 1 or not set(flags) <= {0, 1, 2}:
        return False
    if 2 in flags or len(values) % 2:
        return True
    # A polygon along the image's edges has 0 and 1 too.
    x, y, w, h = values[:4]
    points = zip(values[4::3], values[5::3], strict=True)
    return all(u == v == 0 or (abs(u - x) <= w / 2 and abs(v - y) <= h / 2) for u, v in points)


def _decimals(share: float) -> int:
    return -int(Decimal(repr(share)).as_tuple().exponent)


def _span(shares: list[float], side: int, decimals: int) -> tuple[float, float]:
    """A start and a length in pixels, from a centre and a length or from a polygon's points."""
    if len(shares) == 2:
        start, length = shares[0] - shares[1] / 2, shares[1]
    else:
        start, length = min(shares), max(shares) - min(shares)
    return _pixels(start, side, decimals), _pixels(length, side, decimals)


def _pixels(share: float, side: int, decimals: int) -> float:
    """Undoes the rounding of the shares: the roundest number that they could have come from."""
    pixels, slack = share * side, side * 10.0**-decimals
    return next((r for r in (round(pixels), round(pixels, 1)) if abs(r - pixels) < slack), pixels)
