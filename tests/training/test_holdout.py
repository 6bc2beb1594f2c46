from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from cascadec_trainer.datasets import Box, Dataset, Item
from cascadec_trainer.sampling import duplicates
from cascadec_trainer.sampling.holdout import hold_out
from cascadec_trainer.training.pipeline import open_setup
from cascadec_trainer.training.resources import Resources
from support.plates import QUICK, photos


def altered(item, rng):
    """Turned, zoomed, shifted, perhaps flipped, relit and noisy, under a name that says nothing."""
    angle, zoom = np.radians(rng.uniform(-12, 12)), rng.uniform(1, 1.12)
    forward = zoom * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    forward[:, 1] *= rng.choice([-1, 1])
    middle = np.array(item.pixels.shape) / 2
    shift = middle + rng.uniform(-4, 4, 2) - forward @ middle
    backward = np.linalg.inv(forward)
    pixels = ndimage.affine_transform(item.pixels.astype(float), backward, -backward @ shift)
    pixels = np.clip(rng.uniform(0.7, 1.1) * pixels + rng.normal(0, 3, pixels.shape), 0, 255)
    (box,) = item.boxes
    y, x = forward @ (box.y + box.h / 2, box.x + box.w / 2) + shift
    box = replace(box, x=x - box.w / 2, y=y - box.h / 2)
    return Item(Path(f"{rng.integers(1 << 40):x}.png"), (box,), pixels=pixels.astype(np.uint8))


def holdout_of(items, share=0.15, seed=0):
    found = [duplicates.signatures(item.pixels, item.boxes, crop=False) for item in items]
    return hold_out(items, found, share, True, seed)


def copies(originals, each, seed=0):
    rng = np.random.default_rng(seed)
    return [altered(item, rng) for item in photos(originals, seed).items for _ in range(each)]


def test_training_holds_out_all_the_copies_of_a_photo_or_none():
    with open_setup(Dataset(tuple(copies(40, 5)), "csv"), (), QUICK, Resources()) as setup:
        held = np.array([scene.held for scene in setup.sampler.corpus.scenes]).reshape(40, 5)
    assert held.sum() >= 25 and (held.all(axis=1) == held.any(axis=1)).all()


def test_copies_are_found_in_a_set_too_large_to_compare_whole(monkeypatch):
    monkeypatch.setattr(duplicates, "_BLOCK", 128)
    order = np.random.default_rng(0).permutation(200)
    held = holdout_of(list(np.array(copies(40, 5))[order]), share=0.4).held[np.argsort(order)]
    parted = held.reshape(40, 5).any(axis=1) & ~held.reshape(40, 5).all(axis=1)
    assert held.sum() >= 80 and parted.sum() <= 2


def test_distinct_photos_of_one_object_are_not_taken_for_copies():
    found = [duplicates.signatures(i.pixels, i.boxes, crop=False) for i in photos(60).items]
    assert len(np.unique(duplicates.similar_pairs(found))) <= 12


def test_roboflows_names_keep_copies_together_however_they_were_altered():
    names = [f"{index // 3}_jpg.rf.{index:032x}.jpg" for index in range(60)]
    items = [replace(i, path=Path(name)) for i, name in zip(photos(60).items, names, strict=True)]
    held = holdout_of(items).held.reshape(20, 3)
    assert held.sum() >= 9 and (held.all(axis=1) == held.any(axis=1)).all()


def test_one_video_is_still_split_and_the_leak_is_counted():
    holdout = holdout_of(copies(1, 60))
    assert 0 < holdout.held.sum() <= 30 and holdout.leaks > 0


def test_a_validation_photo_that_repeats_a_training_one_is_on_neither_side():
    items = [replace(i, split="train" if n < 30 else "val") for n, i in enumerate(photos(40).items)]
    items.append(replace(altered(items[0], np.random.default_rng(0)), split="val"))
    holdout = holdout_of(items)
    assert holdout.learned.tolist() == [True] * 30 + [False] * 11
    assert holdout.held[30:40].sum() >= 8 and not holdout.held[40]


@given(st.lists(st.tuples(st.integers(0, 9), st.sampled_from("ab")), min_size=1, max_size=40))
@settings(max_examples=30)
@pytest.mark.parametrize("share", [0.15, 0.5])
def test_subjects_stay_whole_and_half_of_each_label_is_learned(share, entries):
    blank = np.zeros((8, 8), np.uint8)
    items = [
        Item(Path("a.png"), (Box(0, 0, 4, 4, label),), {"subject": str(subject)}, pixels=blank)
        for subject, label in entries
    ]
    holdout, (subjects, labels) = holdout_of(items, share), np.array(entries).T
    assert (holdout.learned != holdout.held).all()
    assert not set(subjects[holdout.held]) & set(subjects[holdout.learned])
    assert all(holdout.learned[labels == label].mean() >= 0.5 for label in labels)
