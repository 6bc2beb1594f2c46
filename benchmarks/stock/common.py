"""What the benchmarks of the stock models share."""

import argparse
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import cascadec
from cascadec_core.image_files import find_images
from cascadec_core.images import Grey, read_grey
from cascadec_trainer.datasets import Box
from cascadec_trainer.evaluation import Curve, Found, evaluate

MODELS = ["face-tiny", "face", "face-max"]

Finder = Callable[[Grey], list[Found]]
Labelled = Sequence[tuple[Grey, Sequence[Box]]]


def arguments(purpose: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=purpose)
    parser.add_argument("--data", type=Path, required=True, help="holds eval/ and faces/")
    parser.add_argument("--models", nargs="+", default=MODELS, help="stock names or files")
    return parser


def frames(data: Path) -> list[Grey]:
    return [read_grey(path) for path in find_images([data / "eval" / "frames"])]


def finder(detector: cascadec.Detector) -> Finder:
    return lambda image: [
        Found(box.x, box.y, box.w, box.h, box.score)
        for box in detector.detect(image, threshold=-float("inf"))
    ]


def curve(find: Finder, labelled: Labelled) -> Curve:
    return evaluate([boxes for _, boxes in labelled], [find(image) for image, _ in labelled])


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The least of several runs, which is the one least disturbed."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
