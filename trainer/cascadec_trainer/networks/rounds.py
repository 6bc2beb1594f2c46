"""Learning in rounds. In each, a model's networks take their steps side by side.

The last node learns from what the root proposed at the round's start, so it meets the root's own
mistakes. A round's result depends only on the state before it, which the checkpoint keeps.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, cast

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from cascadec_core.model.file import from_bytes, to_bytes
from cascadec_core.model.parts import Hybrid
from cascadec_core.networks.judging import WithLastNode
from cascadec_core.networks.layers import ONE
from cascadec_core.networks.patch_network import BOX_OUTPUTS
from cascadec_trainer.networks import mining
from cascadec_trainer.networks.batches import Mined, Variety, node_batches, root_batches
from cascadec_trainer.networks.descent import Descent
from cascadec_trainer.networks.examples import screen_examples
from cascadec_trainer.networks.losses import node_loss, root_loss
from cascadec_trainer.networks.lot import Lot, divide, lot_count
from cascadec_trainer.networks.quantising import quantised, random_weights
from cascadec_trainer.networks.setup import Setup
from cascadec_trainer.networks.validation import (
    SCORE_FLOOR,
    average_precision,
    judge_photos,
    root_threshold,
)

_ROUNDS = 10  # at least
_STEPS_A_ROUND = 3000  # at most
_NODE_STEPS = 1.2  # for each of the root's
_RATE = 0.02
_WARM_UP = 50  # steps
_FALLING = 0.7  # of the steps, over which the rate falls to 0
_ROOT_DECAY, _NODE_DECAY, _SCREEN_DECAY = 0.03, 0.05, 0.02
_TILT_WEIGHT = 0.7  # in a screen's loss
_PEAK_BATCHES = 12
_REVIVING = 0.7  # of the rounds, in which dead channels start afresh
_SOLVED = 0.995  # AP50 on the held-out photos
_PROPOSING = 0.1  # the root's probability, until validation chooses one


class State(Struct, frozen=True):
    """Between rounds."""

    model: bytes  # as its file has it
    done: int  # rounds
    rounds: int  # in all; fewer than planned once there is nothing left to learn
    mirror: bool | None  # None until the first round shows whether mirror images look alike
    upturn: bool = False


def learn(setup: Setup) -> tuple[WithLastNode, State]:
    skeleton, recipe, progress = setup.skeleton, setup.recipe, setup.context.progress
    descents, photos = _descents(setup), setup.photos.learned
    planned = max(_ROUNDS, -(-recipe.networks.steps // _STEPS_A_ROUND))
    state = State(to_bytes(skeleton), 0, planned, setup.mirror)
    name, kept = setup.checkpoint.name_for("rounds"), []
    if saved := setup.checkpoint.load(name, State):
        state, arrays = saved
        for prefix, descent in descents.items():
            descent.resume([arrays[f"{prefix} {i}"] for i in range(len(descent.arrays))])
        kept = [Mined._make(arrays[f] for f in Mined._fields)] if "shares" in arrays else []
    count, lot = lot_count(photos, recipe.networks.megapixels), None
    lots = islice(divide(photos, count, recipe.seed), state.done, None)
    with progress.task("Learning", planned - state.done) as advance:
        while state.done < state.rounds:
            if lot is None:
                some = next(lots) if count > 1 else photos
                lot = Lot.of(setup.photos, some, skeleton, setup.emphasis, recipe.balance)
            state, kept = _Round(setup, state, planned, lot, descents).run(kept)
            if count > 1:
                lot, kept = None, []
            arrays = {f"{p} {i}": a for p in descents for i, a in enumerate(descents[p].arrays)}
            setup.checkpoint.save(name, state, arrays | (kept[0]._asdict() if kept else {}))
            advance(1)
    return _model_of(state), state


def _model_of(state: State) -> WithLastNode:
    return cast(WithLastNode, from_bytes(state.model))


def _descents(setup: Setup) -> dict[str, Descent]:
    model, options = setup.skeleton, setup.recipe.networks
    rng = np.random.default_rng([setup.recipe.seed, 0])
    scores = slice(BOX_OUTPUTS, BOX_OUTPUTS + len(model.labels))
    node = partial(node_loss, len(model.labels), options.details)
    plans = {"node": (model.last_node.layers, node, _NODE_DECAY, scores)}
    first = slice(BOX_OUTPUTS, BOX_OUTPUTS + 1)
    if isinstance(model, Hybrid):
        screen = partial(node_loss, 1, _TILT_WEIGHT)
        plans["screen"] = (model.screen.network.layers, screen, _SCREEN_DECAY, first)
    else:
        plans["root"] = (model.root.layers, partial(root_loss, model), _ROOT_DECAY, first)
    return {
        name: Descent(layers, name == "root", loss, random_weights(rng, layers, own), decay)
        for name, (layers, loss, decay, own) in plans.items()
    }


@dataclass(frozen=True)
class _Round:
    setup: Setup
    state: State
    planned: int
    lot: Lot
    descents: dict[str, Descent]

    def run(self, kept: list[Mined]) -> tuple[State, list[Mined]]:
        """`kept` has the hard proposals of the rounds before, if any were kept."""
        setup, state, lot, workers = self.setup, self.state, self.lot, self.setup.context.workers
        model, options = _model_of(state), setup.recipe.networks
        variety = Variety(setup.augmentation, bool(state.mirror), state.upturn)
        for_mining, for_root, for_node, for_mirror = (
            np.random.default_rng([setup.recipe.seed, 2, state.done, use]) for use in range(4)
        )
        root = model if state.done or isinstance(model, Hybrid) else None
        mined = mining.mine(for_mining, lot, root, variety, workers, options.hard_examples)
        screened = None
        if options.hard_examples and state.done:
            mined, screened, *kept = mining.hardest(for_mining, lot, [*kept, mined], model, workers)
        steps, size = -(-options.steps // self.planned), options.batch
        batches = node_batches(for_node, lot, mined, model, variety, size)
        tasks: list[Any] = [(self.descents["node"], batches, steps * _NODE_STEPS)]
        if isinstance(model, Hybrid):
            mined = screened or mined
            batches = node_batches(for_root, lot, mined, model, variety, size, screen_examples)
            tasks.append((self.descents["screen"], batches, steps))
        else:
            tasks.append(
                (self.descents["root"], root_batches(for_root, lot, model, variety), steps)
            )
        model = self._quantised(model, *workers.tasks(lambda task: self._descend(*task), tasks))
        mirror, upturn = state.mirror, state.upturn
        if mirror is None:
            mirror, upturn = mining.find_symmetries(for_mirror, lot, model)
            upturn &= mirror and not (model.angles or model.landmarks)
        done, rounds = state.done + 1, state.rounds
        if rounds == self.planned and done + 2 < rounds and self._is_solved(model):
            rounds = done + 1
        return State(to_bytes(model), done, rounds, mirror, upturn), kept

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

    def _quantised(
        self, model: WithLastNode, node_peaks: list[Any], root_peaks: list[Any]
    ) -> WithLastNode:
        weights = self.descents["node"].weights
        biases = weights[-1][1].copy()
        biases[BOX_OUTPUTS : BOX_OUTPUTS + len(model.labels)] += SCORE_FLOOR
        weights[-1] = weights[-1][0], biases
        layers = quantised(model.last_node.layers, weights, node_peaks)
        if isinstance(model, Hybrid):
            network = model.screen.network
            own = quantised(network.layers, self.descents["screen"].weights, root_peaks)
            screen = replace(model.screen, network=replace(network, layers=own))
            return replace(model, screen=screen, last_node=replace(model.last_node, layers=layers))
        root = replace(
            model.root,
            layers=quantised(model.root.layers, self.descents["root"].weights, root_peaks),
            threshold=root_threshold(_PROPOSING),
        )
        node = replace(model.last_node, layers=layers, retry=ONE * SCORE_FLOOR)
        return replace(model, root=root, last_node=node)

    def _is_solved(self, model: WithLastNode) -> bool:
        held = self.setup.photos.held[:64]
        if model.angles or model.landmarks:  # AP50 does not say how well these are learned
            return False
        if sum((photo.labels >= 0).sum() for photo in held) < 10:
            return False
        tried = judge_photos(model, self.setup, held)
        return average_precision(model, tried) >= _SOLVED
