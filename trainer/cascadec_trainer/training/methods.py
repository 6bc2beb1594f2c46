"""The feature family, the learner and the schedule that a recipe names."""

import math
from collections.abc import Callable
from functools import lru_cache

from cascadec_core.errors import CascadecError
from cascadec_core.steps import Step, Variance
from cascadec_trainer.features.family import Family
from cascadec_trainer.features.haar import haar_family
from cascadec_trainer.features.jet import jet_family
from cascadec_trainer.features.pairs import pair_family
from cascadec_trainer.learning import adaboost, direct
from cascadec_trainer.learning.boosting import FIRST_TRIES, SoftCascade
from cascadec_trainer.learning.learner import Learner
from cascadec_trainer.learning.stumps import BATCH, CACHE_BYTES, StumpCascade
from cascadec_trainer.learning.trees import CANDIDATE_TREES
from cascadec_trainer.options.recipe import Recipe
from cascadec_trainer.options.scan import Scan
from cascadec_trainer.sampling.samples import cell_type
from cascadec_trainer.training.defaults import BoxStatistics, Capacity, choose_capacity
from cascadec_trainer.training.nodes import Schedule
from cascadec_trainer.training.resources import MemoryNeed
from cascadec_trainer.training.skeleton import box_subunits

_BYTES_A_SAMPLE = 200  # besides its cells
_MOST_HAAR_SIDE = 40  # pixels of an octave's least size; larger boxes could overflow 32 bits
_STUMP_LEARNERS = {
    "adaboost": (adaboost.boosted_stumps, adaboost.BITS),
    "direct": (direct.selected_stumps, direct.BITS),
}


def choose_family(recipe: Recipe, scan: Scan, aspect: float, cropped: bool) -> Family:
    """Features see a little past the box, unless the data has nothing there to learn from."""
    span = recipe.region or ((1.0, 1.0) if cropped or recipe.features == "haar" else (1.15, 1.15))
    width, height = (round(a * b) for a, b in zip(box_subunits(aspect), span, strict=True))
    if recipe.features == "jet":
        return _built(pair_family, width, height, recipe.cells)
    if recipe.features == "full-jet":
        return _built(jet_family, width, height, bool(recipe.normalise), scan.rungs, scan.rolls)
    if scan.rolls != (0,):
        raise CascadecError("Haar features cannot be turned; leave out scan.rolls")
    if scan.resolution * math.sqrt(math.prod(span)) > _MOST_HAAR_SIDE:
        raise CascadecError(
            f"Haar features cover at most {_MOST_HAAR_SIDE} px; lower scan.resolution or region"
        )
    return _built(haar_family, width, height, recipe.normalise is not False)


@lru_cache(maxsize=1)
def _built(family: Callable[..., Family], *arguments: object) -> Family:
    """It is asked for once to estimate memory, and again for each attempt at a budget."""
    return family(*arguments)


def choose_learner(recipe: Recipe, capacity: Capacity) -> Learner:
    if recipe.learner != "boost":
        goals = recipe.stages
        rates = (goals.detection, goals.false_positives)
        return StumpCascade(
            *_STUMP_LEARNERS[recipe.learner], *rates, goals.most_stumps, goals.tries
        )
    rule = recipe.boosting
    return SoftCascade(
        capacity.depths, rule.tries, rule.drawn, rule.shrinkage, rule.haste, capacity.cull
    )


def make_schedule(recipe: Recipe, capacity: Capacity, family: Family) -> Schedule:
    normalisers: dict[int, tuple[Step, ...]] = {0: family.opening}
    moves = {}
    if recipe.learner == "boost":
        moves = dict(recipe.boosting.moves)
        for index in moves:  # the norm holds the window's area, which a move may change
            again = tuple(step for step in family.opening if isinstance(step, Variance))
            normalisers.setdefault(index, again)
        if family.contrast and (node := recipe.boosting.contrast) is not None:
            for index in {node, *(index for index in moves if index > node)}:
                normalisers[index] = (*normalisers.get(index, ()), family.contrast)
    sizes = (capacity.positives, capacity.negatives, capacity.sheets)
    return Schedule(*sizes, recipe.false_goal, moves, normalisers)


def chain_need(recipe: Recipe, scan: Scan, stats: BoxStatistics, on_cluster: bool) -> MemoryNeed:
    """What growing one chain takes. Samples are held twice while new ones are joined."""
    family = choose_family(recipe, scan, stats.aspect, cropped=False)
    planned = choose_capacity(recipe, stats.count, pixels=0)
    each = len(family.cells) * cell_type(family.pyramid)().itemsize + _BYTES_A_SAMPLE
    samples = planned.positives + planned.negatives
    size = (2 + on_cluster) * each * samples  # and once more while they are sent
    remedy, pool = "lower `positives` and `negatives`", sum(map(len, family.pools))
    if recipe.learner == "boost":
        rule = recipe.boosting
        binned = min(pool, CANDIDATE_TREES * FIRST_TRIES * rule.tries)
        return MemoryNeed(
            size + min(rule.drawn, samples) * (binned + CANDIDATE_TREES * each), remedy
        )
    tries, bits = recipe.stages.tries, _STUMP_LEARNERS[recipe.learner][1]
    cache = min(tries, pool) * samples * bits // 8 if tries else CACHE_BYTES
    return MemoryNeed(size + cache, remedy, a_thread=samples * (2 * BATCH + each))
