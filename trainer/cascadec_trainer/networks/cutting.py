"""Cutting examples out of a lot's photos, at any attitude, with the reference's own sampler."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cascadec_core.kernels import kernel
from cascadec_core.networks.model import MAX_LEVELS
from cascadec_core.networks.patch_network import LUMAS
from cascadec_core.networks.patches import sample, sample_grey
from cascadec_core.networks.pyramid import Picture
from cascadec_trainer.networks.lot import Floats, Indices, Lot
from cascadec_trainer.options.augmentation import Augmentation

Array = NDArray[Any]


class Warp(NamedTuple):
    """From an example's axes to its photo's: scaled, then turned."""

    scales: Floats  # [example, (x, y)]; x is negative for a mirror image
    radians: Floats

    @classmethod
    def of(cls, scales: Floats, attitudes: Floats) -> "Warp":
        return cls(np.column_stack([scales[:, 0] * attitudes[:, 0], scales[:, 1]]), attitudes[:, 1])

    def undone(self, offsets: Floats) -> Floats:
        """[example, point, (x, y)] from the photo's axes to the example's."""
        cos, sin = np.cos(self.radians)[:, None], np.sin(self.radians)[:, None]
        x, y = np.moveaxis(offsets, -1, 0)
        return np.stack([cos * x + sin * y, cos * y - sin * x], -1) / self.scales[:, None]

    @property
    def matrices(self) -> Floats:
        """[example, (a, b, c, d)], which take (x, y) to (ax + by, cx + dy)."""
        (across, down), cos, sin = self.scales.T, np.cos(self.radians), np.sin(self.radians)
        return np.column_stack([cos * across, -sin * down, sin * across, cos * down])


def blurred(rng: np.random.Generator, levels: Indices, changes: Augmentation) -> Indices:
    return np.minimum(levels + (rng.random(len(levels)) < changes.blurred), MAX_LEVELS - 1)


def cut(
    lot: Lot, photos: Indices, levels: Indices, centres: Floats, warp: Warp, blocks: tuple[int, int]
) -> Array:
    """`blocks` is the rows and the columns of each example."""
    places = np.hstack([centres, warp.matrices]) * 2.0 ** (8 - levels[:, None])
    if lot.is_grey:  # binomial levels keep the middle of their first pixel in place
        places[:, :2] += 128 - 2.0 ** (7 - levels[:, None])
    first = lot.pictures[0]
    inputs = np.empty((len(photos), *blocks, LUMAS if lot.is_grey else first.shape[2]), np.uint8)
    sampler = _sample_greys if lot.is_grey else _sample_blocks
    sampler(lot.pictures, photos * MAX_LEVELS + levels, np.round(places).astype(np.int64), inputs)
    return inputs


@kernel
def _sample_greys(pictures: Sequence[Picture], which: Indices, places: Indices, out: Array) -> None:
    for example in range(len(out)):
        x, y, a, b, c, d = places[example]
        sample_grey(pictures[which[example]], x, y, a, b, c, d, out[example])


@kernel
def _sample_blocks(
    pictures: Sequence[Picture], which: Indices, places: Indices, out: Array
) -> None:
    for example in range(len(out)):
        x, y, a, b, c, d = places[example]
        sample(pictures[which[example]], x, y, a, b, c, d, out[example])
