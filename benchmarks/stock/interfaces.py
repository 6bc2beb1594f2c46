"""The time that each interface takes on a small and on a large input."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from common import arguments, frames, print_table, seconds

import cascadec
from cascadec_core.image_files import find_images
from cascadec_core.images import Grey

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
    """A short one is run again, since the first run may have to compile."""
    line = [sys.executable, "-m", "cascadec", *map(str, words)]
    run = partial(subprocess.run, line, check=True, capture_output=True)
    first = seconds(run)
    return f"{first if first > 15 else seconds(run):.2f} s"


def jobs(name: str, data: Path, out: Path) -> dict[str, list[tuple[object, ...]]]:
    """Each command's words, for a small input and for a large one."""
    fddb, mit, cascades = (
        data / "eval" / "fddb",
        data / "eval" / "mit_cmu",
        Path(cv2.data.haarcascades),
    )
    photos = (find_images([fddb])[0], fddb)
    ends, to_file = ("face-tiny", "face-max"), ("-o", out / "model")
    return {
        "`detect`: 1 and 1,449 photos": [("detect", name, each) for each in photos],
        "`detect --track`: 56 frames of 480x270, and 89 of 640x480": [
            ("detect", name, data / "video" / clip, "--track")
            for clip in ("tilting.gif", "sign-2.mkv")
        ],
        "`eval`: 130 and 1,449 photos": [("eval", name, each) for each in (mit, fddb)],
        "`verify`: 1 and 1,449 photos": [("verify", name, each) for each in photos],
        "`bench --target cortex-m4`: 1 photo and 40 frames": [
            ("bench", name, each, "--target", "cortex-m4")
            for each in (photos[0], data / "eval" / "frames")
        ],
        "`inspect MODEL`: 1 and 1,449 photos": [("inspect", name, each) for each in photos],
        "`inspect DATA`: 2,500 and 38,988 crops": [
            ("inspect", data / "faces" / part) for part in ("val.csv", "train.csv")
        ],
        "`export`: `face-tiny` and `face-max`": [
            ("export", each, "-o", out / "c", "--target", "cortex-m4") for each in ends
        ],
        "`derive --rolls`: the same": [
            ("derive", each, "--rolls", "90", *to_file) for each in ends
        ],
        "`import`: 1,066 and 8,468 stumps": [
            ("import", cascades / f"haarcascade_{each}.xml", *to_file)
            for each in ("eye", "frontalface_alt_tree")
        ],
        "`train-pose`: 2,500 and 38,988 faces": [
            ("train-pose", data / "faces" / part, *to_file) for part in ("val.csv", "train.csv")
        ],
        "`demo`": [("demo", "-o", out / "demo")],
        "`--help`": [("--help",)],
    }


def main() -> None:
    parser = arguments(__doc__)
    parser.set_defaults(models=["face"])
    args = parser.parse_args()
    images = frames(args.data)
    for name in args.models:
        detector, rows = cascadec.load(name), []
        for engine in ("c", "reference"):
            rows.append([f"`{engine}`, ns a pixel"])
            for shape in SHAPES:
                parts = cut_up(images, *shape)
                time = sum(seconds(partial(detector.detect, p, engine=engine), 3) for p in parts)
                rows[-1].append(f"{1e9 * time / sum(part.size for part in parts):.1f}")
        print_table([name, *(f"{width}x{height}" for width, height in SHAPES)], rows)

        with tempfile.TemporaryDirectory() as folder:
            pairs = jobs(name, args.data, Path(folder)).items()
            rows = ([job, *(command(*words) for words in pair), ""][:3] for job, pair in pairs)
            print_table(["Command", "Small", "Large"], rows)


if __name__ == "__main__":
    main()
