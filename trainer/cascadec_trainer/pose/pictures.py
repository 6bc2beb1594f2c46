"""The thesis's two pictures of pose: the array's responses (Fig. 4-2) and its errors (5-12)."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from cascadec_core.errors import CascadecError
from cascadec_core.marks import write_figure
from cascadec_core.model.parts import PER_DEGREE, Model, PoseArray
from cascadec_core.reference import pose
from cascadec_core.reference.planes import build_planes
from cascadec_core.reference.program import flatten
from cascadec_trainer.datasets import Item
from cascadec_trainer.pose.angles import box_angles
from cascadec_trainer.pose.evaluation import PoseErrors, pixel_boxes, posed_boxes
from cascadec_trainer.pose.grid import Grid

_DPI = 90


def response_map(model: Model, items: Sequence[Item]) -> tuple[Grid, NDArray[np.float64]]:
    """[true column, true row, cascade's column, cascade's row]: the mean fractional depth.

    It is NaN where no box has the pose, or the cell has no cascade.
    """
    if model.pose is None or not isinstance(model.pose.estimator, PoseArray):
        raise CascadecError("only a pose array has a response map; train with the method 'array'")
    poses = np.array([(cell.yaw, cell.pitch) for cell in model.pose.estimator.cells]) / PER_DEGREE
    grid = Grid(np.unique(poses[:, 0]), np.unique(poses[:, 1]))
    program, array = flatten(model), pose.flatten_pose(model, model.pose)
    sums, counts = np.zeros((*grid.shape, len(poses))), np.zeros((*grid.shape, 1))
    for item in items:
        boxes = posed_boxes(item.boxes)
        if boxes and len((planes := build_planes(program, item.load())).sides):
            windows = pose.windows_at(model, planes, pixel_boxes(boxes))
            states = pose.prepared(array, planes, windows, mirror=0)
            places = tuple(grid.places(box_angles(boxes)).T)
            np.add.at(sums, places, pose.responses(array, planes, states))
            np.add.at(counts, places, pose.FULL_DEPTH)
    if not counts.any():
        raise CascadecError("no box has a yaw, in an image large enough for the model's window")
    depths = np.full((*grid.shape, *grid.shape), np.nan)
    depths[:, :, *grid.places(poses).T] = sums / np.where(counts, counts, np.nan)
    return grid, depths


def draw_response_map(model: Model, items: Sequence[Item], path: Path) -> None:
    """A tile for each true pose, with a pixel for each cascade. Darker is deeper."""
    grid, depths = response_map(model, items)
    rows = len(grid.pitches)
    tiles = np.pad(depths, ((0, 0), (0, 0), (0, 1), (0, 1)), constant_values=np.nan)
    sheet = tiles.transpose(1, 3, 0, 2).reshape(rows * (rows + 1), -1)[:-1, :-1]
    figure = Figure((8, 5.2), layout="constrained")
    axes = figure.subplots()
    axes.set_facecolor("lightsteelblue")
    image = axes.imshow(sheet, "Greys", vmin=0, vmax=1, origin="lower", interpolation="nearest")
    for axis, centres in ((axes.xaxis, grid.yaws), (axes.yaxis, grid.pitches)):
        count = len(centres)
        middles = np.arange(count) * (count + 1) + (count - 1) / 2
        axis.set_ticks(middles, [f"{centre:.0f}" for centre in centres])
    axes.invert_xaxis()  # so that a tile lies on the side that its nose points to
    axes.set(xlabel="True yaw (°)", ylabel="True pitch (°)")
    figure.colorbar(image, label="Fractional depth", shrink=0.7)
    write_figure(figure, path, "plot", _DPI)


def draw_errors(results: Mapping[str, PoseErrors], path: Path) -> None:
    """A panel for each named result, with a dot for each object, all on one scale."""
    errors = {name: np.nan_to_num(each.errors[each.found, :2]) for name, each in results.items()}
    if not any(map(len, errors.values())):
        raise CascadecError("no object was found, so there are no errors to draw")
    reach = 1.05 * max(10, np.abs(np.vstack(list(errors.values()))).max())
    figure = Figure((4 * len(errors), 4.2), layout="constrained")
    panels = figure.subplots(1, len(errors), squeeze=False)[0]
    for axes, (name, points) in zip(panels, errors.items(), strict=True):
        axes.scatter(*points.T, s=8, alpha=0.4, linewidths=0)
        axes.set_title(name, parse_math=False)
        axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
        axes.set(xlabel="Yaw error (°)", ylabel="Pitch error (°)")
        axes.grid(alpha=0.3)
    write_figure(figure, path, "plot", _DPI)
