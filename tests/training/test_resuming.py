import errno
import os
from dataclasses import replace as with_fields

import pytest
from msgspec.structs import replace

from cascadec_core.errors import CascadecError
from cascadec_core.model.file import to_bytes
from cascadec_trainer.learning.boosting import SoftCascade
from cascadec_trainer.options.scan import Scan
from cascadec_trainer.training.chains import train_chain
from cascadec_trainer.training.checkpoint import discard_checkpoints
from cascadec_trainer.training.nodes import PartialCascade
from cascadec_trainer.training.pipeline import open_setup, train
from cascadec_trainer.training.resources import Resources
from support.plates import QUICK, photos, plate

DATA = photos(24, draw=lambda index: plate() if index % 2 else 255 - plate())
TREE = replace(QUICK, views=2, pilot_nodes=3, nodes=9)


@pytest.fixture(scope="module")
def unbroken():
    return to_bytes(train(DATA, recipe=TREE))


class Nodes:
    """Counts the nodes that are learned, and presses Ctrl-C at one of them."""

    def __init__(self, monkeypatch):
        self.count, self.stop_at = 0, None
        learn = SoftCascade.learn

        def counted(*arguments):
            self.count += 1
            if self.count == self.stop_at:
                raise KeyboardInterrupt
            return learn(*arguments)

        monkeypatch.setattr(SoftCascade, "learn", counted)
        monkeypatch.setattr("cascadec_trainer.training.chains.SAVE_SECONDS", 0)

    def interrupt(self, at, folder, data=DATA, recipe=TREE):
        self.count, self.stop_at = 0, at
        with pytest.raises(KeyboardInterrupt):
            train(data, recipe=recipe, resources=Resources(1, checkpoints=folder))

    def finish(self, folder):
        self.count, self.stop_at = 0, None
        return to_bytes(train(DATA, recipe=TREE, resources=Resources(1, checkpoints=folder)))


@pytest.fixture
def nodes(monkeypatch):
    return Nodes(monkeypatch)


def test_an_interrupted_run_goes_on_to_the_same_bytes(unbroken, nodes, tmp_path):
    nodes.finish(None)
    total = nodes.count
    nodes.interrupt(3, tmp_path)
    nodes.interrupt(12, tmp_path)
    assert nodes.finish(tmp_path) == unbroken
    assert nodes.count == total - 2 - 11


def test_a_full_disk_is_named_and_loses_nothing(unbroken, nodes, tmp_path, monkeypatch):
    def fsync(descriptor):
        if nodes.count == 10:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(CascadecError, match="No space left"):
        patch.setattr(os, "fsync", fsync)
        nodes.finish(tmp_path)
    assert nodes.finish(tmp_path) == unbroken


def test_other_data_or_options_are_never_resumed_from(unbroken, nodes, tmp_path):
    nodes.interrupt(8, tmp_path, recipe=replace(TREE, scan=Scan(resolution=16)))
    pixels = DATA.items[0].load()
    pixels[0, 0] ^= 1
    changed = with_fields(DATA, items=(with_fields(DATA.items[0], pixels=pixels), *DATA.items[1:]))
    nodes.interrupt(8, tmp_path, data=changed)
    assert nodes.finish(tmp_path) == unbroken
    resumed = nodes.count
    nodes.finish(None)
    assert resumed == nodes.count


def test_other_tags_are_never_resumed_from(tmp_path):
    def tagged(every):
        tags = [{"site": "ab"[index % every == 0]} for index in range(len(DATA.items))]
        items = (with_fields(item, tags=t) for item, t in zip(DATA.items, tags, strict=True))
        return with_fields(DATA, items=tuple(items))

    recipe = replace(QUICK, nodes=3, emphasis={"site": {"b": 50}})
    first, second = (train(tagged(n), (), recipe, Resources(checkpoints=tmp_path)) for n in (2, 5))
    assert first != second == train(tagged(5), (), recipe)


def test_chains_of_one_name_keep_their_own_checkpoints(tmp_path):
    with open_setup(DATA, (), QUICK, Resources(checkpoints=tmp_path)) as setup:
        selection = setup.data.views[0].selection
        trunk = train_chain(setup, "plate", PartialCascade(), selection, 2)
        assert train_chain(setup, "plate", trunk, selection, 4).nodes == 4


def test_a_damaged_checkpoint_is_done_again(unbroken, nodes, tmp_path):
    nodes.interrupt(9, tmp_path)
    for path in tmp_path.iterdir():
        path.write_bytes(path.read_bytes()[:-40])
    assert nodes.finish(tmp_path) == unbroken


def test_discarding_spares_the_users_files(nodes, tmp_path):
    nodes.interrupt(3, tmp_path)
    (tmp_path / "my.state").write_text("mine")
    discard_checkpoints(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["my.state"]
