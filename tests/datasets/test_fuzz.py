"""Whatever is done to an annotation file, reading gives sound items or a CascadecError."""

import math
import os
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cascadec_core.errors import CascadecError
from cascadec_trainer.datasets import read_backgrounds, read_dataset
from support.annotations import WRITERS, put, write_vec

EXAMPLES = int(os.environ.get("CASCADEC_FUZZ_EXAMPLES", "80"))
AWKWARD = ["", "-1", "0", "1e308", "1e999", "1e-320", "nan", "null", "true", "9" * 5000, "²"]
AWKWARD += ["\0", "\\u0000", "\\ud800", "\ufeff", "\r", "\n", "x" * 300, "[]", "{}", "*a", "!!x "]
AWKWARD += ["&#0;", "<object>", '<?xml version="1.0" encoding="x"?>', *"\"',;:[{</\\"]
EDITS = st.lists(
    st.tuples(
        st.integers(0, 999), st.sampled_from(AWKWARD).map(str.encode) | st.binary(max_size=6)
    ),
    min_size=1,
    max_size=3,
)


def write_samples(folder, _):
    return write_vec(folder / "p.vec", np.full((2, 4, 4), 65))


def write_list(folder, scenes):
    return put(folder / "bg.txt", "".join(f"images/{name}\n" for name in scenes))


@pytest.mark.parametrize("write", [*WRITERS, write_samples, write_list])
@settings(max_examples=EXAMPLES)
@given(edits=EDITS, which=st.integers(0, 3))
def test_edited_files(tmp_path, scenes, write, edits, which):
    path = write(tmp_path, scenes)
    files = sorted(f for f in tmp_path.rglob("*.*") if f.suffix != ".png")
    file = files[which % len(files)]
    tokens = re.findall(rb"[\w.]+|\s+|.|$", file.read_bytes())
    for place, replacement in edits:
        tokens[place % len(tokens)] = replacement
    file.write_bytes(b"".join(tokens))
    for read, source in ((read_dataset, path), (read_backgrounds, tmp_path)):
        try:
            dataset = read(source, strict=False)
        except CascadecError as error:
            assert str(tmp_path) in str(error)
            continue
        for item in dataset.items:
            assert item.path.exists()
            assert all(b.w > 0 and b.h > 0 and math.isfinite(b.x + b.y + b.w) for b in item.boxes)
