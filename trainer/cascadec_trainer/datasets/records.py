"""What a dataset is, whichever form it was read from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from cascadec_core.images import Grey, read_grey, read_pixels

Split = Literal["train", "val", "test"]
Landmark = tuple[str, float, float]  # name, x, y


@dataclass(frozen=True, slots=True)
class Box:
    """Pixels from the top-left corner of the upright image. A box may pass the image's edge."""

    x: float
    y: float
    w: float
    h: float
    label: str = ""
    ignore: bool = False  # neither a positive nor a negative
    yaw: float | None = None  # degrees
    pitch: float | None = None
    roll: float | None = None
    landmarks: tuple[Landmark, ...] = ()  # the points that are labelled, in order of name


@dataclass(frozen=True, slots=True)
class Problem:
    file: Path
    line: int | None
    message: str
    fatal: bool = False  # stops a strict reading

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}, line {self.line}"
        return f"{place}: {self.message}"


@dataclass(frozen=True, slots=True)
class Item:
    """An image and all its boxes. With no boxes, it is known to hold no object."""

    path: Path
    boxes: tuple[Box, ...] = ()
    tags: Mapping[str, str] = field(default_factory=dict, hash=False)
    # A sample of a .vec file has no file of its own, so it has a number and carries its pixels.
    sample: int | None = None
    pixels: Grey | None = field(default=None, compare=False, repr=False)
    # For messages: the annotation file, and each box's line in it.
    source: Path | None = field(default=None, compare=False, repr=False)
    lines: tuple[int | None, ...] = field(default=(), compare=False, repr=False)
    split: Split | None = None  # None where the dataset does not say

    @property
    def name(self) -> str:
        return self.path.name if self.sample is None else f"{self.path.name}#{self.sample}"

    def load(self, admit: Callable[[int], None] | None = None) -> Grey:
        """`admit` is as for `read_grey`."""
        return read_grey(self.path, admit) if self.pixels is None else self.pixels.copy()

    def load_pixels(self, admit: Callable[[int], None] | None = None) -> NDArray[np.uint8]:
        """As `load`, but a colour image is RGB."""
        return read_pixels(self.path, admit) if self.pixels is None else self.pixels.copy()


@dataclass(frozen=True)
class Dataset:
    items: tuple[Item, ...]
    form: str
    problems: tuple[Problem, ...] = ()
    crops: bool = False  # each item's box is its whole image

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels of the boxes that are not ignored, sorted. No label counts as ""."""
        return tuple(sorted({b.label for item in self.items for b in item.boxes if not b.ignore}))
