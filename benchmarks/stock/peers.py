"""Recall and cost of the stock models, with OpenCV's Haar cascade run beside them."""

from functools import partial
from pathlib import Path

import cv2
from common import Finder, arguments, curve, finder, frames, print_table, seconds
from matplotlib.figure import Figure

import cascadec
from cascadec_core.images import Grey
from cascadec_trainer.datasets import read_dataset
from cascadec_trainer.evaluation import Found

TARGETS = ["cortex-m0", "cortex-m4", "cortex-m55", "rv32imc", "xtensa"]
POINTS = {"fddb": (14, 142), "mit_cmu": (65, 350)}  # false positives
# Millions of Cortex-M4 instructions and FDDB recall, from builds that this script does not make.
QUOTED = {
    "pico": (54.9, 72.8),
    "pico, fast": (13.7, 63.6),
    "OpenMV Haar": (29.1, 42.2),
    "YuNet": (492, 93.7),
}


def opencv() -> Finder:
    cv2.setNumThreads(1)
    cascade = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_alt2.xml")

    def find(image: Grey) -> list[Found]:
        boxes, neighbours = cascade.detectMultiScale2(image, 1.1, 1, minSize=(24, 24))
        return [Found(*box, count) for box, count in zip(boxes, neighbours, strict=True)]

    return find


def draw(ours: dict[str, tuple[float, float]], haar: float, path: Path) -> None:
    figure = Figure((6.4, 4), layout="constrained")
    axes = figure.subplots()
    for points, style in ((ours, "o-C0"), (QUOTED, "sC1")):
        axes.semilogx(*zip(*points.values(), strict=True), style)
        for name, point in points.items():
            axes.annotate(name, point, (0, 7), textcoords="offset points", ha="center")
    axes.axhline(haar, color="grey", linestyle=":", label="OpenCV Haar alt2 (host only)")
    axes.set(xlabel="Cortex-M4 instructions a 320x240 frame, millions", xlim=(1, 1000))
    axes.set(ylabel="FDDB recall at 142 false positives, %", ylim=(35, 100))
    axes.legend(loc="lower left")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--targets", nargs="*", default=TARGETS)
    parser.add_argument("--plot", type=Path, help="needs cortex-m4 among the targets")
    args = parser.parse_args()
    images = frames(args.data)
    detectors = {name: cascadec.load(name) for name in args.models}
    finders = {name: finder(detector) for name, detector in detectors.items()}
    finders["OpenCV Haar alt2"] = opencv()

    recalls: dict[str, list[float]] = {name: [] for name in finders}
    for folder, counts in POINTS.items():
        items = read_dataset(args.data / "eval" / folder / "truth.csv").items
        labelled = [(item.load(), item.boxes) for item in items]
        for name, find in finders.items():
            recalls[name] += map(curve(find, labelled).recall_at, counts)
    calls = {name: detector.detect for name, detector in detectors.items()}
    times = {
        name: sum(seconds(partial(calls.get(name, find), image), 5) for image in images)
        for name, find in finders.items()
    }
    print_table(
        ["Detector", "FDDB at 14", "at 142", "MIT+CMU at 65", "at 350", "Host ms", "Speed-up"],
        (
            [
                name,
                *(f"{recall:.1%}" for recall in recalls[name]),
                f"{1000 * times[name] / len(images):.2f}",
                f"{times['OpenCV Haar alt2'] / times[name]:.0f}x",
            ]
            for name in finders
        ),
    )

    costs = {(n, t): cascadec.bench(n, images, target=t) for n in detectors for t in args.targets}
    print_table(
        ["Model", "Target", "Instructions", "Worst frame", "Flash", "RAM"],
        (
            [
                *key,
                *(f"{n / 1e6:.2f} M" for n in (c.instructions_per_frame, c.worst_instructions)),
                *(f"{n / 1024:.1f} KiB" for n in (c.flash_bytes, c.ram_bytes)),
            ]
            for key, c in costs.items()
        ),
    )
    if args.plot:
        ours = {
            name: (costs[name, "cortex-m4"].instructions_per_frame / 1e6, 100 * recalls[name][1])
            for name in detectors
        }
        draw(ours, 100 * recalls["OpenCV Haar alt2"][1], args.plot)


if __name__ == "__main__":
    main()
