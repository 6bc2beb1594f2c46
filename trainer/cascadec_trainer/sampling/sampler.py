"""Positives and negatives for a chain in training. The same key always gives the same samples."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from cascadec_core.model.parts import Branch, Model
from cascadec_core.reference.program import Program, flatten
from cascadec_core.steps import Step
from cascadec_trainer.options.augmentation import Augmentation
from cascadec_trainer.parallel.workers import Workers
from cascadec_trainer.sampling import positives
from cascadec_trainer.sampling.corpus import UNKNOWN_LABEL, Corpus
from cascadec_trainer.sampling.mining_sheets import MiningSheet, ScenePool, close_ups, packed_scenes
from cascadec_trainer.sampling.negatives import SCANS_A_SHEET, MinedNegatives, mine, sheet_anchors
from cascadec_trainer.sampling.samples import Samples, joined

Key = tuple[int, ...]

_SHEETS_A_JOB = 4
_LEAST_SHEETS = 64  # however many windows pass, negatives come from this many, for variety


@dataclass(frozen=True)
class Selection:
    """The objects that a chain is to accept."""

    sources: NDArray[np.int64]  # as Samples.source
    weights: NDArray[np.float64]

    def __or__(self, other: "Selection") -> "Selection":
        return Selection(
            np.concatenate([self.sources, other.sources]),
            np.concatenate([self.weights, other.weights]),
        )


@dataclass(frozen=True)
class Sampler:
    skeleton: Model  # pyramid, window and sweeps, with no chains yet
    corpus: Corpus
    augmentation: Augmentation
    mirror: bool
    workers: Workers
    labels: frozenset[int] | None = None  # if given, objects of the others are negatives

    @cached_property
    def scenes(self) -> ScenePool:
        return ScenePool.of(self.corpus, held=False)

    @property
    def windows_a_sheet(self) -> int:
        return SCANS_A_SHEET * len(sheet_anchors(self.skeleton.window, self.skeleton.sweeps))

    def program(self, steps: Sequence[Step]) -> Program:
        return flatten(replace(self.skeleton, chains=(tuple(steps),), branches=(Branch(0),)))

    def positives(
        self, steps: Sequence[Step], selection: Selection, count: int, key: Key
    ) -> Samples:
        """Those of `count` new copies of the objects that pass `steps`."""
        program, rng = self.program(steps), np.random.default_rng(key)
        sources = rng.permutation(selection.sources[resample(rng, selection.weights, count)])

        def jobs() -> Iterator[tuple[Program, positives.Mosaic]]:
            for start in range(0, count, positives.PER_SHEET):
                some = sources[start : start + positives.PER_SHEET]
                mosaic = positives.lay_out(
                    rng, program, self.scenes, some, self.augmentation, jitter=1
                )
                yield program, mosaic

        return joined(self.workers.jobs(positives.gather, jobs()))

    def negatives(
        self, steps: Sequence[Step], count: int, most_sheets: int, expected: float, key: Key
    ) -> MinedNegatives:
        """About `count` false windows that pass `steps`, or all there are on `most_sheets`.

        `expected` is a guess at the share of windows that pass.
        """
        program = self.program(steps)
        batches: list[MinedNegatives] = []
        done, found, each = 0, 0, max(expected * self.windows_a_sheet, 1e-3)
        while not batches or (found < 0.9 * count and done < most_sheets):
            wanted = count - found
            sheets = min(max(wanted / each, 0 if batches else _LEAST_SHEETS), most_sheets - done)
            # A wrong guess must not bring in far too many, so batches start small.
            jobs = math.ceil(max(1, min(sheets, max(_LEAST_SHEETS, 4 * done))) / _SHEETS_A_JOB)
            keep = min(1.0, wanted / (each * jobs * _SHEETS_A_JOB))
            keys = [(*key, len(batches) + job) for job in range(jobs)]
            batches += self.workers.jobs(mine, ((program, self._sheets(k), keep, k) for k in keys))
            done, found = len(batches) * _SHEETS_A_JOB, sum(len(mined.samples) for mined in batches)
            each = max(sum(mined.passed for mined in batches), 1) / done
        return MinedNegatives(
            joined([mined.samples for mined in batches]),
            sum(mined.windows for mined in batches),
            sum(mined.passed for mined in batches),
        )

    @cached_property
    def _training_objects(self) -> NDArray[np.int64]:
        return np.flatnonzero(~self.corpus.objects["held"])

    def _sheets(self, key: Key) -> list[MiningSheet]:
        rng = np.random.default_rng([*key, 1])
        sheets = [
            close_ups(
                rng,
                self.scenes,
                self._training_objects,
                self.augmentation,
                self.skeleton.window,
                self.mirror,
            )
            if rng.random() < self.augmentation.close_ups
            else packed_scenes(rng, self.scenes, self.augmentation)
            for _ in range(_SHEETS_A_JOB)
        ]
        if self.labels is None:
            return sheets
        mine = [UNKNOWN_LABEL, *self.labels]
        return [MiningSheet(s.sheet, s.boxes[np.isin(s.boxes[:, 5], mine)]) for s in sheets]


def resample(
    rng: np.random.Generator, weights: NDArray[np.floating], count: int
) -> NDArray[np.int64]:
    """`count` rising indices, each as often as its weight deserves, give or take one."""
    ends = np.cumsum(weights, dtype=np.float64)
    marks = (np.arange(count) + rng.random()) * (ends[-1] / count)
    return np.minimum(np.searchsorted(ends, marks, side="right"), len(weights) - 1)
