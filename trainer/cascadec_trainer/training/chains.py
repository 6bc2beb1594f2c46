"""Growing one chain node by node, mining new negatives as the old ones are rejected."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace

import msgspec
import numpy as np

from cascadec_trainer.learning.learner import Contest, Learner, Workshop
from cascadec_trainer.learning.regression import Regression, learn_move
from cascadec_trainer.model.parts import Chain, Node, Step
from cascadec_trainer.progress import Progress
from cascadec_trainer.sampling.sampler import Key, Sampler, Selection
from cascadec_trainer.sampling.samples import Samples, joined
from cascadec_trainer.training.checkpoint import Arrays, Checkpoint

_FEWEST_NEGATIVES = 20  # with fewer, a node would only learn them by heart
_FEWEST_POSITIVES = 20


@dataclass(frozen=True)
class Schedule:
    """What happens before which node, counted from the root, and how many samples there are."""

    positives: int
    negatives: int
    sheets: int  # the most that one round of mining scans
    false_goal: float = 0.0  # a chain is done once no more than this share of windows pass
    moves: Mapping[int, int] = field(default_factory=dict)  # how many trees each has
    normalisers: Mapping[int, tuple[Step, ...]] = field(default_factory=dict)
    move_rule: Regression = field(default_factory=lambda: Regression(6, 200, 12000, 0.4))


class Grown(msgspec.Struct, frozen=True):
    """A path from the root, and what is known of it."""

    steps: Chain = ()
    pass_rate: float = 1.0  # of false windows
    recall: float = 1.0  # of single windows on the objects
    mined_at: int = -1  # the node before which mining last ran out of sheets
    why: str = ""  # it stopped

    @property
    def nodes(self) -> int:
        return sum(isinstance(step, Node) for step in self.steps)


@dataclass(frozen=True)
class Grower:
    sampler: Sampler
    shop: Workshop
    learner: Learner
    schedule: Schedule
    seed: int
    checkpoint: Checkpoint
    progress: Progress

    def grow(self, name: str, start: Grown, selection: Selection, nodes: int) -> Grown:
        """Extends the path `start` to `nodes` nodes, or until there is a reason to stop.

        `name` seeds the work and files its checkpoint, so no two calls may share one.
        """
        key = (self.seed, zlib.crc32(name.encode()))
        filed = f"{key[1]:08x}"
        saved = self.checkpoint.load(filed)
        grown, pos, neg = _unpack(saved) if saved else (_with(start, why=""), None, None)
        with self.progress.task(name, max(1, nodes - start.nodes)) as advance:
            advance(grown.nodes - start.nodes)
            while not grown.why:
                if grown.nodes >= nodes:
                    grown = _with(grown, why=f"it reached the limit of {nodes} nodes")
                elif grown.pass_rate <= self.schedule.false_goal:
                    grown = _with(grown, why="it reached the false-positive goal")
                else:
                    grown, pos, neg = self._add_node(grown, pos, neg, selection, key)
                    advance(1)
                    if self.checkpoint.due and not grown.why:
                        self.checkpoint.save(filed, _pack(grown, pos, neg))
        self.checkpoint.save(filed, _pack(grown))
        self.progress.say(f"{name}: {describe(grown)}")
        return grown

    def _add_node(
        self, grown: Grown, pos: Samples | None, neg: Samples | None, selection: Selection, key: Key
    ) -> tuple[Grown, Samples, Samples]:
        plan, index = self.schedule, grown.nodes
        key = (*key, index)
        rng = np.random.default_rng([*key, 0])

        def positives(steps: Chain, draw: int) -> Samples:
            return self.sampler.positives(steps, selection, plan.positives, (*key, draw))

        steps = grown.steps
        if index in plan.moves:
            pos = positives(steps, 1) if pos is None else pos
            steps += (learn_move(self.shop, pos, plan.moves[index], plan.move_rule, rng),)
        steps += plan.normalisers.get(index, ())
        if pos is None or neg is None or steps != grown.steps:
            pos = neg = None  # their memory is needed for the new ones
            pos = positives(steps, 2)
            grown = _with(grown, steps=steps, recall=len(pos) / plan.positives)
        grown, neg = self._mined(grown, neg, (*key, 3))

        if len(neg) < _FEWEST_NEGATIVES:
            return _with(grown, why="the backgrounds have no false windows left"), pos, neg
        if np.count_nonzero(~pos.held) < _FEWEST_POSITIVES:
            return _with(grown, why="too few of the objects are still accepted"), pos, neg
        learned = self.learner.learn(self.shop, Contest(pos, neg, index, grown.pass_rate), rng)
        true, false = learned.positive_scores, learned.negative_scores
        kept, passed = true >= learned.node.threshold, false >= learned.node.threshold
        grown = _with(
            grown,
            steps=(*grown.steps, learned.node),
            pass_rate=grown.pass_rate * max(1, int(passed.sum())) / len(passed),
            recall=grown.recall * float(kept.mean()),
        )
        return grown, replace(pos, score=true)[kept], replace(neg, score=false)[passed]

    def _mined(self, grown: Grown, neg: Samples | None, key: Key) -> tuple[Grown, Samples]:
        """Tops up the negatives once half are gone, but seldom when mining has become costly."""
        plan, index = self.schedule, grown.nodes
        if neg is not None and len(neg) >= _FEWEST_NEGATIVES:
            resting = grown.mined_at >= 0 and index < grown.mined_at * 5 // 4 + 1
            if resting or 2 * len(neg) > plan.negatives:
                return grown, neg
        wanted = plan.negatives - (0 if neg is None else len(neg))
        haul = self.sampler.negatives(grown.steps, wanted, plan.sheets, grown.pass_rate, key)
        short = len(haul.samples) < 0.8 * wanted
        rate = max(haul.passed, 1) / haul.windows
        grown = _with(grown, pass_rate=rate, mined_at=index if short else -1)
        return grown, haul.samples if neg is None else joined([neg, haul.samples])


_with = msgspec.structs.replace


def describe(grown: Grown) -> str:
    return (
        f"{grown.nodes} nodes keep {grown.recall:.1%} of windows on objects and 1 in "
        f"{1 / grown.pass_rate:,.0f} of the others; stopped because {grown.why}"
    )


def _pack(grown: Grown, *pools: Samples | None) -> Arrays:
    arrays = {"grown": np.frombuffer(msgspec.msgpack.encode(grown), np.uint8)}
    for side, samples in enumerate(pools):
        arrays |= {f"{side}{part.name}": getattr(samples, part.name) for part in fields(Samples)}
    return arrays


def _unpack(arrays: Arrays) -> tuple[Grown, Samples | None, Samples | None]:
    grown = msgspec.msgpack.decode(arrays["grown"].tobytes(), type=Grown)
    if grown.why:
        return grown, None, None
    pos, neg = (
        Samples(**{part.name: arrays[f"{side}{part.name}"] for part in fields(Samples)})
        for side in range(2)
    )
    return grown, pos, neg
