"""Training one chain: supplying its nodes with samples, and keeping what is done."""

import time
import zlib
from dataclasses import dataclass, fields, replace

import numpy as np
from msgspec import structs

from cascadec_core.steps import Chain
from cascadec_trainer.learning.regression import Regression, learn_move
from cascadec_trainer.sampling.sampler import Key, Selection
from cascadec_trainer.sampling.samples import Samples, joined
from cascadec_trainer.training.checkpoint import Checkpoint
from cascadec_trainer.training.nodes import Grown, NodeJob, node_rng, why_starved
from cascadec_trainer.training.setup import Setup

SAVE_SECONDS = 30.0  # between checkpoints of a chain that is not finished
_MOVE_RULE = Regression(6, 200, 12000, 0.4)


@dataclass
class _State:
    grown: Grown
    positives: Samples | None = None
    negatives: Samples | None = None


def train_chain(setup: Setup, name: str, start: Grown, selection: Selection, nodes: int) -> Grown:
    """Extends the path `start` to `nodes` nodes, or until there is a reason to stop.

    `name` seeds the work. Threads may train several chains at once.
    """
    key = (setup.recipe.seed, zlib.crc32(name.encode()))
    job = NodeJob(setup.shop, setup.learner, setup.schedule, key, nodes)
    checkpoint, progress = setup.checkpoint, setup.place.progress
    # Names may repeat, as when a branch has one view fewer than its parent.
    file = checkpoint.name_for(name, start, nodes, selection.sources.tobytes())
    with setup.place.admitted(), progress.task(name, max(1, nodes - start.nodes)) as advance:
        state = _load(checkpoint, file) or _State(structs.replace(start, why=""))
        shown, saved = start.nodes, time.monotonic()
        while not state.grown.why:
            if time.monotonic() - saved >= SAVE_SECONDS:
                _save(checkpoint, file, state)
                saved = time.monotonic()
            _advance(setup, state, job, selection)
            advance(state.grown.nodes - shown)
            shown = state.grown.nodes
        state = _State(state.grown)
    _save(checkpoint, file, state)
    progress.say(f"{name}: {describe(state.grown)}")
    return state.grown


def _advance(setup: Setup, state: _State, job: NodeJob, selection: Selection) -> None:
    """Adds at least one node, or else the reason to stop."""
    if why := setup.schedule.why_done(state.grown, job.nodes):
        state.grown = structs.replace(state.grown, why=why)
        return
    rng, workers = node_rng(job.key, state.grown.nodes), setup.place.workers
    pos, neg = _samples(setup, state, selection, (*job.key, state.grown.nodes), rng)
    if why := why_starved(pos, neg):
        state.grown = structs.replace(state.grown, why=why)
    elif workers.cluster and len(setup.data.views) > 1:  # one chain is no faster on one worker
        ((state.grown, kept, passed),) = workers.jobs(job.run_afar, [(state.grown, pos, neg, rng)])
        state.positives = replace(kept, cells=pos.cells)
        state.negatives = replace(passed, cells=neg.cells)
    else:
        state.grown, state.positives, state.negatives = job.add_node(state.grown, pos, neg, rng)


def _samples(
    setup: Setup, state: _State, selection: Selection, key: Key, rng: np.random.Generator
) -> tuple[Samples, Samples]:
    """The samples for the next node, after any steps that come before it."""
    schedule, steps, index = setup.schedule, state.grown.steps, state.grown.nodes

    def positives(steps: Chain, draw: int) -> Samples:
        return setup.sampler.positives(steps, selection, schedule.positives, (*key, draw))

    if index in schedule.moves:
        if state.positives is None:
            state.positives = positives(steps, 1)
        steps += (learn_move(setup.shop, state.positives, schedule.moves[index], _MOVE_RULE, rng),)
    steps += schedule.normalisers.get(index, ())
    if state.positives is None or schedule.changes_window(index):
        state.positives = state.negatives = None  # their memory is needed for the new ones
        state.positives = positives(steps, 2)
        recall = len(state.positives) / schedule.positives
        state.grown = structs.replace(state.grown, steps=steps, recall=recall)
    if state.negatives is None or schedule.wants_mining(state.grown, state.negatives):
        state.grown, state.negatives = _mine(setup, state.grown, state.negatives, (*key, 3))
    return state.positives, state.negatives


def _mine(setup: Setup, grown: Grown, neg: Samples | None, key: Key) -> tuple[Grown, Samples]:
    wanted = setup.schedule.negatives - (0 if neg is None else len(neg))
    haul = setup.sampler.negatives(grown.steps, wanted, setup.schedule.sheets, grown.pass_rate, key)
    short = len(haul.samples) < 0.8 * wanted
    rate = max(haul.passed, 1) / haul.windows
    grown = structs.replace(grown, pass_rate=rate, mined_at=grown.nodes if short else -1)
    return grown, haul.samples if neg is None else joined([neg, haul.samples])


def describe(grown: Grown) -> str:
    return (
        f"{grown.nodes} nodes keep {grown.recall:.1%} of windows on objects and 1 in "
        f"{1 / grown.pass_rate:,.0f} of the others; stopped because {grown.why}"
    )


def _save(checkpoint: Checkpoint, file: str, state: _State) -> None:
    arrays = {
        f"{side}{part.name}": getattr(samples, part.name)
        for side, samples in enumerate((state.positives, state.negatives))
        if samples is not None
        for part in fields(Samples)
    }
    checkpoint.save(file, state.grown, arrays)


def _load(checkpoint: Checkpoint, file: str) -> _State | None:
    if (saved := checkpoint.load(file, Grown)) is None:
        return None
    grown, arrays = saved
    sides = [
        Samples(**{part.name: arrays[f"{side}{part.name}"] for part in fields(Samples)})
        for side in range(2)
        if f"{side}cells" in arrays
    ]
    return _State(grown, *sides)
