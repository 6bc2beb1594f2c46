"""The time that each family of features takes with each learner, to train and to detect."""

import itertools
import tempfile
from functools import partial
from pathlib import Path

from common import arguments, frames, print_table, seconds
from interfaces import cut_up

import cascadec

FEATURES = ("jet", "full-jet", "haar")
NODES = {"boost": 100, "adaboost": 3, "direct": 3}
SMALL = 200  # faces
SHAPES = ((320, 240), (1280, 720))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--features", nargs="+", default=FEATURES, choices=FEATURES)
    parser.add_argument("--learners", nargs="+", default=list(NODES), choices=list(NODES))
    args = parser.parse_args()
    images, large = frames(args.data), args.data / "faces" / "val.csv"
    backgrounds = [args.data / "backgrounds" / "bsds500"]

    def row(folder: Path, features: str, learner: str) -> list[str]:
        model, cells = folder / f"{features}-{learner}", [f"`{features}`", f"`{learner}`"]
        options = {"features": features, "learner": learner, "nodes": NODES[learner]}
        train = partial(cascadec.train, backgrounds=backgrounds, report=False, **options)
        for data in (folder / "small.csv", large):
            cells.append(f"{seconds(partial(train, data, model)):.0f} s")
        detector = cascadec.load(model)
        for shape in SHAPES:
            parts = cut_up(images, *shape)[:6]
            time = sum(seconds(partial(detector.detect, part), 2) for part in parts)
            cells.append(f"{1000 * time / len(parts):.1f} ms")
        counted = cascadec.bench(detector, images[:4], target="cortex-m4")
        return [*cells, f"{counted.instructions_per_frame / 1e6:.1f} M"]

    with tempfile.TemporaryDirectory() as name:
        header, *lines = large.read_text().splitlines()
        lines = [f"{large.absolute().parent}/{line}" for line in lines[:SMALL]]
        (Path(name) / "small.csv").write_text("\n".join([header, *lines]))
        pairings = itertools.product(args.features, args.learners)
        titles = ["Features", "Learner", f"Train: {SMALL} faces", "2,500 faces"]
        titles += ["Detect: 320x240", "1280x720", "Cortex-M4"]
        print_table(titles, (row(Path(name), *pairing) for pairing in pairings))


if __name__ == "__main__":
    main()
