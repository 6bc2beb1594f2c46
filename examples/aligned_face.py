"""Cuts each face out upright and at a fixed size, as a face recogniser needs it.

python examples/aligned_face.py photo.jpg faces/
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

import cascadec

SIDE = 112
# Where ArcFace and the recognisers that follow it expect each landmark, as x + iy.
PLACES = {
    "right_eye": 38.3 + 51.7j,
    "left_eye": 73.5 + 51.5j,
    "nose": 56.0 + 71.7j,
    "right_mouth": 41.5 + 92.4j,
    "left_mouth": 70.7 + 92.2j,
}


def aligned(photo: Image.Image, box: cascadec.Box) -> Image.Image:
    """Turns, scales and moves the face so that its landmarks lie nearest to their places."""
    found = np.array([complex(x, y) for _, x, y in box.landmarks])
    turn, shift = np.polyfit([PLACES[name] for name, _, _ in box.landmarks], found, 1)
    factor = max(1, int(abs(turn)))  # a large face is shrunk first, or it would alias
    turn, shift = turn / factor, shift / factor
    matrix = (turn.real, -turn.imag, shift.real, turn.imag, turn.real, shift.imag)
    return photo.reduce(factor).transform(
        (SIDE, SIDE), Image.Transform.AFFINE, matrix, Image.Resampling.BICUBIC
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("photo", type=Path)
    parser.add_argument("folder", type=Path, help="a new one, for the faces")
    args = parser.parse_args()
    if args.folder.exists():
        parser.error(f"{args.folder} exists; name a new folder")
    photo = ImageOps.exif_transpose(Image.open(args.photo)).convert("RGB")
    boxes = cascadec.load("face").detect(photo)
    args.folder.mkdir(parents=True)
    for number, box in enumerate(boxes, 1):
        aligned(photo, box).save(args.folder / f"face-{number}.png")
        print(args.folder / f"face-{number}.png")


if __name__ == "__main__":
    main()
