from functools import cache

import pytest

from cascadec_codegen.projects import exporting


@pytest.fixture(scope="module", autouse=True)
def one_self_test_a_model():
    """Spares the tests a search for the same picture in every export."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(exporting, "make_self_test", cache(exporting.make_self_test))
        yield
