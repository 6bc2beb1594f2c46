"""The training data, decoded once: objects with their surroundings, and scenes to mine."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cascadec_core.images import Grey
from cascadec_core.model.fingerprints import BYTES, combined, fingerprint
from cascadec_core.threads import MOST_READERS
from cascadec_trainer.datasets import Box, Item
from cascadec_trainer.parallel.progress import Progress
from cascadec_trainer.parallel.workers import Workers
from cascadec_trainer.sampling.duplicates import Signatures, signatures
from cascadec_trainer.sampling.store import PictureStore

A = TypeVar("A")
R = TypeVar("R")
Admit = Callable[[int], None]  # as for `read_grey`

OBJECT = np.dtype(
    [
        ("picture", np.int64),
        ("item", np.int64),
        ("x", np.float64),  # the centre, in the stored picture, whose corner is (0, 0)
        ("y", np.float64),
        ("side", np.float64),  # of the square with the box's area
        ("label", np.int64),
        ("yaw", np.float64),  # NaN where unknown
        ("pitch", np.float64),
        ("roll", np.float64),
        ("cropped", np.bool_),  # cut out tightly, so that its surroundings have to be invented
        ("held", np.bool_),  # held out from learning
    ]
)
UNKNOWN_LABEL = -1
_CONTEXT = 1.3  # kept on each side of an object's centre, in lengths of its box
_BARE_SHARE = 0.5  # of an image that a box covers, above which the image is a crop
LONGEST_SCENE = 4096
_FAR_LARGER = 2  # times the frame
_BYTES_A_PIXEL = 12  # of a colour photo, while it is decoded, turned upright and shrunk
_BATCH = 1024  # objects that are packed into an array at a time


@dataclass(frozen=True, slots=True)
class Scene:
    picture: int
    height: int
    width: int
    boxes: NDArray[np.float64]  # x, y, width, height, 1 if it is to be ignored, and label
    item: int
    source: int  # the dataset that it came from; 0 is the labelled one
    path: Path
    scale: float  # pixels of the scene to one of the photo
    fitted: float = 1.0  # under 1, it is a second copy, of the photo fitted to the frame by this
    held: bool = False

    @property
    def area(self) -> int:
        return self.width * self.height


@dataclass(frozen=True)
class Corpus:
    store: PictureStore
    objects: NDArray[np.void]
    scenes: tuple[Scene, ...]
    fingerprints: NDArray[np.void]  # of each item; in the end, of those that are learned from
    oversampling: int = 1  # scenes are so many times finer than the model scans, for zooming in
    crop_files: Mapping[int, str] = field(default_factory=dict)  # by item

    @property
    def cropped(self) -> bool:
        """Whether most objects are cut out tightly."""
        return bool(self.objects["cropped"].mean() > 0.5)

    @property
    def learned_from(self) -> bytes:
        return combined(self.fingerprints.tobytes())

    def divided(self, learned: NDArray[np.bool_], held: NDArray[np.bool_]) -> "Corpus":
        """With each item on its side, and without those on neither."""
        self.store.digest.update(learned.tobytes() + held.tobytes())
        objects = self.objects[(learned | held)[self.objects["item"]]]
        objects["held"] = held[objects["item"]]
        used = (scene for scene in self.scenes if learned[scene.item] or held[scene.item])
        scenes = tuple(replace(scene, held=bool(held[scene.item])) for scene in used)
        prints = self.fingerprints[learned]
        return Corpus(self.store, objects, scenes, prints, self.oversampling, self.crop_files)


@dataclass(frozen=True)
class LoadOptions:
    """What to keep of each image."""

    labels: tuple[str, ...]  # of the objects; boxes with other labels are part of the scene
    object_side: float  # objects are shrunk to this at most
    scene_shrink: int = 1  # how many times coarser than the images the model's first octave is
    frame: tuple[int, int] | None = None  # photos that are far larger are also kept fitted to it

    @property
    def oversampling(self) -> int:
        return min(2, self.scene_shrink)


def fitting_scale(width: int, height: int, frame: tuple[int, int]) -> float:
    """What shrinks a photo until all of it lies in the frame."""
    return min(1, frame[0] / width, frame[1] / height)


def is_crop(boxes: Iterable[Box], width: int, height: int, share: float = _BARE_SHARE) -> bool:
    return any(box.w * box.h > share * width * height for box in boxes)


def decode_each(take: Callable[[A, Admit], R], parts: Iterable[A], workers: Workers) -> Iterator[R]:
    """In order, on several threads. An image's memory stays reserved until `take` returns."""

    def decode(part: A) -> R:
        with ExitStack() as room:

            def admit(pixels: int) -> None:
                room.enter_context(workers.memory.taken(_BYTES_A_PIXEL * pixels, "reading it"))

            return take(part, admit)

    return workers.stream(decode, parts, min(2 * workers.count, MOST_READERS))


def load_corpus(
    datasets: Sequence[Sequence[Item]],
    options: LoadOptions,
    store: PictureStore,
    workers: Workers,
    progress: Progress,
) -> tuple[Corpus, list[Signatures]]:
    """Of the labelled items and then each set of backgrounds. Nothing is held out yet."""
    items = [(item, source) for source, some in enumerate(datasets) for item in some]
    objects: list[NDArray[np.void]] = []
    rows: list[tuple[object, ...]] = []
    scenes, fingerprints, all_signatures = [], bytearray(), []

    def take(entry: tuple[Item, int], admit: Admit) -> _Taken:
        return _take(entry[0].load(admit), entry[0], entry[1] == 0, options)

    decoded = decode_each(take, items, workers)
    with progress.task("Reading images", len(items)) as advance:
        for i, (taken, (item, source)) in enumerate(zip(decoded, items, strict=True)):
            rows += [(store.add(pixels), i, *row, False) for pixels, row in taken.cutouts]
            for pixels, boxes, scale, fitted in taken.backdrops:
                picture, (height, width) = store.add(pixels), pixels.shape
                scenes.append(
                    Scene(picture, height, width, boxes, i, source, item.path, scale, fitted)
                )
                store.digest.update(boxes.tobytes() + b"%d" % source)
            fingerprints += taken.fingerprint
            all_signatures.append(taken.signatures)
            if len(rows) >= _BATCH or i == len(items) - 1:
                objects.append(np.array(rows, OBJECT))
                rows = []
            advance(1)
    table = np.concatenate(objects)
    store.digest.update(table.tobytes())
    prints = np.frombuffer(fingerprints, f"V{BYTES}")
    crops = {i: items[i][0] for i in table["item"][table["cropped"]].tolist()}
    files = {i: str(item.path.with_name(item.name)) for i, item in crops.items()}
    return Corpus(store, table, tuple(scenes), prints, options.oversampling, files), all_signatures


_Cutout = tuple[Grey, tuple[float, ...]]
_Backdrop = tuple[Grey, NDArray[np.float64], float, float]  # and a Scene's boxes, scale and fitted


@dataclass(frozen=True)
class _Taken:
    cutouts: list[_Cutout]
    backdrops: list[_Backdrop]
    fingerprint: bytes
    signatures: Signatures


def scales_to_keep(width: int, height: int, frame: tuple[int, int] | None) -> tuple[float, ...]:
    """A photo that is far larger than the frame is also learned as fitted to it."""
    fitted = fitting_scale(width, height, frame) if frame else 1
    return (1, fitted) if fitted <= 1 / _FAR_LARGER else (1,)


def boxes_to_learn(
    item: Item, width: int, height: int, labelled: bool, labels: Sequence[str]
) -> list[Box]:
    """The objects, and as ignored boxes all that is neither an object nor surely background."""

    def is_wanted(box: Box) -> bool:
        inside = 0 <= box.x + box.w / 2 <= width and 0 <= box.y + box.h / 2 <= height
        return labelled and inside and not box.ignore and box.label in labels

    # In a background, a box with no label may well be the object.
    return [
        box if is_wanted(box) else replace(box, ignore=True)
        for box in item.boxes
        if box.label in labels or not box.label or (not labelled and "" in labels)
    ]


def box_table(boxes: Sequence[Box], scale: float, labels: Sequence[str]) -> NDArray[np.float64]:
    """As `Scene.boxes`."""
    indices = {label: index for index, label in enumerate(labels)}
    table = [
        (*np.multiply((b.x, b.y, b.w, b.h), scale), b.ignore, indices.get(b.label, UNKNOWN_LABEL))
        for b in boxes
    ]
    return np.array(table, np.float64).reshape(-1, 6)


def _take(image: Grey, item: Item, labelled: bool, options: LoadOptions) -> _Taken:
    height, width = image.shape
    boxes = boxes_to_learn(item, width, height, labelled, options.labels)
    wanted = [box for box in boxes if not box.ignore]
    cropped = is_crop(wanted, width, height)
    copies = () if cropped else scales_to_keep(width, height, options.frame)
    return _Taken(
        [_cut_out(image, box, cropped, options) for box in wanted],
        [_backdrop(image, boxes, each, options) for each in copies],
        fingerprint(image),
        signatures(image, item.boxes, cropped),
    )


def _backdrop(image: Grey, boxes: list[Box], fitted: float, options: LoadOptions) -> _Backdrop:
    scale = min(
        fitted * options.oversampling / options.scene_shrink, LONGEST_SCENE / max(image.shape)
    )
    return shrunk(image, scale), box_table(boxes, scale, options.labels), scale, fitted


def _cut_out(image: Grey, box: Box, cropped: bool, options: LoadOptions) -> _Cutout:
    x, y, side = box.x + box.w / 2, box.y + box.h / 2, math.sqrt(box.w * box.h)
    across, down = _CONTEXT * max(box.w, side), _CONTEXT * max(box.h, side)
    left, top = max(0, int(x - across)), max(0, int(y - down))
    cut = image[top : math.ceil(y + down), left : math.ceil(x + across)]
    small = shrunk(cut, options.object_side / side)
    scale_y, scale_x = np.divide(small.shape, cut.shape)
    angles = (math.nan if angle is None else angle for angle in (box.yaw, box.pitch, box.roll))
    place = ((x - left) * scale_x, (y - top) * scale_y, side * math.sqrt(scale_x * scale_y))
    return small, (*place, options.labels.index(box.label), *angles, cropped)


def shrunk(image: Grey, scale: float) -> Grey:
    if scale >= 1:
        return image
    size = (max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale)))
    return np.asarray(Image.fromarray(image).resize(size, Image.Resampling.HAMMING))
