"""A network's weights in floating point, and the integer layers that are made from them."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from cascadec_core.networks.layers import MAX_WEIGHT, ONE, Layer

Floats = NDArray[np.float32]
Weights = list[tuple[Floats, Floats]]  # each layer's [tap, output], and its biases

INPUT_SCALES = np.array([1 / 64] * 4 + [1 / 32] * 2, np.float32)  # of a block's channels, less 128

# Together these keep every sum within the model's limit.
_MOST_TOTAL_WEIGHT = 20_000
_MOST_BIAS = 1 << 21
_MOST_SHIFT = 20


def random_weights(rng: np.random.Generator, layers: Sequence[Layer], scores: slice) -> Weights:
    """He's initialisation. The outputs that are `scores` start low, since objects are rare."""
    weights = [
        (
            rng.normal(0, (2 / layer.taps) ** 0.5, (layer.taps, layer.outputs)),
            np.zeros(layer.outputs),
        )
        for layer in layers
    ]
    matrix, biases = weights[-1]
    biases[scores] = -2
    weights[-1] = 0.05 * matrix[None], biases  # the optimiser takes only 2 axes for a hidden layer
    return [(matrix.astype(np.float32), biases.astype(np.float32)) for matrix, biases in weights]


def quantised(
    layers: Sequence[Layer], weights: Weights, peaks: Sequence[Floats]
) -> tuple[Layer, ...]:
    """`peaks` are the greatest values of each hidden layer's channels.

    Each channel has a scale of its own, which the next layer's weights take in. So a shift is all
    that the device needs to bring a sum back to 8 bits.
    """
    scales, zero, made = INPUT_SCALES[: layers[0].inputs].astype(np.float64), 128, []
    for layer, (matrix, biases), peak in zip(layers, weights, [*peaks, None], strict=True):
        real = matrix.reshape(layer.taps, -1).T * np.tile(scales, layer.rows * layer.columns)
        sizes = np.abs(real)
        needs = (sizes.max(axis=1) / MAX_WEIGHT, sizes.sum(axis=1) / _MOST_TOTAL_WEIGHT)
        units = np.max([*needs, np.abs(biases) / _MOST_BIAS], axis=0).clip(1e-12, None)
        if peak is None:
            shifts = np.floor(np.log2(1 / ONE / units)).clip(0, _MOST_SHIFT).astype(np.int64)
            units = 1 / ONE / 2.0**shifts
        else:
            units = np.maximum(units, peak / 255 / 2.0**_MOST_SHIFT)
            shifts = np.ceil(np.log2(np.maximum(peak / 255 / units, 1))).astype(np.int64)
        whole = np.round(real / units[:, None]).clip(-MAX_WEIGHT, MAX_WEIGHT).astype(np.int64)
        offsets = np.round(biases / units).astype(np.int64) - zero * whole.sum(axis=1)
        made.append(
            replace(
                layer,
                weights=whole.astype(np.int8).tobytes(),
                biases=tuple((offsets + (1 << shifts >> 1)).tolist()),
                shifts=tuple(shifts.tolist()),
            )
        )
        scales, zero = units * 2.0**shifts, 0
    return tuple(made)
