"""Trains a stock face model from its recipe in this folder.

    python examples/faces/train.py face --data DATA --wild WILD -o face.cascadec

cascadec/stock/DATA.md says what the two folders hold. The run takes about 6 GB of memory.
"""

import argparse
from pathlib import Path

from data import training_data

from cascadec.inspection.device import Device
from cascadec.training.kinds import open_training
from cascadec_core.model.file import save_model
from cascadec_trainer.options.reading import read_options
from cascadec_trainer.options.recipe import Recipe
from cascadec_trainer.training.resources import Resources


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("recipe", choices=["face-tiny", "face", "face-max"])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--wild", type=Path, required=True)
    parser.add_argument("--workers", type=int, help="default: one for each core")
    parser.add_argument("-o", "--output", type=Path, required=True)
    args = parser.parse_args()

    recipe = read_options(Recipe, Path(__file__).with_name(f"{args.recipe}.toml"))
    resources, device = Resources(args.workers, show_progress=True), Device(None, recipe.frame)
    with open_training(
        *training_data(args.data, args.wild), "hybrid", recipe, resources, device
    ) as outcome:
        save_model(outcome.model, args.output)


if __name__ == "__main__":
    main()
