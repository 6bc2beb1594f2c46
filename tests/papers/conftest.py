from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

from cascadec_trainer.datasets import Box, Dataset, Item

SIDE = 26


def mask(yaw, label):
    """A disc with two eyes, which slide sideways with yaw, or a square with a bar."""
    y, x = np.mgrid[-1 : 1 : SIDE * 1j, -1 : 1 : SIDE * 1j]
    x_seen = x + yaw / 150
    if label == "bar":
        return np.where((abs(x_seen) < 0.25) & (abs(y) < 0.6), 220, 50), np.ones_like(x, bool)
    eyes = np.hypot(abs(x_seen) - 0.35, y + 0.25) < 0.22
    mouth = (abs(x_seen) < 0.4) & (abs(y - 0.45) < 0.1)
    return np.where(eyes | mouth, 40, 200), np.hypot(x, y) < 1


@pytest.fixture(scope="session")
def scenes():
    """Cluttered pictures, each with one object of each label."""
    rng, items = np.random.default_rng(0), []
    for index in range(30):
        clutter = ndimage.gaussian_filter(rng.normal(size=(64, 112)), rng.uniform(1.5, 4))
        image = np.clip(128 + 60 * clutter / clutter.std(), 0, 255).astype(np.uint8)
        boxes = []
        for label, left in (("face", 8), ("bar", 68)):
            x, y, yaw = left + int(rng.integers(10)), int(rng.integers(8, 30)), 4.0 * index - 58
            paint, inside = mask(yaw, label)
            image[y : y + SIDE, x : x + SIDE][inside] = paint[inside]
            boxes.append(Box(x, y, SIDE, SIDE, label, yaw=yaw))
        items.append(Item(Path(f"{index}.png"), tuple(boxes), pixels=image))
    return Dataset(tuple(items), "csv")
