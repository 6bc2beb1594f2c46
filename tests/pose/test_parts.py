import numpy as np
import pose_baseline as baseline
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from cascadec_core.errors import CascadecError
from cascadec_core.model.parts import Pose, PoseTrees
from cascadec_core.reference.boxes import Detection
from cascadec_trainer.datasets import Box
from cascadec_trainer.options.pose import PoseRecipe
from cascadec_trainer.options.reading import read_options
from cascadec_trainer.pose.angles import box_angles, head_axes, turned
from cascadec_trainer.pose.array import fit_map
from cascadec_trainer.pose.evaluation import score_detections
from cascadec_trainer.pose.examples import balancing
from cascadec_trainer.pose.grid import fit_grid
from cascadec_trainer.sampling.augmentation import rotations
from support.heads import disc_detector, heads

NAN = np.nan


def test_signs():
    left, up, clockwise = head_axes(30.0 * np.eye(3))
    assert -left[2] == pytest.approx([-0.5, 0, -(0.75**0.5)])
    assert -up[2] == pytest.approx([0, -0.5, -(0.75**0.5)])
    assert clockwise[0] == pytest.approx([0.75**0.5, 0.5, 0])


@given(st.tuples(*[st.floats(-60, 60)] * 3), st.floats(-30, 30))
def test_turning_the_image_turns_the_heads_axes(angles, turn):
    angles, turn = np.array([angles]), np.array([turn])
    expected = head_axes(angles)[0, :, :2] @ rotations(turn)[0].T
    assert head_axes(turned(angles, turn))[0, :, :2] == pytest.approx(expected, abs=1e-6)


def test_a_turn_leaves_yaw_and_pitch_alone_where_it_cannot_be_worked_out():
    after = turned(np.array([[50, 10, NAN], [90, 10, 0]]), np.array([20.0, 20.0]))
    np.testing.assert_array_equal(after, [[50, 10, NAN], [90, 10, 20]])


def test_few_values_are_kept_and_continuous_ones_are_binned():
    angles = np.column_stack([np.linspace(-80, 80, 999), np.tile([-30, 0, 60], 333)])
    angles[0, 0] = -179  # a stray
    grid = fit_grid(angles, (8, 6))
    assert grid.yaws == pytest.approx(np.arange(-70, 71, 20), abs=1)
    assert grid.pitches.tolist() == [-30, 0, 60]
    places = grid.places(np.array([[-179, 31], [1, NAN], [200, -16]]))
    assert places.tolist() == [[0, 2], [4, 1], [7, 0]]


@pytest.mark.parametrize(("cell", "count"), [((0, 0), 4), ((3, 0), 6), ((3, 3), 9)])
def test_positives_are_a_cell_and_its_neighbours(cell, count):
    places = np.array(list(np.ndindex(8, 6)))
    assert fit_grid(places * 5.0, (8, 6)).around(places, np.array(cell)).sum() == count


def test_the_linear_map_is_least_squares_over_the_known_labels():
    means = np.array([[-1000, 0], [0, 200], [1000, 400], [2000, 9000]])
    angles = np.array([[-17, -5, NAN], [3, -4, NAN], [23, -3, NAN], [43, NAN, NAN]])
    assert fit_map(means, angles) == ((512, 128), (300, -500))


def test_full_balance_draws_a_rare_band_as_often_as_a_common_one():
    angles = np.array([[0, 0, 0]] * 9 + [[50, 0, 0]], np.float64)
    assert balancing(angles, 1)[9] == pytest.approx(balancing(angles, 1)[:9].sum())
    assert balancing(np.array([[NAN, 0, 0], [0, 0, 0]]), 0).tolist() == [0, 1]


@pytest.mark.parametrize("top", [-27.0, -4.0, 12.5, 58.0])
def test_the_parabola_finds_a_peak_between_uneven_poses(top):
    poses = np.array([-30.0, -15, 0, 15, 30, 60])
    scores = -((poses - top) ** 2)
    scores[3] = NAN
    assert baseline.peak(poses, scores, int(np.nanargmax(scores))) == pytest.approx(top)


def test_the_baseline_is_finer_than_its_grid():
    train, test = heads(400, 0).items, heads(40, 1).items
    known, truth = (box_angles(item.boxes[0] for item in part) for part in (train, test))
    means = baseline.mean_faces(baseline.cut_faces(train), known, fit_grid(known, (6, 4)))
    errors = np.abs(baseline.correlate(means, baseline.cut_faces(test)) - truth).mean(axis=0)
    assert errors[0] < 4  # rounding to the grid would leave 5°
    assert errors[1] < 3  # and 3.75°


def test_detections_are_scored_against_the_objects_that_they_found():
    model = replace(disc_detector(), pose=Pose((), PoseTrees(()), (1, 1), (0, 0)))
    truth = [
        Box(0, 0, 20, 20, yaw=10, pitch=None, roll=3),
        Box(50, 0, 20, 20, yaw=-175, pitch=5),
        Box(100, 0, 20, 20, yaw=0, pitch=0),
        Box(150, 0, 20, 20),
    ]
    found = [
        Detection(x, 0, 20, 20, 7, 1, 0, 0, 0, yaw, 200, 0)
        for x, yaw in ((50, 17900), (0, 1200), (150, 0))
    ]
    result = score_detections(model, [truth], [found])
    assert result.found.tolist() == [True, True, False]
    assert {axis: (e.count, e.absolute, e.mean, e.spread) for axis, e in result.axes().items()} == {
        "yaw": (2, 4, -2, 4),
        "pitch": (1, 3, -3, 0),
    }


@pytest.mark.parametrize(
    ("options", "complaint"),
    [({"array": {"grid": (40, 40)}}, "2 to 512 cells"), ({"mirror": False}, "needs mirror")],
)
def test_bad_options_are_refused(options, complaint):
    with pytest.raises(CascadecError, match=complaint):
        read_options(PoseRecipe, **options)
