"""What a tracker makes of moving faces."""

import numpy as np
import pytest
from PIL import Image
from skimage import data

import cascadec
from cascadec import CascadecError, CascadecWarning, Tracker
from cascadec_core.images import as_grey
from support.programs import needs

FACE = np.asarray(Image.fromarray(as_grey(data.astronaut())[40:200, 145:305]).resize((80, 80)))


def scene(*corners, seed=0, size=(320, 240)):
    pixels = np.full(size[::-1], 120.0)
    for x, y in corners:
        pixels[y : y + 80, x : x + 80] = FACE
    noise = np.random.default_rng(seed).normal(0, 3, pixels.shape)
    return (pixels + noise).clip(0, 255).astype(np.uint8)


def follow(places, model="face", **options):
    tracker = Tracker(model, **options)
    return [tracker.track(scene(*corners, seed=seed)) for seed, corners in enumerate(places)]


def ids(frames):
    return [sorted(box.id for box in boxes) for boxes in frames]


@pytest.mark.parametrize("start", range(10, 17))
def test_a_new_object_is_found_within_8_frames_and_the_old_one_stays(start):
    found = ids(follow([[(10, 10)]] * start + [[(10, 10), (200, 150)]] * 8))
    assert found[-1] == [1, 2] and all(1 in each for each in found[7:])


def test_a_moving_box_does_not_lag():
    places = [[(5 * step, 20 + 2 * step)] for step in range(40)]
    (still,) = cascadec.load("face").detect(scene((0, 20)))
    found = follow(places)[15:]
    assert ids(found) == [[1]] * 25
    behind = [x + still.x - box.x for [(x, _)], [box] in zip(places[15:], found, strict=True)]
    assert abs(np.mean(behind)) < 2.5  # half of a frame's motion


def test_a_still_box_and_its_pose_jitter_half_as_much():
    detector = cascadec.load("face")
    searched = [detector.detect(scene((90, 70), seed=seed)) for seed in range(10, 60)]

    def jitter(frames):
        numbers = [(*box[:4], box.yaw, box.pitch) for [box] in frames]
        steps = np.abs(np.diff(numbers, axis=0))
        return np.array([steps[:, :4].mean(), steps[:, 4:].mean()])

    assert (jitter(follow([[(90, 70)]] * 60)[10:]) <= jitter(searched) / 2).all()


@pytest.mark.parametrize(("gap", "id_after"), [(5, 1), (30, 2)])
def test_an_id_lasts_through_a_short_gap(gap, id_after):
    found = ids(follow([[(90, 70)]] * 12 + [[]] * gap + [[(94, 72)]] * 8))
    assert found[11] == [1] and found[12 : 12 + gap] == [[]] * gap and found[-1] == [id_after]


def test_the_least_budget_keeps_known_objects_and_still_searches_everywhere():
    corners = [(0, 0), (240, 0), (0, 160), (240, 160)]
    counts = [len(boxes) for boxes in follow([corners] * 110, budget=1)]
    assert counts == sorted(counts) and counts[7] < counts[-1] == 4


def test_tracking_costs_less_than_searching_and_a_budget_lowers_the_worst_frame():
    frames, target = [scene((90, 70), seed=seed) for seed in range(21)], needs("cortex-m4")
    full, tracked, thrifty = (
        cascadec.bench("face", frames, target=target, **options)
        for options in ({}, {"track": True}, {"track": True, "budget": 5})
    )
    assert thrifty.worst_instructions < tracked.worst_instructions
    assert tracked.instructions_per_frame < 0.35 * full.instructions_per_frame
    assert tracked.worst_instructions <= full.worst_instructions


def test_the_engines_agree_and_a_reset_starts_again():
    places = [[(30 + 3 * step, 40)] for step in range(10)]
    assert follow(places, engine="reference") == follow(places, engine="c")
    tracker = Tracker("face")
    first = [tracker.track(scene(*corners)) for corners in places]
    tracker.reset()
    assert [tracker.track(scene(*corners)) for corners in places] == first != [[]] * 10


def test_more_objects_than_a_tracker_holds_are_told():
    crowd = scene(*((80 * x, 80 * y) for x in range(5) for y in range(4)), size=(400, 320))
    tracker = Tracker("face")
    with pytest.warns(CascadecWarning, match="follows 16 objects"):
        found = [tracker.track(crowd) for _ in range(16)]
    assert ids(found[8:]) == [list(range(1, 17))] * 8


@pytest.mark.parametrize("budget", [0, 101, 2.5, "10"])
def test_a_bad_budget_is_refused(budget):
    with pytest.raises(CascadecError, match="1 to 100"):
        Tracker("face", budget=budget)
