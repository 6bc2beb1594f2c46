"""Running a network's layers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cascadec_core.kernels import kernel
from cascadec_core.networks.layers import Layer, output_side, padding

Tensors = NDArray[np.int16]  # [example, row, column, channel]


class Network:
    def __init__(self, layers: Sequence[Layer], padded: bool) -> None:
        self._padded = padded
        self._layers = [
            (layer, layer.kernels.astype(np.int16), np.array([layer.biases, layer.shifts]))
            for layer in layers
        ]

    def activations(self, inputs: NDArray[np.uint8]) -> list[Tensors]:
        """The outputs of each layer."""
        tensors = [inputs.astype(np.int16)]
        for index, (layer, kernels, (biases, shifts)) in enumerate(self._layers):
            count, *sides = tensors[-1].shape[:3]
            sizes, stride = (layer.rows, layer.columns), layer.stride
            height, width = (
                output_side(side, size, stride, self._padded)
                for side, size in zip(sides, sizes, strict=True)
            )
            top, left = (padding(size, stride) * self._padded for size in sizes)
            least, most = (-32768, 32767) if index == len(self._layers) - 1 else (0, 255)
            out = np.empty((count, height, width, layer.outputs), np.int16)
            _convolve(tensors[-1], kernels, biases, shifts, stride, top, left, least, most, out)
            tensors.append(out)
        return tensors[1:]


@kernel
def _convolve(
    inputs: Tensors,
    kernels: Tensors,
    biases: NDArray[np.int64],
    shifts: NDArray[np.int64],
    stride: int,
    top: int,
    left: int,
    least: int,
    most: int,
    out: Tensors,
) -> None:
    height, width, channels = inputs.shape[1:]
    window = np.empty(kernels.shape[1:], np.int16)
    taps, weights = window.reshape(-1), kernels.reshape(len(kernels), -1)
    for example, y, x in np.ndindex(out.shape[:3]):
        for row, column in np.ndindex(window.shape[:2]):
            v, u = y * stride - top + row, x * stride - left + column
            if 0 <= v < height and 0 <= u < width:
                for channel in range(channels):
                    window[row, column, channel] = inputs[example, v, u, channel]
            else:
                window[row, column] = 0
        for output in range(len(weights)):
            total = np.int32(biases[output])
            for tap in range(len(taps)):
                total = np.int32(total + weights[output, tap] * taps[tap])
            out[example, y, x, output] = min(max(total >> shifts[output], least), most)
