"""Clips with known boxes, made by panning and zooming over labelled photos."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PIL import Image

from cascadec_core.images import Grey
from cascadec_trainer.datasets import Box, Item

SIZE = np.array([320, 240])
SHOT = 40  # frames between cuts
_NOISE = 3  # grey levels
_LEAST = 24  # pixels; a smaller face is ignored


class Frame(NamedTuple):
    pixels: Grey
    truth: dict[int, Box]  # by id


def usable(items: Sequence[Item]) -> list[Item]:
    return [item for item in items if any(not box.ignore and box.w > 36 for box in item.boxes)]


def clip(items: Sequence[Item], seed: int, still: bool = False) -> list[Frame]:
    """One shot of each photo, with a cut between them."""
    rng = np.random.default_rng(seed)
    return [each for shot, item in enumerate(items) for each in _shot(rng, item, shot, still)]


def _shot(rng: np.random.Generator, item: Item, shot: int, still: bool) -> Iterator[Frame]:
    """From a view of one face to a view of another, or of some other place."""
    photo, faces = Image.fromarray(item.load()), [b for b in item.boxes if not b.ignore]
    views = []
    for face in (faces[index] for index in rng.integers(len(faces), size=2)):
        wanted = np.sqrt(face.w * face.h) / 2 ** rng.uniform(5, 6.6)
        step = min(wanted, 0.85 * (photo.size / SIZE).min())  # of the photo, for a frame's pixel
        centre = np.array([face.x + face.w / 2, face.y + face.h / 2])
        corner = centre - step * SIZE * rng.uniform(0.1, 0.9, 2)
        views.append([*corner.clip(0, photo.size - step * SIZE), step])
    for share in np.zeros(SHOT) if still else (1 - np.cos(np.linspace(0, np.pi, SHOT))) / 2:
        x, y, step = np.array([1 - share, share]) @ views
        corners = np.clip([x, y, *((x, y) + step * SIZE)], 0, 2 * photo.size)
        seen = photo.resize(SIZE.tolist(), Image.Resampling.BICUBIC, tuple(corners))
        noisy = np.asarray(seen) + rng.normal(0, _NOISE, SIZE[::-1])
        truth = {1000 * shot + i: _seen(box, x, y, step) for i, box in enumerate(item.boxes)}
        yield Frame(noisy.round().clip(0, 255).astype(np.uint8), truth)


def _seen(box: Box, x: float, y: float, step: float) -> Box:
    """A face that is too small, or not nearly whole, is to be ignored."""
    corner, sides = np.array([box.x - x, box.y - y]) / step, np.array([box.w, box.h]) / step
    inside = (np.minimum(corner + sides, SIZE) - corner.clip(0)).clip(0).prod() / sides.prod()
    ignore = box.ignore or inside < 0.85 or sides.prod() < _LEAST**2
    return replace(box, x=corner[0], y=corner[1], w=sides[0], h=sides[1], ignore=bool(ignore))
