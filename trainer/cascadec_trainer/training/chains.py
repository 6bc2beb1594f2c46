"""Growing one chain: supplying its nodes with samples, and keeping what is done."""

import time
import zlib
from dataclasses import dataclass, fields, replace

import msgspec
import numpy as np
from msgspec import structs

from cascadec_core.steps import Chain
from cascadec_trainer.learning.learner import Learner, Workshop
from cascadec_trainer.learning.regression import Regression, learn_move
from cascadec_trainer.sampling.sampler import Key, Sampler, Selection
from cascadec_trainer.sampling.samples import Samples, joined
from cascadec_trainer.training.checkpoint import Arrays, Checkpoint
from cascadec_trainer.training.nodes import Grown, Schedule, Stint, node_rng, why_starved
from cascadec_trainer.training.resources import Workplace

SAVE_SECONDS = 30.0  # between checkpoints of a chain that is not finished
_AFAR_SECONDS = 20.0  # of a stint on a cluster, whose samples take a while to send
_MOVE_RULE = Regression(6, 200, 12000, 0.4)


@dataclass
class _State:
    grown: Grown
    positives: Samples | None = None
    negatives: Samples | None = None


@dataclass(frozen=True)
class Grower:
    sampler: Sampler
    shop: Workshop
    learner: Learner
    schedule: Schedule
    seed: int
    checkpoint: Checkpoint
    place: Workplace
    afar: bool = False  # nodes are learned on the cluster, and not by this machine's threads

    def grow(self, name: str, start: Grown, selection: Selection, nodes: int) -> Grown:
        """Extends the path `start` to `nodes` nodes, or until there is a reason to stop.

        `name` seeds the work. Threads may grow several chains at once.
        """
        key = (self.seed, zlib.crc32(name.encode()))
        stint = Stint(self.shop, self.learner, self.schedule, key, nodes, _AFAR_SECONDS * self.afar)
        # Names may repeat, as when a branch has one view fewer than its parent.
        filed = self.checkpoint.name_for(name, start, nodes, selection.sources.tobytes())
        progress = self.place.progress
        with self.place.admitted(), progress.task(name, max(1, nodes - start.nodes)) as advance:
            state = _unpack(self.checkpoint.load(filed)) or _State(structs.replace(start, why=""))
            shown, saved = start.nodes, time.monotonic()
            while not state.grown.why:
                if time.monotonic() - saved >= SAVE_SECONDS:
                    self.checkpoint.save(filed, _pack(state))
                    saved = time.monotonic()
                self._go_on(state, stint, selection)
                advance(state.grown.nodes - shown)
                shown = state.grown.nodes
            state = _State(state.grown)
        self.checkpoint.save(filed, _pack(state))
        progress.say(f"{name}: {describe(state.grown)}")
        return state.grown

    def _go_on(self, state: _State, stint: Stint, selection: Selection) -> None:
        """Adds a stint's nodes, or else the reason to stop."""
        if why := self.schedule.why_done(state.grown, stint.nodes):
            state.grown = structs.replace(state.grown, why=why)
            return
        rng = node_rng(stint.key, state.grown.nodes)
        pos, neg = self._supplied(state, selection, (*stint.key, state.grown.nodes), rng)
        if why := why_starved(pos, neg):
            state.grown = structs.replace(state.grown, why=why)
            return
        job = (state.grown, pos, neg, rng)
        done = self.place.workers.jobs(stint.run, [job])[0] if self.afar else stint.run(*job)
        state.grown = done[0]
        state.positives = replace(done[1], cells=pos.cells)
        state.negatives = replace(done[2], cells=neg.cells)

    def _supplied(
        self, state: _State, selection: Selection, key: Key, rng: np.random.Generator
    ) -> tuple[Samples, Samples]:
        """The samples for the next node, after any steps that come before it."""
        plan, steps, index = self.schedule, state.grown.steps, state.grown.nodes

        def positives(steps: Chain, draw: int) -> Samples:
            return self.sampler.positives(steps, selection, plan.positives, (*key, draw))

        if index in plan.moves:
            if state.positives is None:
                state.positives = positives(steps, 1)
            steps += (learn_move(self.shop, state.positives, plan.moves[index], _MOVE_RULE, rng),)
        steps += plan.normalisers.get(index, ())
        if state.positives is None or plan.changes_window(index):
            state.positives = state.negatives = None  # their memory is needed for the new ones
            state.positives = positives(steps, 2)
            recall = len(state.positives) / plan.positives
            state.grown = structs.replace(state.grown, steps=steps, recall=recall)
        if state.negatives is None or plan.wants_mining(state.grown, state.negatives):
            state.grown, state.negatives = self._mined(state.grown, state.negatives, (*key, 3))
        return state.positives, state.negatives

    def _mined(self, grown: Grown, neg: Samples | None, key: Key) -> tuple[Grown, Samples]:
        plan = self.schedule
        wanted = plan.negatives - (0 if neg is None else len(neg))
        haul = self.sampler.negatives(grown.steps, wanted, plan.sheets, grown.pass_rate, key)
        short = len(haul.samples) < 0.8 * wanted
        rate = max(haul.passed, 1) / haul.windows
        grown = structs.replace(grown, pass_rate=rate, mined_at=grown.nodes if short else -1)
        return grown, haul.samples if neg is None else joined([neg, haul.samples])


def describe(grown: Grown) -> str:
    return (
        f"{grown.nodes} nodes keep {grown.recall:.1%} of windows on objects and 1 in "
        f"{1 / grown.pass_rate:,.0f} of the others; stopped because {grown.why}"
    )


def _pack(state: _State) -> Arrays:
    arrays = {"grown": np.frombuffer(msgspec.msgpack.encode(state.grown), np.uint8)}
    for side, samples in enumerate((state.positives, state.negatives)):
        if samples is not None:
            arrays |= {f"{side}{f.name}": getattr(samples, f.name) for f in fields(Samples)}
    return arrays


def _unpack(arrays: Arrays | None) -> _State | None:
    if arrays is None:
        return None
    pools = [
        Samples(**{part.name: arrays[f"{side}{part.name}"] for part in fields(Samples)})
        for side in range(2)
        if f"{side}cells" in arrays
    ]
    return _State(msgspec.msgpack.decode(arrays["grown"].tobytes(), type=Grown), *pools)
