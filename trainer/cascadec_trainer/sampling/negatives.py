"""Hard-negative mining: scanning sheets with the model so far, and keeping what it accepts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from cascadec_core.kernels import kernel
from cascadec_core.model import geometry
from cascadec_core.model.parts import Model
from cascadec_core.model.window import Pyramid, Sweep, Window
from cascadec_core.reference.planes import build_planes
from cascadec_core.reference.program import Program
from cascadec_core.reference.scan import anchors, survivors
from cascadec_core.steps.state import States, centres_of, joined_states
from cascadec_trainer.sampling.mining_sheets import HEIGHT, WIDTH, MiningSheet
from cascadec_trainer.sampling.samples import Samples, joined, read_samples
from cascadec_trainer.sampling.warping import paint

# A window that overlaps an object by more than this is not a negative. Hits count from 0.5.
MOST_OVERLAP = 0.3
SCANS_A_SHEET = 2  # painting costs as much as scanning, and a mirror image is free


@dataclass(frozen=True)
class MinedNegatives:
    samples: Samples
    windows: int  # scanned
    passed: int  # accepted by the model, away from every box, as estimated from `samples`


def mine(
    program: Program, sheets: Sequence[MiningSheet], keep: float, seed: Sequence[int]
) -> MinedNegatives:
    """Keeps each false window with the probability `keep`."""
    model, rng = program.model, np.random.default_rng(seed)
    windows = sheet_anchors(model.window, model.sweeps)
    parts, passed = [], 0
    for mining_sheet in sheets:
        image, boxes = paint(mining_sheet.sheet), mining_sheet.boxes.copy()
        for _ in range(SCANS_A_SHEET):
            planes = build_planes(program, image)
            # Thinning before the scan keeps the same share as after it, for far less work.
            tried = windows if keep >= 1 else windows[rng.random(len(windows)) < keep]
            states = survivors(program, planes, tried, model.leaves)
            states = states[clear_of(window_boxes(model.window, states), boxes)]
            passed += len(states)
            parts.append(read_samples(program, planes, states))
            image, boxes[:, 0] = image[:, ::-1], WIDTH - boxes[:, 0] - boxes[:, 2]
    return MinedNegatives(
        joined(parts), len(windows) * len(sheets) * SCANS_A_SHEET, round(passed / keep)
    )


@lru_cache(maxsize=2)
def sheet_anchors(window: Window, sweeps: tuple[Sweep, ...]) -> States:
    return joined_states(anchors(Model(Pyramid(()), window, sweeps), WIDTH, HEIGHT))


def window_boxes(window: Window, states: States) -> NDArray[np.float64]:
    """[window, (x, y, width, height)] in the frame's pixels."""
    table = geometry.all_box_sides(window) / 16
    zoom = 1 << states["octave"][:, None]
    sides = table[states["size"]] * zoom
    return np.hstack([centres_of(states) * zoom + 0.5 - sides / 2, sides])


@kernel
def clear_of(windows: NDArray[np.float64], boxes: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which windows are surely not the object. Anything may lie within a box to be ignored."""
    clear = np.ones(len(windows), np.bool_)
    for i in range(len(windows)):
        x, y, width, height = windows[i, 0], windows[i, 1], windows[i, 2], windows[i, 3]
        for j in range(len(boxes)):
            across = min(x + width, boxes[j, 0] + boxes[j, 2]) - max(x, boxes[j, 0])
            down = min(y + height, boxes[j, 1] + boxes[j, 3]) - max(y, boxes[j, 1])
            if across > 0 and down > 0:
                shared, area = across * down, width * height
                union = area + boxes[j, 2] * boxes[j, 3] - shared
                if shared > MOST_OVERLAP * union or (boxes[j, 4] and shared > 0.5 * area):
                    clear[i] = False
                    break
    return clear
