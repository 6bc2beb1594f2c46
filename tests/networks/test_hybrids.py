"""Trees with a network as their last node learn boxes, pose and landmarks."""

import numpy as np
import pytest
from PIL import Image

import cascadec
from cascadec_core.model.parts import Hybrid
from support import toys
from support.commands import refuse, succeed

RECIPE = """
kind = "hybrid"
nodes = 12
positives = 3000
negatives = 3000
sheets = 16
mirror = true
[networks]
steps = 400
node_width = 12
hard_examples = true
"""


@pytest.fixture(scope="module")
def hybrid(faces, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hybrid")
    (folder / "recipe.toml").write_text(RECIPE)
    succeed("train", faces.data, "--config", folder / "recipe.toml", "-o", folder / "model")
    return folder / "model"


def test_it_finds_objects_with_their_pose_and_landmarks(hybrid, faces):
    assert isinstance(cascadec.load(hybrid).model, Hybrid)
    result = cascadec.evaluate(hybrid, faces.unseen)
    assert result.ap50 > 0.9 and result.pose["yaw"].absolute < 8  # a constant would be 20 out
    assert [each.count > 50 and each.distance < 0.07 for each in result.landmarks.values()] == [
        1,
        1,
    ]
    assert "right_eye" in succeed("eval", hybrid, faces.unseen)


def test_it_is_described_with_both_its_trees_and_its_network(hybrid, faces):
    said = succeed("inspect", hybrid, faces.unseen.with_suffix(""))
    assert "features a window" in said and "by the last node" in said and "screen" in said
    use = cascadec.inspect(hybrid, faces.unseen.with_suffix("")).networks
    assert 2 <= use.passes <= use.proposals < 30


def test_a_turned_copy_of_its_trees_gives_turned_landmarks(hybrid, faces):
    image = Image.open(faces.unseen.with_suffix("") / "0.png")
    turned, errors = cascadec.derive(hybrid, rolls=[90]), []
    found = turned.detect(image.transpose(Image.Transpose.ROTATE_270))
    for box in cascadec.load(hybrid).detect(image):
        wanted = np.array([(image.height - y, x) for _, x, y in box.landmarks])
        errors += [min(np.abs([p[1:] for p in b.landmarks] - wanted).max() for b in found)]
    assert len(errors) == 2 and min(errors) <= 3  # pixels; the eyes are 12 apart


def test_the_same_seed_gives_the_same_bytes_on_one_thread(hybrid, faces, tmp_path):
    config = hybrid.with_name("recipe.toml")
    cascadec.train(faces.data, tmp_path / "model", config=config, workers=1, report=False)
    assert (tmp_path / "model").read_bytes() == hybrid.read_bytes()


def test_options_of_both_kinds_need_the_kind_to_be_named(tmp_path):
    (tmp_path / "both.toml").write_text(RECIPE.replace('kind = "hybrid"', ""))
    data = toys.write_photos(tmp_path / "train.csv", 1)
    said = refuse("train", data, "--config", tmp_path / "both.toml", "-o", tmp_path / "model")
    assert "unless the --kind is hybrid" in said
