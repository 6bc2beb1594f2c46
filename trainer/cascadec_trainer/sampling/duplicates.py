"""Finding near-duplicate photos: frames of one video, and copies that were altered on export.

A signature is the pattern of light and dark on a log-polar grid. The grid is laid round points that
follow a crop or a shift: a photo's largest boxes and strongest blobs. A turn, a flip or a zoom then
only shifts the pattern. Pairs are shortlisted by what no turn or flip changes, and are then
compared at every shift.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from cascadec_core.images import Grey
from cascadec_trainer.datasets import Box

Signatures = NDArray[
    np.uint8
]  # [signature, (light, dark), ring, angle], with angles packed as bits
Patterns = NDArray[np.float32]  # [signature, ring, angle]: 1 where light, -1 where dark, else 0
Indices = NDArray[np.int64]

_SIDE = 72  # pixels of a square with the area that a photo is shrunk to
_RINGS, _ANGLES = 10, 48
_RADII = 28 / 1.11 ** np.arange(_RINGS)
_GRID = _RADII[:, None] * np.exp(2j * np.pi * np.arange(_ANGLES) / _ANGLES)
_PATTERN_BLURS, _BLOB_BLURS = (1.5, 3), (2, 5)  # the two σ of a difference of Gaussians
_BOXES, _BLOBS = 3, 3  # that get a signature each

_LEAST_SIMILARITY = 0.55
_LEAST_NEARNESS = 0.25  # of the invariants of a pair that is worth comparing
_UNIT = 256  # the length of a vector of invariants
_SHORTLIST = 6  # for each signature
_BLOCK = 1024  # signatures that are all compared with each other
_SPLITTINGS = 3  # of a larger set into blocks


def signatures(image: Grey, boxes: Sequence[Box], crop: bool) -> Signatures:
    """A `crop` is centred on its object already, and so needs only one."""
    full = np.array(image.shape[::-1])
    size = np.clip(np.round(full * _SIDE / np.sqrt(image.size)), 1, 8 * _SIDE).astype(int)
    small = Image.fromarray(image).resize(size.tolist(), Image.Resampling.BOX)
    centres = [size / 2]
    if not crop:
        largest = sorted(boxes, key=lambda box: -box.w * box.h)[:_BOXES]
        centres += [size / full * (box.x + box.w / 2, box.y + box.h / 2) for box in largest]
        centres += _blobs(small)
    points = (np.array(centres) @ (1, 1j))[:, None, None] + _GRID
    x, y = np.clip(points.real + 1, 0, size[0] + 1), np.clip(points.imag + 1, 0, size[1] + 1)
    values = np.pad(_band_pass(small, _PATTERN_BLURS), 1)[y.astype(int), x.astype(int)]
    return np.packbits(np.stack([values > 0, values < 0], axis=1), axis=-1)


def _band_pass(small: Image.Image, blurs: tuple[float, float]) -> NDArray[np.int16]:
    fine, coarse = (np.asarray(small.filter(ImageFilter.GaussianBlur(b)), np.int16) for b in blurs)
    return fine - coarse


def _blobs(small: Image.Image) -> Iterator[NDArray[np.float64]]:
    """The strongest light or dark spots, away from the edges and from each other."""
    ys, xs = np.ogrid[: small.height, : small.width]
    middle = (np.abs(xs / small.width - 0.5) < 1 / 3) & (np.abs(ys / small.height - 0.5) < 1 / 3)
    strength = np.abs(_band_pass(small, _BLOB_BLURS)) * middle
    for _ in range(_BLOBS):
        y, x = np.unravel_index(strength.argmax(), strength.shape)
        yield np.array([x, y]) + 0.5
        strength *= (xs - x) ** 2 + (ys - y) ** 2 > (_SIDE / 9) ** 2


def similar_pairs(of_photos: Sequence[Signatures]) -> Indices:
    """[pair, 2]: the photos that are near-duplicates, the most alike first."""
    found = np.concatenate(of_photos)
    photos = np.repeat(np.arange(len(of_photos)), [len(each) for each in of_photos])
    pairs, scores = [], []
    for block in _blocks(found):
        patterns = _patterns(found[block])
        listed = _shortlist(_invariants(patterns), photos[block])
        similarity = _similarity(patterns[listed[:, 0]], patterns[listed[:, 1]])
        alike = similarity >= _LEAST_SIMILARITY
        pairs.append(photos[block[listed[alike]]])
        scores.append(similarity[alike])
    return np.vstack(pairs)[np.argsort(-np.concatenate(scores), kind="stable")]


def _blocks(found: Signatures) -> Iterator[Indices]:
    """Sets of signatures that may be alike.

    First come neighbours by name, as a video's frames are. The others come of halving the whole set
    along random directions, again and again.
    """
    count = -(-len(found) // _BLOCK)
    yield from np.array_split(np.arange(len(found)), count)
    if count == 1:
        return
    depth, length = (count - 1).bit_length(), _invariants(_patterns(found[:1])).shape[1]
    directions = np.random.default_rng(0).choice([-1, 1], (length, _SPLITTINGS * depth))
    parts = (_invariants(_patterns(part)) for part in np.array_split(found, count))
    along = np.vstack([part @ directions.astype(np.float32) for part in parts])
    for keys in along.T.reshape(_SPLITTINGS, depth, -1):
        blocks = [np.arange(len(found))]
        for key in keys:
            ordered = (block[np.argsort(key[block], kind="stable")] for block in blocks)
            blocks = [half for block in ordered for half in np.array_split(block, 2)]
        yield from blocks


def _patterns(found: Signatures) -> Patterns:
    bits = np.unpackbits(found, axis=-1)
    return bits[:, 0].astype(np.float32) - bits[:, 1]


def _invariants(patterns: Patterns) -> NDArray[np.float32]:
    """Products of two rings' spectra. They are whole numbers, whose sums are exact in any order."""
    spectra = np.fft.rfft(patterns)[:, :, 1:11]
    first, second = np.triu_indices(_RINGS, 2)
    products = (spectra[:, first] * spectra[:, second].conj()).real.reshape(len(patterns), -1)
    roots = np.sign(products) * np.sqrt(np.abs(products))
    return np.round(_UNIT * roots / (np.linalg.norm(roots, axis=1, keepdims=True) + 1e-3))


def _shortlist(invariants: NDArray[np.float32], photos: Indices) -> Indices:
    """[pair, 2]: each signature with those of other photos that are nearest to it."""
    nearness = (invariants @ invariants.T) * (photos[:, None] != photos)
    rows, pairs = np.arange(len(photos)), []
    for _ in range(_SHORTLIST):
        nearest = nearness.argmax(axis=1)
        near = nearness[rows, nearest] > _LEAST_NEARNESS * _UNIT**2
        pairs.append(np.column_stack([rows, nearest])[near])
        nearness[rows, nearest] = 0
    return np.unique(np.sort(np.vstack(pairs), axis=1), axis=0)


def _similarity(a: Patterns, b: Patterns) -> NDArray[np.float64]:
    """Each pair's greatest correlation, at any turn, flipped or not, and a ring off or not."""
    first, second = np.fft.rfft(a), np.fft.rfft(b)
    best = np.zeros(len(a))
    for ours, theirs in (np.s_[:, :], np.s_[1:, :-1], np.s_[:-1, 1:]):
        counts = [np.count_nonzero(rings, axis=(1, 2)) for rings in (a[:, ours], b[:, theirs])]
        # Patterns that are mostly blank would agree by chance.
        length = np.maximum(np.sqrt(counts[0] * counts[1]), _GRID.size / 2)
        for other in (second[:, theirs].conj(), second[:, theirs]):
            agreed = np.fft.irfft((first[:, ours] * other).sum(axis=1)).max(axis=1)
            best = np.maximum(best, np.round(agreed) / length)
    return best
