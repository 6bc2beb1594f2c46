"""The learners whose nodes meet two rates, on samples whose cells are plain random numbers."""

from dataclasses import replace
from itertools import combinations, islice

import numpy as np
import pytest

from cascadec_core.model.parts import Model
from cascadec_core.model.window import Plane, Pyramid, Window
from cascadec_trainer.features.family import Candidates
from cascadec_trainer.learning import adaboost, direct
from cascadec_trainer.learning.learner import FeatureSpace, Stage
from cascadec_trainer.learning.stumps import StumpCascade, keeping, prepare
from cascadec_trainer.parallel.workers import ALONE
from cascadec_trainer.sampling.samples import Samples, outputs

CELLS = 14  # which gives an odd number of pairs
PAIRS = np.array(list(combinations(range(CELLS), 2)), np.int32)
LADDER = np.arange(-70, 71, 10, dtype=np.int32)
POOL = Candidates(PAIRS, np.tile(np.array([1, -1], np.int32), (len(PAIRS), 1)), LADDER)
FRAME = Model(Pyramid((Plane(),)), Window(384, 384, (64,), ((0, 0, 0),) * CELLS))
SHOP = FeatureSpace(FRAME, (POOL,), ALONE)
LEARNERS = pytest.mark.parametrize("choose", [adaboost.boosted_stumps, direct.selected_stumps])


def samples(seed, count, signal, held=0):
    rng = np.random.default_rng(seed)
    cells = np.clip(
        rng.normal(128 + signal * np.cos(2.0 * np.arange(CELLS)), 25, (count, CELLS)), 0, 255
    )
    zeros, rows = np.zeros(count, np.int64), np.arange(count)
    return Samples(
        cells.astype(np.uint8), rows, zeros + 256, zeros + 7, rows < held, zeros, zeros, zeros
    )


POSITIVES, NEGATIVES = samples(1, 901, 24, held=200), samples(2, 1002, 0)


def learn(choose, pos=POSITIVES, neg=NEGATIVES, d=0.99, f=0.5, most=60):
    learner = StumpCascade(choose, 4, d, f, most)
    return learner.learn(SHOP, Stage(pos, neg, 0, 1.0), np.random.default_rng(0))


def problem():
    return prepare(SHOP, POSITIVES, NEGATIVES, 1000, np.random.default_rng(0))


def every_answer(cells):
    """[feature, rung, sample]"""
    values = cells[:, PAIRS[:, 0]].astype(int) - cells[:, PAIRS[:, 1]]
    return values.T[:, None] >= LADDER[:, None]


@LEARNERS
@pytest.mark.parametrize(("d", "f"), [(0.99, 0.5), (0.9, 0.15), (1.0, 0.8)])
def test_a_node_meets_both_rates_and_no_sooner(choose, d, f):
    learned = learn(choose, d=d, f=f)
    node = learned.node
    true, false = (outputs(FRAME, node.trees, part)[:, 0] for part in (POSITIVES, NEGATIVES))
    assert node.fresh and all(tree.depth == 1 for tree in node.trees)
    assert (true == learned.positive_scores).all() and (false == learned.negative_scores).all()
    for side in (POSITIVES.held, ~POSITIVES.held):
        assert np.mean(true[side] >= node.threshold) >= d
    assert np.mean(false >= node.threshold) <= f
    shorter = learn(choose, d=d, f=f, most=len(node.trees) - 1)
    assert np.mean(shorter.negative_scores >= shorter.node.threshold) > f


@LEARNERS
def test_held_out_samples_choose_no_stump(choose):
    cells = POSITIVES.cells.copy()
    cells[POSITIVES.held] = 255 - cells[POSITIVES.held]
    changed = prepare(
        SHOP, replace(POSITIVES, cells=cells), NEGATIVES, 1000, np.random.default_rng(0)
    )
    assert list(islice(choose(changed), 6)) == list(islice(choose(problem()), 6))


@LEARNERS
def test_hopeless_samples_keep_the_detection_rate(choose):
    same = replace(NEGATIVES, cells=np.full_like(NEGATIVES.cells, 9))
    learned = learn(choose, same, same, most=200)
    assert len(learned.node.trees) == 1
    assert (learned.positive_scores >= learned.node.threshold).all()


def test_adaboost_equals_the_textbooks():
    heard = problem()
    truth = np.arange(len(heard.samples)) < heard.positives
    mistakes = every_answer(heard.samples.cells) != truth
    weights = np.where(truth, 0.5 / heard.positives, 0.5 / heard.negatives)
    for stump in islice(adaboost.boosted_stumps(heard), 12):
        wrong, errors = (heard.votes(stump) > 0) != truth, mistakes @ weights
        error, alpha = weights[wrong].sum(), max(stump.leaves) / adaboost.VOTE_UNIT
        assert error == pytest.approx(np.minimum(errors, 1 - errors).min(), abs=1e-5)
        assert alpha == pytest.approx(np.log((1 - error) / error), abs=0.02)
        weights = weights * np.exp(alpha * wrong)
        weights /= weights.sum()


def test_direct_selection_equals_trying_every_stump():
    heard = problem()
    truth = np.arange(len(heard.samples)) < heard.positives
    answers = every_answer(heard.samples.cells)
    edges = answers[..., truth].mean(axis=2) - answers[..., ~truth].mean(axis=2)
    best = np.arange(len(PAIRS)), np.abs(edges).argmax(axis=1)
    unused = {row.tobytes(): row for row in answers[best] ^ (edges[best] < 0)[:, None]}

    def separation(votes):
        true, false = votes[truth], votes[~truth]
        return (true.mean() - false.mean()) / np.sqrt(
            true.var() + direct.FALSE_SPREAD * false.var()
        )

    votes = np.zeros(len(truth), int)
    for stump in islice(direct.selected_stumps(heard), 10):
        assert sorted(stump.leaves) == [0, 1]
        after = {key: separation(votes + row) for key, row in unused.items()}
        chosen = (heard.votes(stump) > 0).tobytes()
        assert after[chosen] == pytest.approx(max(after.values()))
        votes += unused.pop(chosen)


@pytest.mark.parametrize(("share", "threshold"), [(1, 0), (0.995, 1), (0.9951, 0), (1e-12, 199)])
def test_keeping(share, threshold):
    assert keeping(np.arange(200)[::-1], share) == threshold
