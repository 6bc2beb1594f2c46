"""Learning in rounds. In each, the two networks take their steps side by side.

The last node learns from what the root proposed at the round's start, so it meets the root's own
mistakes. A round's result depends only on the state before it, which the checkpoint keeps.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from msgspec import Struct, structs

from cascadec_core.networks.layers import ONE
from cascadec_core.networks.model import BOX_OUTPUTS, NetworkModel
from cascadec_core.networks.reference import NetworkReference
from cascadec_trainer.networks import mining
from cascadec_trainer.networks.batches import node_batches, root_batches
from cascadec_trainer.networks.descent import Descent
from cascadec_trainer.networks.losses import node_loss, root_loss
from cascadec_trainer.networks.lot import Lot, divide
from cascadec_trainer.networks.quantising import quantised, random_weights
from cascadec_trainer.networks.setup import Setup
from cascadec_trainer.networks.validation import (
    SCORE_FLOOR,
    average_precision,
    judge_photos,
    root_threshold,
)

_ROUNDS = 10
_NODE_STEPS = 1.2  # for each of the root's
_RATE = 0.02
_WARM_UP = 50  # steps
_FALLING = 0.7  # of the steps, over which the rate falls to 0
_ROOT_DECAY, _NODE_DECAY = 0.03, 0.05
_PEAK_BATCHES = 12
_REVIVING = 0.7  # of the rounds, in which dead channels start afresh
_SOLVED = 0.995  # AP50 on the held-out photos
_PROPOSING = 0.1  # the root's probability, until validation chooses one


class State(Struct, frozen=True):
    """Between rounds."""

    model: NetworkModel
    done: int  # rounds
    rounds: int  # in all; fewer than planned once there is nothing left to learn
    mirror: bool | None  # None until the first round shows whether mirror images look alike
    upturn: bool = False


def learn(setup: Setup) -> State:
    skeleton, recipe, progress = setup.skeleton, setup.recipe, setup.context.progress
    rng = np.random.default_rng([recipe.seed, 0])
    scores = slice(BOX_OUTPUTS, BOX_OUTPUTS + len(skeleton.labels))
    root, node = (
        Descent(layers, padded, partial(loss, skeleton), random_weights(rng, layers, scores), decay)
        for layers, padded, loss, decay in (
            (skeleton.root.layers, True, root_loss, _ROOT_DECAY),
            (skeleton.last_node.layers, False, node_loss, _NODE_DECAY),
        )
    )
    planned = max(_ROUNDS, -(-recipe.networks.steps // 2000))
    state, name = State(skeleton, 0, planned, setup.mirror), setup.checkpoint.name_for("rounds")
    if saved := setup.checkpoint.load(name, State):
        state, arrays = saved
        for prefix, descent in (("root", root), ("node", node)):
            descent.resume([arrays[f"{prefix} {i}"] for i in range(len(descent.arrays))])
    lots = islice(divide(setup.photos.learned, recipe.seed), state.done, None)
    with progress.task("Learning", planned - state.done) as advance:
        while state.done < state.rounds:
            lot = Lot.of(setup.photos, next(lots), setup.emphasis)
            state = _Round(setup, state, planned, lot, root, node).run()
            del lot
            arrays = {f"root {i}": each for i, each in enumerate(root.arrays)}
            arrays |= {f"node {i}": each for i, each in enumerate(node.arrays)}
            setup.checkpoint.save(name, state, arrays)
            advance(1)
    return state


@dataclass(frozen=True)
class _Round:
    setup: Setup
    state: State
    planned: int
    lot: Lot
    root: Descent
    node: Descent

    def run(self) -> State:
        setup, state, workers = self.setup, self.state, self.setup.context.workers
        model, variety = (
            state.model,
            replace(setup.variety, mirror=bool(state.mirror), upturn=state.upturn),
        )
        for_mining, for_root, for_node, for_mirror = (
            np.random.default_rng([setup.recipe.seed, 2, state.done, use]) for use in range(4)
        )
        mined = mining.mine(for_mining, self.lot, model if state.done else None, variety, workers)
        steps = -(-setup.recipe.networks.steps // self.planned)
        tasks = (
            (self.root, root_batches(for_root, self.lot, model, variety), steps),
            (
                self.node,
                node_batches(for_node, self.lot, mined, model, variety),
                steps * _NODE_STEPS,
            ),
        )
        root_peaks, node_peaks = workers.tasks(lambda task: self._descend(*task), tasks)
        model = self._quantised(root_peaks, node_peaks)
        mirror, upturn = state.mirror, state.upturn
        if mirror is None:
            mirror, upturn = mining.find_symmetries(for_mirror, self.lot, model)
            upturn &= mirror and not (model.angles or model.landmarks)
        done, rounds = state.done + 1, state.rounds
        if rounds == self.planned and done + 2 < rounds and self._is_solved(model):
            rounds = done + 1
        return State(model, done, rounds, mirror, upturn)

    def _descend(self, descent: Descent, batches: Iterator[Any], count: float) -> list[Any]:
        """Returns the peaks of the hidden layers."""
        done, steps = self.state.done, math.ceil(count)
        if 0 < done < _REVIVING * self.state.rounds and self.state.rounds == self.planned:
            rng = np.random.default_rng([self.setup.recipe.seed, 4, done])
            descent.revive(rng, islice(batches, _PEAK_BATCHES))
        for step in range(steps):
            self.setup.context.workers.check()
            rate = min(1, (done * steps + step + 1) / _WARM_UP)
            rate *= min(1, (1 - (done + step / steps) / self.planned) / _FALLING)
            if self.state.rounds < self.planned:  # this round is the last
                rate *= 1 - step / steps
            descent.step(_RATE * rate, next(batches))
        return descent.peaks(islice(batches, _PEAK_BATCHES))

    def _quantised(self, root_peaks: list[Any], node_peaks: list[Any]) -> NetworkModel:
        model, weights = self.state.model, self.node.weights
        biases = weights[-1][1].copy()
        biases[BOX_OUTPUTS : BOX_OUTPUTS + len(model.labels)] += SCORE_FLOOR
        weights[-1] = weights[-1][0], biases
        root = structs.replace(
            model.root,
            layers=quantised(model.root.layers, self.root.weights, root_peaks),
            threshold=root_threshold(_PROPOSING),
        )
        layers = quantised(model.last_node.layers, weights, node_peaks)
        node = structs.replace(model.last_node, layers=layers, retry=ONE * (SCORE_FLOOR - 2))
        return structs.replace(model, root=root, last_node=node)

    def _is_solved(self, model: NetworkModel) -> bool:
        held = self.setup.photos.held[:64]
        if model.angles or model.landmarks:  # AP50 does not say how well these are learned
            return False
        if sum((photo.labels >= 0).sum() for photo in held) < 10:
            return False
        tried = judge_photos(NetworkReference(model), self.setup, held)
        return average_precision(model, tried) >= _SOLVED
