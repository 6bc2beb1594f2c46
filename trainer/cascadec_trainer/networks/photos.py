"""The training photos, decoded once into the pictures that the device would make of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cascadec_core.images import Grey, as_grey
from cascadec_core.model.fingerprints import combined, fingerprint
from cascadec_core.networks.model import MAX_LEVELS, block_channels, blocks_of
from cascadec_core.networks.patch_network import LUMAS
from cascadec_core.networks.pyramid import (
    NO_COLOUR,
    Picture,
    build_pictures,
    first_picture,
    lumas_of,
)
from cascadec_core.reference.formats import format_of, to_ycbcr
from cascadec_trainer.datasets import Box, Item
from cascadec_trainer.options.recipe import Recipe
from cascadec_trainer.pose.angles import box_angles
from cascadec_trainer.sampling.corpus import (
    LONGEST_SCENE,
    Admit,
    Scene,
    box_table,
    boxes_to_learn,
    decode_each,
    scales_to_keep,
    shrunk,
)
from cascadec_trainer.sampling.duplicates import Signatures, signatures
from cascadec_trainer.sampling.holdout import Holdout, hold_out_each
from cascadec_trainer.sampling.store import PictureStore
from cascadec_trainer.training.resources import Context

_USUAL_SIDE = 1024  # larger photos are shrunk to it, if their objects stay large
_LEAST_CHROMA = 6  # from the photo's mean, in a block that is coloured
_LEAST_COLOURED = 8  # blocks of a photo in colour; a small object may have all the colour there is
_LEAST_IN_COLOUR = 0.25  # of the photos


@dataclass(frozen=True)
class Reading:
    labels: tuple[str, ...]  # as the data names them
    landmarks: tuple[str, ...]
    large_enough: float  # pixels; shrinking an object to this loses nothing that the model sees
    frame: tuple[int, int] | None  # photos that are far larger are also kept fitted to it
    held_out: float
    grey: bool


@dataclass(frozen=True)
class Photo:
    scene: Scene
    angles: NDArray[np.float64]  # [box, (yaw, pitch, roll)], NaN where unknown
    landmarks: NDArray[np.float64]  # [box, landmark, (x, y)], likewise

    @property
    def extents(self) -> NDArray[np.float64]:
        """[box, (x and y of the centre, width, height)] in pixels."""
        boxes = self.scene.boxes
        return np.hstack([boxes[:, :2] + boxes[:, 2:4] / 2, boxes[:, 2:4]])

    @property
    def labels(self) -> NDArray[np.int64]:
        """-1 for a box that is to be ignored."""
        return np.where(self.scene.boxes[:, 4], -1, self.scene.boxes[:, 5]).astype(np.int64)


@dataclass(frozen=True)
class Photos:
    store: PictureStore
    learned: list[Photo]
    held: list[Photo]
    colour: bool
    holdout: Holdout  # of the labelled photos
    learned_from: bytes

    def pictures(self, photo: Photo, count: int = MAX_LEVELS) -> list[Picture]:
        return build_pictures(self._first(photo)[..., : block_channels(self.colour)].copy(), count)

    def rgb(self, photo: Photo) -> NDArray[np.uint8]:
        chroma = self._first(photo)[..., LUMAS:].repeat(2, axis=0).repeat(2, axis=1)
        ycbcr = np.dstack([self.grey(photo), chroma[: photo.scene.height, : photo.scene.width]])
        image = Image.frombytes("YCbCr", ycbcr.shape[1::-1], ycbcr.tobytes())
        return np.asarray(image.convert("RGB"))

    def grey(self, photo: Photo) -> Grey:
        return lumas_of(self._first(photo))[: photo.scene.height, : photo.scene.width].copy()

    def _first(self, photo: Photo) -> Picture:
        shape = blocks_of(photo.scene.height, 0), blocks_of(photo.scene.width, 0), -1
        return self.store[photo.scene.picture].reshape(shape)


def read_photos(
    datasets: Sequence[Sequence[Item]], reading: Reading, recipe: Recipe, context: Context
) -> Photos:
    """Of the labelled items, and then of each set of backgrounds."""
    items = [(item, source) for source, some in enumerate(datasets) for item in some]
    store = context.store

    def take(entry: tuple[Item, int], admit: Admit) -> _Taken:
        item, source = entry
        return _take(
            (item.load if reading.grey else item.load_pixels)(admit), item, source, reading
        )

    photos, prints, all_signatures, in_colour = [], [], [], 0
    decoded = decode_each(take, items, context.workers)
    with context.progress.task("Reading images", len(items)) as advance:
        for index, taken in enumerate(decoded):
            for first, photo in taken.copies:
                picture = store.add(first.reshape(len(first), -1))
                photos.append(
                    replace(photo, scene=replace(photo.scene, picture=picture, item=index))
                )
                for table in (photo.scene.boxes, photo.angles, photo.landmarks):
                    store.digest.update(table.tobytes())
            in_colour += taken.in_colour and items[index][1] == 0
            prints.append(taken.fingerprint)
            all_signatures.append(taken.signatures)
            advance(1)
    ours, learned, held = hold_out_each(datasets, all_signatures, reading.held_out, recipe)
    store.digest.update(learned.tobytes() + held.tobytes())
    return Photos(
        store,
        [photo for photo in photos if learned[photo.scene.item]],
        [photo for photo in photos if held[photo.scene.item]],
        not reading.grey and in_colour >= _LEAST_IN_COLOUR * len(datasets[0]),
        ours,
        combined(*(prints[index] for index in np.flatnonzero(learned))),
    )


@dataclass(frozen=True)
class _Taken:
    copies: list[tuple[Picture, Photo]]
    in_colour: bool
    fingerprint: bytes
    signatures: Signatures


def _take(image: NDArray[np.uint8], item: Item, source: int, reading: Reading) -> _Taken:
    height, width = image.shape[:2]
    boxes = boxes_to_learn(item, width, height, source == 0, reading.labels)
    least = min((math.sqrt(box.w * box.h) for box in boxes if not box.ignore), default=math.inf)
    longest = max(width, height)
    most = min(max(_USUAL_SIDE / longest, reading.large_enough / least), LONGEST_SCENE / longest)
    copies = []
    for fitted in scales_to_keep(width, height, reading.frame):
        scale = min(fitted, most)
        pixels = shrunk(image, scale)
        table = box_table(boxes, scale, reading.labels)
        scene = Scene(0, len(pixels), pixels.shape[1], table, 0, source, item.path, scale, fitted)
        photo = Photo(scene, box_angles(boxes), scale * _landmarks(boxes, reading.landmarks))
        copies.append((first_picture(to_ycbcr(pixels, format_of(pixels)), colour=True), photo))
    chroma = copies[-1][0][..., LUMAS:].astype(np.int16) - NO_COLOUR
    coloured = (np.abs(chroma - chroma.mean(axis=(0, 1))) >= _LEAST_CHROMA).any(axis=2).sum()
    grey = as_grey(image)
    return _Taken(
        copies,
        bool(coloured >= _LEAST_COLOURED),
        fingerprint(grey),
        signatures(grey, item.boxes, False),
    )


def _landmarks(boxes: Sequence[Box], names: Sequence[str]) -> NDArray[np.float64]:
    points = np.full((len(boxes), len(names), 2), np.nan)
    for row, box in zip(points, boxes, strict=True):
        for name, x, y in box.landmarks:
            if name in names:
                row[names.index(name)] = x, y
    return points
