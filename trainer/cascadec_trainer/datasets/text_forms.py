"""Two forms of plain text with corners in pixels: KITTI's, and that of YOLO for Keras."""

import re
from collections.abc import Iterator
from pathlib import Path

from cascadec_trainer.datasets.locating import Locator
from cascadec_trainer.datasets.opencv import split_info
from cascadec_trainer.datasets.parsing import (
    Findings,
    Malformed,
    Mention,
    number,
    parse_rows,
    read_lines,
    sized_box,
)
from cascadec_trainer.datasets.shapes import around_points, paired
from cascadec_trainer.datasets.yolo_settings import nearest_classes

KITTI_ROW = re.compile(r"[^\W\d]\S*(\s+[-+\d.eE]+){14,15}")
KERAS_BOX = re.compile(r"([-\d.]+,){4}\d+")


def read_kitti(file: Path, locator: Locator) -> Findings:
    image = str(locator.partner(file) or f"{file.stem}.*")

    def parse(line: int, text: str) -> Iterator[Mention]:
        if not KITTI_ROW.fullmatch(text):
            raise Malformed("a line of KITTI's form has a class and 14 numbers")
        label, *words = text.split()
        yield Mention(image, line, sized_box(_bounds(words[3:7]), label, label == "DontCare"))

    yield Mention(image, 1)
    yield from parse_rows(file, read_lines(file), parse)


def read_keras(file: Path, locator: Locator) -> Findings:
    names = nearest_classes(file, locator).names

    def parse(line: int, text: str) -> Iterator[Mention]:
        image, boxes = split_info(text)
        if not image or not all(map(KERAS_BOX.fullmatch, boxes)):
            raise Malformed("write an image, and xmin,ymin,xmax,ymax,class for each box")
        yield Mention(image, line)
        for *corners, kind in (box.split(",") for box in boxes):
            label = names.get(int(number(kind, "the class")), kind)
            yield Mention(image, line, sized_box(_bounds(corners), label))

    return parse_rows(file, read_lines(file), parse)


def _bounds(corners: list[str]) -> tuple[float, float, float, float]:
    return around_points(paired([number(corner, "a corner") for corner in corners]))
