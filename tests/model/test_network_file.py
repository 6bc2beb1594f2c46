"""Files of models of networks: whole, old, damaged and hostile."""

from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from cascadec_codegen.plan.networks import plan_networks
from cascadec_core.errors import CascadecError
from cascadec_core.model.file import from_bytes, load_model, to_bytes
from cascadec_core.model.parts import Proposing
from cascadec_core.networks.layers import MAX_SUM, Layer
from cascadec_core.networks.reference import NetworkReference
from cascadec_core.reference.choosing import reference_for
from support.models import picture
from support.random_networks import hybrid_like, random_hybrid, random_network, trained_like
from support.stretching import numbers_by_field, put

GOLDEN = Path(__file__).parent / "formats/version-2b.cascadec"
HEADER = b"cascadec model 2 networks\n"


@pytest.mark.parametrize("seed", range(10))
def test_a_model_comes_back_whole(seed):
    for model in (random_network(seed), random_hybrid(seed)):
        assert from_bytes(to_bytes(model)) == model


def found_by(model):
    y, x = np.mgrid[:72, :96]
    image = np.dstack([(x * x + 3 * y * y + 5 * x * y) // 16, 3 * x + y, 5 * y - x]) % 256
    return reference_for(model).detect((image if model.colour else image[..., 0]).astype(np.uint8))


@pytest.mark.parametrize("file", [GOLDEN, GOLDEN.with_stem("version-2c")])
def test_the_format_still_opens_and_finds_what_it_found(file):
    found = found_by(load_model(file))
    assert len(found) > 3 and all(box.landmarks for box in found)
    assert (
        msgspec.json.encode([(*box[:12], box.landmarks) for box in found])
        == file.with_suffix(".json").read_bytes().strip()
    )


def blank(*shapes):
    """Layers on colour blocks, from their sizes, strides and outputs."""
    layers, inputs = [], 6
    for size, stride, outputs in shapes:
        weights = bytes(size * size * inputs * outputs)
        layers.append(Layer(size, size, stride, weights, (0,) * outputs, (0,) * outputs))
        inputs = outputs
    return tuple(layers)


def with_root(*layers, **changes):
    root = trained_like().root
    return trained_like(root=replace(root, layers=layers or root.layers, **changes))


def with_node(*layers, **changes):
    node = trained_like().last_node
    return trained_like(last_node=replace(node, layers=layers or node.layers, **changes))


def with_first_layer(**changes):
    first, *rest = blank((2, 2, 4), (1, 1, 5))
    return with_root(replace(first, **changes), *rest)


SHRINKING = [(2, 2, 4)] * 4 + [(1, 1, 13)]


@pytest.mark.parametrize(
    ("model", "complaint"),
    [
        (with_first_layer(weights=bytes(95)), "does not fit"),
        (with_first_layer(biases=()), "number of a layer's outputs"),
        (with_first_layer(weights=b"\x80" * 96), "least weight"),
        (with_first_layer(weights=b"\x01" * 96, biases=(MAX_SUM - 6119,) * 4), "greatest sum"),
        (with_first_layer(weights=b"\xff" * 96, biases=(6119 - MAX_SUM,) * 4), "greatest sum"),
        (with_first_layer(stride=1), "2x2 blocks"),
        (with_root(*blank(*[(2, 2, 4)] * 5, (1, 1, 5))), "cell is 32"),
        (with_root(*blank((2, 2, 256), (3, 1, 5))), "taps is 2304"),
        (with_root(*blank((2, 2, 40), (7, 1, 100), (1, 1, 5))), "root's work"),
        (with_root(*blank((2, 2, 256), (1, 1, 5))), "root's values"),
        (with_node(*blank((2, 1, 32), (7, 2, 32), (7, 1, 32), *SHRINKING[2:]), blocks=31), "work"),
        (with_node(*blank((2, 1, 64), *SHRINKING), blocks=31), "node's values"),
        (with_node(blocks=10), "does not end in a cell"),
        (with_node(blocks=14), "does not end in a cell"),
        (with_node(first_octave=1), "last node's first octave"),
        (trained_like(landmarks=("a", "a")), "one name"),
        (trained_like(angles=2), "network's outputs"),
        (replace(hybrid_like(), angles=2), "network's outputs"),
        (replace(hybrid_like(), proposing=Proposing(0, 0, 0, 0)), "side of a cell"),
        (replace(hybrid_like(), proposing=Proposing(4, 0, 4096, 0)), "gain of a strength"),
        (replace(hybrid_like(), pixels_a_box=0), "pixels for a box"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_invalid_model_is_refused_with_its_cause(model, complaint):
    with pytest.raises(CascadecError, match=complaint):
        from_bytes(to_bytes(model))


def test_any_changed_number_is_refused_or_runs():
    body = to_bytes(trained_like()).removeprefix(HEADER)
    ran = 0
    for paths in numbers_by_field(msgspec.msgpack.decode(body)).values():
        for value in (-(2**63), -(2**31), -300, -1, 0, 1, 7, 255, 70_000, 2**31, 2**64 - 1):
            tree = msgspec.msgpack.decode(body)
            put(tree, paths[value % len(paths)], value)
            try:
                model = from_bytes(HEADER + msgspec.msgpack.encode(tree))
            except CascadecError:
                continue
            assert plan_networks(model).node_words < 1000
            assert all(box.width > 0 for box in NetworkReference(model).detect(picture(0, 40, 40)))
            ran += 1
    assert ran > 30


@given(st.integers(0, 10**6), st.binary(max_size=4))
@settings(max_examples=300)
def test_changed_or_missing_bytes_raise_only_our_error(at, junk):
    data = bytearray(GOLDEN.read_bytes())
    data[at % len(data) : at % len(data) + (len(junk) or len(data))] = junk
    try:
        model = from_bytes(bytes(data))
    except CascadecError:
        return
    assert from_bytes(to_bytes(model)) == model
