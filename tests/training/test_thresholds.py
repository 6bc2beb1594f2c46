"""The default threshold, on labels that are untidy and on photos with many objects."""

import re
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import cascadec
from cascadec_core.reference.detector import Reference
from cascadec_trainer.datasets import Box, Dataset, Item
from cascadec_trainer.training.pipeline import train
from cascadec_trainer.training.thresholds import Evidence, choose_threshold
from support.plates import QUICK, at_default_threshold, clutter, photos, plate


def evidence(true, false):
    return Evidence(np.array(true, float), np.ones(len(true)), np.sort(false)[::-1].astype(float))


def test_unboxed_objects_do_not_set_the_threshold():
    rng = np.random.default_rng(0)
    true, false = rng.normal(1000, 300, 300), rng.exponential(100, 200)
    unboxed = rng.normal(1000, 300, 30)
    tidy, untidy = (
        np.mean(true >= choose_threshold(evidence(true, each), 30, None))
        for each in (false, np.r_[false, unboxed])
    )
    assert tidy > 0.9 and abs(untidy - tidy) < 0.03


@given(
    st.lists(st.integers(0, 999)), st.lists(st.integers(0, 999)), st.sampled_from([0.01, 0.1, 2])
)
def test_a_rate_that_is_asked_for_holds(true, false, rate):
    threshold = choose_threshold(evidence(true, false), 30, rate)
    assert sum(score >= threshold for score in false) <= 30 * rate


def test_recall_stands_when_a_fifth_of_the_boxes_are_left_out():
    data = photos(80)
    items = tuple(replace(i, boxes=()) if n % 5 == 0 else i for n, i in enumerate(data.items))
    model = train(replace(data, items=items), recipe=msgspec.structs.replace(QUICK, held_out=0.5))
    recall, false = at_default_threshold(model, photos(40, seed=1))
    assert recall >= 0.85 and false <= 4


def crowded(count, seed, boxed):
    """Photos of six bright plates, of which `boxed` have a box, and a dark one."""
    rng, items = np.random.default_rng(seed), []
    for index in range(count):
        image, boxes = clutter(rng, 160, 160), []
        for number, place in enumerate(rng.permutation(8)[:7]):
            x, y = 80 * (place % 2) + rng.integers(4, 28), 40 * (place // 2) + rng.integers(4, 20)
            image[y : y + 16, x : x + 48] = plate() if number else 255 - plate()
            boxes.append(Box(x, y, 48, 16, "bright" if number else "dark"))
        items.append(Item(Path(f"{index}.png"), tuple(boxes[: 1 + boxed]), pixels=image))
    return Dataset(tuple(items), "csv")


def test_a_crowded_untidy_label_and_a_tidy_one_are_both_counted():
    recipe = msgspec.structs.replace(QUICK, held_out=0.4, pilot_nodes=4)
    reference = Reference(train(crowded(30, 0, boxed=5), recipe=recipe))
    labels = [d.label for item in crowded(10, 1, 6).items for d in reference.detect(item.load())]
    assert 54 <= labels.count(0) <= 66 and 8 <= labels.count(1) <= 13


def test_the_report_lists_the_missed_labels_by_file(tmp_path):
    rows, places = ["image,x,y,w,h"], {}
    for index, item in enumerate(photos(50).items):
        Image.fromarray(item.pixels).save(tmp_path / item.path)
        (box,) = item.boxes
        rows.append(f"{item.path},{box.x},{box.y},48,16" if index % 10 else f"{item.path},,,,")
        places |= {} if index % 10 else {item.name: (box.x, box.y)}
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    options = msgspec.to_builtins(QUICK) | {"networks": None}
    cascadec.train(tmp_path / "labels.csv", tmp_path / "model", **options)
    page = (tmp_path / "model.html").read_text("utf-8")
    listed = re.findall(r"(\d+\.png)</td><td[^>]*>object</td><td>(-?\d+)</td><td>(-?\d+)", page)
    right = [name for name, *at in listed if np.allclose(np.int64(at), places.get(name, -99), 0, 6)]
    assert len(right) >= 4 and len(listed) <= len(right) + 3
