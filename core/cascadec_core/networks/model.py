"""A model of two networks, and what makes one valid.

Both read the colour pyramid, whose pictures are made of blocks of 2x2 pixels.
"""

import math

from cascadec_core.model.geometry import octave_side
from cascadec_core.model.parts import AXES
from cascadec_core.model.validation import check_description
from cascadec_core.model.window import Part
from cascadec_core.networks.layers import Layer, check_layers, multiply_adds, padding, value_count
from cascadec_core.networks.patch_network import (
    BOX_OUTPUTS,
    MAX_PROPOSALS,
    MAX_SCORE,
    PatchNetwork,
    check_last_node,
)
from cascadec_core.steps.checking import require, within

MAX_LEVELS = 12
TOP_BLOCKS = 8  # the pyramid ends at a picture with no more on either side
FINEST_SIZE = 4  # pixels of the first octave; training shows the root objects so small
LEAST_PROPOSALS = 48
# These bound the time and the memory that a frame can take.
MAX_ROOT_MULTIPLY_ADDS, MAX_ROOT_VALUES = 1 << 15, 64  # for each block of an octave
_CELLS_A_PROPOSAL = 6


class Root(Part, frozen=True):
    """A dense network. It runs over each octave, and gives a box and a score for each cell.

    Its layers are padded with zeros. A cell proposes its box if the score reaches `threshold`,
    the box's size is one that this octave is for, and no better neighbour has a box like it.
    """

    layers: tuple[Layer, ...]
    first_octave: int
    last_octave: int
    side: int  # pixels of the octave, of the square that a cell's outputs adjust
    threshold: int
    # The sum of the outputs for width and height. The first octave has no least.
    least_stretch: int
    most_stretch: int
    overlap: int  # 256ths; a neighbour's box is alike from this intersection over union

    @property
    def cell(self) -> int:
        """The blocks from one cell to the next."""
        return math.prod(layer.stride for layer in self.layers)

    @property
    def least_blocks(self) -> int:
        """A picture with fewer on a side is not scanned, unless it is the first."""
        return self.side // 4

    @property
    def blocks_a_proposal(self) -> int:
        """So many blocks of the first octave add room for one more."""
        return _CELLS_A_PROPOSAL * self.cell**2

    def blocks_needed(self, row: int) -> int:
        """How many rows of blocks a row of cells depends on."""
        for layer in reversed(self.layers):
            row = row * layer.stride - padding(layer.rows, layer.stride) + layer.rows - 1
        return row + 1


class LastNode(PatchNetwork, frozen=True):
    """It waits for the rows of each proposal's patch, and may run again on its own box."""

    first_octave: int  # the finest that a patch is taken from
    kept_rows: int  # of blocks, in each octave; a patch that needs more comes from a higher one
    passes: int  # it runs again on its own box, up to so many times in all...
    settled: int  # ...until the box overlaps the one before by so many 256ths...
    retry: int  # ...or the proposal's score is below this


class NetworkModel(Part, frozen=True):
    """A box's score is the sum of the root's and the last node's. One below 0 is dropped."""

    colour: bool
    root: Root
    last_node: LastNode
    overlap: int  # 256ths; a box suppresses the worse ones that it overlaps by this much
    threshold: int = 0  # the least score of a reported box, by default
    labels: tuple[str, ...] = ("object",)
    angles: int = 0  # how many of yaw, pitch and roll it estimates
    landmarks: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    learned_from: bytes = b""

    @property
    def views(self) -> tuple[str, ...]:
        return ("any",)

    @property
    def axes(self) -> tuple[str, ...]:
        return AXES[: self.angles]

    @property
    def finds_objects(self) -> bool:
        return True

    @property
    def channels(self) -> int:
        return block_channels(self.colour)

    def level_count(self, width: int, height: int) -> int:
        level = self.root.first_octave
        while max(blocks_of(width, level), blocks_of(height, level)) > TOP_BLOCKS:
            level += 1
        return level + 1

    def octaves(self, width: int, height: int, min_size: int = 0, max_size: int = 0) -> list[int]:
        """Those that the root scans. It leaves out any that are far from the sizes asked for."""
        root, scanned = self.root, []
        for octave in range(root.first_octave, self.level_count(width, height)):
            side = root.side << octave
            fits = blocks_of(min(width, height), octave) >= root.least_blocks
            wanted = octave == root.first_octave or (fits and not 0 < 2 * max_size < side)
            if wanted and octave <= root.last_octave and min_size <= 6 * side:
                scanned.append(octave)
        return scanned

    def capacity(self, width: int, height: int) -> int:
        """The best so many of a frame's proposals are kept."""
        blocks = math.prod(blocks_of(side, self.root.first_octave) for side in (width, height))
        return min(LEAST_PROPOSALS + blocks // self.root.blocks_a_proposal, MAX_PROPOSALS)


def block_channels(colour: bool) -> int:
    """A block has its four pixels' luma and, in colour, one Cb and one Cr."""
    return 6 if colour else 4


def blocks_of(side: int, level: int) -> int:
    return octave_side(side, level + 1)


def validate_networks(model: NetworkModel) -> None:
    """Raises CascadecError, naming the first thing that is wrong."""
    check_description(model.threshold, model.labels, model.notes, model.learned_from)
    within("the overlap", model.overlap, 1, 256)
    _check_root(model.root, model.channels)
    node = model.last_node
    check_last_node(node, model.channels, len(model.labels), model.angles, model.landmarks)
    within("the last node's first octave", node.first_octave, 0, model.root.first_octave)
    within("the rows that are kept", node.kept_rows, TOP_BLOCKS, 128)
    within("the last node's passes", node.passes, 1, 4)
    within("the overlap that settles a box", node.settled, 1, 256)
    within("the score that earns another pass", node.retry, 0, MAX_SCORE)


def _check_root(root: Root, channels: int) -> None:
    check_layers(root.layers, channels, BOX_OUTPUTS + 1)
    first = root.layers[0]
    require(
        first.rows == first.columns == first.stride == 2,
        "the root's first layer does not take 2x2 blocks at a time",
    )
    within("the root's cell", root.cell, 2, 16)
    blocks, work = root.cell**2, multiply_adds(root.layers, root.cell, root.cell, padded=True)
    within("the root's work for a block", work // blocks, 0, MAX_ROOT_MULTIPLY_ADDS)
    values = value_count(root.layers, root.cell, padded=True)
    within("the number of the root's values for a block", values // blocks, 0, MAX_ROOT_VALUES)
    within("the root's first octave", root.first_octave, 0, MAX_LEVELS - 1)
    within("the root's last octave", root.last_octave, root.first_octave, MAX_LEVELS - 1)
    within("the root's side", root.side, 8, 128)
    within("the root's overlap", root.overlap, 1, 256)
    for limit in (root.threshold, root.least_stretch, root.most_stretch):
        within("a limit of the root's", limit, -MAX_SCORE, MAX_SCORE)
