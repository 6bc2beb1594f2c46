"""Each cause is named when it spoils half the images, and not when it spoils one."""

from dataclasses import replace

import pytest

from cascadec_trainer.datasets import Box
from cascadec_trainer.evaluation import Found, LabelledImage, diagnose, score

BOX, HIT = Box(0, 0, 40, 40, "nut"), Found(0, 0, 40, 40, 100, "nut")
# The truth and the detections of a spoiled image, and what must then be said.
FAULTS = {
    "too small": ([Box(0, 0, 9, 9, "nut")], [], "least size of 16 px, and typically 9 px"),
    "labels missing": ([], [HIT, replace(HIT, x=99)], "typical object (100), as in 0.png"),
    "labels confused": (
        [BOX],
        [replace(HIT, label="bolt")],
        "20 of them 'nut' is taken for 'bolt'",
    ),
    "badly placed": ([BOX], [replace(HIT, w=100)], "2.5 times as wide and 1.0 times as high"),
    "duplicates": ([BOX], [HIT, HIT, replace(HIT, w=15)], "40 of the 40 false hits"),
    "threshold": ([BOX], [replace(HIT, score=7)], "50 is too high: 7 would raise F1"),
    "background": ([BOX], [replace(HIT, x=99, score=60)] * 3, "60 of the 60 false hits"),
    "not recognised": ([BOX], [], "20 of the 20 misses are large enough"),
}


def findings(spoiled, truth, found, learned=None):
    images = [LabelledImage(f"{n}.png", truth, found) for n in range(spoiled)]
    images += [LabelledImage(f"{n}.png", [BOX], [HIT]) for n in range(spoiled, 40)]
    scores = score(images, ["nut", "bolt"], 50, least_size=16)
    return {finding.cause: finding.text for finding in diagnose(scores, learned)}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_fault_is_named(cause):
    truth, found, words = FAULTS[cause]
    said = findings(20, truth, found)
    assert next(iter(said)) == cause and words in said[cause]
    assert len(said) == 1 or cause == "background"  # whose objects are missed too


@pytest.mark.parametrize("cause", FAULTS)
def test_a_good_model_is_told_nothing(cause):
    assert findings(1, *FAULTS[cause][:2]) == {}


def test_a_rare_label_that_is_missed_has_too_few_examples():
    bolt = [replace(BOX, label="bolt")]
    assert "only 3 of 'bolt' (AP50 0.0%)" in findings(3, bolt, [])["too few"]
    said = findings(3, bolt, [], {"nut": 50, "bolt": 12})["too few"]
    assert "learned from only 12 of 'bolt'" in said and "nut" not in said
    assert "too few" not in findings(3, bolt, [], {"nut": 900, "bolt": 900})


def test_a_rare_label_is_not_blamed_if_it_is_found_or_too_small():
    few = {"nut": 30, "bolt": 3}
    assert findings(3, [replace(BOX, label="bolt")], [replace(HIT, label="bolt")], few) == {}
    assert list(findings(3, [Box(0, 0, 9, 9, "bolt")], [], few)) == ["too small"]


def test_a_threshold_can_be_too_low():
    said = findings(20, [BOX], [HIT, *[replace(HIT, x=99, score=60)] * 3])
    assert "50 is too low: 100 would raise F1" in said["threshold"]


def test_a_model_that_finds_little_does_not_blame_the_labels():
    assert "labels missing" not in findings(30, [BOX], [replace(HIT, x=99)])


def test_data_with_no_object_gets_no_diagnosis():
    assert findings(40, [], [HIT]) == {}
