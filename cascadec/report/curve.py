"""Recall against false hits a frame: the table's rows, and the plot's coordinates."""

import math
from dataclasses import dataclass

from cascadec.report.results import Results

WIDTH, HEIGHT = 560, 260  # of the plot's area
_RATES = (0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5)  # false hits a photo
_MOST_POINTS = 400


@dataclass(frozen=True)
class Choice:
    """What a threshold gives."""

    threshold: float
    recall: float
    false_hits: int
    rate: float | None  # false hits a photo; None if no photo was held out


@dataclass(frozen=True)
class Plot:
    """In the SVG's units, from the top left of the plot's area."""

    line: list[tuple[float, float]]
    default: tuple[float, float]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def choice(results: Results, threshold: float) -> Choice:
    recall, false = results.curve.at_threshold(threshold)
    rate = false / results.photos if results.photos else None
    return Choice(
        int(threshold) if float(threshold).is_integer() else threshold, recall, false, rate
    )


def choices(results: Results, default: float) -> list[Choice]:
    thresholds = {results.curve.threshold_at(rate * results.photos) for rate in _RATES}
    return [choice(results, each) for each in sorted({default, *thresholds}, reverse=True)]


def plot(results: Results, default: float) -> Plot | None:
    """The x axis is logarithmic, but for its first step, which starts at no false hits."""
    curve, photos = results.curve, results.photos
    if not photos:
        return None
    low = math.floor(math.log10(1 / photos))
    high = max(low + 1, math.ceil(math.log10(max(len(curve.false_hits), 1) / photos)))
    steps = high - low + 0.5

    def across(rate: float) -> float:
        return round(WIDTH * (math.log10(rate) - low + 0.5) / steps, 1) if rate else 0

    def down(recall: float) -> float:
        return round(HEIGHT * (1 - recall), 1)

    most = len(curve.false_hits)
    counts = sorted({0, *(round(most ** (i / _MOST_POINTS)) for i in range(_MOST_POINTS + 1))})
    line = [(across(count / photos), down(curve.recall_at(count))) for count in counts]
    recall, false = curve.at_threshold(default)
    return Plot(
        [*line, (WIDTH, line[-1][1])],
        (across(false / photos), down(recall)),
        [(0, "0"), *((across(10.0**k), f"{10.0**k:g}") for k in range(low, high + 1))],
        [(down(k / 5), f"{k / 5:.0%}") for k in range(6)],
    )
