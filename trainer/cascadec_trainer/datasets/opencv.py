"""The files of OpenCV's cascade trainer: info.dat, bg.txt and .vec."""

import re
import struct
from collections.abc import Iterator
from math import isqrt
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cascadec_core.image_files import is_image_name
from cascadec_trainer.datasets.crops import whole
from cascadec_trainer.datasets.locating import Locator
from cascadec_trainer.datasets.parsing import (
    Findings,
    Malformed,
    Mention,
    number,
    parse_rows,
    read_bytes,
    read_lines,
    sized_box,
)
from cascadec_trainer.datasets.records import Item

_VEC_HEADER = struct.Struct("<ii4x")  # samples, and pixels in each
_SHAPE_SAMPLES = 500  # that vote on the width of a .vec's samples
_MOST_ASPECT = 8


def read_info(file: Path, _: Locator) -> Findings:
    return parse_rows(file, read_lines(file), _parse_info)


def read_list(file: Path, _: Locator) -> Findings:
    return (Mention(text.strip('"'), line) for line, text in read_lines(file))


def split_info(text: str) -> tuple[str, list[str]]:
    """An info.dat line's image, which may hold spaces, and the words after it."""
    for word in re.finditer(r"\S+", text):
        if is_image_name(word[0].rstrip('"')):
            return text[: word.end()].strip('"'), text[word.end() :].split()
    return "", text.split()


def _parse_info(line: int, text: str) -> Iterator[Mention]:
    image, words = split_info(text)
    if not image or not words:
        raise Malformed("write an image, a count of boxes, and x y w h for each box")
    count, *numbers = (number(word, "a value") for word in words)
    if len(numbers) != 4 * count or not count.is_integer():
        raise Malformed(f"the count is {count:g}, but {len(numbers)} numbers follow; a box takes 4")
    yield Mention(image, line)
    for start in range(0, len(numbers), 4):
        yield Mention(image, line, sized_box(numbers[start : start + 4]))


def read_vec(file: Path) -> list[Item]:
    data = read_bytes(file)
    count, area = _VEC_HEADER.unpack_from(data.ljust(_VEC_HEADER.size, b"\0"))
    record = 1 + 2 * area  # a spare byte, then 16 bits a pixel
    if count <= 0 or area <= 0:
        raise Malformed("not a .vec file, or one with no samples")
    if len(data) < _VEC_HEADER.size + count * record:
        held = (len(data) - _VEC_HEADER.size) // record
        raise Malformed(f"the header promises {count} samples, but the file ends after {held}")
    samples = np.ndarray((count, area), "<u2", data, _VEC_HEADER.size + 1, (record, 2))
    if samples.max() > 255:
        raise Malformed("not a .vec file: its pixels pass 255")
    pixels = samples.astype(np.uint8)
    width = _sample_width(pixels[:_SHAPE_SAMPLES].astype(np.int16))
    boxes = (whole(width, area // width),)
    return [
        Item(file, boxes, sample=index, pixels=sample.reshape(-1, width))
        for index, sample in enumerate(pixels)
    ]


def _sample_width(samples: NDArray[np.int16]) -> int:
    """A .vec stores only the area. At the true width, each pixel resembles the one below it."""
    area = samples.shape[1]
    short_sides = [n for n in range(isqrt(area), 1, -1) if area % n == 0]
    widths = [w for n in short_sides if area <= _MOST_ASPECT * n * n for w in (area // n, n)]
    if not widths:
        raise Malformed(f"samples of {area} pixels fit no window within {_MOST_ASPECT} to 1")
    return min(widths, key=lambda w: np.abs(samples[:, w:] - samples[:, :-w]).mean())
