"""The C of a model of networks equals the reference. For a long run, set CASCADEC_RANDOM_MODELS."""

import os

import numpy as np
import pytest
from msgspec.structs import replace

from cascadec_codegen.engine import Engine
from cascadec_codegen.engine.requests import Flags
from cascadec_codegen.targets import TARGETS
from cascadec_codegen.verification.cases import ALL_BOXES, some_boxes
from cascadec_codegen.verification.probe import Job, Mode
from cascadec_codegen.verification.verifying import verify
from cascadec_core.limits import MAX_SIDE
from cascadec_core.reference.formats import Format
from cascadec_core.reference.search import EVERYTHING, Search
from support.programs import needs
from support.random_networks import colour_picture, random_network, trained_like, widest

FIRST_SEED = int(os.environ.get("CASCADEC_FIRST_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("CASCADEC_RANDOM_MODELS", "8")))
STRICT = ("-Wconversion", "-Wshadow", "-pedantic")
SANITIZED = ("-O0", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", *STRICT)
# Arm's assembly is left out of a build that is not optimised.
ROTA = (("host", SANITIZED), ("cortex-m4", ("-Og", *STRICT)), ("portable", ()), ("host", ()))


def jobs(model, seed, count=21, longest=90):
    """Every format, at any size, alignment and region, whole and streamed."""
    random = np.random.default_rng(seed)
    for index in range(count):
        format = Format(index % len(Format))
        width, height = (int(side) for side in longest ** random.random(2) ** 0.4)
        pixels = random.integers(0, 256, (height, width, 3), np.uint8)
        pixels = pixels if index % 5 == 0 else colour_picture(index, height, width)
        pixels = pixels[..., : format.pixel_bytes] if format else pixels[..., 0]
        search = ALL_BOXES
        if index % 3 == 1:
            left, top = (int(random.integers(min(side, 8))) for side in (width, height))
            wide = max(1, width - left - index % 2)
            search = Search(EVERYTHING, (left, top, wide, height - top))
        elif index % 4 == 2:
            search = Search(None, None, *sorted(random.integers(0, 120, 2).tolist()))
        boxes, mode = some_boxes(model, height, width), (Mode.DIGEST, Mode.STREAM)[index % 2]
        yield Job(f"job {index}", pixels.copy(), format, search, boxes, mode, index % 4, index % 3)


@pytest.mark.parametrize("seed", SEEDS)
def test_random_models(seed):
    model, (target, flags) = random_network(seed), ROTA[seed % len(ROTA)]
    found = verify(model, jobs(model, seed), needs(target), flags=flags or ["-O0"], hard=False)
    assert found.images == 21 and found.window_exits > 0


@pytest.mark.parametrize("target", [name for name in TARGETS if name != "cortex-m0-microbit"])
def test_every_target(target):
    model = trained_like()
    found = verify(model, jobs(model, 1), needs(target), flags=["-O1", *STRICT], hard=False)
    assert found.boxes > 20 and found.poses > 20


def test_a_board_that_faults_on_unaligned_loads():
    model, target = random_network(25), needs("cortex-m0-microbit")
    found = verify(model, jobs(model, 2, longest=36), target, flags=["-Os"], hard=False)
    assert found.boxes > 20


@pytest.mark.parametrize(
    ("target", "flags"),
    [
        ("cortex-m4", ["-Os", "-mno-unaligned-access"]),
        ("armv7-neon", ["-O1", "-marm", "-mfpu=vfpv3"]),  # whose jumps count from elsewhere
    ],
)
def test_arms_assembly_in_other_builds(target, flags):
    model = trained_like()
    assert verify(model, jobs(model, 3), needs(target), flags=flags, hard=False).boxes > 20


@pytest.mark.parametrize(("target", "flags"), ROTA[:2])
def test_the_widest_layers(target, flags):
    images = [colour_picture(0, 33, 50), np.full((20, 30), 255, np.uint8)]
    assert verify(widest(), images, needs(target), flags=flags, hard=False).window_exits > 20


def test_a_crowded_frame_keeps_the_best_proposals():
    model = trained_like(root=replace(trained_like().root, threshold=-32767, overlap=256))
    image = colour_picture(0, 150, 200)
    assert verify(model, [image], hard=False).boxes > 20
    assert Flags.HITS_FULL in Engine.from_model(model).scan(image, ALL_BOXES, Format.RGB888).flags


def test_the_longest_sides():
    images = [colour_picture(0, 9, MAX_SIDE), colour_picture(1, MAX_SIDE, 9)]
    assert verify(trained_like(), images, hard=False).boxes > 20
