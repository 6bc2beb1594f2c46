"""The network that a last node or a screen is, and what makes one valid."""

import numpy as np
from numpy.typing import NDArray

from cascadec_core.model.window import Part
from cascadec_core.networks.layers import (
    MAX_OUTPUTS,
    Layer,
    check_layers,
    multiply_adds,
    output_shapes,
    value_count,
)
from cascadec_core.steps.checking import require, within

LUMAS = 4  # in a block of 2x2 pixels
BOX_OUTPUTS = 4  # each network's first: they move a box in x and y, and stretch its sides
SCREEN_OUTPUTS = BOX_OUTPUTS + 2  # a score and a roll
ANGLE_UNIT = 12  # hundredths of a degree for each step of an output
MAX_LANDMARKS = 64
MAX_PROPOSALS = 4096  # that a scan has room for
MAX_SCORE = (1 << 15) - 1
MAX_NODE_MULTIPLY_ADDS, MAX_NODE_VALUES = 1 << 22, 1 << 15  # for each pass


class PatchNetwork(Part, frozen=True):
    """A network that reads a patch round a proposal, and says what is there.

    Its outputs adjust the box. In a last node, then come a score for each label, the angles, and x
    and y of each landmark. Its layers are not padded, and end in a single cell.
    """

    layers: tuple[Layer, ...]
    blocks: int  # of 2x2 samples, on each side of the patch
    context: int  # 256ths of the box's sides that the patch covers
    contrast_floor: int  # grey levels, as `patches.normalise` takes it; 0 leaves a patch as it is

    @property
    def multiply_adds(self) -> int:
        return multiply_adds(self.layers, self.blocks, self.blocks, padded=False)


def check_last_node(
    node: PatchNetwork, channels: int, labels: int, angles: int, landmarks: tuple[str, ...]
) -> None:
    require(angles in (0, 2, 3), "the number of angles is not 0, 2 or 3")
    within("the number of landmarks", len(landmarks), 0, MAX_LANDMARKS)
    for name in landmarks:
        within("the length of a landmark's name", len(name), 1, 256)
    require(len(set(landmarks)) == len(landmarks), "two landmarks have one name")
    outputs = BOX_OUTPUTS + labels + angles + 2 * len(landmarks)
    within("the number of outputs", outputs, 0, MAX_OUTPUTS)
    check_patch_network(node, channels, outputs)


def check_patch_network(node: PatchNetwork, channels: int, outputs: int) -> None:
    check_layers(node.layers, channels, outputs)
    within("the blocks of a patch", node.blocks, 2, 32)
    require(node.layers[0].columns % 2 == 0, "a patch's first layer has an odd width")
    shapes = list(output_shapes(node.layers, node.blocks, node.blocks, padded=False))
    require(
        min(map(min, shapes)) == 1 and shapes[-1] == (1, 1), "the last node does not end in a cell"
    )
    within("the last node's work", node.multiply_adds, 0, MAX_NODE_MULTIPLY_ADDS)
    values = value_count(node.layers, node.blocks, padded=False)
    within("the number of the last node's values", values, 0, MAX_NODE_VALUES)
    within("the patch's context", node.context, 128, 512)
    within("the patch's floor of contrast", node.contrast_floor, 0, 255)


def steps_of(
    node: PatchNetwork, extents: NDArray[np.int64], levels: NDArray[np.int64]
) -> NDArray[np.int64]:
    """[box, (across, down)]: from one sample to the next, in 256ths of a pixel of the level."""
    return (extents[:, 2:] * node.context >> 4 >> levels[:, None]) // (2 * node.blocks)
