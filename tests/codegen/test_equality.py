"""The C equals the reference. For a long run, set CASCADEC_RANDOM_MODELS; each meets 21 images."""

import os
import zlib

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from msgspec.structs import replace

from cascadec_codegen.engine import Engine
from cascadec_codegen.targets import TARGETS
from cascadec_codegen.verification.probe import Job
from cascadec_codegen.verification.verifying import verify
from cascadec_core.model.parts import Grouping, PoseArray, PoseTrees
from cascadec_core.model.validation import validate
from cascadec_core.model.window import Sweep, Window
from cascadec_core.reference.detector import Reference
from cascadec_core.reference.search import EVERYTHING, Search
from cascadec_core.steps import KINDS, Node
from support.models import picture, stock_like, stump
from support.programs import needs
from support.random_models import random_model

FIRST_SEED = int(os.environ.get("CASCADEC_FIRST_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("CASCADEC_RANDOM_MODELS", "20")))
ROTA = ("host", "portable", "cortex-m55", "xtensa", "cortex-m4", "rv32imc", "cortex-m0", "aarch64")
LEVEL = os.environ.get("CASCADEC_RANDOM_LEVEL", "-O0")  # compiling is most of the time
STRICT = ("-Wconversion", "-Wshadow", "-pedantic")


@pytest.mark.parametrize("seed", SEEDS)
def test_random_models(seed):
    target = needs(ROTA[seed % len(ROTA)])
    images = [picture(seed), picture(seed + 1, 41, 130), picture(seed + 2, 97, 50)]
    assert verify(random_model(seed), images, target, flags=(LEVEL, *STRICT)).images == 21


sides = st.integers(1, 100)
repeats = st.tuples(st.integers(1, 25), st.integers(1, 25))
drawn_images = st.one_of(
    st.builds(picture, st.integers(0, 2**32), sides, sides),
    st.builds(np.tile, arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=4)), repeats),
)


@given(st.integers(0, 2**32), st.lists(drawn_images, min_size=50, max_size=50))
@settings(max_examples=int(os.environ.get("CASCADEC_DRAWN_MODELS", "3")), phases=[Phase.generate])
def test_drawn_models_on_drawn_images(seed, images):
    """Each model and image is a case, so CASCADEC_DRAWN_MODELS=200 runs 10,000."""
    # Hypothesis often varies only the images, and a new model each time tests more.
    model = random_model(zlib.crc32(b"".join(image.tobytes() for image in images), seed))
    assert verify(model, images, flags=(LEVEL,), hard=False).images == len(images)


@pytest.mark.parametrize(
    "seed",
    [182653678, 2002026751],
    ids=["a move of the pose stays near the hit's anchor", "general taps use an unrolled contrast"],
)
def test_rare_pairings(seed):
    images = [picture(221, 97, 70), picture(255, 89, 73)]
    assert verify(random_model(seed), images, flags=(LEVEL,), hard=False).boxes > 0


def test_tables_that_nothing_reads_draw_no_warning():
    """This model's only general nodes have no trees."""
    assert verify(random_model(1002), [picture(0)], needs("cortex-m55"), hard=False).images == 1


def test_the_quick_share_of_random_models_has_every_kind_of_part():
    models = [random_model(seed) for seed in range(20)]
    steps = {type(s) for m in models for b in m.branches for s in m.chains[b.chain]}
    assert steps == set(KINDS)
    assert {type(m.pose.estimator) for m in models if m.pose} == {PoseArray, PoseTrees}
    planes = {plane for model in models for plane in model.pyramid.planes}
    assert {plane.kind for plane in planes} == {"pixels", "sums", "squares"}
    assert {plane.octave for plane in planes} == {0, 1, 2}
    assert {plane.bilinear for plane in planes} == {False, True}
    assert {model.grouping.median for model in models} == {False, True}
    assert any(b.mirror and b.parent >= 0 for model in models for b in model.branches)
    assert any(len(model.window.rolls) > 1 for model in models)


@pytest.mark.parametrize("name", [name for name in TARGETS if "microbit" not in name])
def test_every_target(name):
    done = verify(stock_like(), [picture(1), picture(2, 120, 160)], needs(name))
    assert done.boxes > 20 and done.poses > 20 and done.window_exits > 5000


def test_a_real_m0_takes_frames_at_odd_addresses():
    search = Search(EVERYTHING)
    jobs = [Job("odd", picture(skew, 40, 45), search=search, skew=skew) for skew in (1, 2, 3)]
    assert verify(stock_like(side=12), jobs, needs("cortex-m0-microbit")).boxes > 0


@pytest.mark.parametrize("target", ["cortex-m0", "rv32imc", "cortex-m55", "host"])
def test_long_tails_and_scores_past_16_bits(target):
    """These take the cache of pixels, several vectors of trees, and a vector's saturated score."""
    model = stock_like(pose=False)
    (chain,) = model.chains
    tail = [Node(node.trees, -150) for node in chain[8:]] * 5
    lift = replace(chain[8].trees[0], leaves=(32000,) * 16)
    steps = (*chain[:8], *tail[:-3], Node((lift, lift), 0), *tail[:11])
    assert verify(replace(model, chains=(steps,)), [picture(3)], needs(target)).boxes > 10


@pytest.mark.parametrize("target", ["host", "portable"])
@pytest.mark.parametrize("threshold", [-256, -255, -128, -1, 0, 1, 128, 255, 256])
def test_responses_round_a_threshold(threshold, target):
    engine = Engine.from_model(stump(threshold), target)
    for response in {max(-255, min(255, threshold + offset)) for offset in (-1, 0, 1)}:
        image = np.zeros((5, 5), np.uint8)
        image[2, 3 if response > 0 else 1] = abs(response)
        assert len(engine.detect(image)) == (response >= threshold)


def test_scores_round_the_final_threshold(engine):
    image = picture(4)
    score = engine.detect(image, Search(EVERYTHING))[0].score
    found = [bool(engine.detect(image, Search(score + offset))) for offset in (-1, 0, 1)]
    assert found == [True, True, False]


def test_the_highest_octaves_of_a_window_with_no_inset():
    """All 16 octaves are scanned, and their boxes' sides overflow 32 bits in grouping."""
    window = Window(64, 64, (64, 1024), ((0, 16, 0), (0, -16, 0)), overhang=96)
    sweeps = (Sweep(0, 2), Sweep(1, 3))
    model = replace(stump(0), window=window, sweeps=sweeps, grouping=Grouping(256, 256, 64))
    validate(model)
    assert verify(
        model, [picture(5, 9, 14)], flags=["-fsanitize=undefined", "-fno-sanitize-recover"]
    ).boxes


@pytest.mark.parametrize("shape", [(16384, 13), (13, 16384)])
def test_the_longest_sides(engine, shape):
    image = picture(6, *shape)
    found = engine.detect(image, Search(EVERYTHING))
    assert found == Reference(stock_like()).detect(image, Search(EVERYTHING))
    assert max(box.x + box.y for box in found) > 8192
