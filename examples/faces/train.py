"""Trains a stock face model from its recipe in this folder.

    python examples/faces/train.py face --data DATA -o face.cascadec

DATA holds faces/train.csv, the folders of backgrounds/, and scenes/; the model cards say where
these come from. Some of the faces are left out, to measure each group on.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from cascadec_core.model.file import load_model, save_model
from cascadec_trainer.datasets import Dataset, read_backgrounds, read_dataset
from cascadec_trainer.options.pose import PoseRecipe
from cascadec_trainer.options.reading import read_options
from cascadec_trainer.options.recipe import Recipe
from cascadec_trainer.pose.training import train_pose
from cascadec_trainer.training.pipeline import train
from cascadec_trainer.training.resources import Resources

HERE = Path(__file__).parent
KEPT_FOR_MEASURING = 4000


def split_faces(data: Path) -> tuple[Dataset, Dataset]:
    """Those to learn from, and those that no stock model has seen: the last by name."""
    faces = read_dataset(data / "faces" / "train.csv")
    learned, unseen = faces.items[:-KEPT_FOR_MEASURING], faces.items[-KEPT_FOR_MEASURING:]
    return replace(faces, items=learned), replace(faces, items=unseen)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("recipe", choices=["face-tiny", "face", "face-max", "pose"])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--detector", type=Path, help="for `pose`: the model to add it to")
    parser.add_argument("-o", "--output", type=Path, required=True)
    args = parser.parse_args()
    if (args.recipe == "pose") != (args.detector is not None):
        parser.error("`pose` and --detector go together")

    faces, _ = split_faces(args.data)
    folders = [*sorted((args.data / "backgrounds").iterdir()), args.data / "scenes"]
    backgrounds = [read_backgrounds(folder) for folder in folders]
    options, resources = HERE / f"{args.recipe}.toml", Resources(show_progress=True)
    if args.recipe == "pose":
        recipe = read_options(PoseRecipe, options)
        model = train_pose(faces, recipe, resources, load_model(args.detector), backgrounds)
    else:
        model = train(faces, backgrounds, read_options(Recipe, options), resources)
    save_model(model, args.output)


if __name__ == "__main__":
    main()
