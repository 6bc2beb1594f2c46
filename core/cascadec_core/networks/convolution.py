"""Running a network's layers.

The products are summed as 32-bit floats, in any order. That is exact, since a valid layer keeps
every partial sum under 2 ** 24.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cascadec_core.jitable import index
from cascadec_core.kernels import lean_kernel
from cascadec_core.networks.layers import Layer, output_side, padding

Tensors = NDArray[np.int16]  # [example, row, column, channel]
Floats = NDArray[np.float32]

_PRODUCTS = 1 << 18  # at a time; so few stay in the cache, and on one thread


class Network:
    def __init__(self, layers: Sequence[Layer], padded: bool) -> None:
        self._padded = padded
        self._layers = [
            (
                layer,
                np.ascontiguousarray(layer.kernels.reshape(layer.outputs, -1).T, np.float32),
                np.array([layer.biases, layer.shifts], np.int32),
            )
            for layer in layers
        ]

    def activations(self, inputs: NDArray[np.uint8]) -> list[Tensors]:
        """The outputs of each layer."""
        tensors = [inputs.astype(np.int16, order="C")]
        for number, (layer, weights, (biases, shifts)) in enumerate(self._layers):
            count, *sides = tensors[-1].shape[:3]
            sizes, stride = (layer.rows, layer.columns), layer.stride
            height, width = (
                output_side(side, size, stride, self._padded)
                for side, size in zip(sides, sizes, strict=True)
            )
            top, left = (padding(size, stride) * self._padded for size in sizes)
            least, most = (-32768, 32767) if number == len(self._layers) - 1 else (0, 255)
            lines = tensors[-1].reshape(count, sides[0], sides[1] * layer.inputs)
            shape = np.array([height, width, layer.rows, stride, top, left, layer.inputs])
            out = np.empty((count * height * width, layer.outputs), np.int16)
            some = max(16, _PRODUCTS // weights.size)
            taps = np.empty((min(some, len(out)), layer.taps), np.float32)
            for start in range(0, len(out), some):
                _gather(lines, shape, start, taps[: len(out) - start])
                _finish(
                    taps[: len(out) - start] @ weights, biases, shifts, least, most, out[start:]
                )
            tensors.append(out.reshape(count, height, width, layer.outputs))
        return tensors[1:]


@lean_kernel
def _gather(lines: Tensors, shape: NDArray[np.int64], start: int, out: Floats) -> None:
    """The taps of each place from `start` on. `lines` is [example, row, column and channel]."""
    height, width, rows, stride, top = shape[0], shape[1], shape[2], shape[3], shape[4]
    left, channels, run = shape[5], shape[6], out.shape[1] // rows
    example, y, x = start // (height * width), start // width % height, start % width
    for place in range(len(out)):
        taps, first = out[place], (x * stride - left) * channels
        for row in range(rows):
            v = y * stride - top + row
            begin, end = max(0, -first), min(run, lines.shape[2] - first)
            if not 0 <= v < lines.shape[1]:
                v = begin = end = 0
            if end - begin < run:
                for tap in range(run):
                    taps[index(row * run + tap)] = 0
            line, into = lines[example, v, first + begin :], taps[row * run + begin :]
            for tap in range(end - begin):
                into[tap] = line[tap]
        x += 1
        if x == width:
            x, y = 0, y + 1
            if y == height:
                y, example = 0, example + 1


@lean_kernel
def _finish(
    sums: Floats,
    biases: NDArray[np.int32],
    shifts: NDArray[np.int32],
    least: int,
    most: int,
    out: Tensors,
) -> None:
    for place in range(len(sums)):
        for output in range(len(biases)):
            total = np.int32(np.int32(sums[place, output]) + biases[output]) >> shifts[output]
            out[place, output] = min(max(total, least), most)
