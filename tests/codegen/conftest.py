import pytest

from cascadec_codegen.engine import Engine
from cascadec_codegen.exporting import export
from cascadec_core.reference.detector import Reference
from support.models import stock_like


@pytest.fixture(scope="session")
def engine():
    return Engine.from_model(stock_like())


@pytest.fixture(scope="session")
def reference():
    return Reference(stock_like())


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    """The folder of an export with the prefix `cc`. Tests copy it before changing it."""
    folder = tmp_path_factory.mktemp("export")
    export(stock_like(), folder, prefix="cc")
    return folder
