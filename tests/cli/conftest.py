import pytest

from support.commands import QUICK, run, write_dials, write_samples


@pytest.fixture
def here(tmp_path, monkeypatch):
    write_samples(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def dials(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dials")
    write_dials(folder / "labels.csv")
    write_dials(folder / "test.csv", count=20, seed=1)
    (folder / "quick.toml").write_text(QUICK)
    return folder


@pytest.fixture(scope="session")
def trained(dials):
    """A model's path, and the run that trained it."""
    model = dials / "<dial> & co.cascadec"
    ran = run("train", dials / "labels.csv", "--config", dials / "quick.toml", "-o", model)
    assert ran.status == 0, ran.err
    return model, ran
