"""The thesis's baseline (section 5.3.1): normalised cross-correlation with mean faces."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cascadec_trainer.datasets import Item
from cascadec_trainer.pose.angles import Angles
from cascadec_trainer.pose.evaluation import posed_boxes
from cascadec_trainer.pose.grid import Grid

Faces = NDArray[np.float64]  # [face, pixel], each with no mean and a length of 1

_SIDE = 32


@dataclass(frozen=True)
class MeanFaces:
    grid: Grid
    templates: NDArray[np.float64]  # [column, row, pixel]; NaN for an empty cell


def cut_faces(items: Sequence[Item], region: float = 1.0) -> Faces:
    """A square round each box with a yaw, `region` times its size. Edges are repeated."""
    faces = []
    for item in items:
        image = item.load()
        for box in posed_boxes(item.boxes):
            half = region * math.sqrt(box.w * box.h) / 2
            rows, columns = (
                np.clip(np.arange(round(centre - half), round(centre + half) + 1), 0, side - 1)
                for centre, side in zip(
                    (box.y + (box.h - 1) / 2, box.x + (box.w - 1) / 2), image.shape, strict=True
                )
            )
            cut = Image.fromarray(image[np.ix_(rows, columns)])
            faces.append(np.asarray(cut.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR)).ravel())
    return _normalised(np.array(faces, np.float64))


def mirror_faces(faces: Faces) -> Faces:
    return faces.reshape(-1, _SIDE, _SIDE)[:, :, ::-1].reshape(faces.shape)


def _normalised(pixels: NDArray[np.float64]) -> Faces:
    centred = pixels - pixels.mean(axis=-1, keepdims=True)
    return centred / np.maximum(np.linalg.norm(centred, axis=-1, keepdims=True), 1e-9)


def mean_faces(faces: Faces, angles: Angles, grid: Grid) -> MeanFaces:
    places = grid.places(angles)
    templates = np.full((*grid.shape, faces.shape[1]), np.nan)
    for cell in np.unique(places, axis=0):
        templates[*cell] = _normalised(faces[(places == cell).all(axis=1)].mean(axis=0))
    return MeanFaces(grid, templates)


def correlate(means: MeanFaces, faces: Faces) -> Angles:
    """The pose of the best template, moved on each axis to the top of a parabola."""
    angles = np.full((len(faces), 3), np.nan)
    for face, scores in enumerate(np.moveaxis(means.templates @ faces.T, -1, 0)):
        column, row = np.unravel_index(np.nanargmax(scores), scores.shape)
        angles[face, 0] = peak(means.grid.yaws, scores[:, row], int(column))
        angles[face, 1] = peak(means.grid.pitches, scores[column], int(row))
    return angles


def peak(poses: NDArray[np.float64], scores: NDArray[np.float64], best: int) -> float:
    """The top of the parabola through the three poses nearest to the best, kept between them."""
    filled = np.flatnonzero(~np.isnan(scores))
    if len(filled) >= 3:
        first = np.clip(np.searchsorted(filled, best) - 1, 0, len(filled) - 3)
        three = filled[first : first + 3]
        bend, slope, _ = np.polyfit(poses[three], scores[three], 2)
        if bend < 0:
            return float(np.clip(-slope / (2 * bend), poses[three[0]], poses[three[-1]]))
    return float(poses[best])
