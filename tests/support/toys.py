"""Made-up colour photos of toys among clutter, and options with which networks learn them."""

import csv
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from cascadec_trainer.datasets import Box
from support.plates import clutter

WIDTH, HEIGHT = 128, 96
RED, GREEN, BLUE = (200, 50, 50), (40, 135, 40), (60, 90, 220)  # all of one luma
QUICK = {"steps": 300, "root_width": 8, "node_width": 12}
QUICK_TOML = "[networks]\n" + "".join(f"{key} = {value}\n" for key, value in QUICK.items())


def toy(pen, rng, x, y):
    """Two balls that differ only in colour, or a bar of any proportions that is red too."""
    label, side = str(rng.choice(["red", "green", "bar"])), int(rng.integers(22, 32))
    w, h = (int(rng.integers(34, 48)), int(rng.integers(12, 20))) if label == "bar" else (side,) * 2
    if rng.random() < 0.5:
        w, h = h, w
    draw = pen.rectangle if label == "bar" else pen.ellipse
    draw((x, y, x + w - 1, y + h - 1), GREEN if label == "green" else RED, "black")
    return Box(x, y, w, h, label)


def dial(pen, rng, x, y):
    """Its eyes slide with its yaw and pitch, and are its landmarks."""
    side, (yaw, pitch) = int(rng.integers(32, 42)), rng.uniform(-40, 40, 2).round(1).tolist()
    pen.ellipse((x, y, x + side - 1, y + side - 1), (250, 220, 90), "black")
    eyes = tuple(
        (name, x + side * (across - yaw / 250), y + side * (0.5 - pitch / 200))
        for name, across in (("right_eye", 0.33), ("left_eye", 0.67))
    )
    for _, *centre in eyes:
        pen.circle(centre, side / 11, "black")
    return Box(x, y, side, side, "dial", yaw=yaw, pitch=pitch, landmarks=eyes)


def arrow(pen, rng, x, y):
    label, (w, h) = str(rng.choice(["left", "right"])), rng.integers(26, 38, 2).tolist()
    tip, base = (x, x + w) if label == "left" else (x + w, x)
    pen.polygon([(tip, y + h / 2), (base, y), (base, y + h)], BLUE, "white")
    return Box(x, y, w, h, label)


def photo(rng, draw=toy):
    """An image and its two boxes. In every other photo they touch."""
    tint = rng.uniform(0.8, 1.1, 3)
    pixels = (clutter(rng, HEIGHT, WIDTH)[..., None] // 2 + 70) * tint + rng.normal(0, 8, 3)
    image = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    pen, (x, y) = ImageDraw.Draw(image), rng.integers(2, (16, HEIGHT - 50)).tolist()
    first = draw(pen, rng, x, y)
    if rng.random() < 0.5:
        return image, (first, draw(pen, rng, x + first.w, y))
    return image, (first, draw(pen, rng, *rng.integers((68, 2), (80, HEIGHT - 50)).tolist()))


def write_photos(table: Path, count, seed=0, draw=toy, alter=lambda index, image: image):
    """A CSV, and a folder of its name. `alter` may change each photo's mode or its size."""
    rng, rows = np.random.default_rng(seed), []
    (folder := table.with_suffix("")).mkdir(parents=True)
    for index in range(count):
        image, boxes = photo(rng, draw)
        image = alter(index, image)
        image.save(folder / f"{index}.png", compress_level=1)
        rows += [_row(f"{folder.name}/{index}.png", box, image.width / WIDTH) for box in boxes]
    with table.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return table


def _row(image, box, zoom):
    row = {side: zoom * getattr(box, side) for side in "xywh"} | {"label": box.label}
    for name, x, y in box.landmarks:
        row |= {f"{name}_x": zoom * x, f"{name}_y": zoom * y}
    angles = {} if box.yaw is None else {"yaw": box.yaw, "pitch": box.pitch}
    return {"image": image} | row | angles
