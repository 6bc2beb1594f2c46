"""A short seeded share of what fuzz/campaign.py does at length."""

import pytest

from fuzz.campaign import build, fuzz
from support.models import stock_like
from support.programs import need
from support.random_models import random_model
from support.random_networks import hybrid_like, random_hybrid, random_network, trained_like


@pytest.mark.parametrize(("seed", "path"), [(None, "vector"), (31, "word"), (34, "portable")])
def test_fuzzing_finds_nothing(tmp_path, seed, path):
    need("clang")
    build(stock_like() if seed is None else random_model(seed), path, tmp_path, "-O0")
    assert fuzz(tmp_path, "-seed=1", "-runs=200") >= 200


@pytest.mark.parametrize(("seed", "path"), [(None, "vector"), (25, "word")])
def test_fuzzing_networks_finds_nothing(tmp_path, seed, path):
    need("clang")
    build(trained_like() if seed is None else random_network(seed), path, tmp_path, "-O0")
    assert fuzz(tmp_path, "-seed=1", "-runs=100") >= 100


@pytest.mark.parametrize(("seed", "path"), [(None, "vector"), (1, "portable")])
def test_fuzzing_hybrids_finds_nothing(tmp_path, seed, path):
    need("clang")
    build(hybrid_like() if seed is None else random_hybrid(seed), path, tmp_path, "-O0")
    assert fuzz(tmp_path, "-seed=1", "-runs=100") >= 100
