from dataclasses import replace as changed
from functools import cache

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

from cascadec_core.errors import CascadecError
from cascadec_core.model.attaching import attach_pose
from cascadec_core.model.file import from_bytes, to_bytes
from cascadec_core.reference.detector import Reference
from cascadec_core.steps import Node
from cascadec_trainer.datasets import Dataset
from cascadec_trainer.options.pose import ArrayOptions, PoseRecipe, TreeOptions
from cascadec_trainer.pose import array, regression
from cascadec_trainer.pose.evaluation import evaluate_pose, score_detections
from cascadec_trainer.pose.pictures import draw_errors, draw_response_map, response_map
from cascadec_trainer.pose.task import PoseTask
from cascadec_trainer.pose.training import train_pose
from cascadec_trainer.training.resources import Resources
from support.heads import disc_detector, heads

TRAIN, TEST = heads(200, 0), heads(40, 1).items
SMALL = PoseRecipe(
    samples=1500,
    move=2,
    array=ArrayOptions(grid=(5, 4), nodes=4, trees=1, tries=4),
    trees=TreeOptions(count=24, tries=24, shrinkage=0.4),
)
ALONE = Resources(workers=1)
METHODS = ["array", "trees"]


@cache
def trained(method):
    return train_pose(TRAIN, replace(SMALL, method=method), ALONE)


def relabelled(**angles):
    items = [changed(i, boxes=(changed(i.boxes[0], **angles),)) for i in TRAIN.items]
    return Dataset(tuple(items), "csv")


def in_own_boxes(model):
    detections = [Reference(model).detect(item.load()) for item in TEST]
    return score_detections(model, [item.boxes for item in TEST], detections)


def assert_accurate(result):
    """Always answering 0 would be 30° off in yaw and 15° in pitch."""
    assert result.found.mean() > 0.9
    assert result.axes()["yaw"].absolute < 10
    assert result.axes()["pitch"].absolute < 7


@pytest.mark.parametrize("method", METHODS)
def test_pose_is_learned_for_the_callers_boxes(method):
    model = from_bytes(to_bytes(trained(method)))
    assert not model.branches
    assert list(evaluate_pose(model, TEST).axes()) == ["yaw", "pitch"]
    assert_accurate(evaluate_pose(model, TEST))


@pytest.mark.parametrize("method", METHODS)
def test_an_interrupted_run_resumes_to_the_same_model_on_more_workers(
    method, tmp_path, monkeypatch
):
    recipe, keep = replace(SMALL, method=method), PoseTask.keep

    def interrupt(task, finished):
        keep(task, finished)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(PoseTask, "keep", interrupt)
        train_pose(TRAIN, recipe, Resources(workers=1, checkpoints=tmp_path))
    assert train_pose(TRAIN, recipe, Resources(workers=3, checkpoints=tmp_path)) == trained(method)

    monkeypatch.setattr(array, "_train_cell", None)
    monkeypatch.setattr(regression, "boost_regression", None)
    assert train_pose(TRAIN, recipe, Resources(workers=1, checkpoints=tmp_path)) == trained(method)


def test_empty_cells_get_no_cascade():
    def keep(yaw, pitch):
        return abs(yaw) < 30 or pitch < 10

    model = train_pose(heads(200, 0, keep), replace(SMALL, method="array"), ALONE)
    assert len(model.pose.estimator.cells) == 5 * 4 - 2
    assert_accurate(evaluate_pose(model, heads(40, 1, keep).items))


@pytest.mark.parametrize("method", METHODS)
def test_data_with_yaw_alone_gives_a_pitch_of_zero(method):
    model = train_pose(relabelled(pitch=None), replace(SMALL, method=method), ALONE)
    result = evaluate_pose(model, TEST)
    assert result.axes()["yaw"].absolute < 10
    assert not result.estimates[:, 1].any()


def test_roll_is_learned_from_turned_copies():
    recipe = replace(SMALL, samples=3000, trees=replace(SMALL.trees, count=40))
    reference = Reference(train_pose(relabelled(roll=0.0), recipe, ALONE))

    level = Image.fromarray(heads(200, 2, lambda y, p: abs(y) < 8 and abs(p) < 8).items[0].pixels)
    box = np.array([[16, 16, 32, 32]])
    clockwise, anticlockwise = (
        reference.pose(np.asarray(level.rotate(turn, fillcolor=40)), box)[0, 2]
        for turn in (-18, 18)
    )
    assert clockwise > 500
    assert anticlockwise < -500


def test_training_on_a_detector_adds_pose_to_its_boxes():
    detector = disc_detector()
    model = train_pose(TRAIN, SMALL, ALONE, detector)
    assert_accurate(in_own_boxes(model))
    for item in TEST[:5]:
        before, after = (Reference(m).detect(item.pixels) for m in (detector, model))
        assert before
        assert [found[:9] for found in after] == [found[:9] for found in before]

    again = train_pose(TRAIN, replace(SMALL, voters=2), ALONE, model)
    assert again.grouping.voters == 2
    assert len(again.notes) == 1
    assert len(again.window.cells) <= len(model.window.cells) + 16


@pytest.mark.parametrize("method", METHODS)
def test_attaching_is_exact_for_the_same_sizes_and_near_for_other_units(method):
    alone = trained(method)
    detector = disc_detector()
    assert detector.window.sizes == alone.window.sizes
    attached = evaluate_pose(attach_pose(detector, alone), TEST)
    assert np.array_equal(attached.estimates, evaluate_pose(alone, TEST).estimates, equal_nan=True)
    assert_accurate(in_own_boxes(attach_pose(disc_detector(unit=2), alone)))


@pytest.mark.parametrize(
    ("part", "change", "complaint"),
    [
        ("window", {"width": 800}, "differ in shape"),
        ("window", {"sizes": (24, 27, 30, 34, 38, 43, 48)}, "too few pixels"),
        ("pyramid", {"passes": 6}, "blurred differently"),
    ],
)
def test_a_detector_that_is_too_unlike_is_told_to_retrain(part, change, complaint):
    detector = disc_detector()
    detector = replace(detector, **{part: replace(getattr(detector, part), **change)})
    with pytest.raises(CascadecError, match=f"{complaint}.*retrain"):
        attach_pose(detector, trained("array"))


def test_the_wrong_kind_of_model_is_refused(tmp_path):
    with pytest.raises(CascadecError, match="has no detector"):
        attach_pose(trained("trees"), trained("trees"))
    with pytest.raises(CascadecError, match="has none"):
        attach_pose(disc_detector(), disc_detector())
    with pytest.raises(CascadecError, match="has no detector"):
        train_pose(TRAIN, SMALL, ALONE, trained("trees"))
    with pytest.raises(CascadecError, match="has no pose"):
        evaluate_pose(disc_detector(), TEST)
    with pytest.raises(CascadecError, match="only a pose array"):
        draw_response_map(trained("trees"), TEST, tmp_path / "map.png")


@pytest.mark.parametrize(
    ("angles", "complaint"),
    [
        ({"yaw": None}, "no box has a yaw"),
        ({"yaw": 5.0, "pitch": 0.0}, "the same pose"),
        ({"yaw": 270.0}, r"head\.png has a yaw of 270°"),
    ],
)
def test_labels_that_cannot_be_learned_are_refused(angles, complaint):
    with pytest.raises(CascadecError, match=complaint):
        train_pose(relabelled(**angles), SMALL, ALONE)


def test_a_detector_that_finds_nothing_and_a_low_memory_cap_are_refused():
    detector = disc_detector()
    blind = replace(detector, chains=((Node(detector.chains[0][0].trees, 9),),))
    with pytest.raises(CascadecError, match="accepts almost none"):
        train_pose(TRAIN, replace(SMALL, missed=0), ALONE, blind)
    with pytest.raises(CascadecError, match="lower `samples`"):
        train_pose(TRAIN, SMALL, Resources(memory=1 << 20))


def test_each_pose_goes_deepest_near_its_own_cell():
    grid, depths = response_map(trained("array"), TRAIN.items)
    for cell in np.ndindex(grid.shape):
        deepest = np.unravel_index(np.nanargmax(depths[cell]), grid.shape)
        assert np.abs(np.subtract(deepest, cell)).max() <= 1


def test_pictures_are_written_in_the_format_named(tmp_path):
    results = {"a $name$ \\frac$": evaluate_pose(trained("array"), TEST)}
    draw_response_map(trained("array"), TEST, tmp_path / "map.png")
    draw_errors(results, tmp_path / "errors.svg")
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")
    assert "<svg" in (tmp_path / "errors.svg").read_text()
    with pytest.raises(CascadecError, match="must end in"):
        draw_errors(results, tmp_path / "errors.txt")
