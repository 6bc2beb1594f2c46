"""Sheets to mine: scenes packed side by side, and close-ups whose parts are not the object."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cascadec_core.images import Grey
from cascadec_core.model.window import Window
from cascadec_trainer.options.augmentation import Augmentation
from cascadec_trainer.sampling.augmentation import (
    lit_warps,
    object_warps,
    random_turns,
    rotations,
)
from cascadec_trainer.sampling.corpus import Corpus, Scene
from cascadec_trainer.sampling.warping import Sheet

WIDTH, HEIGHT = 640, 512
_ZOOMS = (0.65, 2.4)
_QUARTERS = np.array([0, 0, 0, 0, 90, 180, 270])
_LEAST_TILE = 24
_LARGEST_WHOLE = 4 * WIDTH * HEIGHT  # pixels of a scene that is handed to the painter whole
_NO_BOXES = np.empty((0, 6))


@dataclass(frozen=True)
class MiningSheet:
    sheet: Sheet
    boxes: NDArray[np.float64]  # as Scene.boxes
    items: tuple[int, ...] = ()  # of a grid's objects, whose boxes come first


@dataclass(frozen=True)
class ScenePool:
    """Scenes to draw from. A dataset's share of what is painted goes with the root of its area, so
    that a few pictures of a rare kind are not lost among thousands. Its photos' copies that are
    fitted to the frame get as much again."""

    corpus: Corpus
    scenes: tuple[Scene, ...]
    ends: NDArray[np.float64]  # of each scene's span of the unit interval
    mean_area: float  # of a draw

    @classmethod
    def of(cls, corpus: Corpus, held: bool) -> "ScenePool":
        """If no scene is on the side asked for, all of them."""
        scenes = tuple(scene for scene in corpus.scenes if scene.held == held) or corpus.scenes
        areas = np.array([scene.area for scene in scenes], np.float64)
        fitted = np.array([scene.fitted for scene in scenes])
        sources = 2 * np.array([scene.source for scene in scenes], np.int64) + (fitted < 1)
        shown = np.minimum(areas, WIDTH * HEIGHT)
        chances = areas / shown / np.sqrt(np.bincount(sources, areas)[sources]) / fitted
        chances /= chances.sum()
        return cls(corpus, scenes, np.cumsum(chances), float(chances @ shown))

    def draw(self, rng: np.random.Generator, count: int) -> list[Scene]:
        return [self.scenes[i] for i in np.searchsorted(self.ends[:-1], rng.random(count))]


def packed_scenes(
    rng: np.random.Generator,
    pool: ScenePool,
    augmentation: Augmentation | None,
    size: tuple[int, int] = (WIDTH, HEIGHT),
) -> MiningSheet:
    """Shelves of scenes, turned and zoomed at random; with no rules, only flipped."""
    count = 16 + int(3 * size[0] * size[1] / pool.mean_area)
    scenes = pool.draw(rng, min(count, size[0] * size[1] // _LEAST_TILE**2 + 64))
    forward = _scene_warps(rng, len(scenes), plain=0.2 if augmentation else 1.0)
    shapes = np.array([(scene.width, scene.height) for scene in scenes], np.float64)
    extents = np.maximum((np.abs(forward) * shapes[:, None]).max(axis=2), _LEAST_TILE)
    rects = _shelve(extents.astype(np.int64).tolist(), size)
    count = len(rects)
    scenes, forward = scenes[:count], forward[:count]
    shapes, extents = shapes[:count], extents[:count]

    # A scene larger than its tile shows a random part.
    slack = np.maximum(extents - rects[:, 2:], 0) * rng.random((count, 2))
    shifts = np.round(extents / 2 - slack - np.einsum("nij,nj->ni", forward, shapes / 2))
    backward = np.linalg.inv(forward)
    warps = lit_warps(rng, count, augmentation or Augmentation(faint=0, lighting=0))
    warps["rect"], warps["matrix"][:, :, :2] = rects, backward
    warps["matrix"][:, :, 2] = -np.einsum("nij,nj->ni", backward, shifts)
    pictures = tuple(
        _shown_part(pool.corpus, scene, warp) for scene, warp in zip(scenes, warps, strict=True)
    )
    boxes = [
        _moved(scene.boxes, forward[i], shifts[i], rects[i, 2:], rects[i, :2])
        for i, scene in enumerate(scenes)
        if len(scene.boxes)
    ]
    return MiningSheet(Sheet(*size, pictures, warps), np.vstack([_NO_BOXES, *boxes]))


def _shown_part(corpus: Corpus, scene: Scene, warp: np.void) -> Grey:
    """A large scene is cut down to what its warp reads, and the warp is shifted to match."""
    if scene.area <= _LARGEST_WHOLE:
        return corpus.store[scene.picture]
    (width, height), matrix = warp["rect"][2:], warp["matrix"]
    corners = matrix @ [[0, width, 0, width], [0, 0, height, height], [1, 1, 1, 1]]
    limits = np.array([scene.width, scene.height])
    left, top = np.clip(corners.min(axis=1) - 2, 0, limits - 2).astype(np.int64).clip(0)
    right, bottom = np.clip(corners.max(axis=1) + 3, 2, limits).astype(np.int64)
    matrix[:, 2] -= left, top
    return corpus.store.rows(scene.picture, top, bottom)[:, left:right].copy()


def _shelve(extents: list[list[int]], size: tuple[int, int]) -> NDArray[np.int64]:
    """Rects for as many extents as fill the sheet. A shelf is as high as its first."""
    rects = []
    left = top = shelf = 0
    for width, height in extents:
        shelf = shelf if left else min(height, size[1] - top)
        rects.append((left, top, min(width, size[0] - left), shelf))
        left, top = (left + width, top) if left + width < size[0] else (0, top + shelf)
        if top == size[1]:
            break
    return np.array(rects, np.int64)


def _scene_warps(rng: np.random.Generator, count: int, plain: float) -> NDArray[np.float64]:
    """Resampling softens, so the share `plain` keep their own pixels."""
    warped = rng.random(count) >= plain
    zoom = np.exp(warped * rng.uniform(math.log(_ZOOMS[0]), math.log(_ZOOMS[1]), count))
    stretch = np.exp(warped * rng.normal(0, 0.08, count))
    angle = warped * (
        _QUARTERS[rng.integers(len(_QUARTERS), size=count)] + rng.normal(0, 10, count)
    )
    flip = np.where(rng.random(count) < 0.5, -1, 1)
    return rotations(angle) * np.column_stack([flip * zoom * stretch, zoom / stretch])[:, None]


def _moved(
    boxes: NDArray[np.float64],
    forward: NDArray[np.float64],
    shift: NDArray[np.float64],
    tile: NDArray[np.int64],
    corner: NDArray[np.int64],
) -> NDArray[np.float64]:
    """The boxes that show on a tile, on the sheet."""
    centres = (boxes[:, :2] + boxes[:, 2:4] / 2) @ forward.T + shift
    sides = np.sqrt(boxes[:, 2:4] ** 2 @ forward.T**2)
    shown = (np.abs(centres - tile / 2) < (tile + sides) / 2).all(axis=1)
    return np.column_stack([corner + centres - sides / 2, sides, boxes[:, 4:]])[shown]


def close_ups(
    rng: np.random.Generator,
    pool: ScenePool,
    objects: NDArray[np.int64],
    augmentation: Augmentation,
    window: Window,
    mirror: bool,
    backdrop: bool = True,
) -> MiningSheet:
    """A grid of enlarged objects. The windows that miss them are hard negatives.

    `backdrop` adds the boxes of the scenes behind the grid.
    """
    area = math.sqrt(window.width * window.height)
    shape = np.array([window.width, window.height]) / area
    largest = area * window.sizes[-1] / 1024
    side = min(largest * rng.uniform(1, 2.5), *(np.array([WIDTH, HEIGHT]) / shape / 1.5))
    tile = (1.4 * side * shape).astype(np.int64)
    columns, rows = np.array([WIDTH, HEIGHT]) // tile
    chosen = pool.corpus.objects[rng.choice(objects, columns * rows)]
    count = len(chosen)
    sides = side * rng.uniform(0.85, 1.15, count)
    centres = tile / 2 + rng.uniform(-0.08, 0.08, (count, 2)) * tile
    poses = np.column_stack([centres, sides, random_turns(rng, count, augmentation)])
    flips = mirror & (rng.random(count) < 0.5)
    warps = object_warps(rng, chosen, augmentation, (tile[0], tile[1]), columns, poses, flips)
    pictures = tuple(pool.corpus.store[index] for index in chosen["picture"])
    behind = packed_scenes(rng, pool, augmentation)
    extents = sides[:, None] * shape
    corners = warps["rect"][:, :2] + centres - extents / 2
    boxes = np.column_stack([corners, extents, np.zeros(count), chosen["label"]])
    sheet = Sheet(WIDTH, HEIGHT, pictures, warps).over(behind.sheet)
    items = tuple(chosen["item"].tolist())
    return MiningSheet(sheet, np.vstack([boxes, behind.boxes]) if backdrop else boxes, items)
