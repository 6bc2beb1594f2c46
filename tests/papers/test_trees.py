"""Merging cascades into a tree, turning its branches, and the median window."""

import math

import numpy as np
import pytest
from msgspec.structs import replace

from cascadec_core.errors import CascadecError
from cascadec_core.model.parts import Branch, Grouping, Model
from cascadec_core.model.window import Plane, Pyramid, Sweep, Window
from cascadec_core.reference.detector import Reference
from cascadec_core.reference.grouping import group
from cascadec_core.reference.scan import start_windows
from cascadec_core.reference.search import EVERYTHING, Search
from cascadec_core.steps import Move, Node, Steer, Tree
from cascadec_trainer.features.haar import integral_pyramid
from cascadec_trainer.learning.merging import merge, similarity
from cascadec_trainer.model.steering import with_rolls

LENGTH = 10


def merged(reach, strength, twins=None, labels=None):
    """`reach[a][b]` is how deep the samples of view b get in the cascade of view a.

    A fork is given as its depth and its children, and a leaf as its views.
    """
    views = np.arange(len(reach))
    passes = [np.arange(LENGTH)[:, None] < np.repeat(row, 3) for row in reach]
    root = merge(passes, np.repeat(views, 3), strength, twins or views, labels or 0 * views)

    def shape(fork):
        if not fork.children:
            return "".join(map(str, sorted(fork.views)))
        return fork.depth, {frozen(shape(child)) for child in fork.children}

    return shape(root)


def frozen(shape):
    return shape if isinstance(shape, str) else (shape[0], frozenset(shape[1]))


def fork(depth, *children):
    return depth, frozenset(children)


THREE = [[10, 7, 1], [5, 10, 2], [1, 2, 10]]


def test_similarity_weighs_both_sides_alike():
    in_a = np.array([True, True, True, False])
    assert similarity(np.array([9, 9, 9, 6]), np.array([1, 2, 3, 9]), in_a, ~in_a) == (2 + 6) / 2


@pytest.mark.parametrize(
    ("strength", "expected"),
    [
        (0, fork(0, fork(0, "0", "1"), "2")),
        (0.8, fork(1, fork(4, "0", "1"), "2")),
        (1, fork(1, fork(6, "0", "1"), "2")),
        (2, fork(2, fork(LENGTH, "0", "1"), "2")),
        (math.inf, "012"),
    ],
)
def test_lambda_scales_the_depth_of_the_forks(strength, expected):
    assert merged(THREE, strength) == expected


def test_infinity_merges_even_cascades_with_nothing_in_common():
    assert merged([[10, 0], [0, 10]], math.inf) == "01"
    assert merged([[10, 0], [0, 10]], 1e9) == fork(0, "0", "1")


def test_a_tie_after_capping_goes_to_the_more_similar_and_labels_stay_apart():
    reach = [[10, 4, 4], [4, 10, 9], [4, 9, 10]]
    assert merged(reach, 5, labels=[0, 1, 2]) == fork(10, "0", fork(10, "1", "2"))


def test_twins_get_the_same_shape():
    reach = [[10, 8, 1, 1], [8, 10, 3, 1], [1, 3, 10, 2], [1, 1, 2, 10]]
    assert merged(reach, 1, twins=[3, 2, 1, 0]) == fork(1, fork(8, "0", "1"), fork(8, "2", "3"))


def test_a_view_that_is_its_own_twin_joins_both_sides_at_once():
    assert merged(THREE, 1, twins=[2, 1, 0]) == fork(6, "0", "1", "2")


def brighter(cell, than):
    return Node((Tree((((cell, 1), (than, -1)),), (100,), (0, 1)),), 1, fresh=True)


# Finds a bright spot with another 8 px above it.
UPRIGHT = Model(
    Pyramid((Plane(),)),
    Window(384, 384, (64,), ((0, 0, 0), (0, 0, -128), (0, 48, 48))),
    (Sweep(0, 1, 0, 0),),
    ((brighter(0, 2),), (brighter(1, 2),)),
    (Branch(0), Branch(1, parent=0)),
)


def with_step(step, rolls):
    window = replace(UPRIGHT.window, rolls=rolls)
    return replace(UPRIGHT, window=window, chains=((step,), *UPRIGHT.chains[1:]))


def views_found(model, degrees):
    image, angle = np.zeros((60, 60), np.uint8), math.radians(degrees)
    image[30, 30] = image[30 - round(8 * math.cos(angle)), 30 + round(8 * math.sin(angle))] = 255
    return [model.views[d.view] for d in Reference(model).detect(image, Search(EVERYTHING))]


def test_turned_branches_find_turned_objects():
    steered = with_rolls(UPRIGHT, [-30, 0, 75, 75])
    assert steered.chains == UPRIGHT.chains and steered.branches[:2] == UPRIGHT.branches
    assert [views_found(UPRIGHT, roll) for roll in (0, -30, 75)] == [["any"], [], []]
    found = [views_found(steered, roll) for roll in (0, -30, 75, 30)]
    assert found == [["any"], ["roll -30"], ["roll 75"], []]
    assert with_rolls(UPRIGHT, [0]) == UPRIGHT


ROLLING = Move((Tree((((0, 1),),), (0,), (0,) * 8),), 0)


def test_moves_keep_their_even_steps():
    steered = with_rolls(with_step(ROLLING, (-10, 0, 10)), [32, -20])
    assert steered.window.rolls == tuple(range(-30, 41, 10))
    assert [branch.turn for branch in steered.branches] == [0, 0, -2, 0, 3, 0]


@pytest.mark.parametrize(
    ("model", "angles", "complaint"),
    [
        (replace(UPRIGHT, pyramid=integral_pyramid(True)), [30], "Haar"),
        (replace(UPRIGHT, branches=()), [30], "no detector"),
        (with_rolls(UPRIGHT, [20]), [30], "already"),
        (with_step(Steer((), ((((0, 1),), 1),)), (0, 90)), [30], "normalises"),
        (with_step(ROLLING, (-5, 0, 10)), [30], "evenly"),
        (UPRIGHT, [181], "outside"),
        (UPRIGHT, range(100), "too many"),
    ],
)
def test_what_cannot_be_steered(model, angles, complaint):
    with pytest.raises(CascadecError, match=complaint):
        with_rolls(model, angles)


def test_the_median_window_ignores_a_stray_and_counts_its_support():
    x, y = np.array([[59, 50, 51, 52, 49, 200, 201], [42, 50, 50, 51, 52, 50, 50]])
    hits = start_windows(UPRIGHT, 0, 0, x, y)

    def boxes(least):
        model = replace(UPRIGHT, grouping=Grouping(median=True, voters=64, least_members=least))
        found = group(model, hits, np.zeros((len(hits), 3), np.int64))
        return [(d.x + 11, d.y + 11, d.width, d.score) for d in found]

    assert boxes(2) == [(51, 50, 24, 5), (200, 50, 24, 2)]
    assert boxes(3) == [(51, 50, 24, 5)]
