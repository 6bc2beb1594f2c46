"""What a last node or a screen reads at a box, and what it ought to say of it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cascadec_core.model.parts import PER_DEGREE, Hybrid
from cascadec_core.model.turning import MOST_TURNS, TURN_DEGREES
from cascadec_core.networks.convolution import Network
from cascadec_core.networks.extents import DOUBLING, SIDE
from cascadec_core.networks.judging import WithLastNode
from cascadec_core.networks.layers import ONE
from cascadec_core.networks.patch_network import ANGLE_UNIT, PatchNetwork
from cascadec_core.networks.patches import normalise
from cascadec_trainer.networks import spoiling
from cascadec_trainer.networks.cutting import Array, Warp, blurred, cut
from cascadec_trainer.networks.lot import Floats, Indices, Lot
from cascadec_trainer.networks.placing import Places, place_patches
from cascadec_trainer.options.augmentation import Augmentation
from cascadec_trainer.pose.angles import flipped, turned

UNCHANGED = Augmentation(roll=0, stretch=0, shear=0, faint=0, blurred=0, cut=0, lighting=0)

_NEAREST = 12  # boxes that an example is compared with
_DEGREES = ONE * ANGLE_UNIT / PER_DEGREE  # for an output of 1
_MOST_TILT = MOST_TURNS * TURN_DEGREES
_MISS = np.array([0.03, 0.03, 0.04, 0.06])  # of a screen on a spoiled patch: x, y, size, radians


class NodeBatch(NamedTuple):
    inputs: Array
    extents: Array  # [example, 4]: the nearest object, if the example's own box is (0, 0, 1, 1)
    overlaps: Array  # with that object
    labels: Array
    weights: Array  # 0 on a box that is to be ignored
    details: Array  # [example, output]: angles and landmarks, NaN where unknown


class Boxes(NamedTuple):
    photos: Indices
    extents: Floats
    attitudes: Floats  # [box, (-1 for a mirror image and else 1, turn in radians)]
    shrinks: Floats | float = 0  # each is as if its photo were smaller by up to so many octaves


def node_examples(
    rng: np.random.Generator,
    lot: Lot,
    boxes: Boxes,
    model: WithLastNode,
    changes: Augmentation = UNCHANGED,
) -> NodeBatch:
    """A hybrid's are read where its screen aims."""
    photos, extents, attitudes, shrinks = boxes
    if isinstance(model, Hybrid):
        _, aimed, attitudes, _ = _aimed(rng, lot, boxes, model, changes is not UNCHANGED)
        windows, levels, steps = place_patches(rng, extents, model, model.last_node)
        places = Places(aimed, levels, steps * aimed[:, 2:] / windows[:, 2:])
    else:
        places = place_patches(rng, extents, model, model.last_node, shrinks)
    inputs = _patches(rng, lot, photos, places, attitudes, model.last_node, changes)
    batch, nearest = _compared(lot, photos, places.boxes, attitudes, inputs)

    mirrored, angles = attitudes[:, 0] < 0, np.zeros((len(photos), 3))
    if model.angles:
        angles = flipped(turned(lot.angles[nearest], -np.degrees(attitudes[:, 1])), mirrored)
    offsets = lot.landmarks[nearest] - places.boxes[:, None, :2]
    points = Warp.of(places.boxes[:, 2:], attitudes).undone(offsets)
    if mirrored.any():
        points[mirrored] = points[mirrored][:, mirror_partners(model.landmarks)]
    details = angles[:, : model.angles] / _DEGREES, SIDE / ONE * points.reshape(len(photos), -1)
    return batch._replace(details=np.hstack(details))


def screen_examples(
    rng: np.random.Generator,
    lot: Lot,
    boxes: Boxes,
    model: Hybrid,
    changes: Augmentation = UNCHANGED,
) -> NodeBatch:
    """All labels are one. An object with no roll is taken to be upright in its photo."""
    photos, extents, attitudes, _ = boxes
    places = place_patches(rng, extents, model, model.screen.network)
    inputs = _patches(rng, lot, photos, places, attitudes, model.screen.network, changes)
    batch, nearest = _compared(lot, photos, places.boxes, attitudes, inputs)
    tilts = attitudes[:, 0] * (np.nan_to_num(lot.angles[nearest, 2]) - np.degrees(attitudes[:, 1]))
    tilts = ((tilts + 90) % 180 - 90).clip(-_MOST_TILT, _MOST_TILT)
    return batch._replace(labels=np.minimum(batch.labels, 0), details=tilts[:, None] / _DEGREES)


def mirror_partners(landmarks: Sequence[str]) -> list[int]:
    """Which landmark each is in a mirror image. Empty if their names do not say."""
    names = [name.casefold() for name in landmarks]
    sides = {"left": "right", "right": "left"}
    partners = [re.sub("left|right", lambda found: sides[found[0]], name) for name in names]
    if partners == names or sorted(partners) != sorted(set(names)):
        return []
    return [names.index(partner) for partner in partners]


def _aimed(rng: np.random.Generator, lot: Lot, boxes: Boxes, model: Hybrid, miss: bool) -> Boxes:
    screen, attitudes = model.screen.network, boxes.attitudes.copy()
    places = place_patches(rng, boxes.extents, model, screen)
    inputs = _patches(rng, lot, boxes.photos, places, attitudes, screen, UNCHANGED)
    x, y, wider, higher, _, roll = Network(screen.layers, False).activations(inputs)[-1][:, 0, 0].T
    tilts = np.radians((roll * (_DEGREES / ONE)).clip(-_MOST_TILT, _MOST_TILT))
    stretches = (wider / 2 + higher / 2).clip(-DOUBLING, DOUBLING) * (np.log(2) / DOUBLING)
    aims = np.column_stack([x / SIDE, y / SIDE, stretches, tilts])
    aims += miss * _MISS * rng.normal(size=aims.shape)
    matrices = Warp.of(places.boxes[:, 2:], attitudes).matrices.reshape(-1, 2, 2)
    centres = places.boxes[:, :2] + np.einsum("nij,nj->ni", matrices, aims[:, :2])
    attitudes[:, 1] += attitudes[:, 0] * aims[:, 3]
    extents = np.hstack([centres, places.boxes[:, 2:] * np.exp(aims[:, 2:3])])
    return Boxes(boxes.photos, extents, attitudes)


def _patches(
    rng: np.random.Generator,
    lot: Lot,
    photos: Indices,
    places: Places,
    attitudes: Floats,
    reader: PatchNetwork,
    changes: Augmentation,
) -> Array:
    levels, warp = blurred(rng, places.levels, changes), Warp.of(places.steps, attitudes)
    inputs = cut(lot, photos, levels, places.boxes[:, :2], warp, (reader.blocks,) * 2)
    if changes is not UNCHANGED:
        side = 512 * reader.blocks / reader.context  # of the box, in samples
        own = np.tile([0, 0, side, side], (len(inputs), 1, 1))
        spoiling.cover(rng, inputs, own, changes.covered)
        spoiling.end_frames(rng, inputs, side, changes.cut)
        spoiling.relight(rng, inputs, changes)
    normalise(inputs, reader.contrast_floor)
    return inputs


def _compared(
    lot: Lot, photos: Indices, boxes: Floats, attitudes: Floats, inputs: Array
) -> tuple[NodeBatch, Indices]:
    """With no details yet; and the object that is nearest to each box."""
    others = lot.nearest(photos, boxes[:, :2], _NEAREST)
    ignored = lot.labels[others] < 0
    overlaps, inside = _overlaps(boxes[:, None], lot.extents[others])
    nearest = others[np.arange(len(boxes)), np.where(ignored, -1, overlaps).argmax(axis=1)]
    overlap = (overlaps * ~ignored).max(axis=1)
    excused = ((overlaps > 0.3) | (inside > 0.5)) & ignored
    target = lot.extents[nearest]
    place = Warp.of(boxes[:, 2:], attitudes).undone(target[:, None, :2] - boxes[:, None, :2])[:, 0]
    batch = NodeBatch(
        inputs,
        np.hstack([place.clip(-4, 4), target[:, 2:] / boxes[:, 2:]]),
        overlap,
        lot.labels[nearest].astype(np.int32),
        (overlap > 0.5) | ~excused.any(axis=1),
        np.zeros((len(boxes), 0)),
    )
    return batch, nearest


def _overlaps(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """The intersection over the union, and over `a`."""
    shared = (a[..., 2:] + b[..., 2:]) / 2 - np.abs(a[..., :2] - b[..., :2])
    both = shared.clip(0, np.minimum(a[..., 2:], b[..., 2:])).prod(axis=-1)
    own, other = a[..., 2] * a[..., 3], b[..., 2] * b[..., 3]
    return both / (own + other - both), both / own
