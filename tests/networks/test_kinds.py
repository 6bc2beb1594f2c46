"""Which kind of model is trained, and what is refused before anything is learned."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import cascadec
from cascadec import CascadecError
from cascadec.training import kinds
from cascadec_trainer.datasets import Box, Dataset, Item
from cascadec_trainer.networks.design import Limits
from cascadec_trainer.networks.setup import open_setup
from cascadec_trainer.options.recipe import Recipe
from cascadec_trainer.training.defaults import suits_networks
from cascadec_trainer.training.resources import Resources
from support import plates, toys
from support.commands import refuse, run
from support.programs import needs


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return toys.write_photos(tmp_path_factory.mktemp("toys") / "train.csv", 20)


@pytest.fixture
def unlearned(monkeypatch):
    """Training ends in an error that names the kind, where it would start to learn."""

    def networks(setup, device):
        raise CascadecError(f"networks in {'colour' if setup.task.colour else 'grey'}")

    def trees(*_):
        raise CascadecError("trees")

    monkeypatch.setattr(kinds, "_train_networks", networks)
    monkeypatch.setattr(kinds.trees, "open_setup", trees)


@pytest.mark.parametrize(
    ("options", "outcome"),
    [
        ({}, "^networks in colour$"),
        ({"grey": True, "min_size": 8, "augmentation": {"roll": 3}}, "^networks in grey$"),
        ({"kind": "trees"}, "^trees$"),
        ({"nodes": 3}, "^trees$"),
        ({"merging": [0]}, "^trees$"),
        ({"augmentation": {"shear": 0.1}}, "^trees$"),
        ({"kind": "networks", "views": 2}, "'views' cannot be used with --kind networks"),
        ({"kind": "trees", "networks": {"steps": 50}}, "'networks' cannot be used with"),
        ({"nodes": 3, "networks": {"steps": 50}}, "'nodes' is for trees"),
        ({"kind": "forest"}, "one of hybrid, networks, trees"),
    ],
)
def test_the_options_choose_the_kind(data, unlearned, options, outcome):
    with pytest.raises(CascadecError, match=outcome):
        cascadec.train(data, **options)


def test_one_photo_gives_trees_unless_networks_are_asked_for(unlearned, tmp_path):
    command = ["train", toys.write_photos(tmp_path / "one.csv", 1), "-o", tmp_path / "model"]
    assert "Error: trees" in refuse(*command)
    assert "Error: networks" in refuse(*command, "--kind", "networks")


def test_crops_and_small_datasets_do_not_suit_networks():
    enough = plates.photos(40)
    tight = [replace(item, boxes=(Box(4, 4, 120, 88),)) for item in enough.items]
    crowded = [replace(item, boxes=item.boxes * 5) for item in enough.items[:19]]
    assert suits_networks(enough)
    assert not suits_networks(plates.pictures([plates.plate()] * 50, crops=True))
    for items in (enough.items[:39], tight, crowded):
        assert not suits_networks(replace(enough, items=tuple(items)))


def test_networks_say_that_they_use_no_cluster(data, unlearned, monkeypatch, tmp_path):
    monkeypatch.setattr("cascadec_trainer.parallel.workers.connect", pytest.fail)
    said = run("train", data, "--cluster", "a scheduler", "-o", tmp_path / "model").err
    assert "do not use the cluster" in said and "Error: networks" in said


@pytest.mark.parametrize("budget", [{"flash_budget": "8K"}, {"instruction_budget": "10K"}])
def test_a_budget_that_no_networks_fit_is_refused(data, unlearned, budget):
    with pytest.raises(CascadecError, match=r"the least is about [\d,]+\. .*--kind trees"):
        cascadec.train(data, target=needs("cortex-m4"), **budget)


def test_memory_is_asked_for_by_the_size_of_the_photos_and_not_of_their_crowds(data):
    def need(side, count):
        boxes, pixels = (Box(4, 4, 12, 12),) * count, np.zeros((side, side), np.uint8)
        photo = Dataset((Item(data, boxes, pixels=pixels),), "csv")
        with open_setup(photo, (), Recipe(), Resources(1), Limits()) as setup:
            return setup.context.need.size >> 20

    least = need(64, 1)
    assert need(2048, 1) - least > 60 and need(64, 1000) - least < 2
    with pytest.raises(CascadecError, match=r"over the cap of 500 MiB.*--kind trees"):
        cascadec.train(data, memory="500M")


@pytest.mark.parametrize(
    ("spot", "outcome"), [((255, 0, 200), "colour"), ((255, 255, 255), "grey")]
)
def test_a_small_object_may_have_all_the_colour_of_a_photo(unlearned, tmp_path, spot, outcome):
    pixels = np.random.default_rng(0).integers(0, 256, (240, 320, 1), np.uint8).repeat(3, axis=2)
    pixels[100:108, 100:108] = spot
    Image.fromarray(pixels).save(tmp_path / "photo.png")
    (tmp_path / "labels.csv").write_text("image,x,y,w,h\nphoto.png,100,100,8,8\n")
    with pytest.raises(CascadecError, match=f"^networks in {outcome}$"):
        cascadec.train(tmp_path / "labels.csv", kind="networks")
