"""Training's time and peak memory when the stock training set is read several times over.

python benchmarks/scale.py --data DIR --copies 10 --memory 2048
"""

import argparse
import resource
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from cascadec_trainer.datasets import Dataset, read_backgrounds, read_dataset
from cascadec_trainer.recipe import Recipe, read_options
from cascadec_trainer.training.pipeline import open_session
from cascadec_trainer.training.resources import Resources

RECIPE = Path(__file__).parents[1] / "examples" / "faces" / "face.toml"


def copied(read: Callable[[Path], Dataset], path: Path, copies: int) -> Dataset:
    readings = [read(path) for _ in range(copies)]
    return replace(readings[0], items=tuple(item for each in readings for item in each.items))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--copies", type=int, default=1, help="each is decoded and stored anew")
    parser.add_argument("--memory", type=int, required=True, help="the cap, in MiB")
    parser.add_argument("--nodes", type=int, help="fewer than the recipe's, for a shorter run")
    args = parser.parse_args()

    start = time.perf_counter()
    faces = copied(read_dataset, args.data / "faces" / "train.csv", args.copies)
    folders = (args.data / "backgrounds", args.data / "scenes")
    backgrounds = [copied(read_backgrounds, folder, args.copies) for folder in folders]
    recipe = read_options(Recipe, RECIPE, nodes=args.nodes)
    with open_session(faces, backgrounds, recipe, Resources(memory=args.memory << 20)) as session:
        loaded = time.perf_counter()
        session.train()
    print(
        f"{len(faces.items):,} faces and {sum(len(each.items) for each in backgrounds):,} scenes: "
        f"reading {loaded - start:.0f} s, learning {time.perf_counter() - loaded:.0f} s, "
        f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10:,} MiB"
    )


if __name__ == "__main__":
    main()
