"""How many windows reach each step of a model on real images, and the features that costs."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cascadec_core.images import Grey
from cascadec_core.model.parts import Model
from cascadec_core.reference.planes import build_planes
from cascadec_core.reference.program import flatten
from cascadec_core.reference.scan import anchors, exits
from cascadec_core.steps import Step


@dataclass(frozen=True)
class Usage:
    windows: int
    entering: list[NDArray[np.int64]]  # [branch][step]; one more entry counts those that passed
    features_a_window: float


def measure_usage(model: Model, images: Iterable[Grey]) -> Usage:
    program, windows = flatten(model), 0
    longest = max(map(len, model.chains)) + 1
    left = np.zeros(len(model.branches) * longest, np.int64)
    for image in images:
        planes = build_planes(program, image)
        for some in anchors(model, image.shape[1], image.shape[0]):
            states = exits(program, planes, some)
            windows += len(some)
            left += np.bincount(states["branch"] * longest + states["depth"], None, len(left))
    entering = left.reshape(-1, longest)[:, ::-1].cumsum(axis=1)[:, ::-1]
    lengths = [len(model.chains[branch.chain]) + 1 for branch in model.branches]
    rows = [row[:length] for row, length in zip(entering, lengths, strict=True)]
    features = sum(
        features_of(step) * int(count)
        for branch, row in zip(model.branches, rows, strict=True)
        for step, count in zip(model.chains[branch.chain], row, strict=False)
    )
    return Usage(windows, rows, features / max(1, windows))


def features_of(step: Step) -> int:
    """How many features a window's way through the step's trees evaluates."""
    return sum(tree.depth for tree in step.walked_trees())
