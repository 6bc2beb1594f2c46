"""Whatever validation lets through, the C equals the reference and stays within its memory."""

import os

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from cascadec_codegen.verification.verifying import verify
from cascadec_core.model.geometry import inset
from support.models import picture
from support.random_models import random_model
from support.stretching import stretched

SANITIZED = ("-O0", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
any_index = st.integers(0, 2**20)


@given(any_index, st.lists(st.tuples(any_index, any_index, st.booleans()), min_size=8, max_size=8))
@settings(max_examples=int(os.environ.get("CASCADEC_DRAWN_MODELS", "4")), phases=[Phase.generate])
def test_numbers_at_their_limits(seed, pushes):
    model = stretched(random_model(seed), pushes)
    across, down = inset(model.window, 0)
    images = [picture(seed, 2 * down + 40, 2 * across + 50), picture(seed + 1, 97, 131)]
    assert verify(model, images, flags=SANITIZED, hard=False).images == 2
