"""Every family, learner and shape of tree trains, and its C equals the reference."""

import numpy as np
import pytest
from msgspec.structs import replace

from cascadec_codegen.verification.verifying import verify
from cascadec_core.errors import CascadecError
from cascadec_core.model.file import to_bytes
from cascadec_core.model.truncation import node_depths, truncate
from cascadec_core.reference.detector import Reference
from cascadec_core.reference.planes import build_planes
from cascadec_core.reference.scan import anchors
from cascadec_core.reference.search import Search
from cascadec_core.steps import Move, Steer, Variance
from cascadec_core.steps.state import centres_of, joined_states
from cascadec_trainer.model.steering import with_rolls
from cascadec_trainer.options.augmentation import Augmentation
from cascadec_trainer.options.learners import Boosting, Stages
from cascadec_trainer.options.recipe import Recipe
from cascadec_trainer.options.scan import Scan
from cascadec_trainer.sampling.negatives import clear_of, window_boxes
from cascadec_trainer.training.pipeline import train
from cascadec_trainer.training.resources import Resources

TINY = Recipe(
    labels=("face",),
    nodes=3,
    pilot_nodes=1,
    min_size=24,
    max_size=30,
    mirror=True,
    scan=Scan(resolution=24, sweeps=2, rungs=4, step=0.15, travel=2),
    augmentation=Augmentation(roll=2, faint=0, blurred=0, cut=0, lighting=0.3),
    positives=150,
    negatives=200,
    sheets=1,
    boosting=Boosting(depths=((0, 2),), tries=8, drawn=300, moves=((2, 1),), contrast=2),
    stages=Stages(detection=0.97, false_positives=0.3, most_stumps=4, tries=300),
)
SHAPES = {
    "linear": {},
    "twins": {"views": 2, "pilot_nodes": 2, "merging": (0.9,)},
    "labels": {"labels": ("face", "bar"), "merging": (float("inf"),)},
}


def trained(scenes, workers=1, **options):
    return train(scenes, (), replace(TINY, **options), Resources(workers=workers))


def assert_exact(model, scenes):
    images = [item.load() for item in scenes.items[::14]]
    verified = verify(model, images, hard=False, flags=["-O0"])
    assert verified.boxes > 0


def hits_in(model, image):
    reference = Reference(model)
    planes = build_planes(reference.program, image)
    return reference.hits(planes, *image.shape[::-1], Search(), room=1 << 20)


def assert_learned(model, scenes):
    """Each label's leaves accept its objects, and reject some of the other windows."""
    found, passed = [], []
    for item in scenes.items[::3]:
        hits = hits_in(model, item.load())
        labels = np.array([model.labels[model.branches[i].label] for i in hits["branch"]])
        for box in (box for box in item.boxes if box.label in model.labels):
            centre = (box.x + box.w / 2, box.y + box.h / 2)
            near = np.abs(centres_of(hits) - centre).max(axis=1) <= 4
            found.append(box.label in labels[near])
        boxes = np.array([(b.x, b.y, b.w, b.h, 0, 0) for b in item.boxes], float)
        windows = joined_states(anchors(model, *item.pixels.shape[::-1]))
        false, clear = (
            clear_of(window_boxes(model.window, s), boxes).sum() for s in (hits, windows)
        )
        passed.append(false / clear / len(model.leaves))
    assert np.mean(found) >= 0.8
    assert np.mean(passed) < 0.75


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("learner", ["boost", "adaboost", "direct"])
@pytest.mark.parametrize("features", ["jet", "full-jet", "haar"])
def test_pairing(scenes, features, learner, shape):
    model = trained(scenes, features=features, learner=learner, **SHAPES[shape])
    leaves = [model.branches[leaf] for leaf in model.leaves]
    if shape == "linear":
        assert len(leaves) == 1
    elif shape == "twins":
        assert [(leaf.chain, leaf.mirror) for leaf in leaves] == [(1, False), (1, True)]
    else:
        assert sorted(leaf.label for leaf in leaves) == [0, 1]
        assert node_depths(model)[0] == 1
    assert_exact(model, scenes)
    assert_learned(model, scenes)


def test_the_normalised_jet_is_exact(scenes):
    model = trained(scenes, features="full-jet", learner="direct", normalise=True)
    assert isinstance(model.chains[0][0], Steer)
    assert_exact(model, scenes)


def test_haar_without_variance_builds_no_squares(scenes):
    model = trained(scenes, features="haar", learner="direct", normalise=False)
    assert [plane.kind for plane in model.pyramid.planes] == ["sums"]
    assert_exact(model, scenes)


def test_haar_takes_its_norm_again_after_a_move(scenes):
    (chain,) = trained(scenes, features="haar").chains
    assert isinstance(chain[[type(step) for step in chain].index(Move) + 1], Variance)


@pytest.mark.parametrize(
    ("scan", "complaint"), [(Scan(rolls=(-10, 0, 10)), "turned"), (Scan(resolution=48), "40 px")]
)
def test_haar_refuses_a_scan_that_it_cannot_do(scenes, scan, complaint):
    with pytest.raises(CascadecError, match=complaint):
        trained(scenes, features="haar", scan=scan, min_size=48, max_size=60)


def test_a_steered_model_is_exact(scenes):
    model = trained(scenes, scan=replace(TINY.scan, rolls=(-10, 0, 10)), **SHAPES["twins"])
    assert_exact(with_rolls(model, [-30, 30]), scenes)


@pytest.mark.parametrize("learner", ["adaboost", "direct"])
def test_the_model_does_not_depend_on_the_workers(scenes, learner):
    options = {"features": "haar", "learner": learner, "stages": replace(TINY.stages, tries=5001)}
    assert to_bytes(trained(scenes, 1, **options)) == to_bytes(trained(scenes, 3, **options))


def test_cropping_moves_the_operating_point(scenes):
    model = trained(scenes, learner="adaboost", **SHAPES["twins"])
    image = np.vstack([item.load() for item in scenes.items[:8]])

    def accepted(depth):
        cropped = truncate(model, depth)
        assert max(node_depths(cropped)) == depth
        hits = hits_in(cropped, image)
        return set(hits[["octave", "size", "x", "y", "branch"]].tolist())

    assert accepted(1) > accepted(2) > accepted(3) > set()
    assert truncate(model, 3) == model
