"""Endless batches of augmented examples, for each network."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from cascadec_core.networks.judging import WithLastNode
from cascadec_core.networks.model import NetworkModel
from cascadec_trainer.networks import spoiling
from cascadec_trainer.networks.cutting import Array, Warp, blurred, cut
from cascadec_trainer.networks.design import SMALLEST
from cascadec_trainer.networks.examples import UNCHANGED, Boxes, NodeBatch, node_examples
from cascadec_trainer.networks.lot import Floats, Indices, Lot
from cascadec_trainer.networks.placing import sizes_of
from cascadec_trainer.options.augmentation import Augmentation
from cascadec_trainer.sampling.augmentation import random_turns

ROOT_BATCH = 12
CELLS = 12  # on each side of one of the root's examples
_AT_A_TIME = 25  # batches that are made together
_ZOOM = 0.5  # octaves, either way
_SHRUNK = 0.6  # the share of examples that may be made smaller
_ROOT_BOXES = 48  # that an example is compared with

B = TypeVar("B", "RootBatch", NodeBatch)


@dataclass(frozen=True)
class Variety:
    augmentation: Augmentation
    mirror: bool = False
    upturn: bool = False  # half of the examples are upside down

    def attitudes(self, rng: np.random.Generator, count: int) -> Floats:
        """[example, (-1 for a mirror image and else 1, turn in radians)]"""
        mirrored = (rng.random(count) < 0.5) & self.mirror
        upturned = (rng.random(count) < 0.5) & self.upturn
        degrees = random_turns(rng, count, self.augmentation) + 180 * upturned
        return np.column_stack([np.where(mirrored, -1, 1), np.radians(degrees)])


PLAIN = Variety(UNCHANGED)


class RootBatch(NamedTuple):
    inputs: Array  # [example, row, column, channel]
    extents: Array  # [example, box, 4], in pixels from the example's centre
    ignored: Array  # [example, box]
    least: Array  # [example]: the size of the smallest object that it must find


class Mined(NamedTuple):
    """Proposals in a lot."""

    photos: Indices
    extents: Floats
    attitudes: Floats  # in which each was seen; NaN if any will do
    shares: Floats

    def some(self, which: slice | Indices) -> "Mined":
        return Mined._make(each[which] for each in self)


def root_batches(
    rng: np.random.Generator, lot: Lot, model: NetworkModel, variety: Variety
) -> Iterator[RootBatch]:
    """Half are round an object, in the octave that is to find it."""
    root, count, changes = model.root, ROOT_BATCH * _AT_A_TIME, variety.augmentation
    blocks = CELLS * root.cell
    while True:
        on_object = rng.random(count) < 0.5
        photos, objects, larger = lot.draw(rng, count)
        photos = np.where(on_object, photos, rng.integers(len(lot.sizes), size=count))
        zooms = rng.uniform(-_ZOOM, _ZOOM, count)
        shrinks = _shrinks(rng, larger) * on_object
        zooms += shrinks
        own = np.log2(sizes_of(objects) / SMALLEST) - zooms + rng.uniform(-0.2, 0.2, count)
        others = root.first_octave + rng.choice(4, count, p=[0.55, 0.27, 0.13, 0.05])
        octaves = np.where(on_object, np.floor(own), others).clip(root.first_octave, None)
        scales = 2 ** (octaves + zooms)[:, None]
        stretches = np.exp(rng.normal(0, changes.stretch, (count, 1)) * (1, -1))
        warp = Warp.of(scales * stretches, variety.attitudes(rng, count))
        near = objects[:, :2] + rng.uniform(-0.9, 0.9, (count, 2)) * blocks * scales
        anywhere = rng.uniform(0.1, 0.9, (count, 2)) * lot.sizes[photos]
        centres = np.where(on_object[:, None], near, anywhere)
        levels = np.floor(octaves + zooms + 0.3).clip(0, None).astype(np.int64)
        inputs = cut(lot, photos, blurred(rng, levels, changes), centres, warp, (blocks,) * 2)
        boxes = lot.nearest(photos, centres, _ROOT_BOXES)
        places = warp.undone(lot.extents[boxes, :2] - centres[:, None])
        sides = lot.extents[boxes, 2:] / np.abs(warp.scales)[:, None]
        extents = np.concatenate([places, sides], axis=2)
        spoiling.cover(rng, inputs, extents, changes.covered)
        spoiling.relight(rng, inputs, changes)
        least = SMALLEST / np.where(octaves == root.first_octave, 7, 1.3)
        yield from _split(RootBatch(inputs, extents, lot.labels[boxes] < 0, least), ROOT_BATCH)


def node_batches(
    rng: np.random.Generator,
    lot: Lot,
    mined: Mined,
    model: WithLastNode,
    variety: Variety,
    size: int,
    examples: Callable[..., NodeBatch] = node_examples,
) -> Iterator[NodeBatch]:
    """Boxes near the objects, and near what was proposed."""
    count = size * _AT_A_TIME
    while True:
        photos, boxes, larger = lot.draw(rng, count)
        chosen = rng.choice(len(mined.shares), count, p=mined.shares)
        on_object = rng.random(count) < (0.4 if len(model.labels) == 1 else 0.55)
        photos = np.where(on_object, photos, mined.photos[chosen])
        boxes = np.where(on_object[:, None], boxes, mined.extents[chosen])
        # A proposal that was chosen for being hard would be easy if it changed much.
        seen = mined.attitudes[chosen] + rng.normal(0, 0.08, (count, 1)) * (0, 1)
        hard = ~on_object[:, None] & ~np.isnan(seen[:, :1])
        attitudes = np.where(hard, seen, variety.attitudes(rng, count))
        jitter = rng.uniform(0.4, 1.6, (count, 1)) * np.where(hard, 0.4, 1)
        boxes[:, :2] += rng.normal(0, 0.1, (count, 2)) * jitter * boxes[:, 2:]
        stretches = rng.normal(0, 0.12, (count, 2)) + rng.normal(0, 0.12, (count, 1))
        boxes[:, 2:] *= np.exp(jitter * stretches)
        shrinks = _shrinks(rng, larger) * ~hard[:, 0]
        drawn = Boxes(photos, boxes, attitudes, shrinks)
        yield from _split(examples(rng, lot, drawn, model, variety.augmentation), size)


def _shrinks(rng: np.random.Generator, larger: Floats) -> Floats:
    """Octaves that make some objects as small as others are, so that large ones teach small."""
    return larger.clip(0, 4) * (rng.random(len(larger)) < _SHRUNK)


def _split(examples: B, size: int) -> Iterator[B]:
    arrays = [each.astype(np.float32) if each.dtype == np.float64 else each for each in examples]
    for start in range(0, len(examples.inputs), size):
        yield type(examples)(*(each[start : start + size] for each in arrays))
