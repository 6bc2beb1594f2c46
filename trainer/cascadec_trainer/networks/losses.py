"""What each network is asked to get right. A score is to say how well its box fits an object."""

import jax
import jax.numpy as jnp
import numpy as np
import optax

from cascadec_core.networks.extents import DOUBLING, SIDE
from cascadec_core.networks.layers import ONE
from cascadec_core.networks.model import NetworkModel
from cascadec_core.networks.patch_network import BOX_OUTPUTS
from cascadec_trainer.networks.batches import CELLS, RootBatch
from cascadec_trainer.networks.cutting import Array
from cascadec_trainer.networks.design import SMALLEST
from cascadec_trainer.networks.examples import NodeBatch

_MOVE, _STRETCH = ONE / SIDE, np.log(2) * ONE / DOUBLING  # for an output of 1


def root_loss(model: NetworkModel, outputs: jax.Array, batch: RootBatch) -> jax.Array:
    """Cells near an object's centre learn its box. The score has a quality focal loss."""
    root, outputs = model.root, outputs.reshape(len(outputs), CELLS * CELLS, -1)
    cell = 2 * root.cell
    line = (np.arange(CELLS, dtype=np.float32) - (CELLS - 1) / 2) * cell
    grid = np.stack(np.meshgrid(line, line), axis=-1).reshape(-1, 2)
    extents, ignored = batch.extents[:, None], batch.ignored[:, None]
    apart = jnp.abs(grid[:, None] - extents[..., :2])
    distances = (apart / jnp.maximum(0.25 * extents[..., 2:], 0.75 * cell)).max(axis=3)
    distances = jnp.where(ignored, jnp.inf, distances)
    target = jnp.take_along_axis(batch.extents, distances.argmin(axis=2)[..., None], axis=1)
    distance, size = distances.min(axis=2).clip(0, 1), jnp.sqrt(target[..., 2] * target[..., 3])
    positive = (distance < 1) & (size > batch.least[:, None]) & (size < 2.6 * SMALLEST)
    excused = (distance < 1) & (size < 3.4 * SMALLEST)
    excused |= ((apart < extents[..., 2:] / 2 + cell / 2).all(axis=3) & ignored).any(axis=2)

    centres = grid + outputs[..., :2] * _MOVE * root.side
    stretches = outputs[..., 2:4] * _STRETCH
    overlap = _overlap(centres, root.side * jnp.exp(stretches.clip(-4, 3)), target)
    quality = positive * (0.3 + 0.7 * overlap) * (1 - 0.3 * distance**2)
    logits = outputs[..., BOX_OUTPUTS]
    focus = (jax.nn.sigmoid(logits) - quality) ** 2 * (positive | ~excused)
    scoring = 3 * focus * optax.sigmoid_binary_cross_entropy(logits, quality)
    placing = jnp.abs(centres - target[..., :2]) / jnp.maximum(target[..., 2:], cell)
    placing += 0.5 * jnp.abs(stretches - jnp.log(target[..., 2:] / root.side))
    return (scoring.sum() + jnp.where(positive, placing.sum(axis=2), 0).sum()) / (
        positive.sum() + 8
    )


def node_loss(
    labels: int, details_weight: float, outputs: jax.Array, batch: NodeBatch
) -> jax.Array:
    outputs = outputs[:, 0, 0]
    centres, stretches = outputs[:, :2] * _MOVE, outputs[:, 2:4] * _STRETCH
    logits, details = jnp.split(outputs[:, BOX_OUTPUTS:], [labels], axis=1)
    near, close = batch.overlaps > 0.3, batch.overlaps > 0.4
    overlap = _overlap(centres, jnp.exp(stretches.clip(-4, 3)), batch.extents)
    quality = near * ((overlap - 0.3) / 0.4).clip(0, 1)
    chosen = jax.nn.one_hot(batch.labels, labels)
    loss = optax.sigmoid_binary_cross_entropy(logits, chosen * quality[:, None]).sum(axis=1)
    loss += near * 2 * jnp.abs(centres - batch.extents[:, :2]).sum(axis=1)
    loss += near * jnp.abs(stretches - jnp.log(batch.extents[:, 2:])).sum(axis=1)
    if labels > 1:
        loss += 0.5 * close * optax.softmax_cross_entropy(logits, optax.smooth_labels(chosen, 0.05))
    if details.shape[1]:
        errors = jnp.abs(details - jnp.nan_to_num(batch.details)) * ~jnp.isnan(batch.details)
        loss += details_weight * close * errors.sum(axis=1) / np.sqrt(details.shape[1])
    return (loss * batch.weights).mean()


def _overlap(centres: jax.Array, sides: jax.Array, target: jax.Array | Array) -> jax.Array:
    """The intersection over the union, as a constant."""
    shared = (sides + target[..., 2:]) / 2 - jnp.abs(centres - target[..., :2])
    both = jnp.clip(shared, 0, jnp.minimum(sides, target[..., 2:])).prod(axis=-1)
    union = sides.prod(axis=-1) + target[..., 2:].prod(axis=-1) - both
    return jax.lax.stop_gradient(both / union)
