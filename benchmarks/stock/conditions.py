"""How recall varies: with a face's group, yaw, size and tilt, and with the light."""

import runpy
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import Labelled, arguments, curve, finder, print_table
from numpy.typing import NDArray
from PIL import Image

import cascadec
from cascadec_trainer.datasets import Item, read_dataset

TRAINING = Path(__file__).parents[2] / "examples" / "faces" / "data.py"
SIZES = (24, 28, 32, 40, 48, 96)
TURNED, TILT = 45, 30


def on_grey(items: Sequence[Item], size: float | None = None) -> Labelled:
    """Each crop somewhere near the middle of a grey canvas, its face resized if `size` is given."""
    rng, staged = np.random.default_rng(0), []
    for item in items:
        crop, box = Image.fromarray(item.load()), item.boxes[0]
        side = round(crop.width * size / (box.w * box.h) ** 0.5) if size else crop.width
        zoom = side / crop.width
        x, y = (int(each) for each in side // 2 + rng.integers(16, size=2))
        canvas = Image.new("L", (2 * side + 16,) * 2, 128)
        canvas.paste(crop.resize((side, side), Image.Resampling.BICUBIC), (x, y))
        moved = replace(box, x=x + box.x * zoom, y=y + box.y * zoom, w=box.w * zoom, h=box.h * zoom)
        staged.append((np.asarray(canvas), [moved]))
    return staged


def tilted(staged: Labelled) -> Labelled:
    """To each side in turn, about the face's centre."""
    images = (
        Image.fromarray(image).rotate(
            TILT * (-1) ** index,
            Image.Resampling.BICUBIC,
            center=(b.x + b.w / 2, b.y + b.h / 2),
            fillcolor=128,
        )
        for index, (image, [b]) in enumerate(staged)
    )
    return [(np.asarray(image), boxes) for image, (_, boxes) in zip(images, staged, strict=True)]


def at_night(staged: Labelled) -> Labelled:
    """A quarter of the contrast, with noise of 2 grey levels."""
    rng = np.random.default_rng(0)
    dim = ((image / 4 + rng.normal(16, 2, image.shape), boxes) for image, boxes in staged)
    return [(image.round().clip(0, 255).astype(np.uint8), boxes) for image, boxes in dim]


def found(detector: cascadec.Detector, staged: Labelled) -> NDArray[np.bool_]:
    scores = [outcome.score for outcome in curve(finder(detector), staged).outcomes]
    return np.array(scores, float) >= detector.model.threshold


def main() -> None:
    args = arguments(__doc__).parse_args()
    val = read_dataset(args.data / "faces" / "val.csv").items
    unseen = [*val, *runpy.run_path(str(TRAINING))["split_faces"](args.data)[1]]
    groups = np.array([item.tags["group"] for item in unseen])
    turned = np.abs([item.boxes[0].yaw or 0 for item in val]) >= TURNED
    photos = read_dataset(args.data / "eval" / "fddb" / "truth.csv").items
    fddb = [(item.load(), item.boxes) for item in photos]
    upright = on_grey([item for item in val if abs(item.boxes[0].roll or 0) < 10])

    columns = []
    for name in args.models:
        detector = cascadec.load(name)
        hits, full = found(detector, on_grey(unseen)), curve(finder(detector), fddb)
        recall, false = full.at_threshold(detector.model.threshold)
        plain = found(detector, upright)
        shares = {
            f"{g} ({np.sum(groups == g)})": hits[groups == g].mean() for g in np.unique(groups)
        }
        shares |= {
            f"Turned {TURNED}° or more ({turned.sum()})": hits[: len(val)][turned].mean(),
            **{f"{size} px": found(detector, on_grey(val, size)).mean() for size in SIZES},
            f"Kept when tilted by {TILT}°": found(detector, tilted(upright))[plain].mean(),
            "Kept at night": found(detector, at_night(upright))[plain].mean(),
            "FDDB at 142": full.recall_at(142),
            "FDDB at the default threshold": recall,
        }
        column = {row: f"{share:.1%}" for row, share in shares.items()}
        columns.append(column | {"Its false positives an image": f"{false / full.images:.3f}"})
    print_table(["Faces", *args.models], ([row, *(c[row] for c in columns)] for row in columns[0]))


if __name__ == "__main__":
    main()
