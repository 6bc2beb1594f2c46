"""Augmented examples for each network. The reference's own sampler cuts them from the pictures."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from cascadec_core.networks.judging import WithLastNode
from cascadec_core.networks.model import MAX_LEVELS, NetworkModel
from cascadec_core.networks.patch_network import ANGLE_UNIT, LUMAS
from cascadec_core.networks.patches import normalise, sample, sample_grey
from cascadec_trainer.networks import spoiling
from cascadec_trainer.networks.design import SMALLEST
from cascadec_trainer.networks.lot import Floats, Indices, Lot
from cascadec_trainer.networks.placing import place_patches, sizes_of
from cascadec_trainer.options.augmentation import Augmentation
from cascadec_trainer.pose.angles import flipped, turned
from cascadec_trainer.sampling.augmentation import random_turns

ROOT_BATCH = 12
CELLS = 12  # on each side of one of the root's examples
_AT_A_TIME = 25  # batches that are made together
_ZOOM = 0.5  # octaves, either way
_SHRUNK = 0.6  # the share of examples that may be made smaller
_ROOT_BOXES, _NODE_BOXES = 48, 12  # that an example is compared with
_DEGREES = 256 * ANGLE_UNIT / 100  # for an output of 1

Array = NDArray[Any]
B = TypeVar("B", "RootBatch", "NodeBatch")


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


PLAIN = Variety(Augmentation(roll=0, stretch=0, shear=0, faint=0, blurred=0, cut=0, lighting=0))


class RootBatch(NamedTuple):
    inputs: Array  # [example, row, column, channel]
    extents: Array  # [example, box, 4], in pixels from the example's centre
    ignored: Array  # [example, box]
    least: Array  # [example]: the size of the smallest object that it must find


class NodeBatch(NamedTuple):
    inputs: Array
    extents: Array  # [example, 4]: the nearest object, if the example's own box is (0, 0, 1, 1)
    overlaps: Array  # with that object
    labels: Array
    weights: Array  # 0 on a box that is to be ignored
    details: Array  # [example, output]: angles and landmarks, NaN where unknown


class Mined(NamedTuple):
    """Proposals in a lot."""

    photos: Indices
    extents: Floats
    attitudes: Floats  # in which each was seen; NaN if any will do
    shares: Floats

    def some(self, which: slice | Indices) -> "Mined":
        return Mined._make(each[which] for each in self)


class _Warp(NamedTuple):
    """From an example's axes to its photo's: scaled, then turned."""

    scales: Floats  # [example, (x, y)]; x is negative for a mirror image
    radians: Floats

    @classmethod
    def of(cls, scales: Floats, attitudes: Floats) -> "_Warp":
        return cls(np.column_stack([scales[:, 0] * attitudes[:, 0], scales[:, 1]]), attitudes[:, 1])

    def undone(self, offsets: Floats) -> Floats:
        """[example, point, (x, y)] from the photo's axes to the example's."""
        cos, sin = np.cos(self.radians)[:, None], np.sin(self.radians)[:, None]
        x, y = np.moveaxis(offsets, -1, 0)
        return np.stack([cos * x + sin * y, cos * y - sin * x], -1) / self.scales[:, None]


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
        warp = _Warp.of(scales * stretches, variety.attitudes(rng, count))
        near = objects[:, :2] + rng.uniform(-0.9, 0.9, (count, 2)) * blocks * scales
        anywhere = rng.uniform(0.1, 0.9, (count, 2)) * lot.sizes[photos]
        centres = np.where(on_object[:, None], near, anywhere)
        levels = np.floor(octaves + zooms + 0.3).clip(0, None).astype(np.int64)
        inputs = _cut(lot, photos, _blurred(rng, levels, changes), centres, warp, blocks)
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
        yield from _split(
            node_examples(rng, lot, photos, boxes, attitudes, model, variety.augmentation, shrinks),
            size,
        )


def node_examples(
    rng: np.random.Generator,
    lot: Lot,
    photos: Indices,
    boxes: Floats,
    attitudes: Floats,
    model: WithLastNode,
    changes: Augmentation = PLAIN.augmentation,
    shrinks: Floats | float = 0,
) -> NodeBatch:
    """Each is as if its photo were smaller by up to `shrinks` octaves."""
    node, count = model.last_node, len(boxes)
    boxes, levels, steps = place_patches(rng, boxes, model, shrinks)
    warp = _Warp.of(steps, attitudes)
    inputs = _cut(lot, photos, _blurred(rng, levels, changes), boxes[:, :2], warp, node.blocks)
    side = 512 * node.blocks / node.context  # of the box, in samples
    spoiling.cover(rng, inputs, np.tile([0, 0, side, side], (count, 1, 1)), changes.covered)
    spoiling.end_frames(rng, inputs, side, changes.cut)
    spoiling.relight(rng, inputs, changes)
    normalise(inputs, node.contrast_floor)

    others = lot.nearest(photos, boxes[:, :2], _NODE_BOXES)
    ignored = lot.labels[others] < 0
    overlaps, inside = _overlaps(boxes[:, None], lot.extents[others])
    nearest = others[np.arange(count), np.where(ignored, -1, overlaps).argmax(axis=1)]
    overlap = (overlaps * ~ignored).max(axis=1)
    excused = ((overlaps > 0.3) | (inside > 0.5)) & ignored
    target = lot.extents[nearest]
    in_sides = _Warp.of(boxes[:, 2:], attitudes)
    place = in_sides.undone(target[:, None, :2] - boxes[:, None, :2])[:, 0]

    mirrored = attitudes[:, 0] < 0
    angles = np.zeros((count, 3))
    if model.angles:
        angles = flipped(turned(lot.angles[nearest], -np.degrees(warp.radians)), mirrored)
    points = in_sides.undone(lot.landmarks[nearest] - boxes[:, None, :2])
    if mirrored.any():
        points[mirrored] = points[mirrored][:, mirror_partners(model.landmarks)]
    return NodeBatch(
        inputs,
        np.hstack([place.clip(-4, 4), target[:, 2:] / boxes[:, 2:]]),
        overlap,
        lot.labels[nearest].astype(np.int32),
        (overlap > 0.5) | ~excused.any(axis=1),
        np.hstack([angles[:, : model.angles] / _DEGREES, 4 * points.reshape(count, -1)]),
    )


def mirror_partners(landmarks: Sequence[str]) -> list[int]:
    """Which landmark each is in a mirror image. Empty if their names do not say."""
    names = [name.casefold() for name in landmarks]
    sides = {"left": "right", "right": "left"}
    partners = [re.sub("left|right", lambda found: sides[found[0]], name) for name in names]
    if partners == names or sorted(partners) != sorted(set(names)):
        return []
    return [names.index(partner) for partner in partners]


def _shrinks(rng: np.random.Generator, larger: Floats) -> Floats:
    """Octaves that make some objects as small as others are, so that large ones teach small."""
    return larger.clip(0, 4) * (rng.random(len(larger)) < _SHRUNK)


def _blurred(rng: np.random.Generator, levels: Indices, changes: Augmentation) -> Indices:
    return np.minimum(levels + (rng.random(len(levels)) < changes.blurred), MAX_LEVELS - 1)


def _overlaps(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """The intersection over the union, and over `a`."""
    shared = (a[..., 2:] + b[..., 2:]) / 2 - np.abs(a[..., :2] - b[..., :2])
    both = shared.clip(0, np.minimum(a[..., 2:], b[..., 2:])).prod(axis=-1)
    own, other = a[..., 2] * a[..., 3], b[..., 2] * b[..., 3]
    return both / (own + other - both), both / own


def _cut(
    lot: Lot, photos: Indices, levels: Indices, centres: Floats, warp: _Warp, blocks: int
) -> Array:
    (across, down), cos, sin = warp.scales.T, np.cos(warp.radians), np.sin(warp.radians)
    places = np.column_stack([centres, cos * across, -sin * down, sin * across, cos * down])
    places, first = places * 2.0 ** (8 - levels[:, None]), lot.pictures[0][0]
    if binomial := first.ndim == 2:  # whose levels keep the middle of their first pixel in place
        places[:, :2] += 128 - 2.0 ** (7 - levels[:, None])
    rows, take = np.round(places).astype(np.int64).tolist(), sample_grey if binomial else sample
    inputs = np.empty((len(rows), blocks, blocks, LUMAS if binomial else first.shape[2]), np.uint8)
    for out, photo, level, row in zip(inputs, photos.tolist(), levels.tolist(), rows, strict=True):
        take(lot.pictures[photo][level], *row, out)  # type: ignore[call-arg]
    return inputs


def _split(examples: B, size: int) -> Iterator[B]:
    arrays = [each.astype(np.float32) if each.dtype == np.float64 else each for each in examples]
    for start in range(0, len(examples.inputs), size):
        yield type(examples)(*(each[start : start + size] for each in arrays))
