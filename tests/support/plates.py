"""Made-up photos of a 48x16 plate among clutter, and a recipe that learns it in a second or two."""

from pathlib import Path

import numpy as np
from scipy import ndimage

from cascadec_core.reference.detector import Reference
from cascadec_trainer.datasets import Box, Dataset, Item
from cascadec_trainer.evaluation import Found, evaluate
from cascadec_trainer.options.learners import Boosting
from cascadec_trainer.options.recipe import Recipe

QUICK = Recipe(
    nodes=14,
    positives=1500,
    negatives=1500,
    sheets=4,
    boosting=Boosting(tries=12, drawn=1000, moves=((6, 3),)),
)


def clutter(rng, height=96, width=128):
    noise = ndimage.gaussian_filter(rng.normal(size=(height, width)), rng.uniform(1.5, 4))
    return np.clip(128 + 45 * noise / noise.std(), 0, 255).astype(np.uint8)


def plate():
    """A bright strip with a thick bar at its left end and a thin one further right."""
    pixels = np.full((16, 48), 225, np.uint8)
    pixels[3:13, 4:16] = pixels[7:10, 24:44] = 30
    return pixels


def photos(count, seed=0, draw=lambda index: plate()):
    rng, items = np.random.default_rng(seed), []
    for index in range(count):
        image, pixels = clutter(rng), draw(index)
        height, width = pixels.shape
        x, y = int(rng.integers(4, 124 - width)), int(rng.integers(4, 92 - height))
        image[y : y + height, x : x + width] = pixels
        items.append(
            Item(Path(f"{index:03}.png"), (Box(x, y, width, height, "plate"),), pixels=image)
        )
    return Dataset(tuple(items), "csv")


def pictures(arrays, crops=False):
    """Backgrounds or, with `crops`, pictures that are each one object."""
    items = [
        Item(Path(f"{i}.png"), (Box(0, 0, *pixels.shape[::-1]),) if crops else (), pixels=pixels)
        for i, pixels in enumerate(arrays)
    ]
    return Dataset(tuple(items), "crops" if crops else "images", crops=crops)


def at_default_threshold(model, data):
    """The recall, and the count of false hits."""
    reference = Reference(model)
    found = [[Found.of(d) for d in reference.detect(item.load())] for item in data.items]
    return evaluate([item.boxes for item in data.items], found).at_threshold(model.threshold)
