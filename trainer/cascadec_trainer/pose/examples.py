"""Samples with their angles, on the windows that pose will be given at run time."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from cascadec_core.model.parts import AXES, Model, Pose, PoseTrees
from cascadec_core.reference.planes import build_planes
from cascadec_core.reference.pose import PoseProgram, flatten_pose, prepared
from cascadec_core.reference.program import Program, flatten
from cascadec_core.reference.scan import exits
from cascadec_core.steps import Contrast, Move
from cascadec_core.steps.cells import Planes
from cascadec_core.steps.state import States, joined_states
from cascadec_trainer.options.augmentation import Augmentation
from cascadec_trainer.options.pose import PoseRecipe
from cascadec_trainer.parallel.workers import Workers
from cascadec_trainer.pose.angles import Angles, flipped, turned
from cascadec_trainer.sampling import positives
from cascadec_trainer.sampling.corpus import Corpus
from cascadec_trainer.sampling.mining_sheets import ScenePool
from cascadec_trainer.sampling.sampler import resample
from cascadec_trainer.sampling.samples import Samples, joined
from cascadec_trainer.sampling.warping import paint

Prepare = tuple[Move | Contrast, ...]

_NEIGHBOURS = 8  # windows that a detector tries on a copy, besides the nearest
_ASTRAY = 0.15  # how far off they are, at most, as a share of the object's side
HITS_A_COPY = 3
_BAND = 15  # degrees that are balanced as one
_RAREST = 0.01  # a band with a smaller share of the objects is boosted no further


@dataclass(frozen=True)
class Examples:
    samples: Samples
    angles: Angles


def object_angles(corpus: Corpus) -> Angles:
    return np.column_stack([corpus.objects[axis] for axis in AXES])


def balancing(angles: Angles, strength: float) -> NDArray[np.float64]:
    """How often to draw each object: more for a rare yaw or pitch, and never with no yaw."""
    weights = np.where(np.isnan(angles[:, 0]), 0.0, 1.0)
    for sizes in (np.abs(angles[:, 0]), angles[:, 1] + _BAND / 2):
        _, bands, counts = np.unique(
            np.nan_to_num(sizes) // _BAND, return_inverse=True, return_counts=True
        )
        weights *= np.maximum(counts[bands] / len(angles), _RAREST) ** -strength
    return weights


@dataclass(frozen=True)
class PoseSampler:
    """The same key always gives the same examples."""

    skeleton: Model
    detector: Model | None
    corpus: Corpus
    recipe: PoseRecipe
    augmentation: Augmentation
    workers: Workers

    def draw(self, prepare: Prepare, count: int, key: int) -> Examples:
        """From `count` copies of the objects, after the steps of `prepare`."""
        recipe, rng = self.recipe, np.random.default_rng([self.recipe.seed, key])
        labels = object_angles(self.corpus)
        objects = resample(rng, balancing(labels, recipe.balance), count)
        sources = rng.permutation(2 * objects + np.arange(count) % 2 * recipe.mirror)

        program, scenes = flatten(self.skeleton), ScenePool.of(self.corpus, held=False)
        steps = flatten_pose(self.skeleton, Pose(prepare, PoseTrees(()), (), ()))
        detector = flatten(replace(self.detector, pose=None)) if self.detector else None
        widest = max(program, detector or program, key=positives.tile_size)

        def jobs() -> Iterator[tuple[object, ...]]:
            for start in range(0, count, positives.PER_SHEET):
                some = sources[start : start + positives.PER_SHEET]
                mosaic = positives.lay_out(
                    rng, widest, scenes, some, self.augmentation, recipe.jitter
                )
                if detector:
                    mosaic = _with_neighbours(rng, self.skeleton, mosaic)
                yield program, steps, detector, mosaic, recipe.missed

        samples = joined(self.workers.jobs(_gather, jobs()))
        angles = flipped(labels[samples.source >> 1], samples.source & 1 == 1)
        return Examples(samples, turned(angles, samples.turn))


def _with_neighbours(
    rng: np.random.Generator, skeleton: Model, mosaic: positives.Mosaic
) -> positives.Mosaic:
    """Adds windows of other sizes and places, since a scan finds an object with many."""
    more = np.repeat(mosaic.windows, _NEIGHBOURS)
    truth = mosaic.truth[more["origin"]]
    more["size"] = rng.choice([sweep.size for sweep in skeleton.sweeps], len(more))
    centres = truth[:, :2] + rng.uniform(-_ASTRAY, _ASTRAY, (len(more), 2)) * truth[:, [2]]
    more["x"], more["y"] = more["anchor_x"], more["anchor_y"] = np.round(centres).T
    return dataclasses.replace(mosaic, windows=joined_states([mosaic.windows, more]))


def _gather(
    program: Program,
    steps: PoseProgram,
    detector: Program | None,
    mosaic: positives.Mosaic,
    missed: float,
) -> Samples:
    image, windows = paint(mosaic.sheet), mosaic.windows.copy()
    if detector:
        windows["roll"] = detector.model.window.rolls.index(0)
        windows = _as_detected(detector, build_planes(detector, image), windows, missed)
    planes = build_planes(program, image)
    states = prepared(steps, planes, windows, mirror=0)
    return positives.read_positives(program, planes, states, mosaic)


def _as_detected(detector: Program, planes: Planes, windows: States, missed: float) -> States:
    """Each copy's best few hits, as they leave their leaves.

    Of the copies with no hit, the share `missed` give the window that got furthest.
    """
    model = detector.model
    states = exits(detector, planes, windows)
    before = np.array([len(model.steps_above(b)) for b in range(len(model.branches))])
    biases = np.array([branch.bias for branch in model.branches])
    branch, copy = states["branch"], states["origin"]
    hit = np.isin(branch, model.leaves) & (states["alive"] == 1)
    merit = np.where(hit, states["score"] + biases[branch], before[branch] + states["depth"])
    order = np.lexsort([-merit, ~hit, copy])
    hit, copy = hit[order], copy[order]
    rank = np.arange(len(copy)) - np.searchsorted(copy, copy)
    spared = (rank == 0) & (copy < missed * (copy[-1] + 1))
    return states[order[hit & (rank < HITS_A_COPY) | spared]]
