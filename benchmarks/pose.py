"""Pose accuracy: the array against its baseline on the lab sets, or a detector in the wild.

python benchmarks/pose.py --data DIR [--plots docs/images]
python benchmarks/pose.py --data DIR --model MODEL
"""

import argparse
import itertools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pose_baseline as baseline
from numpy.typing import NDArray
from PIL import Image

from cascadec_core.errors import CascadecError
from cascadec_core.model.file import load_model
from cascadec_core.model.parts import Model
from cascadec_core.reference.choosing import reference_for
from cascadec_trainer.datasets import Dataset, Item, read_dataset
from cascadec_trainer.options.pose import ArrayOptions, PoseRecipe
from cascadec_trainer.parallel.workers import Workers, start_workers
from cascadec_trainer.pose.angles import Angles, box_angles, flipped, turned
from cascadec_trainer.pose.evaluation import PoseErrors, evaluate_pose, score_detections
from cascadec_trainer.pose.grid import fit_grid
from cascadec_trainer.pose.pictures import draw_errors, draw_response_map
from cascadec_trainer.pose.training import train_pose
from cascadec_trainer.sampling.augmentation import rotations
from cascadec_trainer.training.resources import Resources

# The least and greatest yaw, then pitch, of each set's central 8x6 poses.
CENTRES = {"qmul": (-40, 30, -30, 20), "pointing04": (-60, 45, -60, 30)}
FOLDS = 4
EVERY_POSE = (64, 64)  # a grid with room for all the values that the labels take
BASELINE_REGIONS = (1.0, 0.8, 1.4, 1.8)  # in sides of the box

BAND_EDGES, BAND_SHARES = (25, 45), np.array([0.61, 0.16, 0.23])  # of yaw, in the wild
PITCH_UP_TO = 60  # of yaw
CANVAS = 128  # pixels, round a crop of 72


def angles_of(items: Sequence[Item]) -> Angles:
    return box_angles(item.boxes[0] for item in items)


def pooled(results: Sequence[PoseErrors]) -> PoseErrors:
    return PoseErrors(*map(np.vstack, zip(*((r.truth, r.estimates) for r in results), strict=True)))


def held_out(items: Sequence[Item], fold: int) -> NDArray[np.bool_]:
    """The items of every fourth person."""
    subjects = [item.tags["subject"] for item in items]
    return np.isin(subjects, sorted(set(subjects))[fold::FOLDS])


def correlation(
    items: Sequence[Item], folds: Sequence[int], region: float, mirror: bool
) -> PoseErrors:
    """With a template for every pose, made from mirror images too if `mirror`."""
    faces, angles = baseline.cut_faces(items, region), angles_of(items)
    grid = fit_grid(angles, EVERY_POSE)
    both_faces = np.vstack([faces, baseline.mirror_faces(faces)])
    both_angles = np.vstack([angles, flipped(angles, np.ones(len(angles), np.bool_))])
    parts = []
    for test in (held_out(items, fold) for fold in folds):
        train = np.concatenate([~test, ~test & mirror]) & np.isin(both_angles[:, 0], grid.yaws)
        means = baseline.mean_faces(both_faces[train], both_angles[train], grid)
        parts.append(PoseErrors(angles[test], baseline.correlate(means, faces[test])))
    return pooled(parts)


def best_of(results: Sequence[PoseErrors]) -> PoseErrors:
    """On each axis, the result that happens to suit the test best."""
    best = np.argmin([np.abs(result.errors).mean(axis=0) for result in results], axis=0)
    estimates = np.column_stack([results[i].estimates[:, axis] for axis, i in enumerate(best)])
    return PoseErrors(results[0].truth, estimates)


def lab_parts(data: Path, name: str) -> dict[str, list[Item]]:
    items = [replace(i, pixels=i.load()) for i in read_dataset(data / "pose" / name).items]
    (yaw, pitch, _), (left, right, low, high) = angles_of(items).T, CENTRES[name]
    central = (left <= yaw) & (yaw <= right) & (low <= pitch) & (pitch <= high)
    return {"whole": list(items), "central": list(itertools.compress(items, central))}


def lab(
    data: Path,
    folds: Sequence[int],
    fine: bool,
    mirror: bool,
    workers: int | None,
    plots: Path | None,
) -> None:
    row("Set", "Part", "Method", "Yaw error", "Pitch error", "MAE", "Array's MAE over it")
    print("|---" * 7 + "|")
    for name in CENTRES:
        for part, items in lab_parts(data, name).items():
            shape = fit_grid(angles_of(items), EVERY_POSE if fine else ArrayOptions().grid).shape
            recipe, parts = (
                PoseRecipe(
                    method="array", mirror=mirror, both_ways=mirror, array=ArrayOptions(grid=shape)
                ),
                [],
            )
            for held in (held_out(items, fold) for fold in folds):
                train, test = (tuple(itertools.compress(items, some)) for some in (~held, held))
                model = train_pose(Dataset(train, "csv"), recipe, Resources(workers))
                parts.append(evaluate_pose(model, test))
            baselines = [correlation(items, folds, region, mirror) for region in BASELINE_REGIONS]
            results = {"Array": pooled(parts), "Correlation": baselines[0]}
            array = np.abs(results["Array"].errors[:, :2]).mean(axis=0)
            for method, result in {**results, "Correlation, tuned": best_of(baselines)}.items():
                axes = result.axes().values()
                sizes = [axis.absolute for axis in axes]
                row(
                    name,
                    part,
                    method,
                    *(f"{axis.mean:.1f} ± {axis.spread:.1f}" for axis in axes),
                    "{:.1f}, {:.1f}".format(*sizes),
                    "" if method == "Array" else "{:.2f}, {:.2f}".format(*array / sizes),
                )
            if plots and (name, part) == ("qmul", "central"):
                draw_response_map(model, test, plots / "pose-responses.png")
                draw_errors(results, plots / "pose-errors.png")


def in_own_boxes(model: Model, items: Sequence[Item], workers: Workers) -> PoseErrors:
    reference = reference_for(model)
    detections = workers.map(lambda item: reference.detect(item.load()), items)
    return score_detections(model, [item.boxes for item in items], detections)


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def staged(item: Item, rng: np.random.Generator, roll: float, surround: str) -> Item:
    """The crop in a larger canvas, enlarged by up to an octave, shifted and turned."""
    crop, box = item.load(), item.boxes[0]
    padded = np.pad(crop, CANVAS, "edge") if surround == "edge" else np.pad(crop, CANVAS, "mean")
    zoom, turn = 2 ** rng.random(), rng.normal(0, roll, 1)
    side = round(CANVAS * zoom)
    centre = side / 2 + rng.uniform(-8, 8, 2)
    linear = rotations(-turn)[0] / zoom
    shift = CANVAS + np.array([box.x + box.w / 2, box.y + box.h / 2]) - linear @ centre
    warp = np.column_stack([linear, shift]).ravel().tolist()
    image = Image.fromarray(padded).transform(
        (side, side), Image.Transform.AFFINE, warp, Image.Resampling.BICUBIC
    )
    yaw, pitch, tilt = turned(angles_of([item]), turn)[0].tolist()
    w, h = zoom * box.w, zoom * box.h
    x, y = centre - (w / 2, h / 2)
    box = replace(box, x=x, y=y, w=w, h=h, yaw=yaw, pitch=pitch, roll=tilt)
    return replace(item, boxes=(box,), pixels=np.asarray(image))


def mirrored(item: Item) -> Item:
    image, box = item.load()[:, ::-1], item.boxes[0]
    return replace(item, boxes=(replace(box, x=image.shape[1] - box.x - box.w),), pixels=image)


def wild(model: Model, items: Sequence[Item], workers: Workers) -> None:
    """Every face weighs as its band of yaw should, and errors are over the faces found."""
    result = in_own_boxes(model, items, workers)
    twin = in_own_boxes(model, [mirrored(item) for item in items], workers)
    yaw, errors = np.abs(result.truth[:, 0]), np.abs(result.errors)
    errors[yaw >= PITCH_UP_TO, 1:] = np.nan
    gap = np.abs(result.estimates[:, 0] + twin.estimates[:, 0])
    table = np.ma.masked_invalid(np.column_stack([100 * result.found, errors, gap]))
    bands = np.digitize(yaw, BAND_EDGES)
    weights = BAND_SHARES[bands] / np.bincount(bands)[bands]
    row("Yaw", "Faces", "Found, %", "Yaw MAE", "Pitch MAE", "Roll MAE", "Mirror gap")
    print("|---" * 7 + "|")
    names = ("Under 25°", "25° to 45°", "Over 45°", "Reweighted")
    for name, some in zip(names, (bands == 0, bands == 1, bands == 2, bands >= 0), strict=True):
        means = np.ma.average(table[some], axis=0, weights=weights[some]).filled(np.nan)
        row(name, str(some.sum()), *(f"{mean:.1f}" for mean in means))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="holds pose/ and faces/")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--folds", type=int, nargs="+", choices=range(FOLDS), default=range(FOLDS))
    parser.add_argument("--fine", action="store_true", help="a cell for every pose, not 8x6")
    parser.add_argument("--no-mirror", action="store_true", help="for both methods in the lab")
    parser.add_argument("--plots", type=Path, help="a folder for the lab's two plots")
    parser.add_argument("--model", type=Path, help="a detector with pose, to measure in the wild")
    parser.add_argument("--roll", type=float, default=0, help="deviation of the turn of each crop")
    parser.add_argument("--surround", choices=("edge", "flat"), default="edge")
    parser.add_argument("--faces", type=int, help="measure only the first so many")
    args = parser.parse_args()
    try:
        if args.model is None:
            lab(args.data, args.folds, args.fine, not args.no_mirror, args.workers, args.plots)
            return
        model, rng = load_model(args.model), np.random.default_rng(0)
        crops = read_dataset(args.data / "faces" / "val.csv").items[: args.faces]
        with start_workers(args.workers) as workers:
            wild(model, [staged(item, rng, args.roll, args.surround) for item in crops], workers)
    except CascadecError as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
