"""The time that each interface takes on a small and on a large input."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from common import arguments, frames, print_table, seconds

import cascadec
from cascadec_core.image_files import find_images
from cascadec_core.images import Grey
from cascadec_trainer.datasets import read_dataset

SHAPES = [(96, 96), (320, 240), (640, 480), (1280, 720), (1920, 1080)]


def cut_up(images: list[Grey], width: int, height: int) -> list[Grey]:
    """Images of one size, cut from the same 1920x1440 mosaic whatever that size is."""
    mosaic = np.block([images[start : start + 6] for start in range(0, 36, 6)])
    return [
        mosaic[y : y + height, x : x + width].copy()
        for y in range(0, mosaic.shape[0] - height + 1, height)
        for x in range(0, mosaic.shape[1] - width + 1, width)
    ]


def command(*words: object) -> str:
    """The second run's time, since the first may have to compile."""
    line = [sys.executable, "-m", "cascadec", *map(str, words)]
    return f"{seconds(partial(subprocess.run, line, check=True, capture_output=True), 2):.2f} s"


def main() -> None:
    parser = arguments(__doc__)
    parser.set_defaults(models=["face"])
    args = parser.parse_args()
    images, tests = frames(args.data), args.data / "eval"
    for name in args.models:
        detector, rows = cascadec.load(name), []
        for engine in ("c", "reference"):
            rows.append([f"`{engine}`, ns a pixel"])
            for shape in SHAPES:
                parts = cut_up(images, *shape)
                time = sum(seconds(partial(detector.detect, p, engine=engine), 3) for p in parts)
                rows[-1].append(f"{1e9 * time / sum(part.size for part in parts):.1f}")
        print_table([name, *(f"{width}x{height}" for width, height in SHAPES)], rows)

        photo, fddb, mit = find_images([tests / "fddb"])[0], tests / "fddb", tests / "mit_cmu"
        with tempfile.TemporaryDirectory() as folder:
            export = ("export", "-o", Path(folder), "--target", "cortex-m4")
            jobs = {
                "`detect`: 1 and 1,449 photos": [("detect", name, p) for p in (photo, fddb)],
                "`eval`: 130 and 1,449 photos": [("eval", name, p) for p in (mit, fddb)],
                "`verify`: 1 and 1,449 photos": [("verify", name, p) for p in (photo, fddb)],
                "`export`: `face-tiny` and `face-max`": [
                    (*export, "face-tiny"),
                    (*export, "face-max"),
                ],
            }
            rows = [[job, *(command(*words) for words in pair)] for job, pair in jobs.items()]
        tables = (args.data / "faces" / part for part in ("val.csv", "train.csv"))
        reading = (f"{seconds(partial(read_dataset, path)):.2f} s" for path in tables)
        rows += [["Reading 2,500 and 38,988 rows", *reading], ["`--help`", command("--help"), ""]]
        print_table(["Command", "Small", "Large"], rows)


if __name__ == "__main__":
    main()
