"""Gradient descent on the networks, in floating point."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from numpy.typing import NDArray

from cascadec_core.networks.layers import Layer, output_side, padding
from cascadec_trainer.networks.processor import Processor
from cascadec_trainer.networks.quantising import INPUT_SCALES, Weights

Loss = Callable[[jax.Array, Any], jax.Array]  # of a network's outputs and the batch

_LEAST_ACTIVE = 0.004  # the share of its places at which a living channel is above 0
_ADAM_SHARE = 0.25  # of the rate, for the biases and the last layer


class Descent:
    """One network's weights and its optimiser. A step runs on one thread, so it is repeatable."""

    def __init__(
        self,
        layers: Sequence[Layer],
        padded: bool,
        loss: Loss,
        first: Weights,
        decay: float,
    ) -> None:
        forward = partial(_forward, layers, padded)
        # Muon evens out a hidden layer's update over its directions, and so needs far fewer steps.
        optimiser = optax.contrib.muon(
            1.0, beta=0.9, weight_decay=decay, adam_learning_rate=_ADAM_SHARE, adam_b2=0.99
        )

        def objective(weights: Weights, batch: Any) -> jax.Array:
            return loss(forward(weights, _scaled(batch.inputs))[-1].transpose(3, 1, 2, 0), batch)

        def step(state: Any, rate: float, batch: Any) -> Any:
            weights, moments = state
            gradients = jax.grad(objective)(weights, batch)
            updates, moments = optimiser.update(gradients, moments, weights)
            return jax.tree.map(lambda old, new: old + rate * new, weights, updates), moments

        def measure(weights: Weights, batch: Any) -> list[jax.Array]:
            hidden = forward(weights, _scaled(batch.inputs))[:-1]
            return [
                jnp.stack([each.max(axis=(1, 2, 3)), (each > 0).mean(axis=(1, 2, 3))])
                for each in hidden
            ]

        processor = Processor()
        self._step, self._measure = processor.compiled(step), processor.compiled(measure)
        self._state = processor.compiled(lambda each: (each, optimiser.init(each)))(first)

    @property
    def weights(self) -> Weights:
        return jax.tree.map(np.asarray, self._state[0])

    @property
    def arrays(self) -> list[NDArray[Any]]:
        """All that a run needs to resume."""
        return [np.asarray(leaf) for leaf in jax.tree.leaves(self._state)]

    def resume(self, arrays: Sequence[NDArray[Any]]) -> None:
        self._state = jax.tree.unflatten(jax.tree.structure(self._state), arrays)

    def step(self, rate: float, batch: Any) -> None:
        self._state = self._step(self._state, np.float32(rate), batch)

    def peaks(self, batches: Iterable[Any]) -> list[NDArray[np.float32]]:
        """The greatest value of each hidden layer's channels."""
        return [each[:, 0].max(axis=0) for each in self._measured(batches)]

    def revive(self, rng: np.random.Generator, batches: Iterable[Any]) -> None:
        """Starts afresh each channel that has all but died, since these networks have so few."""
        weights = jax.tree.map(np.array, self._state[0])
        for index, each in enumerate(self._measured(batches)):
            (matrix, biases), (following, _) = weights[index : index + 2]
            dead = each[:, 1].mean(axis=0) < _LEAST_ACTIVE
            fresh = rng.normal(0, len(matrix) ** -0.5, matrix.shape)
            matrix[:, dead], biases[dead] = (fresh - fresh.mean(axis=0))[:, dead], 0
            following.reshape(-1, len(dead), following.shape[-1])[:, dead] = 0
        self._state = weights, self._state[1]

    def _measured(self, batches: Iterable[Any]) -> list[NDArray[np.float32]]:
        """For each hidden layer: [batch, (greatest value, share of values above 0), channel]."""
        each = [self._measure(self._state[0], batch) for batch in batches]
        return [np.array(layer) for layer in zip(*each, strict=True)]


def _scaled(inputs: jax.Array) -> jax.Array:
    return (inputs.astype(jnp.float32) - 128) * INPUT_SCALES[: inputs.shape[3]]


def _forward(
    layers: Sequence[Layer], padded: bool, weights: Weights, inputs: jax.Array
) -> list[jax.Array]:
    """Each layer's outputs, as [channel, row, column, example].

    With the examples last, a layer is whole runs copied and one product of matrices. XLA's own
    convolution takes over twice as long on so few channels.
    """
    values, outputs = inputs.transpose(3, 1, 2, 0), list[jax.Array]()
    for layer, (matrix, biases) in zip(layers, weights, strict=True):
        sizes, stride = (layer.rows, layer.columns), layer.stride
        pairs = list(zip(values.shape[1:3], sizes, strict=True))
        rows, columns = (output_side(*each, stride, padded) for each in pairs)
        values = jnp.pad(values, [(0, 0), *(_margins(*p, stride, padded) for p in pairs), (0, 0)])
        height, width = ((side - 1) * stride + 1 for side in (rows, columns))
        taps = jnp.concatenate(
            [
                values[:, y : y + height : stride, x : x + width : stride]
                for y, x in itertools.product(*map(range, sizes))
            ]
        )
        sums = jnp.matmul(matrix.reshape(layer.taps, -1).T, taps.reshape(layer.taps, -1))
        values = (sums + biases[:, None]).reshape(layer.outputs, rows, columns, -1)
        if len(outputs) < len(layers) - 1:
            values = jax.nn.relu(values)
        outputs.append(values)
    return outputs


def _margins(side: int, size: int, stride: int, padded: bool) -> tuple[int, int]:
    before = padding(size, stride) * padded
    return before, max(
        0, (output_side(side, size, stride, padded) - 1) * stride + size - before - side
    )
