"""A lot: as many photos as are held in memory for one round of learning."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cascadec_core.networks.pyramid import Picture
from cascadec_trainer.networks.photos import Photo, Photos

MOST_PIXELS = 80_000_000
BYTES_A_PIXEL = 2
FAR_AWAY = 1e7  # the place of the boxes that fill up a photo's row

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Lot:
    """Tables are [photo, box, ...]."""

    pictures: list[list[Picture]]
    sizes: Floats  # [photo, (width, height)]
    extents: Floats
    labels: Indices
    angles: Floats
    landmarks: Floats
    objects: Indices  # [object, (photo, box)]
    shares: Floats  # how often each object is drawn

    @classmethod
    def of(cls, photos: Photos, some: Sequence[Photo], emphasis: Floats) -> "Lot":
        """`emphasis` is for each labelled item. Rare labels are drawn more than their share."""
        most = max(len(photo.labels) for photo in some)

        def table(rows: Sequence[NDArray[np.generic]], filler: float) -> Floats:
            filled = np.full((len(rows), most, *rows[0].shape[1:]), filler, np.float64)
            for into, row in zip(filled, rows, strict=True):
                into[: len(row)] = row
            return filled

        extents = table([photo.extents for photo in some], FAR_AWAY)
        extents[extents[..., 0] == FAR_AWAY, 2:] = 1
        labels = table([photo.labels for photo in some], -1).astype(np.int64)
        objects = np.argwhere(labels >= 0)
        items = np.array([photo.scene.item for photo in some])[objects[:, 0]]
        own = labels[labels >= 0]
        shares = emphasis[items] / np.sqrt(np.bincount(own)[own])
        return cls(
            [photos.pictures(photo) for photo in some],
            np.array([(photo.scene.width, photo.scene.height) for photo in some], np.float64),
            extents,
            labels,
            table([photo.angles for photo in some], np.nan),
            table([photo.landmarks for photo in some], np.nan),
            objects,
            shares / shares.sum(),
        )

    def draw(self, rng: np.random.Generator, count: int) -> tuple[Indices, Floats, Floats]:
        """Random objects: their photos, extents, and octaves above another of their label."""
        photo, box = self.objects[rng.choice(len(self.objects), count, p=self.shares)].T
        labels, own = self.labels[self.labels >= 0], self.labels[photo, box]
        order = np.argsort(labels, kind="stable")
        first, end = np.searchsorted(labels[order], [own, own + 1])
        others = self.extents[tuple(self.objects[order[rng.integers(first, end)]].T)]
        extents = self.extents[photo, box]
        return photo, extents, np.log2(extents[:, 2:] / others[:, 2:]).mean(axis=1)


def divide(photos: Sequence[Photo], seed: int) -> Iterator[list[Photo]]:
    """The photos of each round, without end. Each lot has its share of those with objects."""
    count = -(-sum(photo.scene.area for photo in photos) // MOST_PIXELS)
    rng = np.random.default_rng([seed, 1])
    kinds = [[p for p in photos if (p.labels >= 0).any() == boxed] for boxed in (True, False)]
    while True:
        boxed, bare = ([kind[i] for i in rng.permutation(len(kind))] for kind in kinds)
        for lot in range(count):
            yield (boxed[lot::count] or boxed) + bare[lot::count]
