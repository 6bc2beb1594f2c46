"""Augmented examples for each network. The reference's own sampler cuts them from the pictures."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from cascadec_core.limits import MAX_SIDE
from cascadec_core.networks.extents import FRACTION_BITS
from cascadec_core.networks.model import FINEST_SIZE, MAX_LEVELS, NetworkModel
from cascadec_core.networks.patches import plan_patches, sample, steps_of
from cascadec_core.networks.reference import ANGLE_UNIT
from cascadec_trainer.networks.design import SMALLEST
from cascadec_trainer.networks.lot import Floats, Indices, Lot
from cascadec_trainer.pose.angles import flipped, turned

ROOT_BATCH, NODE_BATCH = 12, 64
CELLS = 12  # on each side of one of the root's examples
_AT_A_TIME = 25  # batches that are made together
_ZOOM = 0.5  # octaves, either way
_SHRUNK = 0.6  # the share of examples that may be made smaller
_GREY_SHARE = 0.08
_MOST_BOXES = 48  # in one of the root's examples
_DEGREES = 256 * ANGLE_UNIT / 100  # for an output of 1

Array = NDArray[Any]
B = TypeVar("B", "RootBatch", "NodeBatch")


@dataclass(frozen=True)
class Variety:
    roll: float  # degrees, the standard deviation
    stretch: float
    lighting: float
    mirror: bool
    upturn: bool = False  # half of the examples are upside down


class RootBatch(NamedTuple):
    inputs: Array  # [example, row, column, channel]
    light: Array  # [example, 6], as `_light` gives
    extents: Array  # [example, box, 4], in pixels from the example's centre
    ignored: Array  # [example, box]
    least: Array  # [example]: the size of the smallest object that it must find


class NodeBatch(NamedTuple):
    inputs: Array
    light: Array
    extents: Array  # [example, 4]: the nearest object, if the example's own box is (0, 0, 1, 1)
    overlaps: Array  # with that object
    labels: Array
    weights: Array  # 0 on a box that is to be ignored
    details: Array  # [example, output]: angles and landmarks, NaN where unknown


class Mined(NamedTuple):
    """The root's proposals in a lot."""

    photos: Indices
    extents: Floats
    shares: Floats


class _Warp(NamedTuple):
    """From an example's axes to its photo's: scaled, then turned."""

    scales: Floats  # [example, (x, y)]; x is negative for a mirror image
    radians: Floats

    def undone(self, offsets: Floats) -> Floats:
        """[example, point, (x, y)] from the photo's axes to the example's."""
        cos, sin = np.cos(self.radians)[:, None], np.sin(self.radians)[:, None]
        x, y = np.moveaxis(offsets, -1, 0)
        return np.stack([cos * x + sin * y, cos * y - sin * x], -1) / self.scales[:, None]


def root_batches(
    rng: np.random.Generator, lot: Lot, model: NetworkModel, variety: Variety
) -> Iterator[RootBatch]:
    """Half are round an object, in the octave that is to find it."""
    root, count = model.root, ROOT_BATCH * _AT_A_TIME
    blocks = CELLS * root.cell
    while True:
        on_object = rng.random(count) < 0.5
        photos, objects, larger = lot.draw(rng, count)
        photos = np.where(on_object, photos, rng.integers(len(lot.sizes), size=count))
        zooms = rng.uniform(-_ZOOM, _ZOOM, count)
        shrinks = _shrinks(rng, larger) * on_object
        zooms += shrinks
        own = np.log2(_sizes(objects) / SMALLEST) - zooms + rng.uniform(-0.2, 0.2, count)
        others = root.first_octave + rng.choice(4, count, p=[0.55, 0.27, 0.13, 0.05])
        octaves = np.where(on_object, np.floor(own), others).clip(root.first_octave, None)
        scales = 2 ** (octaves + zooms)[:, None]
        stretches = np.exp(rng.normal(0, variety.stretch, (count, 1)) * (1, -1))
        warp = _warp(rng, scales * stretches, variety)
        near = objects[:, :2] + rng.uniform(-0.9, 0.9, (count, 2)) * blocks * scales
        anywhere = rng.uniform(0.1, 0.9, (count, 2)) * lot.sizes[photos]
        centres = np.where(on_object[:, None], near, anywhere)
        levels = np.floor(octaves + zooms + 0.3).clip(0, MAX_LEVELS - 1).astype(np.int64)
        inputs = _cut(lot, photos, levels, centres, warp, blocks)

        boxes = lot.extents[photos]
        places = warp.undone(boxes[..., :2] - centres[:, None])
        sides = boxes[..., 2:] / np.abs(warp.scales)[:, None]
        nearest = np.argsort(np.abs(places).max(axis=2), axis=1, kind="stable")[:, :_MOST_BOXES]
        rows = np.arange(count)[:, None]
        extents = np.concatenate([places, sides], axis=2)[rows, nearest]
        ignored = lot.labels[photos][rows, nearest] < 0
        least = SMALLEST / np.where(octaves == root.first_octave, 7, 1.3)
        light = _light(rng, count, variety.lighting)
        yield from _split(RootBatch(inputs, light, extents, ignored, least), ROOT_BATCH)


def node_batches(
    rng: np.random.Generator, lot: Lot, mined: Mined, model: NetworkModel, variety: Variety
) -> Iterator[NodeBatch]:
    """Boxes near the objects, and near what the root proposed."""
    count = NODE_BATCH * _AT_A_TIME
    while True:
        photos, boxes, larger = lot.draw(rng, count)
        chosen = rng.choice(len(mined.shares), count, p=mined.shares)
        on_object = rng.random(count) < (0.4 if len(model.labels) == 1 else 0.55)
        photos = np.where(on_object, photos, mined.photos[chosen])
        boxes = np.where(on_object[:, None], boxes, mined.extents[chosen])
        jitter = rng.uniform(0.4, 1.6, (count, 1))
        boxes[:, :2] += rng.normal(0, 0.1, (count, 2)) * jitter * boxes[:, 2:]
        stretches = rng.normal(0, 0.12, (count, 2)) + rng.normal(0, 0.12, (count, 1))
        boxes[:, 2:] *= np.exp(jitter * stretches)
        spare = np.log2(_sizes(boxes) / (FINEST_SIZE << model.root.first_octave))
        shrinks = np.round(_shrinks(rng, np.minimum(larger, spare))).astype(np.int64)
        examples = node_examples(rng, lot, photos, boxes, model, variety, shrinks)
        yield from _split(examples, NODE_BATCH)


def node_examples(
    rng: np.random.Generator,
    lot: Lot,
    photos: Indices,
    boxes: Floats,
    model: NetworkModel,
    variety: Variety,
    shrinks: Indices,
) -> NodeBatch:
    """Each is as if its photo were smaller by `shrinks` octaves."""
    node, root, count = model.last_node, model.root, len(boxes)
    seen = boxes / 2.0 ** shrinks[:, None]
    whole = np.maximum(np.round(seen * (1 << FRACTION_BITS)), 1).astype(np.int64)
    # As if the root had proposed each box, in the octave that is for its size.
    octaves = np.floor(np.log2(_sizes(seen) / SMALLEST) + rng.uniform(-0.4, 0.4, count))
    lag = root.blocks_needed(1) - root.cell // 2
    known = seen[:, 1] + lag * 2 ** (octaves.clip(root.first_octave, None) + 1)
    known = known.clip(0, MAX_SIDE).astype(np.int64)
    levels, _ = plan_patches(node, whole, known, MAX_SIDE, MAX_LEVELS)
    steps, levels = steps_of(node, whole, levels), levels + shrinks
    warp = _warp(rng, steps * 2.0 ** (levels[:, None] - 8), variety)
    inputs = _cut(lot, photos, levels.clip(0, MAX_LEVELS - 1), boxes[:, :2], warp, node.blocks)

    ignored = lot.labels[photos] < 0
    overlaps, inside = _overlaps(boxes[:, None], lot.extents[photos])
    nearest = np.where(ignored, -1, overlaps).argmax(axis=1)
    overlap = (overlaps * ~ignored)[np.arange(count), nearest]
    excused = ((overlaps > 0.3) | (inside > 0.5)) & ignored
    target = lot.extents[photos, nearest]
    in_sides = _Warp(np.copysign(boxes[:, 2:], warp.scales), warp.radians)
    place = in_sides.undone(target[:, None, :2] - boxes[:, None, :2])[:, 0]
    mirrored = warp.scales[:, 0] < 0
    angles = flipped(turned(lot.angles[photos, nearest], -np.degrees(warp.radians)), mirrored)
    points = in_sides.undone(lot.landmarks[photos, nearest] - boxes[:, None, :2])
    if variety.mirror:
        points[mirrored] = points[mirrored][:, mirror_partners(model.landmarks)]
    return NodeBatch(
        inputs,
        _light(rng, count, variety.lighting),
        np.hstack([place.clip(-4, 4), target[:, 2:] / boxes[:, 2:]]),
        overlap,
        lot.labels[photos, nearest].astype(np.int32),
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


def _sizes(extents: Floats) -> Floats:
    return np.sqrt(extents[:, 2] * extents[:, 3])


def _overlaps(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """The intersection over the union, and over `a`."""
    shared = (a[..., 2:] + b[..., 2:]) / 2 - np.abs(a[..., :2] - b[..., :2])
    both = shared.clip(0, np.minimum(a[..., 2:], b[..., 2:])).prod(axis=-1)
    own, other = a[..., 2] * a[..., 3], b[..., 2] * b[..., 3]
    return both / (own + other - both), both / own


def _warp(rng: np.random.Generator, scales: Floats, variety: Variety) -> _Warp:
    mirrored = (rng.random(len(scales)) < 0.5) & variety.mirror
    upturned = (rng.random(len(scales)) < 0.5) & variety.upturn
    radians = np.radians(rng.normal(0, variety.roll, len(scales)) + 180 * upturned)
    return _Warp(scales * np.where(mirrored[:, None], (-1, 1), 1), radians)


def _cut(
    lot: Lot, photos: Indices, levels: Indices, centres: Floats, warp: _Warp, blocks: int
) -> Array:
    (across, down), cos, sin = warp.scales.T, np.cos(warp.radians), np.sin(warp.radians)
    places = np.column_stack([centres, cos * across, -sin * down, sin * across, cos * down])
    rows = np.round(places * 2.0 ** (8 - levels[:, None])).astype(np.int64).tolist()
    inputs = np.empty((len(photos), blocks, blocks, lot.pictures[0][0].shape[2]), np.uint8)
    for out, photo, level, row in zip(inputs, photos.tolist(), levels.tolist(), rows, strict=True):
        sample(lot.pictures[photo][level], *row, out)  # type: ignore[call-arg]
    return inputs


def _light(rng: np.random.Generator, count: int, strength: float) -> Floats:
    """Luma's gain and offset, then chroma's gain and turn as a complex number, and its offsets."""
    gains = np.exp(rng.uniform(-0.5, 0.35, count) * strength)
    coloured = rng.random(count) >= _GREY_SHARE * bool(strength)
    saturations = gains * np.exp(rng.uniform(-0.4, 0.4, count) * strength)
    hues = rng.normal(0, 0.15 * strength, count)
    offsets = rng.normal(0, strength, (count, 3)) * (22, 5, 5)
    chroma = np.column_stack(
        [saturations * np.cos(hues), saturations * np.sin(hues), offsets[:, 1:]]
    )
    return np.column_stack([gains, offsets[:, 0], chroma * coloured[:, None]])


def _split(examples: B, size: int) -> Iterator[B]:
    arrays = [each.astype(np.float32) if each.dtype == np.float64 else each for each in examples]
    for start in range(0, len(examples.inputs), size):
        yield type(examples)(*(each[start : start + size] for each in arrays))
