"""Counts the objects that cross a vertical line, each way.

python examples/count_crossings.py hallway.mp4 --line 320
"""

import argparse
from collections import Counter
from collections.abc import Iterable

import cascadec

MARGIN = 0.25  # of a box's width, which it must get clear of the line by: waverers count once


def crossings(boxes: Iterable[cascadec.Box], line: float) -> Counter[str]:
    """`boxes` are a tracker's, in the order of their frames."""
    sides: dict[int | None, str] = {}
    counts = Counter[str]()
    for box in boxes:
        past = box.x + box.w / 2 - line
        if abs(past) > MARGIN * box.w:
            side = "right" if past > 0 else "left"
            counts[side] += sides.get(box.id, side) != side
            sides[box.id] = side
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clip", help="a video, an animated image or a folder of frames")
    parser.add_argument("--line", type=float, required=True, help="its x, in pixels")
    parser.add_argument("--model", default="face")
    args = parser.parse_args()
    found = cascadec.detect(args.model, args.clip, track=True)
    counts = crossings((box for boxes in found.values() for box in boxes), args.line)
    print(f"{counts['right']} crossed to the right, and {counts['left']} to the left")


if __name__ == "__main__":
    main()
