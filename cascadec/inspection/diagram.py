"""A model's tree with its costs, above pictures of its first features."""

import warnings
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

from cascadec.inspection.outline import Row
from cascadec.text.terminal import printable
from cascadec_core.errors import CascadecError
from cascadec_core.marks import write_figure
from cascadec_core.model.parts import Model
from cascadec_core.model.truncation import count_nodes
from cascadec_core.model.window import SUBUNITS, UNIT_SIZE
from cascadec_core.steps import Feature, Node

_COLUMNS, _FEATURES = 8, 24
_MOST_ROWS = 120
_GRID = 96  # samples along each side of a feature's picture
_BLUE, _ORANGE = "#4878b0", "#e08838"


def draw_model(model: Model, rows: Sequence[Row], path: Path) -> None:
    features = list(islice(_features(model), _FEATURES))
    if not features:
        raise CascadecError("the model has no cascade to draw")
    rows = rows[:_MOST_ROWS]
    shape = np.clip(model.window.height / model.window.width, 0.3, 2)
    heights = 0.7 + 0.23 * len(rows), 0.5 + (0.3 + 1.2 * shape) * -(-len(features) // _COLUMNS)
    figure = Figure((11, sum(heights)), layout="constrained")
    grid = figure.add_gridspec(2, height_ratios=heights)
    _draw_tree(figure.add_subfigure(grid[0]), rows)
    _draw_features(figure.add_subfigure(grid[1]), model, features)
    # A label's letters may be missing from the font.
    with warnings.catch_warnings(action="ignore"):
        write_figure(figure, path, "diagram", dpi=100)


def _draw_tree(figure: SubFigure, rows: Sequence[Row]) -> None:
    names, *panels = figure.subplots(1, 4, sharey=True, width_ratios=(2, 1, 1, 1))
    names.set_ylim(len(rows) - 0.5, -0.5)
    for index, row in enumerate(rows):
        weight = "bold" if row.heading else "normal"
        text = printable(row.lines + row.title)[:52]
        names.text(0, index, text, family="monospace", va="center", weight=weight, parse_math=False)
    titles = "Reached by", "Rejects", "Features a window"
    values = np.array([(row.reached, row.rejects or 0, row.cost) for row in rows]).T
    colours = [_ORANGE if row.heading else _BLUE for row in rows]
    for column, (axes, title, lengths) in enumerate(zip(panels, titles, values, strict=True), 1):
        bars = axes.barh(range(len(rows)), lengths, color=colours)
        axes.bar_label(bars, [row.cells[column] for row in rows], padding=3, fontsize=8)
        axes.set_xlim(0, 1.4 * lengths.max() or 1)
        axes.set_title(title, loc="left", fontsize=10)
    for axes in (names, *panels):
        axes.set_axis_off()


def _features(model: Model) -> Iterator[tuple[str, Feature]]:
    """The first test of each tree, in the order in which windows meet them."""
    for index, branch in enumerate(model.branches):
        before = count_nodes(model.steps_above(index))
        nodes = (step for step in model.chains[branch.chain] if isinstance(step, Node))
        place = f"branch {index}, " if len(model.branches) > 1 else ""
        for number, node in enumerate(nodes, before + 1):
            yield from ((f"{place}node {number}", t.features[0]) for t in node.trees if t.features)


def _draw_features(figure: SubFigure, model: Model, features: list[tuple[str, Feature]]) -> None:
    figure.suptitle(
        "The first test of the first trees, on the box: red is added, blue subtracted", fontsize=10
    )
    panels: list[Axes] = list(figure.subplots(-(-len(features) // _COLUMNS), _COLUMNS).flat)
    width, height = model.window.width, model.window.height
    reach = np.maximum(
        np.abs(np.array(model.window.cells)[:, 1:]).max(axis=0), (width / 2, height / 2)
    )
    x, y = reach + 2 * SUBUNITS
    for axes in panels:
        axes.set_axis_off()
    for axes, (title, feature) in zip(panels, features, strict=False):
        weights = _weights(model, feature, x, y)
        most = np.abs(weights).max() or 1
        axes.imshow(weights, "RdBu_r", vmin=-most, vmax=most, extent=(-x, x, y, -y))
        axes.add_patch(Rectangle((-width / 2, -height / 2), width, height, fill=False, lw=0.6))
        axes.set_title(title, fontsize=8)


def _weights(model: Model, feature: Feature, right: float, bottom: float) -> NDArray[np.float64]:
    """How much each place of the window adds to the feature, at the smallest size."""
    xs, ys = np.meshgrid(np.linspace(-right, right, _GRID), np.linspace(-bottom, bottom, _GRID))
    pyramid, total = model.pyramid, np.zeros((_GRID, _GRID))
    pixel = SUBUNITS * UNIT_SIZE / model.window.sizes[0]
    for cell, weight in feature:
        index, x, y = model.window.cells[cell]
        plane = pyramid.planes[index]
        if plane.kind != "pixels":
            total += weight * ((xs < x) & (ys < y))
            continue
        # A pass of [1 2 1] adds a variance of half a pixel squared, in its own octave's pixels.
        scale = 4**plane.octave
        passes = pyramid.prefilter + pyramid.passes * (scale - 1) / 3 + plane.blurs * scale
        variance = (passes / 2 + 1 / 4) * pixel**2
        total += weight * np.exp(-((xs - x) ** 2 + (ys - y) ** 2) / (2 * variance)) / variance
    return total
