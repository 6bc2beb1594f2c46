"""Draws images/own-object.png: python docs/make_own_object_picture.py

It generates scenes, trains networks on them, and draws what they find in scenes that are new.
"""

import colorsys
import csv
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

import cascadec

PICTURE = Path(__file__).parent / "images" / "own-object.png"
WIDTH, HEIGHT = 320, 240
TRAINING_SCENES, SHOWN_SCENES = 300, 3
STEPS = 1500
GAP = 6  # pixels between the scenes that are shown
SIDE = 200  # of the canvas that an object is drawn on

Colour = tuple[int, ...]
Placed = tuple[int, int, int, int, str]  # x, y, width, height, label


def colour(rng: np.random.Generator, saturation: float, value: float) -> Colour:
    return tuple(round(255 * part) for part in colorsys.hsv_to_rgb(rng.random(), saturation, value))


def draw_cone(pen: ImageDraw.ImageDraw, rng: np.random.Generator) -> None:
    orange = (240, int(rng.integers(70, 130)), 25)
    pen.polygon([(93, 10), (107, 10), (138, 175), (62, 175)], fill=orange)
    pen.polygon([(83, 62), (117, 62), (124, 100), (76, 100)], fill="white")
    pen.rectangle((48, 174, 152, 190), fill=orange)


def draw_ball(pen: ImageDraw.ImageDraw, rng: np.random.Generator) -> None:
    start, tint = rng.uniform(0, 120), colour(rng, 0.85, 0.85)
    for part in range(6):
        angles = start + 60 * part, start + 60 * (part + 1)
        pen.pieslice((45, 45, 155, 155), *angles, fill=tint if part % 2 else "white")


def draw_fish(pen: ImageDraw.ImageDraw, rng: np.random.Generator) -> None:
    tint, half, swing = colour(rng, 0.75, 0.9), rng.uniform(24, 40), rng.uniform(-22, 22)
    pen.polygon([(135, 100), (192, 70 + swing), (180, 100 + swing), (192, 130 + swing)], fill=tint)
    pen.polygon([(60, 90), (100, 84 - half), (115, 90)], fill=tint)
    pen.ellipse((8, 100 - half, 155, 100 + half), fill=tint)
    for x in (55, 80, 105):
        pen.arc((x - 20, 106 - half, x + 10, 94 + half), -70, 70, fill=(30, 30, 50), width=4)
    pen.ellipse((26, 86, 44, 104), fill="black", outline="white", width=4)


OBJECTS: dict[str, Callable[[ImageDraw.ImageDraw, np.random.Generator], None]] = {
    "ball": draw_ball,
    "cone": draw_cone,
    "fish": draw_fish,
}


def background(rng: np.random.Generator) -> Image.Image:
    """Washes of colour, under clutter that has the objects' own colours and simple shapes."""
    washes = Image.fromarray(rng.integers(50, 190, (3, 4, 3), np.uint8))
    scene = washes.resize((2 * WIDTH, 2 * HEIGHT), Image.Resampling.BICUBIC)
    pen = ImageDraw.Draw(scene)
    for _ in range(30):
        centre, radius = rng.random(2) * scene.size, rng.uniform(10, 60)
        tint = colour(rng, rng.uniform(0, 0.8), rng.uniform(0.3, 0.95))
        corners = centre + rng.uniform(-radius, radius, (4, 2))
        if rng.random() < 0.3:
            pen.circle(tuple(centre), radius / 2, fill=tint)
        else:
            pen.polygon([tuple(corner) for corner in corners], fill=tint)
    return scene.reduce(2).filter(ImageFilter.GaussianBlur(rng.uniform(0, 0.8)))


def sprite(label: str, rng: np.random.Generator) -> Image.Image:
    canvas = Image.new("RGBA", (SIDE, SIDE))
    OBJECTS[label](ImageDraw.Draw(canvas), rng)
    if rng.random() < 0.5:
        canvas = canvas.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    canvas = canvas.rotate(rng.normal(0, 12), Image.Resampling.BICUBIC, expand=True)
    side = round(canvas.width * rng.uniform(0.2, 0.55))
    canvas = canvas.resize((side, side), Image.Resampling.BOX)
    return canvas.crop(canvas.getbbox())


def make_scene(rng: np.random.Generator) -> tuple[Image.Image, list[Placed]]:
    """Objects may touch, but none hides much of another."""
    scene, taken, placed = background(rng), np.zeros((HEIGHT, WIDTH), bool), []
    for label in rng.permutation(2 * list(OBJECTS))[: rng.integers(4, 7)].tolist():
        each = sprite(label, rng)
        x, y = (int(rng.integers(room)) for room in (WIDTH - each.width, HEIGHT - each.height))
        under = taken[y : y + each.height, x : x + each.width]
        if under.sum() < 250:
            under[...] = True
            scene.paste(each, (x, y), each)
            placed.append((x, y, *each.size, label))
    return scene, placed


def train(folder: Path, rng: np.random.Generator) -> cascadec.Detector:
    with (folder / "labels.csv").open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["image", "x", "y", "w", "h", "label"])
        for index in range(TRAINING_SCENES):
            scene, placed = make_scene(rng)
            scene.save(folder / f"{index}.png", compress_level=1)
            rows.writerows((f"{index}.png", *each) for each in placed)
    return cascadec.train(folder / "labels.csv", networks={"steps": STEPS}, progress=True)


def with_boxes(scene: Image.Image, detector: cascadec.Detector) -> Image.Image:
    drawn = scene.copy()
    pen = ImageDraw.Draw(drawn)
    for box in detector.detect(scene):
        pen.rectangle((box.x, box.y, box.x + box.w, box.y + box.h), outline="white", width=2)
        top = max(0, box.y - 13)
        pen.rectangle((box.x, top, box.x + 30, top + 13), fill="white")
        pen.text((box.x + 3, top - 1), box.label, fill="black", font_size=12)
    return drawn


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        detector = train(Path(folder), np.random.default_rng(0))
    rng = np.random.default_rng(1)
    picture = Image.new("RGB", (SHOWN_SCENES * (WIDTH + GAP) - GAP, HEIGHT), "white")
    for index in range(SHOWN_SCENES):
        picture.paste(with_boxes(make_scene(rng)[0], detector), (index * (WIDTH + GAP), 0))
    picture.save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
