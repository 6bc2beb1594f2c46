"""Drawn heads whose features slide with yaw and pitch, and a small detector that finds them."""

from pathlib import Path

import numpy as np

from cascadec_core.model.parts import Branch, Model
from cascadec_core.model.window import Plane, Pyramid, Sweep, Window
from cascadec_core.steps import Node, Tree
from cascadec_trainer.datasets import Box, Dataset, Item


def head(yaw, pitch, rng, side=32, canvas=64):
    """A bright disc on a dark ground, with two eyes and a mouth."""
    x, y = (np.mgrid[:canvas, :canvas][::-1] + 0.5 - canvas / 2) / side
    image = 40 + 160 * np.clip((0.5 - np.hypot(x, y)) * side, 0, 1)
    for across, down in ((-0.14, -0.1), (0.14, -0.1), (0, 0.14)):
        image -= 130 * np.exp(
            -(np.hypot(x + yaw / 300 - across, y + pitch / 200 - down) ** 2) / 0.01
        )
    pixels = np.clip(image + rng.normal(0, 3, image.shape), 0, 255).astype(np.uint8)
    corner = (canvas - side) / 2
    box = Box(corner, corner, side, side, yaw=float(yaw), pitch=float(pitch))
    return Item(Path("head.png"), (box,), pixels=pixels)


def heads(count, seed, keep=lambda yaw, pitch: True):
    rng = np.random.default_rng(seed)
    poses = rng.uniform((-60, -30), (60, 30), (count, 2))
    return Dataset(tuple(head(*pose, rng) for pose in poses if keep(*pose)), "csv")


def disc_detector(unit=1):
    """Accepts a window that is bright inside its box and dark outside, on all eight sides.

    `unit` scales the window's lengths and leaves its pixels as they are.
    """
    ways = [(np.cos(a), np.sin(a)) for a in np.arange(8) * np.pi / 4]
    cells = [(0, round(r * unit * x), round(r * unit * y)) for x, y in ways for r in (160, 235)]
    trees = tuple(Tree((((2 * i, 1), (2 * i + 1, -1)),), (25,), (0, 1)) for i in range(8))
    sizes = tuple(round(size / unit) for size in (64, 72, 81, 91, 102, 114, 128))
    return Model(
        Pyramid((Plane(),)),
        Window(384 * unit, 384 * unit, sizes, tuple(cells), travel=4),
        tuple(Sweep(size, 2) for size in (1, 3, 5)),
        ((Node(trees, 8),),),
        (Branch(0),),
    )
