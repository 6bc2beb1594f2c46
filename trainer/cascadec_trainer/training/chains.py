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
from cascadec_trainer.training.nodes import NodeJob, PartialCascade, node_rng, why_starved
from cascadec_trainer.training.setup import Setup

SAVE_SECONDS = 30.0  # between checkpoints of a chain that is not finished
_MOVE_RULE = Regression(6, 200, 12000, 0.4)


@dataclass
class _State:
    cascade: PartialCascade
    positives: Samples | None = None
    negatives: Samples | None = None


def train_chain(
    setup: Setup, name: str, start: PartialCascade, selection: Selection, nodes: int
) -> PartialCascade:
    """Extends the path `start` to `nodes` nodes, or until there is a reason to stop.

    `name` seeds the work. Threads may train several chains at once.
    """
    key = (setup.recipe.seed, zlib.crc32(name.encode()))
    job = NodeJob(setup.space, setup.learner, setup.schedule, key, nodes)
    checkpoint, progress = setup.checkpoint, setup.context.progress
    # Names may repeat, as when a branch has one view fewer than its parent.
    file = checkpoint.name_for(name, start, nodes, selection.sources.tobytes())
    with setup.context.admitted(), progress.task(name, max(1, nodes - start.nodes)) as advance:
        state = _load(checkpoint, file) or _State(structs.replace(start, why=""))
        shown, saved = start.nodes, time.monotonic()
        while not state.cascade.why:
            if time.monotonic() - saved >= SAVE_SECONDS:
                _save(checkpoint, file, state)
                saved = time.monotonic()
            _advance(setup, state, job, selection)
            advance(state.cascade.nodes - shown)
            shown = state.cascade.nodes
        state = _State(state.cascade)
    _save(checkpoint, file, state)
    progress.say(f"{name}: {describe(state.cascade)}")
    return state.cascade


def _advance(setup: Setup, state: _State, job: NodeJob, selection: Selection) -> None:
    """Adds at least one node, or else the reason to stop."""
    if why := setup.schedule.why_done(state.cascade, job.nodes):
        state.cascade = structs.replace(state.cascade, why=why)
        return
    rng, workers = node_rng(job.key, state.cascade.nodes), setup.context.workers
    pos, neg = _samples(setup, state, selection, (*job.key, state.cascade.nodes), rng)
    if why := why_starved(pos, neg):
        state.cascade = structs.replace(state.cascade, why=why)
    elif workers.cluster and len(setup.data.views) > 1:  # one chain is no faster on one worker
        ((state.cascade, kept, passed),) = workers.jobs(
            job.run_on_cluster, [(state.cascade, pos, neg, rng)]
        )
        state.positives = replace(kept, cells=pos.cells)
        state.negatives = replace(passed, cells=neg.cells)
    else:
        state.cascade, state.positives, state.negatives = job.add_node(state.cascade, pos, neg, rng)


def _samples(
    setup: Setup, state: _State, selection: Selection, key: Key, rng: np.random.Generator
) -> tuple[Samples, Samples]:
    """The samples for the next node, after any steps that come before it."""
    schedule, steps, index = setup.schedule, state.cascade.steps, state.cascade.nodes

    def positives(steps: Chain, draw: int) -> Samples:
        return setup.sampler.positives(steps, selection, schedule.positives, (*key, draw))

    if index in schedule.moves:
        if state.positives is None:
            state.positives = positives(steps, 1)
        steps += (learn_move(setup.space, state.positives, schedule.moves[index], _MOVE_RULE, rng),)
    steps += schedule.normalisers.get(index, ())
    if state.positives is None or schedule.changes_window(index):
        state.positives = state.negatives = None  # their memory is needed for the new ones
        state.positives = positives(steps, 2)
        recall = len(state.positives) / schedule.positives
        state.cascade = structs.replace(state.cascade, steps=steps, recall=recall)
    if state.negatives is None or schedule.wants_mining(state.cascade, state.negatives):
        state.cascade, state.negatives = _mine(setup, state.cascade, state.negatives, (*key, 3))
    return state.positives, state.negatives


def _mine(
    setup: Setup, cascade: PartialCascade, neg: Samples | None, key: Key
) -> tuple[PartialCascade, Samples]:
    wanted = setup.schedule.negatives - (0 if neg is None else len(neg))
    mined = setup.sampler.negatives(
        cascade.steps, wanted, setup.schedule.sheets, cascade.pass_rate, key
    )
    short = len(mined.samples) < 0.8 * wanted
    rate = max(mined.passed, 1) / mined.windows
    cascade = structs.replace(cascade, pass_rate=rate, mined_at=cascade.nodes if short else -1)
    return cascade, mined.samples if neg is None else joined([neg, mined.samples])


def describe(cascade: PartialCascade) -> str:
    return (
        f"{cascade.nodes} nodes keep {cascade.recall:.1%} of windows on objects and 1 in "
        f"{1 / cascade.pass_rate:,.0f} of the others; stopped because {cascade.why}"
    )


def _save(checkpoint: Checkpoint, file: str, state: _State) -> None:
    arrays = {
        f"{side}{part.name}": getattr(samples, part.name)
        for side, samples in enumerate((state.positives, state.negatives))
        if samples is not None
        for part in fields(Samples)
    }
    checkpoint.save(file, state.cascade, arrays)


def _load(checkpoint: Checkpoint, file: str) -> _State | None:
    if (saved := checkpoint.load(file, PartialCascade)) is None:
        return None
    cascade, arrays = saved
    sides = [
        Samples(**{part.name: arrays[f"{side}{part.name}"] for part in fields(Samples)})
        for side in range(2)
        if f"{side}cells" in arrays
    ]
    return _State(cascade, *sides)
