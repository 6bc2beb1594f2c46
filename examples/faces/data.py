"""The stock models' training data. cascadec/stock/DATA.md says where each part comes from.

Most of the faces are tight crops, and a network needs to see a face's surroundings. So each crop
is set into a portrait of someone who faces the same way. Small pictures are tiled into sheets.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from cascadec_core.threads import in_order
from cascadec_trainer.datasets import Box, Dataset, Item, read_backgrounds, read_dataset
from cascadec_trainer.sampling.corpus import shrunk

KEPT_FOR_MEASURING = 4000
_TILE = 128  # pixels round a crop of 72
_FEATHER = 7  # pixels over which a crop fades into its surroundings
_PLAIN = 0.12  # the share of crops that get a plain surround
_PORTRAIT = 224  # pixels, from 448
_WHOLE_PORTRAITS = 8  # one in so many keeps its size, to show the parts of a large face
_STREET = 512
_HOSTS = 40  # of the nearest poses, from which a crop's portrait is drawn


def split_faces(data: Path) -> tuple[Sequence[Item], Sequence[Item]]:
    """The crops to learn from, and those that no stock model has seen: the last by name."""
    crops = read_dataset(data / "faces" / "train.csv").items
    return crops[:-KEPT_FOR_MEASURING], crops[-KEPT_FOR_MEASURING:]


def training_data(data: Path, wild: Path) -> tuple[Dataset, list[Dataset]]:
    """The faces, with a validation split, and the backgrounds."""

    def table(name: str) -> Sequence[Item]:
        return read_dataset(wild / f"{name}.csv").items

    people, portraits = table("people"), _decoded(table("portraits-train"), 448)
    learned = [
        *_tagged(_sheets(_set_into(_decoded(split_faces(data)[0], 72), portraits), 4), "crops"),
        *_tagged(_sheets((_resized(item, _PORTRAIT) for item in portraits), 2), "portraits"),
        *_tagged(portraits[::_WHOLE_PORTRAITS], "portraits"),
        *_tagged((item for index, item in enumerate(people) if index % 4), "people"),
    ]
    held = [*people[::4], *_sheets(_decoded(table("portraits-val"), _PORTRAIT), 2)]
    faces = Dataset((*learned, *(replace(item, split="val") for item in held)), "csv")
    photos = [_decoded(table("streets"), _STREET), table("things"), table("flowers")]
    folders = [read_backgrounds(data / "backgrounds" / name) for name in ("clothing", "hands")]
    return faces, [*(Dataset(tuple(items), "csv") for items in photos), *folders]


def _tagged(items: Iterable[Item], part: str) -> list[Item]:
    """So that a recipe's `emphasis` can name each part."""
    return [replace(item, tags={**item.tags, "part": part}) for item in items]


def _decoded(items: Sequence[Item], longest: int) -> list[Item]:
    return list(in_order(lambda item: _resized(item, longest), items, None))


def _resized(item: Item, longest: int) -> Item:
    pixels = item.load()
    scale = min(1, longest / max(pixels.shape))
    boxes = tuple(_placed(box, scale, 0, 0) for box in item.boxes)
    return replace(item, pixels=shrunk(pixels, scale), boxes=boxes)


def _placed(box: Box, scale: float, x: float, y: float) -> Box:
    points = tuple((name, scale * u + x, scale * v + y) for name, u, v in box.landmarks)
    sides = {"w": scale * box.w, "h": scale * box.h}
    return replace(box, x=scale * box.x + x, y=scale * box.y + y, landmarks=points, **sides)


def _centre(box: Box) -> np.ndarray:
    return np.array([box.x + box.w / 2, box.y + box.h / 2])


def _set_into(crops: Sequence[Item], portraits: Sequence[Item]) -> Iterator[Item]:
    rng, hosts = np.random.default_rng(0), []
    for item in filter(lambda item: item.boxes, portraits):
        box = min(item.boxes, key=lambda box: np.abs(_centre(box) - 224).sum())
        if box.yaw is not None and box.w > 100 and not box.ignore:
            hosts.append((item, box))
    poses = np.array([(box.yaw, box.pitch or 0) for _, box in hosts])
    for crop in crops:
        apart = np.abs(poses - (crop.boxes[0].yaw or 0, crop.boxes[0].pitch or 0)) @ (1, 0.5)
        host, face = hosts[rng.choice(np.argsort(apart, kind="stable")[:_HOSTS])]
        yield _surrounded(crop, host, face, rng)


def _surrounded(crop: Item, host: Item, face: Box, rng: np.random.Generator) -> Item:
    """The crop in the place of the host's `face`. The host's other faces are to be ignored."""
    inner = crop.load()
    margin = (_TILE - len(inner)) // 2
    own, middle = _placed(crop.boxes[0], 1, margin, margin), np.s_[margin:-margin, margin:-margin]
    if rng.random() < _PLAIN:
        tile = np.full((_TILE, _TILE), rng.integers(30, 226), np.uint8)
        tile[middle] = inner
        return replace(crop, pixels=tile, boxes=(own,))
    scale = np.sqrt(own.w * own.h / (face.w * face.h))
    x, y = np.round(_centre(own) - scale * _centre(face)).astype(int)
    outer = Image.fromarray(host.load()).resize((round(448 * scale),) * 2, Image.Resampling.HAMMING)
    rows, columns = ((np.arange(_TILE) - start).clip(0, outer.width - 1) for start in (y, x))
    tile = np.asarray(outer)[np.ix_(rows, columns)].astype(float)
    tile *= np.clip((inner.mean() + 8) / (tile[middle].mean() + 8), 0.5, 1.5)
    ramp = np.minimum(1, np.minimum(np.arange(len(inner)), np.arange(len(inner))[::-1]) / _FEATHER)
    tile[middle] += (inner - tile[middle]) * np.outer(ramp, ramp)
    others = (_placed(box, scale, x, y) for box in host.boxes if box is not face)
    shown = (b for b in others if (np.abs(_centre(b) - _TILE / 2) < (_TILE + b.w / 2) / 2).all())
    boxes = (own, *(replace(box, ignore=True) for box in shown))
    return replace(crop, pixels=tile.round().clip(0, 255).astype(np.uint8), boxes=boxes)


def _sheets(tiles: Iterable[Item], count: int) -> Iterator[Item]:
    """`count` by `count` square tiles on each, all of one group of people. Their sizes vary."""
    rng, waiting = np.random.default_rng(count), defaultdict(list)
    for tile in tiles:
        group = tile.tags.get("group", "")
        waiting[group].append(tile)
        if len(waiting[group]) == count * count:
            some = waiting.pop(group)
            side = len(some[0].load())
            pixels = np.block([[t.load() for t in some[row::count]] for row in range(count)])
            boxes = tuple(
                _placed(box, 1, side * (index // count), side * (index % count))
                for index, each in enumerate(some)
                for box in each.boxes
            )
            sheet = Item(some[0].path, boxes, {"group": group}, pixels=pixels)
            yield _resized(sheet, round(len(pixels) * 2 ** rng.uniform(-0.7, 0)))
