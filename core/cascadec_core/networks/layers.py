"""A network's layer: a convolution with 8-bit weights and 32-bit sums."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from cascadec_core.model.window import Part
from cascadec_core.steps.checking import require, within

MAX_LAYERS = 12
MAX_CHANNELS = 256
MAX_OUTPUTS = 512  # of a last layer
MAX_TAPS = 2048
MAX_SHIFT = 23
MAX_SUM = (1 << 23) - 1  # so that the C can carry two sums in one 32-bit word
MAX_WEIGHT = 127
ONE = 256  # in a last layer's outputs


class Layer(Part, frozen=True):
    """Each output is (bias + the sum of weight times input) >> shift, rounded down.

    A hidden layer clamps it to 0..255. A network's last layer clamps it to 16 bits.
    """

    rows: int
    columns: int
    stride: int
    weights: bytes  # int8 [output, row, column, input]
    biases: tuple[int, ...]
    shifts: tuple[int, ...]

    @property
    def outputs(self) -> int:
        return len(self.biases)

    @property
    def taps(self) -> int:
        """The inputs that one output reads."""
        return len(self.weights) // self.outputs

    @property
    def inputs(self) -> int:
        return self.taps // (self.rows * self.columns)

    @property
    def kernels(self) -> NDArray[np.int8]:
        shape = (self.outputs, self.rows, self.columns, self.inputs)
        return np.frombuffer(self.weights, np.int8).reshape(shape)


def padding(size: int, stride: int) -> int:
    """The zeros above and to the left of a padded layer's input. Below and right are as needed."""
    return (size - stride + 1) // 2


def output_side(side: int, size: int, stride: int, padded: bool) -> int:
    return -(-side // stride) if padded else (side - size) // stride + 1


def output_shapes(
    layers: tuple[Layer, ...], height: int, width: int, padded: bool
) -> Iterator[tuple[int, int]]:
    for layer in layers:
        height = output_side(height, layer.rows, layer.stride, padded)
        width = output_side(width, layer.columns, layer.stride, padded)
        yield height, width


def multiply_adds(layers: tuple[Layer, ...], height: int, width: int, padded: bool) -> int:
    shapes = output_shapes(layers, height, width, padded)
    return sum(math.prod(s) * len(layer.weights) for s, layer in zip(shapes, layers, strict=True))


def value_count(layers: tuple[Layer, ...], side: int, padded: bool) -> int:
    """The outputs of all the layers, for a square of blocks."""
    shapes = output_shapes(layers, side, side, padded)
    return sum(math.prod(s) * layer.outputs for s, layer in zip(shapes, layers, strict=True))


def greatest_sums(weights: NDArray[np.integer], biases: Sequence[int]) -> NDArray[np.int64]:
    """For `weights` [output, tap]: the farthest from 0 that any inputs can take each sum."""
    wide = weights.astype(np.int64)
    highest, lowest = (255 * wide.clip(*part).sum(axis=1) for part in ((0, None), (None, 0)))
    return np.maximum(np.add(biases, highest), -np.add(biases, lowest))


def check_layers(layers: Sequence[Layer], inputs: int, outputs: int) -> None:
    """That each layer fits the one before it, and that no input can overflow a sum."""
    within("the number of layers", len(layers), 2, MAX_LAYERS)
    for index, layer in enumerate(layers):
        if index == len(layers) - 1:
            within("the number of a network's outputs", layer.outputs, outputs, outputs)
        else:
            within("the number of a layer's outputs", layer.outputs, 4, MAX_CHANNELS)
            require(layer.outputs % 4 == 0, "a hidden layer's outputs are not a multiple of 4")
        within("a layer's stride", layer.stride, 1, 2)
        for size in (layer.rows, layer.columns):
            within("a layer's size", size, layer.stride, 7)
        taps = layer.rows * layer.columns * inputs
        within("the number of a layer's taps", taps, 1, MAX_TAPS)
        require(
            len(layer.weights) == taps * layer.outputs and len(layer.shifts) == layer.outputs,
            "a layer does not fit the one before it",
        )
        for bias, shift in zip(layer.biases, layer.shifts, strict=True):
            within("a layer's bias", bias, -MAX_SUM, MAX_SUM)
            within("a layer's shift", shift, 0, MAX_SHIFT)
        weights = layer.kernels.reshape(layer.outputs, -1)
        within("a layer's least weight", int(weights.min()), -MAX_WEIGHT, MAX_WEIGHT)
        most = int(greatest_sums(weights, layer.biases).max())
        within("a layer's greatest sum", most, 0, MAX_SUM)
        inputs = layer.outputs
