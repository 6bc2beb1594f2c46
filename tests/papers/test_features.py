"""The features' maths, against SciPy's Gaussian filters and plain sums of pixels."""

import math

import numpy as np
import pytest
from scipy import ndimage

from cascadec_core.model.parts import Branch, Model
from cascadec_core.model.window import Window
from cascadec_core.reference.planes import build_planes
from cascadec_core.reference.program import flatten
from cascadec_core.reference.pyramid import build_levels
from cascadec_core.reference.scan import exits, start_windows
from cascadec_trainer.features import jet
from cascadec_trainer.features.haar import haar_family
from cascadec_trainer.sampling.samples import read_samples

BOX = 24 * 16
JET = jet.jet_family(BOX, BOX)
HAAR = haar_family(BOX, BOX)
PLACES = np.mgrid[40:120:7, 40:120:7].reshape(2, -1)


def grey(values):
    return np.clip(np.round(values), 0, 255).astype(np.uint8)


def texture(sigma):
    noise = ndimage.gaussian_filter(np.random.default_rng(1).normal(size=(160, 160)), sigma)
    return grey(128 + 45 * noise / noise.std())


def look(family, image, x, y, sizes=(64,), size=0):
    """The windows at (x, y) after the family's opening, and their cells."""
    window = Window(BOX, BOX, sizes, family.cells, family.rolls)
    model = Model(family.pyramid, window, (), (family.opening,), (Branch(0),))
    program = flatten(model)
    planes = build_planes(program, image)
    states = exits(program, planes, start_windows(model, 0, size, np.array(x), np.array(y)))
    return states, read_samples(program, planes, states).cells.astype(np.int64)


def jet_response(image, stencil, order, sigma, octave=0, place=(0, 0), size=64):
    """σ ** order times the derivative, in grey levels, at a cell of the windows at PLACES."""
    pitch = 16 << octave
    patch = [
        JET.cells.index((3 * octave + level, place[0] + pitch * x, place[1] + pitch * y))
        for level in range(3)
        for y in (-1, 0, 1)
        for x in (-1, 0, 1)
    ]
    weights = jet.tap_weights(stencil, order, sigma).reshape(-1)
    return look(JET, image, *PLACES, (size,))[1][:, patch] @ weights / 256 / jet.WEIGHT_UNIT


def gaussian_response(image, directions, sigma, shift=(0, 0)):
    """The same by SciPy, for the derivative along each of the directions in turn."""
    total = 0
    for axes in np.ndindex(*[2] * len(directions)):  # 1 stands for y
        share = math.prod(
            (math.cos, math.sin)[axis](math.radians(degrees))
            for axis, degrees in zip(axes, directions, strict=True)
        )
        order = (sum(axes), len(axes) - sum(axes))
        total = total + share * ndimage.gaussian_filter(
            image.astype(float), sigma, order, truncate=6
        )
    places = [PLACES[1] + shift[1], PLACES[0] + shift[0]]
    return sigma ** len(directions) * ndimage.map_coordinates(total, places)


def error(found, true):
    return np.linalg.norm(found - true) / np.linalg.norm(true)


def assert_close(found, true, weights):
    """Stencils read a little low, and each tap brings a byte's rounding, which is 0.29 rms."""
    gain = found @ true / (true @ true)
    assert 0.88 < gain < 1.03
    rounding = 0.29 * np.linalg.norm(weights) / jet.WEIGHT_UNIT
    assert np.std(found - gain * true) < 1.2 * rounding + 0.03 * true.std()


@pytest.mark.parametrize("octave", range(3))
@pytest.mark.parametrize(("blurs", "sigma"), [(0, 1), (2, math.sqrt(2)), (6, 2)])
def test_the_pyramid_has_the_papers_sigmas(octave, blurs, sigma):
    """A Gaussian of σ shrinks a wave of angular frequency k by exp(-σ² k² / 2)."""
    sigma, step = sigma * 2**octave, 2**octave
    k = 0.7 / sigma
    image = grey(np.tile(128 + 120 * np.sin(k * np.arange(1600)), (8, 1)))
    row = build_levels(jet.PYRAMID, image, octave + 1)[octave][blurs][0, 20:-20]
    x = step * (20 + np.arange(len(row)))
    waves = np.column_stack([np.sin(k * x), np.cos(k * x), np.ones(len(x))])
    amplitude, shifted, _ = np.linalg.lstsq(waves, row.astype(float))[0]
    assert math.sqrt(-2 * math.log(amplitude / 120)) / k == pytest.approx(sigma, rel=0.03)
    assert abs(shifted) < 0.5


@pytest.mark.parametrize("octave", [0, 1])
@pytest.mark.parametrize("sigma", [1, 1.2, math.sqrt(2), 1.7, 2])
@pytest.mark.parametrize(
    ("stencil", "directions"),
    [(jet.DX, [0]), (jet.DY, [90]), (jet.DXX, [0, 0]), (jet.DYY, [90, 90]), (jet.DXY, [0, 90])],
    ids=["x", "y", "xx", "yy", "xy"],
)
def test_derivatives_at_and_between_the_scales(stencil, directions, sigma, octave):
    image = texture(2.5 * 2**octave)
    found = jet_response(image, stencil, len(directions), sigma, octave)
    true = gaussian_response(image, directions, sigma * 2**octave)
    assert_close(found, true, jet.tap_weights(stencil, len(directions), sigma))


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("degrees", [17, 45, 110, 250])
def test_steering(order, degrees):
    image = texture(2.5)
    stencil = jet.steered(order, degrees)
    found = jet_response(image, stencil, order, 1.3)
    true = gaussian_response(image, [degrees] * order, 1.3)
    assert_close(found, true, jet.tap_weights(stencil, order, 1.3))


def test_a_scale_between_planes_is_nearer_than_either_plane():
    image = texture(2.5)
    true = gaussian_response(image, [0], 1.7)
    below, between, above = (
        error(jet_response(image, jet.DX, 1, sigma), true) for sigma in (math.sqrt(2), 1.7, 2)
    )
    assert 1.5 * between < min(below, above)


def test_a_place_between_pixels():
    """At this size the cell lies 7.4375 px right of the centre, and its stencil is as stretched."""
    image, stretch = texture(2.5), 68 / 64
    found = jet_response(image, jet.DX, 1, 2, place=(7 * 16, 0), size=68) / stretch
    assert error(found, gaussian_response(image, [0], 2, (7 * stretch, 0))) < 0.07
    assert error(found, gaussian_response(image, [0], 2, (7, 0))) > 0.12


def test_no_feature_answers_to_brightness():
    for pool in JET.pools:
        assert not pool.weights.reshape(len(pool), 3, 9).sum(axis=2).any()
    cells = look(HAAR, np.full((60, 60), 201, np.uint8), [30], [30], (76,))[1][0]
    assert not (cells[HAAR.pools[0].cells] * HAAR.pools[0].weights).sum(axis=1).any()


NORMALISED = jet.jet_family(BOX, BOX, normalise=True, rungs=4)
SIZES = (64, 76, 91, 108, 128)


@pytest.mark.parametrize("roll", [0, 30, -75, 135, 180])
def test_the_window_turns_with_the_gradient(roll):
    y, x = np.mgrid[-40:40, -40:40]
    down = y * math.cos(math.radians(roll)) - x * math.sin(math.radians(roll))
    states, _ = look(NORMALISED, grey(128 + 100 * np.tanh(down / 8)), [40], [40], SIZES, 2)
    assert NORMALISED.rolls[states["roll"][0]] == roll


@pytest.mark.parametrize("contrast", [200, -200])
def test_the_window_grows_with_a_blob(contrast):
    """The normalised Laplacian of a Gaussian blob peaks at the blob's own σ."""
    y, x = np.mgrid[-40:40, -40:40]
    chosen = []
    for sigma in 2 * 2 ** np.linspace(0, 1, 5):
        blob = np.exp(-(x * x + y * y) / (2 * sigma**2))
        image = grey(128 + contrast * (blob - 0.5))
        chosen.append(look(NORMALISED, image, [40], [40], (*range(60, 69),), 4)[0]["size"][0] - 4)
    assert chosen == sorted(chosen)
    assert np.abs(np.array(chosen) - [-2, -1, 0, 1, 2]).max() <= 1


def test_the_haar_pool_is_whole():
    (pool,) = HAAR.pools
    assert len(pool) == 2 * 43_200 + 2 * 27_600 + 20_736
    assert len(np.unique(np.hstack([pool.cells, pool.weights]), axis=0)) == len(pool)


@pytest.mark.parametrize("size", [64, 80, 128])
@pytest.mark.parametrize("units", [(24, 24), (37, 15)])
def test_haar_features_are_sums_of_pixels(units, size):
    family, image = haar_family(16 * units[0], 16 * units[1]), texture(1)
    assert len(family.cells) == (units[0] + 1) * (units[1] + 1)
    cells = look(family, image, [80], [80], (size,))[1][0]
    fine = np.kron(image, np.ones((16, 16), np.uint8))  # so that a box is whole 16ths of pixels
    (pool,), kinds = family.pools, set()
    for index in range(0, len(pool), 997):
        taps = pool.feature(index)
        xs, ys = (
            sorted({16 * 80 + family.cells[cell][axis] * size // 64 for cell, _ in taps})
            for axis in (1, 2)
        )
        assert len(set(np.diff(xs))) == len(set(np.diff(ys))) == 1
        signs = {2: [1], 3: [1, -1], 4: [1, -2, 1]}
        expected = sum(
            across * down * int(fine[ys[j] : ys[j + 1], xs[i] : xs[i + 1]].sum())
            for i, across in enumerate(signs[len(xs)])
            for j, down in enumerate(signs[len(ys)])
        )
        assert sum(weight * cells[cell] for cell, weight in taps) == expected
        kinds.add((len(xs) - 1, len(ys) - 1))
    assert kinds == {(2, 1), (1, 2), (3, 1), (1, 3), (2, 2)}


def test_the_norm_is_area_times_deviation():
    image = texture(2)
    norm = look(HAAR, image, [80], [80], (96,))[0]["norm"][0]
    assert norm == pytest.approx(64 * 1.5**2 * image[62:98, 62:98].std(), rel=0.005)
