"""AP50 against pycocotools, each label's figures, and the causes of mistakes."""

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from cascadec_trainer.datasets import Box
from cascadec_trainer.evaluation import Found, LabelledImage, Tradeoff, score

LABELS = ("a", "b", "c")


def random_images(seed):
    """On a coarse grid, so that scores and overlaps tie, and some overlaps are exactly a half."""
    random = np.random.default_rng(seed)
    unit, labels = (1, 0.37)[seed % 2], LABELS[: 1 + seed % 3]

    def place():
        return (unit * np.append(random.integers(0, 5, 2), random.integers(2, 6, 2))).tolist()

    def image(detections):
        truth = [
            Box(*place(), str(random.choice(labels)), random.random() < 0.1)
            for _ in range(random.integers(9))
        ]
        found = [
            Found(*place(), int(random.integers(6)), str(random.choice(labels)))
            for _ in range(detections)
        ]
        return LabelledImage("", truth, found)

    return [image(count) for count in random.choice([0, 3, 20, 330], random.integers(1, 6))]


def by_pycocotools(images):
    def side(name):
        boxes = [(n, box) for n, image in enumerate(images) for box in getattr(image, name)]
        coco = COCO()
        coco.dataset = {
            "images": [{"id": n} for n in range(len(images))],
            "categories": [{"id": n} for n in range(len(LABELS))],
            "annotations": [
                {
                    "id": index + 1,
                    "image_id": n,
                    "category_id": LABELS.index(box.label),
                    "bbox": [box.x, box.y, box.w, box.h],
                    "area": box.w * box.h,
                    "iscrowd": getattr(box, "ignore", False),
                    "score": getattr(box, "score", 0),
                }
                for index, (n, box) in enumerate(boxes)
            ],
        }
        coco.createIndex()
        return coco

    run = COCOeval(side("truth"), side("found"), "bbox")
    run.params.iouThrs, run.params.areaRng = run.params.iouThrs[:1], run.params.areaRng[:1]
    run.evaluate()
    run.accumulate()
    return [ap if ap >= 0 else None for ap in run.eval["precision"][0, :, :, 0, -1].mean(axis=0)]


@pytest.mark.parametrize("seed", range(120))
def test_ap50_equals_pycocotools_and_the_matrix_counts_each_box_once(seed):
    images = random_images(seed)
    scores, expected = score(images, LABELS, 3), by_pycocotools(images)
    assert [each.ap50 for each in scores.labels.values()] == pytest.approx(expected, abs=1e-12)
    present = [ap for ap in expected if ap is not None]
    assert scores.ap50 == (pytest.approx(np.mean(present)) if present else None)

    counts, labels = np.array(scores.confusion.counts), scores.labels.values()
    assert counts.sum(axis=1)[:-1].tolist() == [each.objects for each in labels]
    assert counts.sum(axis=0)[:-1].tolist() == [
        e.default.hits + e.default.false_hits for e in labels
    ]


def box(x, label="a", ignore=False):
    return Box(x, 0, 20, 20, label, ignore)


def found(x, value, label="a"):
    return Found(x, 0, 20, 20, value, label)


def test_a_label_has_its_own_best_threshold_which_keeps_ties_together():
    truth = [box(0), box(100), box(200), box(300, "b")]
    detections = [
        found(0, 9),
        found(100, 4),
        found(200, 2),
        *[found(500, 2)] * 3,
        found(600, 7, "b"),
    ]
    a, b, c = score([LabelledImage("", truth, detections)], LABELS, 5).labels.values()
    assert (a.default, a.best) == (Tradeoff(5, 1, 1 / 3, 1, 0), Tradeoff(4, 1, 2 / 3, 2, 0))
    assert (b.default, b.best, b.ap50) == (Tradeoff(5, 0, 0, 0, 1), None, 0)
    assert (c.default, c.ap50) == (Tradeoff(5, None, None, 0, 0), None)


def test_objects_past_the_hundredth_are_no_misses():
    places = range(0, 6000, 30)
    image = LabelledImage("", [box(x) for x in places], [found(x, 1) for x in places])
    scores = score([image], ["a"], 0)
    assert scores.ap50 == pytest.approx(51 / 101) and not scores.misses


def test_an_ignored_box_with_no_label_excuses_every_label():
    image = LabelledImage("", [box(0, "", True)], [found(0, 1), found(0, 1, "b")])
    assert not score([image], LABELS, 0).false_hits


def test_each_mistake_has_its_file_and_its_cause():
    truth = [box(x) for x in range(0, 500, 100)] + [Box(500, 0, 8, 8, "a"), box(600, "other")]
    detections = [found(0, 20), found(2, 19), found(100, 18, "b"), found(212, 17), found(300, 1)]
    detections += [found(600, 16), found(700, 15), found(800, 2)]
    images = [LabelledImage("empty.png", [], []), LabelledImage("full.png", truth, detections)]
    scores = score(images, ["a", "b"], 5, least_size=16)
    assert {(m.file, m.image) for m in scores.misses + scores.false_hits} == {("full.png", 1)}
    assert [(m.box.x, m.cause) for m in scores.misses] == [
        (100, "wrong label"),
        (200, "badly placed"),
        (400, "not detected"),
        (500, "too small"),
        (300, "low score"),
    ]
    assert [(m.box.x, m.cause) for m in scores.false_hits] == [
        (2, "duplicate"),
        (100, "wrong label"),
        (212, "badly placed"),
        (600, "other object"),
        (700, "background"),
    ]
    assert [(m.box.x, m.cause) for m in scores.false_below] == [(800, "background")]
    assert scores.confusion.counts == [[1, 1, 4], [0, 0, 0], [4, 0, 0]]
