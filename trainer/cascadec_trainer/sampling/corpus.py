"""The training data, decoded once: objects with their surroundings, and scenes to mine."""

import math
import zlib
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cascadec_trainer.datasets import Box, Item
from cascadec_trainer.images import Grey
from cascadec_trainer.progress import Progress
from cascadec_trainer.sampling.store import PictureStore
from cascadec_trainer.threads import in_order
from cascadec_trainer.workers import Workers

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
        ("bare", np.bool_),  # cut out tightly, so that its surroundings have to be invented
        ("held", np.bool_),  # held out from learning
    ]
)
UNKNOWN_LABEL = -1
_CONTEXT = 1.3  # kept on each side of an object's centre, in lengths of its box
_BARE_SHARE = 0.5  # of an image that a box covers, above which the image is a crop
_LONGEST_SCENE = 4096
_MOST_READERS = 8  # threads; more only wait for the GIL
_BYTES_A_PIXEL = 12  # of a colour photo, while it is decoded, turned upright and shrunk
_BATCH = 1024  # objects that are packed into an array at a time


@dataclass(frozen=True, slots=True)
class Scene:
    picture: int
    height: int
    width: int
    boxes: NDArray[np.float64]  # x, y, width, height, 1 if it is to be ignored, and label
    held: bool
    source: int  # the dataset that it came from

    @property
    def area(self) -> int:
        return self.width * self.height


@dataclass(frozen=True)
class Corpus:
    store: PictureStore
    objects: NDArray[np.void]
    scenes: tuple[Scene, ...]
    spare: int = 1  # scenes are this many times finer than the model scans them, for zooming in

    @property
    def bare(self) -> bool:
        """Whether most objects are cut out tightly."""
        return bool(self.objects["bare"].mean() > 0.5)


@dataclass(frozen=True)
class Intake:
    """What to keep of each image."""

    labels: tuple[str, ...]  # of the objects; boxes with other labels are part of the scene
    object_side: float  # objects are shrunk to this at most
    scene_shrink: int = 1  # how many times coarser than the images the model's first octave is

    @property
    def spare(self) -> int:
        return min(2, self.scene_shrink)


def hold_out(items: Sequence[Item], share: float, seed: int) -> NDArray[np.bool_]:
    """Which items validate rather than teach. Those of one `subject` stay together."""
    keys = [item.tags.get("subject") or index for index, item in enumerate(items)]
    groups = list(dict.fromkeys(keys))
    order = np.random.default_rng([seed, zlib.crc32(b"held")]).permutation(len(groups))
    chosen = {groups[index] for index in order[: int(share * len(groups))]}
    return np.array([key in chosen for key in keys], np.bool_)


def load_corpus(
    labelled: Sequence[Item],
    backgrounds: Sequence[Item],
    held: NDArray[np.bool_],
    intake: Intake,
    store: PictureStore,
    workers: Workers,
    progress: Progress,
    sources: Sequence[int] = (),
) -> Corpus:
    """`held` and `sources` have an entry for each labelled item, and then for each background."""
    items = [*labelled, *backgrounds]
    objects: list[NDArray[np.void]] = []
    rows: list[tuple[object, ...]] = []
    scenes = []

    def decode(index: int) -> tuple[list[_Cutout], _Backdrop | None]:
        with ExitStack() as room:

            def admit(pixels: int) -> None:
                room.enter_context(workers.memory.taken(_BYTES_A_PIXEL * pixels, "reading it"))

            return _take(items[index].load(admit), items[index], index < len(labelled), intake)

    decoded = in_order(decode, range(len(items)), min(workers.count, _MOST_READERS))
    with progress.task("Reading images", len(items)) as advance:
        for i, (cutouts, backdrop) in enumerate(decoded):
            rows += [(store.add(pixels), i, *row, held[i]) for pixels, row in cutouts]
            if backdrop:
                (pixels, boxes), source = backdrop, sources[i] if sources else 0
                height, width = pixels.shape
                scenes.append(Scene(store.add(pixels), height, width, boxes, held[i], source))
                store.digest.update(boxes.tobytes() + b"%d %d" % (held[i], source))
            if len(rows) >= _BATCH or i == len(items) - 1:
                objects.append(np.array(rows, OBJECT))
                rows = []
            advance(1)
    table = np.concatenate(objects)
    store.digest.update(table.tobytes())
    return Corpus(store, table, tuple(scenes), intake.spare)


_Cutout = tuple[Grey, tuple[float, ...]]
_Backdrop = tuple[Grey, NDArray[np.float64]]


def _take(
    image: Grey, item: Item, labelled: bool, intake: Intake
) -> tuple[list[_Cutout], _Backdrop | None]:
    height, width = image.shape
    # In a background, a box with no label may well be the object.
    boxes = [
        box
        for box in item.boxes
        if box.label in intake.labels or not box.label or (not labelled and "" in intake.labels)
    ]
    wanted = [
        box
        for box in boxes
        if labelled
        and not box.ignore
        and box.label in intake.labels
        and 0 <= box.x + box.w / 2 <= width
        and 0 <= box.y + box.h / 2 <= height
    ]
    bare = any(box.w * box.h > _BARE_SHARE * image.size for box in wanted)
    cutouts = [_cut_out(image, box, bare, intake) for box in wanted]
    if bare:
        return cutouts, None
    scale = min(intake.spare / intake.scene_shrink, _LONGEST_SCENE / max(image.shape))
    labels = {label: index for index, label in enumerate(intake.labels)}
    table = [
        (*np.multiply((b.x, b.y, b.w, b.h), scale), b.ignore, labels.get(b.label, UNKNOWN_LABEL))
        for b in boxes
    ]
    return cutouts, (_shrunk(image, scale), np.array(table, np.float64).reshape(-1, 6))


def _cut_out(image: Grey, box: Box, bare: bool, intake: Intake) -> _Cutout:
    x, y, side = box.x + box.w / 2, box.y + box.h / 2, math.sqrt(box.w * box.h)
    across, down = _CONTEXT * max(box.w, side), _CONTEXT * max(box.h, side)
    left, top = max(0, int(x - across)), max(0, int(y - down))
    cut = image[top : math.ceil(y + down), left : math.ceil(x + across)]
    small = _shrunk(cut, intake.object_side / side)
    scale_y, scale_x = np.divide(small.shape, cut.shape)
    angles = (math.nan if angle is None else angle for angle in (box.yaw, box.pitch, box.roll))
    place = ((x - left) * scale_x, (y - top) * scale_y, side * math.sqrt(scale_x * scale_y))
    return small, (*place, intake.labels.index(box.label), *angles, bare)


def _shrunk(image: Grey, scale: float) -> Grey:
    if scale >= 1:
        return image
    size = (max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale)))
    return np.asarray(Image.fromarray(image).resize(size, Image.Resampling.HAMMING))
