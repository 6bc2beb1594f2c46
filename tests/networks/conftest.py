from pathlib import Path
from typing import NamedTuple

import pytest

from support import toys
from support.commands import Ran, run


class Lesson(NamedTuple):
    data: Path
    unseen: Path
    config: Path
    model: Path
    ran: Ran


def taught(folder, draw):
    data = toys.write_photos(folder / "train.csv", 80, 0, draw)
    unseen = toys.write_photos(folder / "unseen.csv", 30, 1, draw)
    config, model = folder / "quick.toml", folder / "model.cascadec"
    config.write_text(toys.QUICK_TOML)
    ran = run("train", data, "--config", config, "--workers", 2, "-o", model)
    assert ran.status == 0, ran.err
    return Lesson(data, unseen, config, model, ran)


@pytest.fixture(scope="session")
def shapes(tmp_path_factory):
    return taught(tmp_path_factory.mktemp("shapes"), toys.toy)


@pytest.fixture(scope="session")
def faces(tmp_path_factory):
    return taught(tmp_path_factory.mktemp("faces"), toys.dial)
