"""What networks learn from made-up photos, judged on others."""

import numpy as np
import pytest
from PIL import Image

import cascadec
from cascadec_trainer.datasets import read_dataset
from support import toys
from support.programs import needs


def pairs(lesson):
    """Each unseen object, the detection whose centre is nearest, and whether it touches another."""
    detector = cascadec.load(lesson.model)
    for item in read_dataset(lesson.unseen).items:
        found, (first, second) = detector.detect(item.path), item.boxes
        for box in item.boxes:
            apart = [np.hypot(*(centre(each) - centre(box))) for each in found]
            yield box, found[np.argmin(apart)], second.x == first.x + first.w


def centre(box):
    return np.array([box.x + box.w / 2, box.y + box.h / 2])


def test_labels_that_differ_only_in_colour_or_in_shape_are_told_apart(shapes):
    result = cascadec.evaluate(shapes.model, shapes.unseen)
    assert sorted(result.labels) == ["bar", "green", "red"]
    assert min(each.ap50 for each in result.labels.values()) > 0.9
    lumas = [
        Image.new("RGB", (1, 1), c).convert("L").getpixel((0, 0)) for c in (toys.RED, toys.GREEN)
    ]
    assert lumas[0] == pytest.approx(lumas[1], abs=2)


def test_each_box_has_its_objects_shape(shapes):
    bars = [(box, found) for box, found, _ in pairs(shapes) if box.label == "bar"]
    assert {box.w > box.h for box, _ in bars} == {True, False}
    errors = [abs(np.log(found.w / found.h * box.h / box.w)) for box, found in bars]
    assert np.median(errors) < 0.25  # a square would be 0.9 out


def test_objects_that_touch_get_a_box_each(shapes):
    apart = [np.hypot(*(centre(a) - centre(b))) for a, b, touching in pairs(shapes) if touching]
    assert len(apart) > 20 and np.mean(np.less(apart, 6)) > 0.9


def test_pose_and_landmarks_are_learned_with_mirror_images(faces):
    assert "also learned mirrored" in faces.ran.out
    errors = cascadec.evaluate(faces.model, faces.unseen).pose
    assert list(errors) == ["yaw", "pitch"]
    angles = [(b.yaw - f.yaw, b.pitch - f.pitch) for b, f, _ in pairs(faces)]
    assert np.abs(angles).mean(axis=0).max() < 6  # a constant would be 20 out
    offsets = []
    for box, found, _ in pairs(faces):
        assert [name for name, *_ in found.landmarks] == ["left_eye", "right_eye"]
        offsets += [
            np.subtract(a[1:], b[1:]) for a, b in zip(box.landmarks, found.landmarks, strict=True)
        ]
    assert np.abs(offsets).mean() < 1.5  # pixels; the eyes are 12 apart


def test_finding_every_object_does_not_end_the_learning_of_pose(faces):
    assert "took 10 rounds" in faces.ran.out


def test_left_and_right_arrows_in_grey_photos_are_not_mirrored(tmp_path):
    def grey(index, image):
        return image.convert("L")

    data = toys.write_photos(tmp_path / "train.csv", 80, 0, toys.arrow, grey)
    unseen = toys.write_photos(tmp_path / "unseen.csv", 20, 1, toys.arrow, grey)
    detector = cascadec.train(data, networks=toys.QUICK | {"steps": 600})
    assert not detector.colour
    assert any("not learned mirrored" in note for note in detector.model.notes)
    assert cascadec.evaluate(detector, unseen).ap50 > 0.9


def test_large_photos_are_learned_within_both_budgets(tmp_path):
    def enlarged(index, image):
        return image.convert("L" if index % 2 else "RGB").resize((384, 288))

    data, frame = toys.write_photos(tmp_path / "train.csv", 24, alter=enlarged), (128, 96)
    budgets = {"flash_budget": 30_000, "instruction_budget": 1_000_000}
    options = {"target": needs("cortex-m4"), "frame": frame, "min_size": 16}
    detector = cascadec.train(data, networks={"steps": 100}, labels=["bar"], **budgets, **options)
    assert detector.colour and detector.labels == ("bar",)
    assert "fitted to 128x96" in detector.model.notes[-1]
    frames = [toys.photo(np.random.default_rng(seed))[0] for seed in range(4)]
    cost = cascadec.bench(detector, frames, target="cortex-m4")
    assert 300_000 < cost.instructions_per_frame <= budgets["instruction_budget"]
    made = cascadec.export(detector, tmp_path / "c", target="cortex-m4", frame=frame)
    assert 15_000 < made.footprint.flash_bytes <= budgets["flash_budget"]
