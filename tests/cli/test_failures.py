import os
import re
import shlex
from pathlib import Path

import pytest

import cascadec
from support.commands import refuse, run, spawn, succeed

pytestmark = pytest.mark.usefixtures("here")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("detect nothing photos", "nor a stock model"),
        ("detect photos/0.png photos", "not a cascadec model"),
        ("detect cut.cascadec photos", "damaged"),
        ("detect photos photos", "Is a directory"),
        ("detect model.cascadec nothing", "no such file"),
        ("detect model.cascadec empty", "no images"),
        ("detect model.cascadec photos --region 0,0,500,5", "0.png: the region"),
        ("detect model.cascadec photos --region a", "X,Y,W,H"),
        ("detect model.cascadec photos --all --threshold 3", "exclude"),
        ("detect model.cascadec photos --workers 0", "workers"),
        (f"detect model.cascadec photos --csv {'x' * 300}", "too long"),
        ("detect model.cascadec photos --csv ''", "cannot write"),
        ("export model.cascadec -o out --target z80", "unknown target"),
        ("export model.cascadec -o out --frame 320", "WxH"),
        ("export model.cascadec -o out --flash-budget lots", "48K"),
        ("export model.cascadec -o out --prefix 'a;b'", "prefix"),
        ("export model.cascadec -o out --project make", "cmake"),
        ("export model.cascadec -o model.cascadec", "cannot write in"),
        ("verify model.cascadec --folder empty", "export to it first"),
        ("bench model.cascadec photos --profile", "cannot count"),
        ("eval model.cascadec photos --at -1", "cannot be -1"),
        ("eval model.cascadec photos --label cat", "no label 'cat'"),
        ("eval model.cascadec photos --pose-plot a.png", "have a yaw"),
        ("inspect cut.cascadec", "damaged"),
        ("inspect photos photos", "not a model"),
        ("inspect photos --draw photos/0.png", "one of the inputs"),
        ("inspect photos --draw a.svg", ".png"),
        ("import photos/0.png -o out", "0.png"),
        ("derive model.cascadec -o model.cascadec", "one of the inputs"),
        ("derive model.cascadec -o out --crop 0", "1 node or more"),
        ("derive model.cascadec -o out --rolls 500", "500"),
        ("derive model.cascadec -o out --threshold 99999999999999999999", "threshold"),
        ("train photos -o out", "--backgrounds"),
        ("train photos -o photos/0.png", "one of the inputs"),
        ("train photos -o empty", "a folder"),
        ("train photos -o out --report out", "two outputs"),
        ("train photos -o model.cascadec/out", "Not a directory"),
        ("train photos -o out --nodes 0", "nodes"),
        ("train photos -o out --lambda 1,nan", "lambda"),
        ("train photos -o out --config photos/0.png", "0.png"),
        ("train photos -o out --instruction-budget 2M --target host", "--target"),
        ("train photos -o out --memory some", "memory cap"),
        ("train-pose photos -o out", "no box has a yaw"),
        ("train-pose photos -o out --grid 1x1", "grid"),
        ("train-pose photos --detector model.cascadec -o model.cascadec", "one of the inputs"),
        ("demo -o model.cascadec", "cannot write in"),
    ],
)
def test_bad_input_is_named(command, cause):
    Path("empty").mkdir()
    Path("cut.cascadec").write_bytes(Path("model.cascadec").read_bytes()[:200])
    assert cause in refuse(*shlex.split(command))
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (MemoryError(), "not enough memory"),
        (KeyboardInterrupt(), "Aborted"),
        (PermissionError(13, "Permission denied", "a.png"), "a.png: Permission denied"),
    ],
)
def test_what_the_system_raises_ends_with_a_message(monkeypatch, error, message):
    def fail(*arguments, **options):
        raise error

    monkeypatch.setattr(cascadec.Detector, "scan", fail)
    ran = run("detect", "model.cascadec", "photos")
    assert ran.status == 1 and message in ran.err


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = spawn("detect", "model.cascadec", "photos", stdout=writer)
    os.close(writer)
    assert (done.status, done.err) == (1, "")


def test_help_and_a_second_detect_import_nothing_slow():
    def imported(*arguments):
        done = spawn(*arguments, python=["-X", "importtime"])
        assert done.status == 0
        return set(re.findall(r"\| +(\w+)$", done.err, re.MULTILINE))

    slow = {"numba", "matplotlib", "jinja2", "rich", "joblib", "jax", "optax"}
    assert imported("--help") & {"click", "numpy", *slow} == {"click"}
    succeed("detect", "model.cascadec", "photos")
    assert not imported("detect", "model.cascadec", "photos", "--draw", "out") & slow


def test_the_demo_says_what_to_install(monkeypatch):
    monkeypatch.setattr("cascadec.api.demo.find_spec", lambda name: None)
    assert "pip install" in refuse("demo")
    assert not Path("cascadec-demo").exists()
