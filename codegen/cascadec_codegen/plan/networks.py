"""The plan of a model's networks: their weights as the kernels read them, and their buffers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cascadec_core.model.parts import Hybrid
from cascadec_core.networks.judging import WithLastNode
from cascadec_core.networks.layers import Layer, output_shapes, padding
from cascadec_core.networks.model import NetworkModel, block_channels
from cascadec_core.networks.patch_network import PatchNetwork

SPARE_WORDS = 6  # after weights and after taps, for kernels that work on whole vectors
_PLACES = 3  # that the kernels work on together


class LayerShape(NamedTuple):
    """The numbers of cc_layer."""

    pairs: int
    words: int
    lines: int
    run: int
    step: int
    last: int

    @property
    def output_bytes(self) -> int:
        return self.pairs * (4 if self.last else 2)


class PackedLayer(NamedTuple):
    table: list[int]
    shape: LayerShape


class Stage(NamedTuple):
    """The fields of cc_stage."""

    rows: int
    stride: int
    above: int
    halvings: int
    left: int
    margins: int
    bytes: int
    halo: int = 0


class NodeShape(NamedTuple):
    """The fields of cc_node_shape."""

    rows: int
    columns: int
    pitch: int
    row_step: int
    start: int


class Reader(NamedTuple):
    """A network that reads a patch."""

    network: PatchNetwork
    layers: list[PackedLayer]
    shapes: list[NodeShape]


@dataclass(frozen=True)
class NetworkPlan:
    root: list[PackedLayer]
    stages: list[Stage]
    readers: dict[str, Reader]  # by their names in the C, in the order in which they read a box
    node_words: int

    @property
    def layers(self) -> dict[str, list[PackedLayer]]:
        of_readers = {name: reader.layers for name, reader in self.readers.items()}
        return {"root": self.root, **of_readers} if self.root else of_readers

    @property
    def patch_blocks(self) -> int:
        return next(iter(self.readers.values())).network.blocks

    @property
    def zeros(self) -> Stage:
        """One whose lines, at half the picture's width, are as long as any that are padded."""
        padded = [stage for stage in self.stages[1:-1] if stage.rows > 1]
        wide = (-(-stage.bytes >> stage.halvings - 1) for stage in padded)
        size = -(-max(wide, default=4) // 4) * 4
        margins = (-(-(stage.margins + 1) * stage.bytes // size) for stage in padded)
        return self.stages[0]._replace(margins=max(margins, default=0), bytes=size)

    @property
    def tap_pitch(self) -> int:
        """Words for a place of any layer that has places enough to take them together."""
        layers = [
            layer
            for reader in self.readers.values()
            for layer, shape in zip(reader.layers, reader.shapes, strict=True)
            if shape.rows * shape.columns >= _PLACES
        ]
        return max((each.shape.words for each in (*self.root, *layers)), default=0) + SPARE_WORDS

    @property
    def most_words(self) -> int:
        return max(each.shape.words for some in self.layers.values() for each in some)

    @property
    def tap_words(self) -> int:
        """Plain C takes a word for each tap, and a patch two for each of its columns."""
        alone = max(self.most_words + SPARE_WORDS, 2 * self.most_words)
        return max(_PLACES * self.tap_pitch, alone, 4 * self.patch_blocks)


def plan_networks(model: WithLastNode) -> NetworkPlan:
    """A hybrid has no root here."""
    dense = model.root.layers if isinstance(model, NetworkModel) else ()
    root = _all_packed(dense)
    stages, halvings = [], 0
    for layer in dense:
        above, left = (padding(size, layer.stride) for size in (layer.rows, layer.columns))
        stages.append(
            Stage(layer.rows, layer.stride, above, halvings, left, layer.columns - 1, layer.inputs)
        )
        halvings += layer.stride - 1
    if root:  # proposing reads 3x3 cells
        stages.append(Stage(3, 1, 1, halvings, 0, 0, root[-1].shape.output_bytes))

    for index in reversed(range(len(stages) - 1)):
        reader = stages[index + 1]
        reach = max(reader.above, reader.rows - 1 - reader.above) << reader.halvings + 1
        stages[index] = stages[index]._replace(halo=reader.halo + reach)

    networks = {"screen": model.screen.network} if isinstance(model, Hybrid) else {}
    networks["node"], channels = model.last_node, block_channels(model.colour)
    packed = {name: _all_packed(each.layers) for name, each in networks.items()}
    sizes = {name: _sizes(networks[name], packed[name], channels) for name in networks}
    words = -(-max(sum(pair) for each in sizes.values() for pair in pairwise(each)) // 4)
    readers = {
        name: Reader(each, packed[name], _shapes(each, sizes[name], channels, words))
        for name, each in networks.items()
    }
    return NetworkPlan(root, stages, readers, words)


def _sizes(network: PatchNetwork, packed: list[PackedLayer], channels: int) -> list[int]:
    """Bytes of the patch, and of each layer's output."""
    sides = output_shapes(network.layers, network.blocks, network.blocks, padded=False)
    outputs = (
        math.prod(s) * each.shape.output_bytes for s, each in zip(sides, packed, strict=True)
    )
    return [network.blocks**2 * channels, *outputs]


def _shapes(network: PatchNetwork, sizes: list[int], channels: int, words: int) -> list[NodeShape]:
    sides = output_shapes(network.layers, network.blocks, network.blocks, padded=False)
    pitch, lines, shapes = 2 * network.blocks, channels // 2, []  # bytes of a line; lines of a row
    for index, (layer, (rows, columns)) in enumerate(zip(network.layers, sides, strict=True)):
        start = 0 if index % 2 else 4 * words - sizes[index + 1]
        shapes.append(NodeShape(rows, columns, pitch, layer.stride * lines * pitch, start))
        pitch, lines = columns * layer.outputs, 1
    return shapes


def _all_packed(layers: Sequence[Layer]) -> list[PackedLayer]:
    return [
        _packed(each, index == 0, index == len(layers) - 1) for index, each in enumerate(layers)
    ]


def _packed(layer: Layer, on_blocks: bool, last: bool) -> PackedLayer:
    """As last_node/records.h describes. A row of blocks is a line for each two channels."""
    kernels, channels = layer.kernels.astype(np.int64), layer.inputs
    if on_blocks:
        kernels, channels = kernels.reshape(*kernels.shape[:3], -1, 2).swapaxes(2, 3), 2
    spare = (0, layer.outputs % 2)
    weights = np.pad(kernels.reshape(layer.outputs, -1), (spare, (0, 0)))
    biases, shifts = np.pad(layer.biases, spare), np.pad(layer.shifts, spare)
    halves = (weights[::2] + 256 * weights[1::2] & 0xFFFF).reshape(len(weights) // 2, -1, 2, 2)
    pairs = [
        biases[::2],
        biases[::2] + 256 * biases[1::2],
        (halves[:, :, 0] | halves[:, :, 1] << 16).reshape(len(halves), -1),
        shifts[::2] | shifts[1::2] + 8 << 8,
    ]
    table = np.column_stack(pairs).astype(np.uint32)  # wrapped, as the sums are
    run = layer.columns * channels
    shape = LayerShape(
        len(table), layer.taps // 2, layer.taps // run, run, layer.stride * channels, int(last)
    )
    return PackedLayer([*table.ravel().tolist(), *[0] * (SPARE_WORDS - 1)], shape)
