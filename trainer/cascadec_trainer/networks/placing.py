"""Where the device would read the patch of a box, for each kind of root."""

from typing import NamedTuple

import numpy as np

from cascadec_core.limits import MAX_SIDE
from cascadec_core.model.geometry import box_sides
from cascadec_core.model.parts import Hybrid
from cascadec_core.networks.extents import FRACTION_BITS
from cascadec_core.networks.judging import WithLastNode
from cascadec_core.networks.model import FINEST_SIZE, MAX_LEVELS, NetworkModel
from cascadec_core.networks.patch_network import PatchNetwork, steps_of
from cascadec_core.networks.patches import plan_patches
from cascadec_trainer.networks.design import SMALLEST
from cascadec_trainer.networks.lot import Floats, Indices


class Places(NamedTuple):
    boxes: Floats  # as the root could propose them
    levels: Indices
    steps: Floats  # [box, (across, down)]: from one sample to the next, in pixels of the photo


def place_patches(
    rng: np.random.Generator,
    boxes: Floats,
    model: WithLastNode,
    reader: PatchNetwork,
    shrinks: Floats | float = 0,
) -> Places:
    """Each is as if its photo were smaller by up to `shrinks` octaves."""
    if isinstance(model, Hybrid):
        return _as_windows(rng, boxes, model, reader)
    return _as_cells(rng, boxes, model, shrinks)


def sizes_of(extents: Floats) -> Floats:
    return np.sqrt(extents[:, 2] * extents[:, 3])


def _as_cells(
    rng: np.random.Generator, boxes: Floats, model: NetworkModel, most: Floats | float
) -> Places:
    node, root = model.last_node, model.root
    spare = np.log2(sizes_of(boxes) / (FINEST_SIZE << root.first_octave))
    shrinks = np.round(np.minimum(most, spare).clip(0, None)).astype(np.int64)
    seen = boxes / 2.0 ** shrinks[:, None]
    whole = np.maximum(np.round(seen * (1 << FRACTION_BITS)), 1).astype(np.int64)
    # As if the root had proposed each box, in the octave that is for its size.
    octaves = np.floor(np.log2(sizes_of(seen) / SMALLEST) + rng.uniform(-0.4, 0.4, len(boxes)))
    lag = root.blocks_needed(1) - root.cell // 2
    known = seen[:, 1] + lag * 2 ** (octaves.clip(root.first_octave, None) + 1)
    levels, _ = plan_patches(
        node, whole, known.clip(0, MAX_SIDE).astype(np.int64), MAX_SIDE, MAX_LEVELS
    )
    steps = steps_of(node, whole, levels) * 2.0 ** (levels + shrinks - 8)[:, None]
    return Places(boxes, levels + shrinks, steps)


def _as_windows(
    rng: np.random.Generator, boxes: Floats, model: Hybrid, reader: PatchNetwork
) -> Places:
    """A window has one shape, and lies in any octave that has its size."""
    least, most = (np.array(box_sides(model.window, size)) / 16 for size in (0, -1))
    low, high = (np.sqrt(each.prod()) for each in (least, most))
    sizes = np.maximum(sizes_of(boxes), 0.9 * low * 2**model.first_octave)
    finest = np.ceil(np.log2(sizes / (1.05 * high))).clip(model.first_octave, None)
    coarser = (sizes / 2 ** (finest + 1) >= 0.95 * low) & (rng.random(len(sizes)) < 0.6)
    sides = sizes[:, None] * least / low
    steps = sides * reader.context / (512 * reader.blocks)
    return Places(np.hstack([boxes[:, :2], sides]), (finest + coarser).astype(np.int64), steps)
