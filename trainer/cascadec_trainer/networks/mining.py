"""What the networks make of a lot's photos: the root's proposals, and the objects' symmetries."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cascadec_core.networks.extents import FRACTION_BITS
from cascadec_core.networks.layers import ONE
from cascadec_core.networks.model import BOX_OUTPUTS, NetworkModel
from cascadec_core.networks.patches import sample
from cascadec_core.networks.pyramid import build_pictures
from cascadec_core.networks.reference import Frame, NetworkReference
from cascadec_trainer.networks.batches import Mined, Variety, node_examples
from cascadec_trainer.networks.lot import Floats, Lot
from cascadec_trainer.networks.validation import SCORE_FLOOR, root_threshold, with_root_threshold
from cascadec_trainer.parallel.workers import Workers

_LEAST_PROBABILITY = 0.04
_MOST_PIXELS = 40_000_000  # that are scanned in a round
_RANDOM_BOXES = 4000
_TRIALS = 2000
_MIRRORED_BLOCK, _UPTURNED_BLOCK = [1, 0, 3, 2, 4, 5], [3, 2, 1, 0, 4, 5]


def mine(
    rng: np.random.Generator,
    lot: Lot,
    model: NetworkModel | None,
    variety: Variety,
    workers: Workers,
) -> Mined:
    """The proposals in zoomed copies of the photos, by their probability, and some random boxes."""
    photos = rng.integers(len(lot.sizes), size=_RANDOM_BOXES)
    centres = rng.random((_RANDOM_BOXES, 2)) * lot.sizes[photos]
    extents = np.hstack([centres, lot.draw(rng, _RANDOM_BOXES)[1][:, 2:]])
    parts = [Mined(photos, extents, np.full(_RANDOM_BOXES, 1 / _RANDOM_BOXES))]
    if model is not None:
        reference = NetworkReference(with_root_threshold(model, root_threshold(_LEAST_PROBABILITY)))
        order = rng.permutation(len(lot.sizes))
        order = order[: 1 + np.searchsorted(lot.sizes[order].prod(axis=1).cumsum(), _MOST_PIXELS)]
        zooms = 2 ** rng.uniform(-0.5, 0.3, (len(order), 1))
        mirrored = (rng.random((len(order), 1)) < 0.5) & variety.mirror
        steps = np.round(256 / zooms) * np.where(mirrored, (-1, 1), 1)
        trials = zip(order.tolist(), steps, strict=True)
        parts += workers.map(lambda trial: _proposed(reference, lot, *trial), trials)
    photos, extents, shares = (np.concatenate(each) for each in zip(*parts, strict=True))
    return Mined(photos, extents, shares / shares.sum())


def _proposed(reference: NetworkReference, lot: Lot, photo: int, steps: Floats) -> Mined:
    """`steps` are 256ths of the photo's pixel, for one of the copy's."""
    model, size = reference.model, lot.sizes[photo]
    level = model.root.first_octave
    blocks = np.maximum(1, np.round(size * 128 / np.abs(steps) / 2**level)).astype(np.int64)
    source = lot.pictures[photo][level]
    copy = np.empty((blocks[1], blocks[0], source.shape[2]), np.uint8)
    x, y = (size * 128 / 2**level).astype(np.int64).tolist()
    sample(source, x, y, int(steps[0]), 0, 0, int(steps[1]), copy)
    width, height = (blocks << level + 1).tolist()
    pictures = build_pictures(copy, model.level_count(width, height) - level)
    found, _ = reference.proposals(Frame([copy] * level + pictures, width, height))
    extents = found["extent"] / (1 << FRACTION_BITS)
    centres = size / 2 + (extents[:, :2] - (width / 2, height / 2)) * steps / 256
    shares = 1 / (1 + np.exp(-found["first_score"].clip(-9999, None) / ONE))
    sides = extents[:, 2:] * np.abs(steps) / 256
    return Mined(np.full(len(found), photo), np.hstack([centres, sides]), shares)


def find_symmetries(rng: np.random.Generator, lot: Lot, model: NetworkModel) -> tuple[bool, bool]:
    """Whether the objects may be mirrored, and whether they may be turned upside down.

    The judge is a last node that has seen neither. It disowns a mirror image that the data has
    under another label, or as background. Upturning has to make almost no difference to it.
    """
    photos, boxes, _ = lot.draw(rng, _TRIALS)
    still = Variety(0, 0, 0, mirror=False)
    examples = node_examples(rng, lot, photos, boxes, model, still, np.zeros_like(photos))
    network, inputs = NetworkReference(model).last_node, examples.inputs

    def beliefs(patches: NDArray[np.uint8], order: Sequence[int]) -> Floats:
        """In each label's own objects."""
        outputs = network.activations(patches[..., order[: inputs.shape[3]]])[-1][:, 0, 0]
        logits = outputs[np.arange(len(outputs)), BOX_OUTPUTS + examples.labels] / ONE
        return np.bincount(examples.labels, 1 / (1 + np.exp(SCORE_FLOOR - logits))).astype(float)

    plain = beliefs(inputs, range(6))
    mirrored = beliefs(inputs[:, :, ::-1], _MIRRORED_BLOCK)
    upturned = beliefs(inputs[:, ::-1, ::-1], _UPTURNED_BLOCK)
    return bool((mirrored >= 0.25 * plain).all()), bool((upturned >= 0.9 * plain).all())
