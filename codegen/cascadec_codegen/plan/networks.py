"""The plan of a model of networks: its weights as the kernels read them, and its buffers."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cascadec_core.networks.layers import Layer, padding
from cascadec_core.networks.model import NetworkModel, output_shapes

_TAPS_AT_A_TIME = 8
_PLACES = 3  # that the kernels work on together


class LayerShape(NamedTuple):
    """The numbers of cc_layer."""

    pairs: int
    taps: int
    lines: int
    run: int
    step: int
    last: int

    @property
    def output_bytes(self) -> int:
        return self.pairs * (4 if self.last else 2)


class PackedLayer(NamedTuple):
    weights: list[int]
    biases: list[int]
    shifts: list[int]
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


class NodeShape(NamedTuple):
    """The fields of cc_node_shape."""

    rows: int
    columns: int
    pitch: int
    row_step: int


@dataclass(frozen=True)
class NetworkPlan:
    root: list[PackedLayer]
    node: list[PackedLayer]
    stages: list[Stage]
    node_shapes: list[NodeShape]
    patch_blocks: int
    patch_bytes: int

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
        """The most taps of a layer that has places enough to take them together."""
        sizes = (shape.rows * shape.columns for shape in self.node_shapes)
        layers = [layer for layer, size in zip(self.node, sizes, strict=True) if size >= _PLACES]
        return max(layer.shape.taps for layer in (*self.root, *layers))

    @property
    def tap_words(self) -> int:
        """The same memory holds the places of a patch's columns."""
        taps = max(_PLACES * self.tap_pitch, *(layer.shape.taps for layer in self.node))
        return max(taps // 2, 2 * self.patch_blocks)

    @property
    def node_words(self) -> int:
        outputs = (
            shape.rows * shape.columns * layer.shape.output_bytes
            for shape, layer in zip(self.node_shapes, self.node, strict=True)
        )
        return -(-max(self.patch_bytes, *outputs) // 4)


def plan_networks(model: NetworkModel) -> NetworkPlan:
    root, node = (
        [_packed(layer, index == 0, index == len(layers) - 1) for index, layer in enumerate(layers)]
        for layers in (model.root.layers, model.last_node.layers)
    )
    stages, halvings = [], 0
    for layer in model.root.layers:
        above, left = (padding(size, layer.stride) for size in (layer.rows, layer.columns))
        stages.append(
            Stage(layer.rows, layer.stride, above, halvings, left, layer.columns - 1, layer.inputs)
        )
        halvings += layer.stride - 1
    stages.append(
        Stage(3, 1, 1, halvings, 0, 0, root[-1].shape.output_bytes)
    )  # a cell's neighbours

    blocks, shapes = model.last_node.blocks, []
    pitch, lines = 2 * blocks, model.channels // 2  # bytes of a line, and lines of a row
    sizes = output_shapes(model.last_node.layers, blocks, blocks, padded=False)
    for layer, (rows, columns) in zip(model.last_node.layers, sizes, strict=True):
        shapes.append(NodeShape(rows, columns, pitch, layer.stride * lines * pitch))
        pitch, lines = columns * layer.outputs, 1
    return NetworkPlan(root, node, stages, shapes, blocks, blocks**2 * model.channels)


def _packed(layer: Layer, on_blocks: bool, last: bool) -> PackedLayer:
    """As networks/records.h describes. A row of blocks is a line for each two channels."""
    kernels, channels = layer.kernels.astype(np.int64), layer.inputs
    if on_blocks:
        kernels, channels = kernels.reshape(*kernels.shape[:3], -1, 2).swapaxes(2, 3), 2
    taps = math.ceil(layer.taps / _TAPS_AT_A_TIME) * _TAPS_AT_A_TIME
    spare = (0, layer.outputs % 2)
    weights = np.pad(kernels.reshape(layer.outputs, -1), (spare, (0, taps - layer.taps)))
    weights = weights.reshape(len(weights), -1, 4)[..., [0, 2, 1, 3]]
    biases, shifts = np.pad(layer.biases, spare), np.pad(layer.shifts, spare)
    biases[1::2] = (biases[::2] + 256 * biases[1::2]).astype(np.int32)  # wrapped, as the sums are
    shifts[1::2] += 8
    run = layer.columns * channels
    shape = LayerShape(
        len(biases) // 2, taps, layer.taps // run, run, layer.stride * channels, int(last)
    )
    packed = (weights[::2] + 256 * weights[1::2]).ravel()
    return PackedLayer(packed.tolist(), biases.tolist(), shifts.tolist(), shape)
