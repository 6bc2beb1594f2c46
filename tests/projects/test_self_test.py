"""The self-test passes on a sound build, and fails on an unsound one."""

import subprocess

import numpy as np
import pytest
from msgspec.structs import replace

from cascadec_codegen.projects.exporting import export_project
from cascadec_codegen.projects.self_test import make_self_test
from cascadec_codegen.targets import build_object, find_target, undefined_symbols
from cascadec_codegen.templates.rendering import render
from cascadec_core.model.window import Window
from cascadec_core.networks.layers import Layer
from cascadec_core.reference.detector import Reference
from cascadec_core.steps import Node, Tree
from support.models import picture, stock_like, stump
from support.programs import needs, run
from support.random_networks import trained_like

FRAME = (64, 48)


def demo(folder):
    flags = ("-std=c99", "-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror", "-Ilib")
    run("gcc", *flags, *folder.rglob("*.c"), "-o", "demo", cwd=folder)
    done = subprocess.run(folder / "demo", capture_output=True, text=True)
    return done.returncode, done.stdout


def with_last_leaves_raised(model):
    *before, last = model.chains[0]
    trees = tuple(replace(t, leaves=tuple(v + 1 for v in t.leaves)) for t in last.trees)
    return replace(model, chains=((*before, replace(last, trees=trees)),))


def with_pitch_shifted(model):
    return replace(model, pose=replace(model.pose, offsets=(5, -4, 0)))


@pytest.mark.parametrize("damage", [with_last_leaves_raised, with_pitch_shifted])
def test_a_small_fault_at_the_end_of_the_model_is_caught(tmp_path, damage):
    export_project(stock_like(), tmp_path, "cmake", "cortex-m4", FRAME)
    for name, text in render(damage(stock_like()), FRAME).items():
        (tmp_path / "lib" / name).write_text(text)
    assert demo(tmp_path) == (1, "self-test FAILED: scene 1\n")


@pytest.mark.parametrize(
    ("model", "frame", "results"),
    [
        (replace(stock_like(), sweeps=(), chains=(), branches=()), FRAME, 27),
        (stump(256), FRAME, 0),
        (stump(9), (1, 1), 0),
    ],
    ids=["pose alone", "a model that accepts nothing", "a frame with no window"],
)
def test_it_says_how_much_it_compared(tmp_path, model, frame, results):
    export_project(model, tmp_path, "cmake", "cortex-m4", frame)
    assert demo(tmp_path) == (0, f"self-test passed; results compared: {results}\nboxes: 0\n")


def with_last_landmark_moved(model):
    *before, last = model.last_node.layers
    moved = replace(last, biases=(*last.biases[:-1], last.biases[-1] + (200 << last.shifts[-1])))
    return replace(model, last_node=replace(model.last_node, layers=(*before, moved)))


def test_networks_pass_and_a_moved_landmark_is_caught(tmp_path):
    export_project(trained_like(), tmp_path, "cmake", "cortex-m4", FRAME)
    status, printed = demo(tmp_path)
    assert status == 0 and printed.startswith("self-test passed")
    for name, text in render(with_last_landmark_moved(trained_like()), FRAME).items():
        (tmp_path / "lib" / name).write_text(text)
    assert demo(tmp_path) == (1, "self-test FAILED: scene 1\n")


def test_a_model_that_dislikes_a_colour_finds_boxes_in_every_format():
    """Its root scores a cell by how little it lacks blue, and accepts only a slight lack."""
    kernels = np.zeros((4, 2, 2, 6), np.int8)
    kernels[0, 0, 0, 4] = 1
    scoring = np.zeros((5, 4), np.int8)
    scoring[4, 0] = 1
    layers = (
        Layer(2, 2, 2, kernels.tobytes(), (0,) * 4, (0,) * 4),
        Layer(1, 1, 1, scoring.tobytes(), (0, 0, 0, 0, 1000), (0,) * 5),
    )
    model = trained_like(root=replace(trained_like().root, layers=layers, threshold=1000 + 122))
    assert all(scene.found for scene in make_self_test(model, (32, 32)).scenes)


@pytest.fixture(scope="module", params=[stock_like, trained_like])
def project(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    export_project(request.param(), folder, "cmake", frame=FRAME)
    return folder


@pytest.mark.parametrize("level", ["-O0", "-Os", "-O2"])
@pytest.mark.parametrize("name", ["cortex-m0", "rv32imc"])
def test_the_detector_its_test_and_the_example_need_no_c_library(project, tmp_path, name, level):
    target = find_target(needs(name))
    for source in (*project.glob("lib/*.c"), project / "example/detector_example.c"):
        compiled = build_object(target, source, [project / "lib"], {}, tmp_path, [level])
        assert [s for s in undefined_symbols(target, compiled) if "mem" in s] == []


def test_the_picture_passes_a_cascade_that_rejects_ordinary_ones():
    cells = tuple((0, 16 * x, 16 * y) for y in range(-4, 4) for x in range(-4, 4))
    pairs = np.random.default_rng(0).permutation(64).reshape(32, 2).tolist()
    trees = [Tree((((a, 1), (b, -1)),), (12,), (-1, 1)) for a, b in pairs]
    chain = tuple(Node((tree,), index + 1) for index, tree in enumerate(trees))
    model = replace(stump(0), window=Window(192, 192, (64,), cells), chains=(chain,))
    assert Reference(model).detect(picture(0, 240, 320)) == []
    scenes = make_self_test(model, FRAME).scenes
    assert all(scene.found for scene in scenes if scene.zoom == 0)
