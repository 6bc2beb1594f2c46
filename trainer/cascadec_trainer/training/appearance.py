"""What the objects' looks say about how to train: whether to mirror them, and their kinds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cascadec_trainer.options.augmentation import Augmentation
from cascadec_trainer.sampling.augmentation import object_warps
from cascadec_trainer.sampling.corpus import Corpus
from cascadec_trainer.sampling.warping import REPEAT, Sheet, paint

Thumbnails = NDArray[np.float32]  # [object, row, column], with no mean and a length of 1

_SIDE = 24
_MOST_COMPARED = 1000
_UNLIKE = 0.45  # of the variance in looks, explained by two kinds


class Appearance(NamedTuple):
    mirror: bool  # mirror images are examples too
    any_turn: bool  # the objects have no upright
    two_kinds: bool


def judge_appearance(corpus: Corpus, aspect: float, mirror: bool | None) -> Appearance:
    """`mirror` is the user's choice, if any."""
    some = _some_objects(corpus)
    thumbs, items = thumbnails(corpus, some, aspect), corpus.objects["item"][some]
    if mirror is None:
        mirror = _mirror_images_occur(thumbs, items)
    kind, explained = kinds(thumbs, 2) if len(thumbs) >= 20 else (np.zeros(1), 0)
    two_kinds = explained > _UNLIKE and 0.15 < np.mean(kind) < 0.85
    return Appearance(mirror, mirror and _any_turn_occurs(thumbs, items), bool(two_kinds))


def thumbnails(corpus: Corpus, which: NDArray[np.int64], aspect: float) -> Thumbnails:
    objects = corpus.objects[which]
    width, height = max(2, round(_SIDE * aspect**0.5)), max(2, round(_SIDE / aspect**0.5))
    poses = np.tile([width / 2, height / 2, _SIDE, 0], (len(objects), 1))
    still = Augmentation(roll=0, stretch=0, shear=0, faint=0, blurred=0, lighting=0)
    rng, flips = np.random.default_rng(0), np.zeros(len(objects), np.bool_)
    warps = object_warps(rng, objects, still, (width, height), 1, poses, flips)
    warps["beyond"] = REPEAT
    thumbs = np.empty((len(objects), height, width), np.float32)
    for start in range(0, len(objects), _MOST_COMPARED):
        part = slice(start, start + _MOST_COMPARED)
        some = warps[part]
        some["rect"][:, 1] -= start * height
        pictures = tuple(corpus.store[index] for index in objects["picture"][part])
        thumbs[part] = paint(Sheet(width, height * len(some), pictures, some)).reshape(
            -1, height, width
        )
    thumbs -= thumbs.mean(axis=(1, 2), keepdims=True)
    return thumbs / (np.linalg.norm(thumbs, axis=(1, 2), keepdims=True) + 1e-6)


def _some_objects(corpus: Corpus) -> NDArray[np.int64]:
    count = len(corpus.objects)
    return np.unique(np.linspace(0, count - 1, min(count, _MOST_COMPARED)).astype(np.int64))


def _mirror_images_occur(thumbs: Thumbnails, items: NDArray[np.int64]) -> bool:
    """That holds for faces, and for cars that drive both ways, but not for text."""
    return _occur(thumbs, thumbs[:, :, ::-1], items)


def _any_turn_occurs(thumbs: Thumbnails, items: NDArray[np.int64]) -> bool:
    """Whether the objects have no upright, as cells or coins seen from above have none."""
    height, width = thumbs.shape[1:]
    side = min(height, width)
    if max(height, width) > 1.2 * side:
        return False
    top, left = (height - side) // 2, (width - side) // 2
    square = thumbs[:, top : top + side, left : left + side]
    return all(_occur(square, np.rot90(square, turns, (1, 2)), items) for turns in (1, 2))


def _occur(thumbs: Thumbnails, changed: Thumbnails, items: NDArray[np.int64]) -> bool:
    """Whether a changed object is as much like those of other images as an unchanged one is."""
    others = items[:, None] != items
    if not others.any():
        return False
    plain, other = thumbs.reshape(len(thumbs), -1), changed.reshape(len(thumbs), -1)
    # Not the very nearest, which is often another picture of the same object.
    nearest = [
        np.nanquantile(np.where(others, side @ plain.T, np.nan), 0.95, axis=1)
        for side in (plain, other)
    ]
    return bool(np.mean(nearest[0] > nearest[1] + 0.005) < 0.65)


def kinds(thumbs: Thumbnails, count: int) -> tuple[NDArray[np.int64], float]:
    """Each object's kind by k-means, and the share of the variance that the kinds explain."""
    points = thumbs.reshape(len(thumbs), -1)
    centres = points[:1]
    while len(centres) < count:
        # Far from the centres so far, but not the farthest, which may be a stray.
        order = np.argsort((points @ centres.T).max(axis=1), kind="stable")
        centres = np.vstack([centres, points[order[len(points) // (4 * count)]]])
    for _ in range(20):
        kind = (2 * points @ centres.T - (centres**2).sum(axis=1)).argmax(axis=1)
        centres = np.array(
            [points[kind == k].mean(axis=0) if k in kind else centres[k] for k in range(count)]
        )
    spread = ((points - points.mean(axis=0)) ** 2).sum()
    return kind, float(1 - ((points - centres[kind]) ** 2).sum() / (spread + 1e-9))
