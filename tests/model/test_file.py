from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from cascadec_core.errors import CascadecError
from cascadec_core.model.file import MAX_BYTES, from_bytes, load_model, save_model, to_bytes
from cascadec_core.model.parts import Branch
from cascadec_core.model.window import Sweep
from cascadec_core.reference.detector import Reference
from cascadec_core.reference.grouping import group
from cascadec_core.reference.planes import build_planes
from cascadec_core.reference.search import Search
from cascadec_core.steps import Node, Tree
from support.models import picture, stump
from support.random_models import random_model
from support.stretching import decoded, numbers_by_field, put

FORMATS = Path(__file__).parent / "formats"


@given(st.integers(0, 10**6))
@settings(max_examples=25)
def test_a_model_comes_back_whole(seed):
    model = random_model(seed)
    assert from_bytes(to_bytes(model)) == model


@pytest.mark.parametrize("version", ["1a", "1b", "2a"])
def test_every_format_still_opens_and_finds_what_it_found(version):
    path = FORMATS / f"version-{version}.cascadec"
    y, x = np.mgrid[:72, :96]
    image = ((x * x + 3 * y * y + 5 * x * y) // 16 % 256).astype(np.uint8)
    reference = Reference(load_model(path))
    planes = build_planes(reference.program, image)
    hits = reference.hits(planes, 96, 72, Search())[:70]  # the boxes on record are of the best 70
    found = group(reference.model, hits, reference.angles(planes, hits))
    assert found
    assert [list(each[:12]) for each in found] == msgspec.json.decode(
        path.with_suffix(".json").read_bytes()
    )


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"", "not a cascadec model"),
        (b"\x80\x04pickle", "not a cascadec model"),
        (b"cascadec model 3\n", "upgrade cascadec"),
        (to_bytes(stump(0))[:-5], "damaged"),
        (b"cascadec model 1\n" + b"\x91" * 100_000, "damaged"),
        (b"cascadec model 1\n" + bytes(MAX_BYTES), "larger than 16 MiB"),
    ],
    ids=["empty", "pickle", "newer", "cut", "nested", "large"],
)
def test_a_bad_file_is_refused_with_its_cause(data, complaint):
    with pytest.raises(CascadecError, match=complaint):
        from_bytes(data)


def with_tree(features, leaves=(-1, 1), copies=1):
    return replace(stump(0), chains=((Node((Tree((features,), (0,), leaves),) * copies, 0),),))


def with_roots(count, sizes):
    window = replace(stump(0).window, sizes=tuple(range(64, 64 + sizes)))
    sweeps = tuple(Sweep(size, 1) for size in range(sizes))
    return replace(stump(0), window=window, sweeps=sweeps, branches=(Branch(0),) * count)


@pytest.mark.parametrize(
    ("model", "complaint"),
    [
        (with_tree(((2, 1),)), "cell 2"),
        (with_tree(((-1, 1),)), "cell -1"),
        (with_tree(((0, 1),), (1, 2, 3)), "not complete"),
        (with_tree(((0, 1),), (0, 32767), 200), "greatest sum"),
        (replace(stump(0), branches=(Branch(0, parent=0),)), "parent"),
        (replace(stump(0), branches=tuple(Branch(0, i - 1) for i in range(40))), "nesting"),
        (replace(stump(0), sweeps=(Sweep(0, 0),)), "step"),
        (with_roots(205, sizes=5), "roots times sizes is 1025"),
    ],
)
def test_an_invalid_model_is_neither_saved_nor_loaded(model, complaint, tmp_path):
    with pytest.raises(CascadecError, match=complaint):
        from_bytes(to_bytes(model))
    path = tmp_path / "model"
    path.write_bytes(b"old")
    with pytest.raises(CascadecError, match=complaint):
        save_model(model, path)
    assert path.read_bytes() == b"old"


@given(
    st.integers(0, 11),
    st.integers(0, 10**6),
    st.sampled_from([-(2**63), -(2**31), -300, -1, 0, 1, 7, 255, 70_000, 2**31, 2**64 - 1]),
)
@settings(max_examples=300)
def test_any_changed_number_is_refused_or_runs(seed, which, value):
    tree = decoded(random_model(seed))
    fields = list(numbers_by_field(tree).values())
    paths = fields[which % len(fields)]
    put(tree, paths[which % len(paths)], value)
    try:
        model = from_bytes(b"cascadec model 1\n" + msgspec.msgpack.encode(tree))
    except CascadecError:
        return
    if model.branches:
        assert all(d.width > 0 for d in Reference(model).detect(picture(seed, 40, 40)))


@given(st.integers(0, 10**6), st.binary(min_size=1, max_size=4))
@settings(max_examples=300)
def test_changed_bytes_raise_only_our_error(at, junk):
    data = bytearray(to_bytes(stump(0)))
    data[at % len(data) : at % len(data) + len(junk)] = junk
    try:
        model = from_bytes(bytes(data))
    except CascadecError:
        return
    assert from_bytes(to_bytes(model)) == model
