"""What an example is said to show must be where its pixels show it, however it is warped."""

from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image, ImageDraw

from cascadec_core.networks.convolution import Network
from cascadec_core.networks.extents import DOUBLING, SIDE
from cascadec_core.networks.layers import ONE
from cascadec_core.networks.patch_network import ANGLE_UNIT
from cascadec_trainer.datasets import Box, Dataset, Item
from cascadec_trainer.networks import batches, design, mining
from cascadec_trainer.networks.descent import Descent, _forward, _scaled
from cascadec_trainer.networks.examples import (
    Boxes,
    mirror_partners,
    node_examples,
    screen_examples,
)
from cascadec_trainer.networks.lot import Lot
from cascadec_trainer.networks.processor import Processor
from cascadec_trainer.networks.quantising import quantised, random_weights
from cascadec_trainer.networks.setup import open_setup
from cascadec_trainer.options.networks import Networks
from cascadec_trainer.options.recipe import Recipe
from cascadec_trainer.parallel.workers import ALONE
from cascadec_trainer.training.resources import Resources
from support.models import stock_like

WARPED = batches.Variety(replace(batches.PLAIN.augmentation, roll=15, stretch=0.05), mirror=True)
YAW, ROLL = 30, 10


def staged(cascade=None):
    """On grey, a white left eye and, nearer to the middle of the box, a black right one."""
    image = Image.new("L", (256, 256), 128)
    eyes = (("left_eye", 141, 121), ("right_eye", 122, 121))
    for (_, x, y), colour in zip(eyes, (255, 0), strict=True):
        ImageDraw.Draw(image).rectangle((x - 4, y - 4, x + 3, y + 3), colour)
    box = Box(104, 104, 48, 48, yaw=YAW, roll=ROLL, landmarks=eyes)
    data = Dataset((Item(Path("face.png"), (box,), pixels=np.asarray(image)),) * 10, "csv")
    recipe = Recipe(held_out=0, networks=Networks(contrast_floor=0))
    with open_setup(data, (), recipe, Resources(1), design.Limits(), cascade) as setup:
        return Lot.of(
            setup.photos, setup.photos.learned, setup.skeleton, setup.emphasis
        ), setup.skeleton


@pytest.fixture(scope="module")
def scene():
    return staged()


def eyes_in(blocks):
    """The centres of the white and the black spot, in pixels from the middle."""
    side = 2 * len(blocks)
    pixels = blocks.reshape(*blocks.shape[:2], 2, 2).swapaxes(1, 2).reshape(side, side) - 128.0
    places = np.stack(np.mgrid[:side, :side][::-1], -1).reshape(-1, 2) + 0.5 - side / 2
    return [np.average(places, 0, (sign * pixels).clip(0, None).ravel()) for sign in (1, -1)]


def test_the_last_nodes_box_landmarks_and_angles_follow_its_patch(scene):
    (lot, model), rng, count = scene, np.random.default_rng(0), 60
    boxes = np.tile([128.0, 128, 54, 54], (count, 1))
    boxes[:, :2] += rng.uniform(-4, 4, (count, 2))
    photos, attitudes = np.zeros(count, np.int64), WARPED.attitudes(rng, count)
    examples = node_examples(rng, lot, Boxes(photos, boxes, attitudes), model)
    a_side = 2 * model.last_node.blocks * 256 / model.last_node.context  # pixels of a patch
    mirrorings = []
    for patch, extent, details in zip(
        examples.inputs, examples.extents, examples.details, strict=True
    ):
        white, black = eyes_in(patch)
        mirrorings.append(mirrored := white[0] < black[0])
        left, right = (black, white) if mirrored else (white, black)
        assert details[3:] / 4 * a_side == pytest.approx([*left, *right], abs=0.5)
        assert extent[:2] * a_side == pytest.approx(centre_of(white, black), abs=0.7)
        assert extent[2:] == pytest.approx(48 / 54)
        yaw, _, roll = details[:3] * ONE * ANGLE_UNIT / 100
        clockwise = np.degrees(np.arctan2(*(left - right)[::-1]))
        sign = -1 if mirrored else 1
        assert (yaw, roll) == pytest.approx((sign * YAW, sign * ROLL + clockwise), abs=4)
    assert 0.3 < np.mean(mirrorings) < 0.7


def aiming(model, outputs):
    """With a screen that always gives these outputs."""
    network = model.screen.network
    layers = (*network.layers[:-1], replace(network.layers[-1], biases=outputs))
    return replace(model, screen=replace(model.screen, network=replace(network, layers=layers)))


def test_a_screen_that_says_what_it_is_taught_aims_the_last_node_at_the_upright_object():
    lot, model = staged(stock_like(pose=False))
    rng, a_degree = np.random.default_rng(0), 100 / ANGLE_UNIT
    for attitude in ((1, 0.5), (-1, 0.5), (-1, -0.3)):
        boxes = Boxes(np.zeros(1, np.int64), np.array([[134.0, 123, 60, 60]]), np.array([attitude]))
        taught = screen_examples(rng, lot, boxes, model)
        (x, y, *sides), tilt = taught.extents[0], ONE * taught.details[0, 0]
        assert tilt / a_degree == pytest.approx(attitude[0] * (ROLL - np.degrees(attitude[1])))
        outputs = (SIDE * x, SIDE * y, *DOUBLING * np.log2(sides), 0, tilt)
        aimed = node_examples(rng, lot, boxes, aiming(model, tuple(map(round, outputs))))
        assert aimed.extents[0, :2] == pytest.approx([0, 0], abs=0.01)
        assert aimed.extents[0, 2:].prod() == pytest.approx(1, abs=0.01)
        white, black = eyes_in(aimed.inputs[0])
        across, down = (white - black) * attitude[0]
        assert np.degrees(np.arctan2(down, across)) == pytest.approx(-attitude[0] * ROLL, abs=3)


def centre_of(white, black):
    """Of the box, which is 6 px from the black eye towards the white one, and 7 px below them."""
    along = (white - black) / 19
    return black + 6 * along + 7 * np.sign(along[0]) * np.array([-along[1], along[0]])


def test_the_roots_boxes_follow_its_pictures(scene):
    (lot, model), checked = scene, 0
    for batch in islice(batches.root_batches(np.random.default_rng(0), lot, model, WARPED), 10):
        for picture, (extent,) in zip(batch.inputs, batch.extents, strict=True):
            if (np.abs(extent[:2]) + extent[2:] / 2).max() < len(picture) and extent[2] > 20:
                white, black = eyes_in(picture)
                assert extent[:2] == pytest.approx(centre_of(white, black), abs=1.5)
                assert extent[2] == pytest.approx(np.hypot(*(white - black)) * 48 / 19, rel=0.1)
                checked += 1
    assert checked > 20


@pytest.mark.parametrize(
    ("names", "partners"),
    [(["Left eye", "nose", "RIGHT eye"], [2, 1, 0]), (["a", "b"], []), (["left", "nose"], [])],
)
def test_landmarks_change_places_by_their_names(names, partners):
    assert mirror_partners(names) == partners


@pytest.mark.parametrize("padded", [True, False], ids=["root", "last node"])
def test_integer_layers_give_what_the_floating_point_network_does(scene, padded):
    (lot, model), rng = scene, np.random.default_rng(0)
    if padded:
        layers, batch = model.root.layers, next(batches.root_batches(rng, lot, model, WARPED))
    else:
        mined = mining.mine(rng, lot, None, WARPED, ALONE)
        layers = model.last_node.layers
        batch = next(batches.node_batches(rng, lot, mined, model, WARPED, 64))
    batch = batch._replace(inputs=rng.integers(256, size=batch.inputs.shape, dtype=np.uint8))
    weights = random_weights(rng, layers, slice(4, 5))
    weights = [(matrix, rng.normal(0, 0.2, len(b)).astype(np.float32)) for matrix, b in weights]
    weights[-1] = 20 * weights[-1][0], weights[-1][1]
    peaks = Descent(layers, padded, None, weights, 0).peaks([batch])

    def forward(inputs):
        return _forward(layers, padded, weights, _scaled(inputs))[-1].transpose(3, 1, 2, 0)

    real = np.asarray(Processor().compiled(forward)(batch.inputs))
    whole = Network(quantised(layers, weights, peaks), padded).activations(batch.inputs)[-1]
    assert np.abs(whole / ONE - real).mean() < 0.05 * real.std(axis=(0, 1, 2)).mean()
