import pytest
from hypothesis import given
from hypothesis import strategies as st

from cascadec_core.errors import CascadecError
from cascadec_trainer.datasets import Box
from cascadec_trainer.evaluation import Alignment, FalseHit, Found, Outcome, Point, evaluate


def box(x, **more):
    return Box(x, 0, 20, 20, **more)


def found(x, score, label=""):
    return Found(x, 0, 20, 20, score, label)


@pytest.fixture
def curve():
    truth = [[box(0), box(100)], [box(0), box(100)], []]
    first = [found(0, 7), found(0, 9), found(100, 5)]
    return evaluate(truth, [first, [found(100, 3)], [found(0, 5)]])


def test_a_second_detection_of_an_object_is_false(curve):
    assert (curve.images, curve.objects) == (3, 4)
    assert curve.false_hits == (FalseHit(0, 0, 7), FalseHit(2, 0, 5))
    assert [outcome.score for outcome in curve.outcomes] == [9, 5, None, 3]


def test_tied_scores_pass_or_fail_together(curve):
    assert [curve.recall_at(n) for n in (0, 1, 1.9, 2, 99)] == [0.25, 0.25, 0.25, 0.75, 0.75]
    assert [curve.threshold_at(n) for n in (0, 1, 2)] == [9, 7, 3]
    assert curve.at_threshold(5) == (0.5, 2)


def test_tables_and_misses(curve):
    assert curve.table([0, 0.1, 1]) == [Point(9, 0.25, 0, 0), Point(3, 0.75, 2, 2 / 3)]
    assert curve.misses(6) == [Outcome(1, 0, None), Outcome(1, 1, 3), Outcome(0, 1, 5)]


@pytest.mark.parametrize(("shift", "recall"), [(10, 1), (10.5, 0.75)])
def test_a_hit_needs_half_the_union(shift, recall):
    detections = [[Found(x, 0, 30, 30, 1)] for x in (0, 0, 0, shift)]
    assert evaluate([[Box(0, 0, 30, 30)]] * 4, detections).recall_at(9) == recall


def test_a_steady_difference_in_framing_is_forgiven_up_to_a_cap():
    truth = [[Box(0, 0, 100, 100)]]
    curve = evaluate(truth, [[Found(0, 10, 80, 80, 1)]])
    assert curve.alignment == Alignment(0.125, 0, 1.25) and curve.recall_at(0) == 1
    assert evaluate(truth, [[Found(0, 20, 60, 60, 1)]]).alignment == Alignment(0.25, 0, 1.5)


def test_detections_on_ignored_boxes_count_as_neither():
    truth = [box(0, ignore=True), Box(100, 0, 300, 40, ignore=True), box(200)]
    detections = [found(0, 9), found(1, 8), found(300, 7), found(200, 6), found(395, 5)]
    curve = evaluate([truth], [detections])
    assert curve.outcomes == (Outcome(0, 2, 6),) and curve.false_hits == (FalseHit(0, 4, 5),)


@pytest.mark.parametrize(
    ("true", "said", "result"),
    [("a", "a", (1, 0)), ("a", "b", (0, 1)), ("", "b", (1, 0)), ("a", "", (1, 0))],
)
def test_labels_must_agree_where_both_sides_have_one(true, said, result):
    assert evaluate([[box(0, label=true)]], [[found(0, 1, said)]]).at_threshold(1) == result


def test_nothing_to_score():
    assert evaluate([], []).table() == [Point(0, 0, 0, 0)]
    assert evaluate([[box(0)]], [[]]).recall_at(5) == 0
    assert evaluate([[]], [[found(0, 4)]]).threshold_at(0) == 5


def test_bad_input_is_named():
    with pytest.raises(CascadecError, match="truth for 1 images, detections for 0"):
        evaluate([[]], [])
    with pytest.raises(CascadecError, match="no area"):
        evaluate([[]], [[Found(0, 0, 0, 5, 1)]])


@given(
    st.lists(st.integers(0, 99).map(box), max_size=5),
    st.lists(st.builds(found, st.integers(0, 99), st.integers(-3, 3)), max_size=12),
    st.integers(0, 6),
)
def test_the_threshold_gives_the_best_recall_within_the_allowance(truth, detections, allowed):
    curve = evaluate([truth], [detections])
    hits = sum(outcome.score is not None for outcome in curve.outcomes)
    assert hits + len(curve.false_hits) == len(detections)
    recall, false = curve.at_threshold(curve.threshold_at(allowed))
    every = [curve.at_threshold(score) for score in range(-3, 5)]
    assert false <= allowed and recall == max(r for r, f in every if f <= allowed)
