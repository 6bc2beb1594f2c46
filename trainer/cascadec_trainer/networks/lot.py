"""A lot: as many photos as are held in memory for one round of learning."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba.typed import List
from numpy.typing import NDArray

from cascadec_core.kernels import kernel
from cascadec_core.model.parts import Hybrid
from cascadec_core.networks.judging import WithLastNode
from cascadec_core.networks.model import MAX_LEVELS
from cascadec_core.networks.pyramid import Picture
from cascadec_core.reference.pyramid import build_levels
from cascadec_trainer.networks.photos import Photo, Photos
from cascadec_trainer.training.views import yaw_weights

BYTES_A_PIXEL = 2
_FAR_AWAY = 1e7

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Lot:
    """The tables have the boxes of one photo after another, and end in one that is far away."""

    pictures: Sequence[Picture]  # each photo's MAX_LEVELS, in a list that kernels can take
    sizes: Floats  # [photo, (width, height)]
    starts: Indices  # of each photo's boxes, and their end
    extents: Floats
    labels: Indices
    angles: Floats
    landmarks: Floats
    objects: Indices  # the boxes that are not ignored, by label
    shares: Floats  # how often each object is drawn

    @classmethod
    def of(
        cls,
        photos: Photos,
        some: Sequence[Photo],
        model: WithLastNode,
        emphasis: Floats,
        balance: float = 0,
    ) -> "Lot":
        """`emphasis` is for each labelled item. Rare labels are drawn more than their share."""

        def pictures(photo: Photo) -> list[Picture]:
            if isinstance(model, Hybrid):
                return [
                    each[0] for each in build_levels(model.pyramid, photos.grey(photo), MAX_LEVELS)
                ]
            return photos.pictures(photo)

        def table(rows: Sequence[NDArray[np.generic]], last: object) -> Floats:
            return np.concatenate([*rows, np.full((1, *rows[0].shape[1:]), last, np.float64)])

        counts = [len(photo.labels) for photo in some]
        labels = table([photo.labels for photo in some], -1).astype(np.int64)
        angles = table([photo.angles for photo in some], np.nan)
        objects = np.argsort(labels, kind="stable")[np.count_nonzero(labels < 0) :]
        items, own = np.repeat([p.scene.item for p in some], counts)[objects], labels[objects]
        shares = emphasis[items] * yaw_weights(angles[objects, 0], balance)
        shares /= np.sqrt(np.bincount(own)[own])
        return cls(
            List(np.ascontiguousarray(each) for photo in some for each in pictures(photo)),
            np.array([(photo.scene.width, photo.scene.height) for photo in some], np.float64),
            np.cumsum([0, *counts]),
            table([photo.extents for photo in some], (_FAR_AWAY, _FAR_AWAY, 1, 1)),
            labels,
            angles,
            table([photo.landmarks for photo in some], np.nan),
            objects,
            shares / shares.sum(),
        )

    @property
    def is_grey(self) -> bool:
        """A hybrid's pictures are its grey images, and are not in blocks."""
        return self.pictures[0].ndim == 2

    def draw(self, rng: np.random.Generator, count: int) -> tuple[Indices, Floats, Floats]:
        """Random objects: their photos, extents, and octaves above another of their label."""
        boxes = self.objects[rng.choice(len(self.objects), count, p=self.shares)]
        own = self.labels[boxes]
        first, end = np.searchsorted(self.labels[self.objects], [own, own + 1])
        extents, others = self.extents[boxes], self.extents[self.objects[rng.integers(first, end)]]
        photos = np.searchsorted(self.starts, boxes, side="right") - 1
        return photos, extents, np.log2(extents[:, 2:] / others[:, 2:]).mean(axis=1)

    def nearest(self, photos: Indices, points: Floats, most: int) -> Indices:
        """[example, box]: those of each photo that lie nearest to a point in it."""
        boxes = np.full((len(photos), max(1, min(most, self._fullest))), len(self.labels) - 1)
        _nearest(self.starts, self.extents, photos, points, boxes)
        return boxes

    @cached_property
    def _fullest(self) -> int:
        return int(np.diff(self.starts).max())


@kernel
def _nearest(
    starts: Indices, extents: Floats, photos: Indices, points: Floats, out: Indices
) -> None:
    for example, photo in enumerate(photos):
        first, end = starts[photo], starts[photo + 1]
        gaps = np.empty(end - first)
        for box in range(first, end):
            x, y, width, height = extents[box]
            across, down = abs(x - points[example, 0]), abs(y - points[example, 1])
            gaps[box - first] = max(across - width / 2, down - height / 2)
        for place in range(min(len(gaps), out.shape[1])):
            best = place if len(gaps) <= out.shape[1] else gaps.argmin()
            out[example, place], gaps[best] = first + best, np.inf


def lot_count(photos: Sequence[Photo], megapixels: int) -> int:
    return -(-sum(photo.scene.area for photo in photos) // (1_000_000 * megapixels))


def divide(photos: Sequence[Photo], count: int, seed: int) -> Iterator[list[Photo]]:
    """The photos of each round, without end. Each lot has its share of those with objects."""
    rng = np.random.default_rng([seed, 1])
    kinds = [[p for p in photos if (p.labels >= 0).any() == boxed] for boxed in (True, False)]
    while True:
        boxed, bare = ([kind[i] for i in rng.permutation(len(kind))] for kind in kinds)
        for lot in range(count):
            yield (boxed[lot::count] or boxed) + bare[lot::count]
