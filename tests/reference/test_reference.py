import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from msgspec.structs import replace
from scipy import ndimage

from cascadec_core.model.geometry import box_sides
from cascadec_core.model.parts import Grouping
from cascadec_core.reference.detector import Reference
from cascadec_core.reference.grouping import best_hits, group
from cascadec_core.reference.integral import integrate
from cascadec_core.reference.planes import build_planes
from cascadec_core.reference.pooling import pool
from cascadec_core.reference.pyramid import blur
from cascadec_core.reference.scan import anchors, exits, survivors
from cascadec_core.reference.search import EVERYTHING, Search
from cascadec_core.steps import Node
from cascadec_core.steps.state import centres_of, joined_states
from cascadec_trainer.sampling.samples import outputs, read_samples
from support.models import picture, stock_like

images = arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=12))


@given(images)
def test_a_blur_is_the_rounded_binomial_filter(image):
    exact = ndimage.correlate(image.astype(int), np.outer([1, 2, 1], [1, 2, 1]), mode="nearest")
    assert np.array_equal(blur(image, False), (exact + 8) >> 4)
    assert np.array_equal(blur(image, True), blur(image, False)[::2, ::2])


@given(images, st.booleans())
def test_the_integral_image_sums_what_lies_above_and_left(image, squares):
    sums = np.empty(image.shape, np.uint32)
    integrate(image, squares, sums)
    values = image.astype(int) ** (1 + squares)
    assert np.array_equal(sums, np.pad(values, (1, 0)).cumsum(0).cumsum(1)[:-1, :-1])


def scanned(model, image):
    reference = Reference(model)
    planes = build_planes(reference.program, image)
    return reference.program, planes, joined_states(anchors(model, *image.shape[::-1]))


@given(st.integers(0, 1000), st.integers(4, 40))
@settings(max_examples=15)
def test_pooling_does_not_depend_on_the_order_of_hits_and_loses_no_support(seed, room):
    model = stock_like(pose=False)
    hits = survivors(*scanned(model, picture(0, 150, 200)), model.leaves)
    assert len(hits) > 2 * room
    at_once = pool(model, [hits], room)
    singly = pool(model, np.random.default_rng(seed).permutation(hits)[:, None], room)
    assert len(at_once.hits) <= room and all(map(np.array_equal, at_once, singly))
    assert np.array_equal(at_once.hits[0], best_hits(model, hits)[0])
    assert at_once.tallies[:, 1].sum() == np.maximum(hits["score"], 0).sum()


@pytest.mark.parametrize("spread", [1, 112, 256])
def test_leaders_are_the_hits_with_no_better_one_near_at_any_size(spread):
    model = replace(stock_like(pose=False), grouping=Grouping(spread))
    hits = best_hits(model, survivors(*scanned(model, picture(0, 150, 200)), model.leaves))
    octaves = hits["octave"][:, None]
    sides = np.array([box_sides(model.window, size) for size in hits["size"]]) << octaves
    centres = centres_of(hits) << (octaves + 4)
    reaches = np.maximum(sides, sides[:, None]) * spread >> 8
    near = (np.abs(centres - centres[:, None]) <= reaches).all(axis=2)
    leaders = hits[~np.tril(near, -1).any(axis=1)]
    found = group(model, hits, np.zeros((len(hits), 3), np.int64))
    assert np.ptp(octaves) > 1
    assert [box.score for box in found] == leaders["score"].tolist()


def test_samples_score_as_the_windows_they_were_read_from():
    model = stock_like(pose=False)
    trees = [tree for step in model.chains[0] if isinstance(step, Node) for tree in step.trees]
    model = replace(model, chains=((Node(tuple(trees), -(1 << 20)),),), branches=model.branches[:1])
    program, planes, windows = scanned(model, picture(1))
    scores = exits(program, planes, windows)["score"]
    assert len(set(scores)) > 10
    assert np.array_equal(
        outputs(model, trees, read_samples(program, planes, windows))[:, 0], scores
    )


def test_a_region_is_scanned_as_a_frame_of_its_own():
    reference, image = Reference(stock_like(pose=False)), picture(2)
    inside = reference.detect(image, Search(EVERYTHING, (9, 5, 80, 60)))
    alone = reference.detect(image[5:65, 9:89], Search(EVERYTHING))
    assert inside
    assert inside == [d._replace(x=d.x + 9, y=d.y + 5) for d in alone]
