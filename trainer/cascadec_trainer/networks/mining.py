"""What a model makes of a lot's photos: its root's proposals, and the objects' symmetries."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cascadec_core.model.parts import Hybrid
from cascadec_core.networks.convolution import Network
from cascadec_core.networks.extents import FRACTION_BITS
from cascadec_core.networks.judging import WithLastNode
from cascadec_core.networks.layers import ONE
from cascadec_core.networks.patch_network import BOX_OUTPUTS, PatchNetwork
from cascadec_core.networks.proposals import Proposals
from cascadec_core.networks.pyramid import Picture, build_pictures, lumas_of
from cascadec_core.networks.reference import Frame, NetworkReference
from cascadec_core.reference.hybrid import HybridReference
from cascadec_trainer.networks.batches import PLAIN, Mined, Variety
from cascadec_trainer.networks.cutting import Warp, cut
from cascadec_trainer.networks.examples import Boxes, NodeBatch, node_examples, screen_examples
from cascadec_trainer.networks.lot import Floats, Lot
from cascadec_trainer.networks.validation import SCORE_FLOOR, root_threshold, with_root_threshold
from cascadec_trainer.parallel.workers import Workers
from cascadec_trainer.training.skeleton import raised

_LEAST_PROBABILITY = 0.04
_MOST_PIXELS = 40_000_000  # that are scanned in a round
_HARD_PIXELS = 200_000_000  # the same, when the hardest proposals are wanted
_MOST_KEPT = 40_000  # hard proposals, from one round to the next
_EASY_SHARE = 0.02  # of a false proposal that the last node is sure of, against about 0.6
_SCREENED_OUT = -2.5  # the logit below which a proposal seldom reaches the last node
_TRUE_SHARE = 0.2  # of all the mined examples
_RANDOM_BOXES = 4000
_TRIALS = 2000
_MIRRORED_BLOCK, _UPTURNED_BLOCK = [1, 0, 3, 2, 4, 5], [3, 2, 1, 0, 4, 5]


class Hardest(NamedTuple):
    for_node: Mined
    for_screen: Mined | None
    kept: Mined  # for the next round


def mine(
    rng: np.random.Generator,
    lot: Lot,
    model: WithLastNode | None,
    variety: Variety,
    workers: Workers,
    hard: bool = False,
) -> Mined:
    """The proposals in zoomed copies of the photos, by their probability, and some random boxes.

    If they are to be `hard`, the copies are turned too, and each proposal keeps its attitude.
    """
    photos = rng.integers(len(lot.sizes), size=_RANDOM_BOXES)
    centres = rng.random((_RANDOM_BOXES, 2)) * lot.sizes[photos]
    extents = np.hstack([centres, lot.draw(rng, _RANDOM_BOXES)[1][:, 2:]])
    shares = np.full(_RANDOM_BOXES, 1 / _RANDOM_BOXES)
    parts = [Mined(photos, extents, variety.attitudes(rng, _RANDOM_BOXES), shares)]
    if model is not None:
        order, most = rng.permutation(len(lot.sizes)), _HARD_PIXELS if hard else _MOST_PIXELS
        order = order[: 1 + np.searchsorted(lot.sizes[order].prod(axis=1).cumsum(), most)]
        steps = 2 ** rng.uniform(-0.6 if hard else -0.3, 0.5, len(order))
        attitudes = variety.attitudes(rng, len(order)) * (1, hard)
        trials, root = zip(order.tolist(), steps, attitudes, strict=True), _Root(model)
        parts += workers.map(lambda trial: _proposed(root, lot, *trial), trials)
    mined = _joined(parts)
    return mined if hard else mined._replace(attitudes=np.full_like(mined.attitudes, np.nan))


def hardest(
    rng: np.random.Generator,
    lot: Lot,
    parts: Sequence[Mined],
    model: WithLastNode,
    workers: Workers,
) -> Hardest:
    """Gives the false proposals shares by how far each network believes them."""
    mined = _joined(parts)

    def beliefs(reader: PatchNetwork, examples: Callable[..., NodeBatch], labels: int) -> Floats:
        """[(logit, whether it is true, whether it is surely false), proposal]"""
        network, seed = Network(reader.layers, padded=False), int(rng.integers(1 << 32))

        def judge(start: int) -> Floats:
            some = Boxes(*mined.some(slice(start, start + _TRIALS))[:3])
            batch = examples(np.random.default_rng([seed, start]), lot, some, model)
            scores = network.activations(batch.inputs)[-1][:, 0, 0, BOX_OUTPUTS:][:, :labels]
            true = batch.overlaps > 0.3
            return np.stack([scores.max(axis=1) / ONE, true, batch.weights & ~true])

        return np.hstack(workers.map(judge, range(0, len(mined.photos), _TRIALS)))

    def hardness(logits: Floats) -> Floats:
        return _EASY_SHARE + np.minimum(1 / (1 + np.exp(-logits)), 0.5) ** 0.75

    def shared(true: Floats, false: Floats) -> Mined:
        shares = (1 - _TRUE_SHARE) * false / max(false.sum(), 1) + 1e-12
        shares += _TRUE_SHARE * true / max(true.sum(), 1)
        return mined._replace(shares=shares / shares.sum())

    logits, true, false = beliefs(model.last_node, node_examples, len(model.labels))
    false *= hardness(logits - SCORE_FLOOR)
    for_screen = None
    if isinstance(model, Hybrid):
        logits, near, far = beliefs(model.screen.network, screen_examples, 1)
        for_screen = shared(near, far * np.sqrt(hardness(logits)))
        false *= np.minimum(1, np.exp(logits - _SCREENED_OUT))
    kept = np.argsort(-false, kind="stable")[: min(_MOST_KEPT, np.count_nonzero(false))]
    return Hardest(shared(true, false), for_screen, mined.some(kept))


def _joined(parts: Sequence[Mined]) -> Mined:
    mined = Mined._make(np.concatenate(each) for each in zip(*parts, strict=True))
    return mined._replace(shares=mined.shares / mined.shares.sum())


class _Root:
    """Proposes in a picture of the first octave that the model scans."""

    def __init__(self, model: WithLastNode) -> None:
        self._reference: HybridReference | NetworkReference
        if isinstance(model, Hybrid):
            self.level = model.first_octave
            self._reference = HybridReference(raised(model, -self.level))
        else:
            self.level, lenient = model.root.first_octave, root_threshold(_LEAST_PROBABILITY)
            self._reference = NetworkReference(with_root_threshold(model, lenient))

    def proposals(self, picture: Picture) -> tuple[Proposals, Floats]:
        """And their extents, in the picture's pixels."""
        reference, level = self._reference, self.level
        if isinstance(reference, HybridReference):
            found = reference.proposals(reference.frame(lumas_of(picture)))
            return found, found["extent"] / (1 << FRACTION_BITS)
        height, width = (side << level + 1 for side in picture.shape[:2])
        pictures = build_pictures(picture, reference.model.level_count(width, height) - level)
        found, _ = reference.proposals(Frame([picture] * level + pictures, width, height))
        return found, found["extent"] / (1 << FRACTION_BITS + level)


def _proposed(root: _Root, lot: Lot, photo: int, step: float, attitude: Floats) -> Mined:
    """`step` is the photo's pixels for one of the copy's."""
    size, warp = lot.sizes[photo], Warp.of(np.full((1, 2), step * 2**root.level), attitude[None])
    blocks = np.maximum(1, np.round(size / step / 2 ** (root.level + 1))).astype(np.int64)
    where = np.array([photo]), np.array([root.level]), size[None] / 2
    (copy,) = cut(lot, *where, warp, (blocks[1], blocks[0]))
    matrix = np.round(256 * warp.matrices.reshape(2, 2) / 2**root.level)
    found, extents = root.proposals(copy)
    centres = size / 2 + (extents[:, :2] - blocks) @ matrix.T / 256 * 2**root.level
    extents = np.hstack([centres, extents[:, 2:] * step * 2**root.level])
    shares = 1 / (1 + np.exp(-found["first_score"].clip(-9999, None) / ONE))
    return Mined(np.full(len(found), photo), extents, np.tile(attitude, (len(found), 1)), shares)


def find_symmetries(rng: np.random.Generator, lot: Lot, model: WithLastNode) -> tuple[bool, bool]:
    """Whether the objects may be mirrored, and whether they may be turned upside down.

    The judge is a last node that has seen neither. It disowns a mirror image that the data has
    under another label, or as background. Upturning has to make almost no difference to it.
    """
    photos, boxes, _ = lot.draw(rng, _TRIALS)
    examples = node_examples(rng, lot, Boxes(photos, boxes, PLAIN.attitudes(rng, _TRIALS)), model)
    network, inputs = Network(model.last_node.layers, padded=False), examples.inputs

    def beliefs(patches: NDArray[np.uint8], order: Sequence[int]) -> Floats:
        """In each label's own objects."""
        outputs = network.activations(patches[..., order[: inputs.shape[3]]])[-1][:, 0, 0]
        logits = outputs[np.arange(len(outputs)), BOX_OUTPUTS + examples.labels] / ONE
        return np.bincount(examples.labels, 1 / (1 + np.exp(SCORE_FLOOR - logits))).astype(float)

    plain = beliefs(inputs, range(6))
    mirrored = beliefs(inputs[:, :, ::-1], _MIRRORED_BLOCK)
    upturned = beliefs(inputs[:, ::-1, ::-1], _UPTURNED_BLOCK)
    return bool((mirrored >= 0.25 * plain).all()), bool((upturned >= 0.9 * plain).all())
