"""The C's tracker equals the reference's. For a long run, set CASCADEC_RANDOM_MODELS."""

import os

import pytest

from cascadec_codegen.targets import TARGETS
from cascadec_codegen.verification import probe
from cascadec_codegen.verification.verifying import Mismatch, verify_tracking
from cascadec_core.tracking import tracks
from cascadec_trainer.model.steering import with_rolls
from support.models import stock_like
from support.programs import needs
from support.random_models import random_model
from support.random_networks import hybrid_like, random_hybrid, random_network, trained_like

FIRST_SEED = int(os.environ.get("CASCADEC_FIRST_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("CASCADEC_RANDOM_MODELS", "2")))
STRICT = ("-Wconversion", "-Wshadow", "-pedantic")
SANITIZED = ("-O0", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", *STRICT)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("make", [random_model, random_hybrid, random_network])
def test_random_models(make, seed):
    assert verify_tracking(make(seed), flags=SANITIZED).images == 50


@pytest.mark.parametrize("target", [name for name in TARGETS if "microbit" not in name])
def test_every_target(target):
    model = (with_rolls(hybrid_like(), [-20, 0]), stock_like(), trained_like())[len(target) % 3]
    assert verify_tracking(model, (), needs(target), flags=["-O1", *STRICT]).boxes > 50


def test_the_tracker_is_carried_from_one_start_of_the_board_to_the_next(monkeypatch):
    monkeypatch.setattr(probe, "_BATCH_PIXELS", 100_000)
    assert verify_tracking(hybrid_like(), flags=["-O0"]).boxes > 50


def test_a_difference_is_named(monkeypatch):
    monkeypatch.setattr(tracks, "_LEAST_GAIN", 20)
    with pytest.raises(Mismatch, match=r"frame \d+ of moving blotches, on \S+: box \d+ is"):
        verify_tracking(stock_like(), flags=["-O0"])
