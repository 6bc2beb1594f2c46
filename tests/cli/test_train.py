import base64
import io
import json
import math
import re
from html import escape
from pathlib import Path

import pytest
from PIL import Image

import cascadec
from cascadec.api import train as training
from cascadec_trainer.training import pipeline
from cascadec_trainer.training.checkpoint import Checkpoint
from support.commands import refuse, run, succeed


def test_training_finds_new_objects_and_eval_lists_thresholds(trained, dials):
    model, ran = trained
    assert "at the default threshold" in ran.out
    assert not Path(f"{model}.checkpoint").exists()
    result = json.loads(succeed("eval", model, dials / "test.csv", "--at", "0,5", "--json"))
    assert (result["images"], result["objects"]) == (20, 20)
    assert list(result["recall_at"]) == ["0", "5"] and result["recall_at"]["5"] >= 0.9
    # Each row of the table is what `detect` gives at that threshold.
    for row in result["thresholds"]:
        found = cascadec.detect(model, dials / "test", threshold=row["threshold"])
        assert sum(map(len, found.values())) == round(20 * row["recall"]) + row["false_positives"]
    assert re.search(r"threshold +recall +false", succeed("eval", model, dials / "test.csv"))


def test_eval_counts_only_the_class_to_be_found(trained, dials):
    rows = (dials / "test.csv").read_text().splitlines()
    rows[1:6] = [row.replace("dial", "knob") for row in rows[1:6]]
    (dials / "mixed.csv").write_text("\n".join(rows))
    assert cascadec.evaluate(trained[0], dials / "mixed.csv").objects == 15
    assert cascadec.evaluate(trained[0], dials / "mixed.csv", label="knob").objects == 5


def test_the_report_stands_alone_and_keeps_text_as_text(trained):
    model, _ = trained
    page, detector = Path(f"{model}.html").read_text("utf-8"), cascadec.load(model)
    assert escape(model.name) in page and "<dial>" not in page
    assert not re.search(r'<script|<link|(src|href)="(?!data:)', page)
    assert f'class="marked"><td>{detector.model.threshold}</td>' in page
    assert all(part in page for part in ("<svg", "leaf 0: dial", "a frame</th><td>"))
    for data in re.findall(r'base64,([^"]+)', page):
        Image.open(io.BytesIO(base64.b64decode(data))).verify()


def test_a_missing_image_is_named_from_another_folder(dials, tmp_path, monkeypatch):
    (dials / "gap.csv").write_text("image,x,y,w,h\nlabels/0.png,1,1,30,30\nlost.png,1,1,30,30\n")
    monkeypatch.chdir(dials.parent)
    message = refuse("train", Path(dials.name, "gap.csv"), "-o", tmp_path / "model")
    assert "gap.csv, line 3" in message and "lost.png" in message


def test_an_interrupted_run_resumes_but_not_with_other_options(trained, dials, here, monkeypatch):
    command = "train", dials / "labels.csv", "--config", dials / "quick.toml", "-o", "out"
    load, resumed = Checkpoint.load, []

    def spy(self, name, kind):
        state = load(self, name, kind)
        resumed.append(state is not None)
        return state

    def interrupt(setup, model):
        raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoint, "load", spy)
    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "calibrate", interrupt)
        assert run(*command).status == run(*command, "--min-size", 26).status == 1
    assert not any(resumed) and not Path("out").exists()
    succeed(*command, "--no-report")
    assert any(resumed) and Path("out").read_bytes() == trained[0].read_bytes()
    assert not list(here.glob("out.*"))


def test_options_come_before_the_file_and_unused_ones_do_not(dials, here, monkeypatch):
    def stop(data, backgrounds, kind, recipe, resources, device):
        seen.append((recipe, resources))
        raise cascadec.CascadecError("far enough")

    seen = []
    monkeypatch.setattr(training, "open_training", stop)
    Path("a.toml").write_text('seed = 4\nnodes = 9\nlambda = [2]\nlabels = ["dial"]\nmirror = true')
    command = "train", dials / "labels.csv", "--config", "a.toml", "-o", "out"
    refuse(*command)
    refuse(
        *command, "--seed", 0, "--lambda", "0,.8", "--lambda", "inf", "--no-mirror", "--memory=2G"
    )
    (plain, _), (changed, resources) = seen
    assert (plain.seed, plain.merging, plain.mirror, plain.labels) == (4, (2,), True, ("dial",))
    assert (changed.seed, changed.merging, changed.mirror) == (0, (0, 0.8, math.inf), False)
    assert (changed.nodes, resources.memory) == (9, 2 << 30)


def test_training_prints_the_datas_problems(dials, here):
    rows = (dials / "labels.csv").read_text().splitlines()
    (dials / "fewer.csv").write_text("\n".join(rows[:-1]))
    assert "39.png: no annotation" in run("train", dials / "fewer.csv", "--label=x", "-o", "o").err


@pytest.mark.parametrize("method", [(), ("--grid", "3x3")])
def test_pose_alone_is_measured_and_can_be_attached(trained, dials, here, method):
    Path("p.toml").write_text("samples = 800\nmove = 0\ntrees.count = 24\narray.nodes = 4")
    succeed("train-pose", dials / "labels.csv", "--config", "p.toml", *method, "-o", "pose")
    errors = json.loads(succeed("eval", "pose", dials / "test.csv", "--json"))["pose"]
    assert errors["yaw"]["count"] == 20 and errors["yaw"]["absolute"] < 14  # 20 by guessing 0
    assert ("array of" in succeed("inspect", "pose")) == bool(method)
    assert "only estimates pose" in refuse("detect", "pose", "photos", "--engine", "reference")
    assert cascadec.derive(trained[0], pose="pose").model.pose is not None
