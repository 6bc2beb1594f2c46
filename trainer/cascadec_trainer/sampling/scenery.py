"""Sheets to mine: scenes packed side by side, and close-ups whose parts are not the object."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cascadec_trainer.model.parts import Window
from cascadec_trainer.recipe import Augmentation
from cascadec_trainer.sampling.augmentation import (
    lit_strokes,
    object_strokes,
    rotations,
)
from cascadec_trainer.sampling.corpus import Corpus, Scene
from cascadec_trainer.sampling.painting import STROKE, Sheet

WIDTH, HEIGHT = 640, 512
_ZOOMS = (0.6, 1.7)
_NO_BOXES = np.empty((0, 6))


@dataclass(frozen=True)
class Scenery:
    sheet: Sheet
    boxes: NDArray[np.float64]  # as Scene.boxes


@dataclass(frozen=True)
class ScenePool:
    """Scenes, to be drawn in proportion to their area."""

    corpus: Corpus
    scenes: tuple[Scene, ...]
    ends: NDArray[np.int64]

    @classmethod
    def of(cls, corpus: Corpus, held: bool) -> "ScenePool":
        """If no scene is on the side asked for, all of them."""
        scenes = tuple(scene for scene in corpus.scenes if scene.held == held) or corpus.scenes
        return cls(corpus, scenes, np.cumsum([scene.area for scene in scenes], dtype=np.int64))

    def draw(self, rng: np.random.Generator) -> Scene:
        return self.scenes[np.searchsorted(self.ends, rng.integers(self.ends[-1]), side="right")]


def packed_scenes(
    rng: np.random.Generator,
    pool: ScenePool,
    rules: Augmentation | None,
    size: tuple[int, int] = (WIDTH, HEIGHT),
) -> Scenery:
    """Shelves of scenes, turned and zoomed at random; with no rules, only flipped."""
    pictures, strokes, boxes = [], [np.empty(0, STROKE)], [_NO_BOXES]
    left = top = shelf = 0
    while top < size[1] and pool.scenes:
        scene = pool.draw(rng)
        picture = pool.corpus.store[scene.picture]
        forward = _scene_warp(rng) if rules else np.diag([rng.choice([-1.0, 1.0]), 1.0])
        centre = np.array(picture.shape[::-1]) / 2
        extent = np.maximum(2 * np.abs(forward).max(axis=1) * centre[np.abs(forward).argmax(1)], 24)
        if left == 0:
            shelf = min(int(extent[1]), size[1] - top)
        tile = np.array([min(int(extent[0]), size[0] - left), shelf])
        # A scene larger than its tile shows a random part.
        slack = np.maximum(extent - tile, 0)
        shift = np.round(extent / 2 - rng.random(2) * slack - forward @ centre)
        backward = np.linalg.inv(forward)
        stroke = lit_strokes(rng, 1, rules or Augmentation(faint=0, lighting=0))
        stroke["rect"] = left, top, *tile
        stroke["warp"] = np.column_stack([backward, -backward @ shift])
        pictures.append(picture)
        strokes.append(stroke)
        if len(scene.boxes):
            boxes.append(_moved(scene.boxes, forward, shift, tile, np.array([left, top])))
        left += int(tile[0])
        if left == size[0]:
            left, top = 0, top + shelf
    return Scenery(Sheet(*size, tuple(pictures), np.concatenate(strokes)), np.vstack(boxes))


def _scene_warp(rng: np.random.Generator) -> NDArray[np.float64]:
    quarter = rng.choice([0, 0, 0, 0, 0, 90, 180, 270])
    plain = rng.random() < 0.2  # resampling softens, so some scenes keep their own pixels
    zoom = 1.0 if plain else math.exp(rng.uniform(*np.log(_ZOOMS)))
    stretch = 1.0 if plain else math.exp(rng.normal(0, 0.08))
    angle = quarter + (0.0 if plain else rng.normal(0, 10))
    shape = np.diag([rng.choice([-stretch, stretch]), 1 / stretch])
    return zoom * rotations(np.array([angle]))[0] @ shape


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
    rules: Augmentation,
    window: Window,
    mirror: bool,
    backdrop: bool = True,
) -> Scenery:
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
    poses = np.column_stack([centres, sides, rng.normal(0, rules.roll, count)])
    flips = mirror & (rng.random(count) < 0.5)
    strokes = object_strokes(rng, chosen, rules, (tile[0], tile[1]), columns, poses, flips)
    pictures = tuple(pool.corpus.store[index] for index in chosen["picture"])
    behind = packed_scenes(rng, pool, rules)
    extents = sides[:, None] * shape
    corners = strokes["rect"][:, :2] + centres - extents / 2
    boxes = np.column_stack([corners, extents, np.zeros(count), chosen["label"]])
    sheet = Sheet(WIDTH, HEIGHT, pictures, strokes).over(behind.sheet)
    return Scenery(sheet, np.vstack([boxes, behind.boxes]) if backdrop else boxes)
