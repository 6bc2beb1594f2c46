"""The C of a hybrid equals the reference. For a long run, set CASCADEC_RANDOM_MODELS."""

import os

import numpy as np
import pytest
from msgspec.structs import replace

from cascadec_codegen.engine import Engine
from cascadec_codegen.engine.requests import Flags
from cascadec_codegen.targets import TARGETS
from cascadec_codegen.verification.cases import ALL_BOXES
from cascadec_codegen.verification.verifying import verify
from cascadec_core.model.attaching import attach_pose
from cascadec_core.model.truncation import truncate
from cascadec_core.reference.hybrid import HybridReference
from cascadec_core.reference.proposing import propose
from cascadec_core.reference.scan import start_windows
from cascadec_trainer.model.steering import with_rolls
from support.models import picture, stock_like
from support.programs import needs
from support.random_networks import hybrid_like, random_hybrid

FIRST_SEED = int(os.environ.get("CASCADEC_FIRST_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("CASCADEC_RANDOM_MODELS", "8")))
STRICT = ("-Wconversion", "-Wshadow", "-pedantic")
SANITIZED = ("-O0", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", *STRICT)
ROTA = (("host", SANITIZED), ("cortex-m4", ("-Og", *STRICT)), ("portable", ["-O0"]))


@pytest.mark.parametrize("seed", SEEDS)
def test_random_models(seed):
    target, flags = ROTA[seed % len(ROTA)]
    images = [picture(seed), picture(seed + 1, 41, 130), picture(seed + 2, 197, 50)]
    assert verify(random_hybrid(seed), images, needs(target), flags=flags).images == 21


@pytest.mark.parametrize("target", [name for name in TARGETS if "microbit" not in name])
def test_every_target(target):
    images, flags = [picture(1), picture(2, 160, 120)], ["-O1", *STRICT]
    found = verify(hybrid_like(), images, needs(target), flags=flags, hard=False)
    assert found.boxes > 10 and found.poses > 20


@pytest.mark.parametrize(
    "change",
    [
        lambda model: with_rolls(model, [-40, 90]),
        lambda model: attach_pose(model, stock_like()),
        lambda model: truncate(model, 10),
    ],
    ids=["turned", "with trees of pose", "cropped"],
)
def test_a_derived_hybrid_keeps_its_last_node(change):
    model, image = change(hybrid_like()), picture(3, 150, 110)
    assert verify(model, [image], flags=SANITIZED, hard=False).boxes > 5
    found, before = (HybridReference(m).detect(image, ALL_BOXES) for m in (model, hybrid_like()))
    assert found != before and all(len(box.landmarks) == 4 for box in found)


def test_a_crowded_frame_keeps_the_best_boxes():
    roomy, image = hybrid_like(), picture(4, 200, 260)
    tight = replace(roomy, pixels_a_box=1 << 20)
    assert verify(tight, [image], flags=["-O0"], hard=False).boxes > 5
    result = Engine.from_model(tight).scan(image, ALL_BOXES)
    assert Flags.HITS_FULL in result.flags
    assert result.detections[0].score == HybridReference(roomy).detect(image, ALL_BOXES)[0].score


def test_the_screen_spares_the_last_node_and_changes_no_verdict():
    model, image = hybrid_like(), picture(5, 150, 110)
    lenient = HybridReference(replace(model, screen=replace(model.screen, least=-32767)))
    frame = lenient.frame(image)
    proposals = lenient.proposals(frame)
    every, some = (
        each.judge(frame, proposals).proposals for each in (lenient, HybridReference(model))
    )
    assert 0 < len(some) < len(every) == len(proposals)
    assert np.array_equal(some, every[np.isin(every["place"], some["place"])])


@pytest.mark.parametrize(("sizes", "count"), [((0, 1), 1), ((0, -1), 2)], ids=["like", "unlike"])
def test_only_hits_of_like_size_compete(sizes, count):
    """A window on an eye must not hide the face's own, next to it."""
    model = hybrid_like()
    model = replace(
        model, window=replace(model.window, sizes=(64, 80, 128)), sweeps=model.sweeps[:1]
    )
    hits = start_windows(model, 0, np.array(sizes) % 3, np.array([35, 37]), np.array([40, 40]))
    hits["score"] = 900, 500
    assert len(propose(model, [hits])) == count
