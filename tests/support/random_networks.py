"""Valid models with networks, drawn from a seed, whose weights keep every layer's values varied."""

import itertools

import numpy as np
from msgspec.structs import asdict, astuple, replace

from cascadec_codegen.verification.cases import blotches
from cascadec_core.model.parts import Hybrid, Proposing, Screen
from cascadec_core.model.validation import validate
from cascadec_core.model.window import Plane
from cascadec_core.networks.layers import MAX_SHIFT, MAX_SUM, Layer
from cascadec_core.networks.model import (
    LastNode,
    NetworkModel,
    Root,
    block_channels,
    validate_networks,
)
from cascadec_core.networks.patch_network import BOX_OUTPUTS, SCREEN_OUTPUTS, PatchNetwork
from support.models import stock_like
from support.random_models import random_model


def colour_picture(seed, height=72, width=96):
    random = np.random.default_rng(seed)
    return np.dstack([blotches(random, height, width) for _ in range(3)])


def random_network(seed):
    random = np.random.default_rng(seed)

    def pick(*values):
        return values[random.integers(len(values))]

    colour, wild = bool(seed % 3), pick(0, 0.05, 0.3)
    labels, angles, landmarks = pick(1, 1, 3, 256), pick(0, 2, 3), pick(0, 0, 1, 5, 64)
    shapes = [(2, 2, 2, pick(4, 8, 12))]
    for _ in range(pick(1, 2, 3, 5)):
        stride = pick(1, 2) if sum(shape[2] == 2 for shape in shapes) < 4 else 1
        rows, columns = (max(stride, pick(1, 2, 3, 3, 4, 5, 6, 7)) for _ in range(2))
        shapes.append((rows, columns, stride, pick(4, 8, 12, 20)))
    first_octave = pick(0, 0, 0, 1, 2)
    root = Root(
        _layers(random, colour, shapes, BOX_OUTPUTS + 1, wild),
        first_octave,
        first_octave + pick(0, 1, 9),
        side=pick(8, 13, 32, 128),
        threshold=pick(-32767, 0, 100),
        least_stretch=pick(-32767, -100),
        most_stretch=pick(32767, 400),
        overlap=pick(1, 77, 256),
    )
    node = LastNode(
        *astuple(_patch_network(random, colour, labels + angles + 2 * landmarks, wild)),
        first_octave=int(random.integers(first_octave + 1)),
        kept_rows=pick(8, 11, 32, 128),
        passes=pick(1, 2, 4),
        settled=pick(1, 180, 256),
        retry=pick(0, 500),
    )
    model = NetworkModel(
        colour,
        root,
        node,
        overlap=pick(1, 110, 256),
        threshold=pick(0, 500),
        labels=tuple(f"label {index}" for index in range(labels)),
        angles=angles,
        landmarks=tuple(f"point {index}" for index in range(landmarks)),
    )
    validate_networks(model)
    return model


def _patch_network(random, colour, outputs, wild):
    def pick(*values):
        return values[random.integers(len(values))]

    blocks = pick(2, 3, 5, 8, 12, 32)
    shapes, sides = [], np.array([blocks, blocks])
    while len(shapes) < 2 or sides.max() > 1:
        stride = 1 if sides.min() == 1 else 2 if sides.max() > 8 else pick(1, 2)
        sizes = np.clip(random.integers(2, 8, 2), stride, sides)
        sizes[1] -= 0 if shapes else sizes[1] % 2
        sides = (sides - sizes) // stride + 1
        shapes.append((*sizes.tolist(), stride, pick(4, 8, 16, 40 if sides.max() < 4 else 4)))
    layers = _layers(random, colour, shapes, BOX_OUTPUTS + outputs, wild)
    return PatchNetwork(layers, blocks, pick(128, 320, 512), (0, 1, 255, 3)[len(shapes) % 4])


def random_hybrid(seed):
    random = np.random.default_rng(seed)

    def pick(*values):
        return values[random.integers(len(values))]

    trees = next(m for m in map(random_model, itertools.count(1000 * seed)) if m.branches)
    angles, landmarks = pick(0, 2, 3), pick(0, 1, 5)
    node = _patch_network(random, False, 2 + angles + 2 * landmarks, pick(0, 0.05))
    proposing = Proposing(pick(2, 4, 5, 64), pick(-32767, 0), pick(0, 100, 2048), pick(300, 32767))
    screen = Screen(_patch_network(random, False, 2, pick(0, 0.05)), pick(-32767, 0), pick(0, 256))
    names = [f"point {i}" for i in range(landmarks)]
    model = replace(_as_hybrid(trees, proposing, screen, node, angles, names), reach=pick(1, 9, 70))
    validate(model := replace(model, overlap=pick(1, 110, 256), pixels_a_box=pick(64, 5000)))
    return model


def hybrid_like():
    """Of the shapes that training chooses, with three angles and two landmarks."""
    shapes = [(2, 2, 1, 8), (3, 3, 2, 16), (3, 3, 1, 20), (3, 3, 1, 32), (1, 1, 1, 0)]
    trees = stock_like(pose=False)
    layers = _layers(np.random.default_rng(0), False, shapes, BOX_OUTPUTS + len(trees.labels) + 7)
    node = PatchNetwork(layers, 12, 320, 3)
    shapes = [(2, 2, 1, 8), (3, 3, 2, 12), (3, 3, 1, 24), (1, 1, 1, 0)]
    layers = _layers(np.random.default_rng(1), False, shapes, SCREEN_OUTPUTS)
    screen = Screen(PatchNetwork(layers, 8, 360, 3), 350, 112)
    return _as_hybrid(trees, Proposing(6, -1000, 100, 500), screen, node, 3, ("nose", "tail"))


def _as_hybrid(trees, proposing, screen, node, angles, landmarks):
    pyramid = replace(trees.pyramid, planes=(*trees.pyramid.planes, Plane()))
    return Hybrid(
        **asdict(trees if Plane() in trees.pyramid.planes else replace(trees, pyramid=pyramid)),
        proposing=proposing,
        screen=screen,
        last_node=node,
        reach=20,
        overlap=110,
        pixels_a_box=600,
        angles=angles,
        landmarks=tuple(landmarks),
    )


def trained_like(**changes):
    """Of the shapes that training chooses, with two labels, three angles and two landmarks."""
    random = np.random.default_rng(0)
    shapes = [(2, 2, 2, 8), (3, 3, 2, 12), *[(3, 3, 1, 12)] * 2, (1, 1, 1, 24), (1, 1, 1, 0)]
    root = Root(_layers(random, True, shapes, BOX_OUTPUTS + 1), 0, 11, 16, 250, -400, 900, 77)
    shapes = [(2, 2, 1, 8), (3, 3, 2, 16), (3, 3, 1, 20), (3, 3, 1, 32), (1, 1, 1, 0)]
    node = LastNode(_layers(random, True, shapes, BOX_OUTPUTS + 9), 12, 320, 0, 0, 24, 2, 180, 0)
    model = NetworkModel(True, root, node, 110, 500, ("cat", "dog"), 3, ("nose", "tail"))
    return replace(model, **changes)


def widest():
    """With the most taps and channels in a layer, and many sums at their limit."""
    random, model = np.random.default_rng(0), trained_like()
    shapes = [(2, 2, 2, 4), (2, 2, 2, 256), (2, 4, 1, 8), (1, 1, 1, 0)]
    root = replace(model.root, layers=_layers(random, True, shapes, BOX_OUTPUTS + 1, 0.3))
    shapes = [(7, 6, 2, 256), (3, 2, 1, 128), (1, 3, 1, 0)]
    node = replace(model.last_node, layers=_layers(random, True, shapes, BOX_OUTPUTS + 9, 0.3))
    model = replace(model, root=replace(root, threshold=-32767), last_node=node)
    validate_networks(model)
    return model


def _layers(random, colour, shapes, outputs, wild=0):
    """`wild` is the share of outputs whose sums can just reach the limit."""
    layers, inputs = [], block_channels(colour)
    for index, (rows, columns, stride, count) in enumerate(shapes):
        last = index == len(shapes) - 1
        taps, inputs = rows * columns * inputs, outputs if last else count
        weights = random.normal(0, min(50, 20_000 / taps), (inputs, taps))
        weights = (weights - weights.mean(axis=1, keepdims=True)).round().clip(-127, 127)
        spreads = 50 * np.linalg.norm(weights, axis=1) / (200 if last else 60)
        shifts = np.log2(spreads + 1).round().astype(np.int64)
        centres = np.where(np.arange(inputs) < BOX_OUTPUTS, 0, 250) if last else 100
        biases = (centres << shifts) - 100 * weights.sum(axis=1).astype(np.int64)
        for output in np.flatnonzero(random.random(inputs) < wild):
            sign, weight = random.choice([-1, 1]), min(127, MAX_SUM // (255 * taps))
            weights[output] = sign * weight
            biases[output] = sign * random.choice([MAX_SUM - 255 * weight * taps, -MAX_SUM])
            shifts[output] = random.choice([0, 8, 15, 16, MAX_SHIFT])
        numbers = (tuple(each.tolist()) for each in (biases, shifts))
        layers.append(Layer(rows, columns, stride, weights.astype(np.int8).tobytes(), *numbers))
    return tuple(layers)
