import json
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace
from PIL import Image

import cascadec
from support.commands import refuse, succeed

pytestmark = pytest.mark.usefixtures("here")


def test_one_label_is_measured_without_the_boxes_of_the_others(trained, dials):
    model = cascadec.load(trained[0]).model
    (branch,) = model.branches
    twice = replace(model, labels=("dial", "knob"), branches=(branch, replace(branch, label=1)))
    both = cascadec.Detector.from_model(twice)
    alone = cascadec.evaluate(trained[0], dials / "test.csv").default
    assert cascadec.evaluate(both, dials / "test.csv", label="dial").default == alone
    assert cascadec.evaluate(both, dials / "test.csv").default.false_positives >= 18
    with pytest.raises(cascadec.CascadecError, match="the model has no label 'cat'"):
        cascadec.evaluate(both, dials / "test.csv", label="cat")


def test_eval_names_the_photos_that_the_model_learned_from(trained, dials):
    assert "learned from 34 of these images" in succeed("eval", trained[0], dials / "labels.csv")
    fresh = cascadec.evaluate(trained[0], dials / "test.csv")
    assert fresh.learned_from == fresh.near_duplicates == []

    seen = cascadec.evaluate(trained[0], dials / "labels.csv").learned_from
    Path("mixed").mkdir()
    shutil.copy(seen[0], "mixed/renamed.png")
    Image.open(seen[1]).resize((192, 144)).save("mixed/resized.jpg")
    shutil.copy(dials / "test" / "0.png", "mixed/new.png")
    derived = cascadec.derive(trained[0], threshold=0)
    result = cascadec.evaluate(derived, "mixed")
    assert [Path(name).name for name in result.learned_from] == ["renamed.png"]
    assert [Path(name).name for name in result.near_duplicates] == ["resized.jpg"]


def test_train_leaves_the_test_split_to_eval(dials):
    header, *rows = (dials / "labels.csv").read_text().splitlines()
    splits = ["train"] * 26 + ["valid"] * 8 + ["test"] * 6
    lines = [f"{dials}/{row},{split}" for row, split in zip(rows, splits, strict=True)]
    Path("split.csv").write_text("\n".join([f"{header},split", *lines]))
    said = succeed("train", "split.csv", "--config", dials / "quick.toml", "-o", "out")
    assert "34 objects (8 held out)" in said and "of the 8 held-out objects" in said

    def measured(*options):
        result = json.loads(succeed("eval", "out", "split.csv", "--json", *options))
        return result["split"], result["images"], len(result["learned_from"])

    assert measured() == ("test", 6, 0)
    assert measured("--split", "val") == ("val", 8, 0)
    assert measured("--split", "all") == (None, 40, 26)
    assert "no split 'val'" in refuse("eval", "out", dials / "test.csv", "--split", "val")


@pytest.mark.parametrize("command", ["detect face photos", "eval face photos", "bench face photos"])
@pytest.mark.parametrize("option", ["--min-size", "--max-size"])
def test_a_size_that_the_model_does_not_scan_is_refused(command, option):
    assert "cannot find objects of 10 px" in refuse(*command.split(), option, 10)


def test_a_frame_in_which_nothing_can_be_found_is_refused(dials):
    assert "frame of 12x12" in refuse("export", "face", "-o", "out", "--frame", "12x12")
    command = "train", dials / "labels.csv", "-o", "out", "--min-size", 200, "--frame", "64x48"
    for kind in ("networks", "trees"):
        assert "frame of 64x48" in refuse(*command, "--kind", kind)
    assert not Path("out").exists()
