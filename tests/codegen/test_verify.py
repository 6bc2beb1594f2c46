"""A fault in the C is caught, and named."""

import re
import shutil
import subprocess

import pytest

from cascadec_codegen.exporting.folder import write_folder
from cascadec_codegen.targets import find_compiler, find_target
from cascadec_codegen.templates.rendering import render
from cascadec_codegen.testing import assert_export_matches
from cascadec_codegen.verification.verifying import Mismatch, verify
from cascadec_core.errors import CascadecError
from support.models import picture, stock_like
from support.programs import needs
from support.random_networks import colour_picture, trained_like

WINDOW = r"the window at octave \d+, sweep \d, anchor y \d+, anchor x \d+, branch 0 has depth \d+"
FAULTS = {
    "a threshold": ("cc_front.h", r"(CC_PAIR\(.*?\) >= )(\d+)", WINDOW),
    "an offset": ("cc_front.h", r"(CC_PAIR\(\d, )(-?\d+)", WINDOW),
    "a packed offset": ("cc_tables.h", r"(?s)(cc_offsets\[\].*?\},.*?\},\s+\{)(-?\d+)", WINDOW),
    "a filter": (
        "cc_runtime.h",
        r"(middle = row == level->height - )(1)",
        r"plane of pixels at level 1 .* at \(",
    ),
    "the default": ("cc.h", r"(DEFAULT_THRESHOLD \()(-?\d+)", "the default threshold in"),
    "grouping": ("cc_runtime.h", r"(box->width = \(width \+ 8\) >> )(4)", r"box \d+ is Detection"),
    "pose": ("cc_tables.h", r"(cc_pose_offsets\[\] = \{5, )(-5)", r"pitch|pose"),
}


def damaged(exported, folder, name, pattern, change=lambda number: number + 1):
    shutil.copytree(exported, folder)
    text, count = re.subn(
        pattern, lambda m: f"{m[1]}{change(int(m[2]))}", (folder / name).read_text(), count=1
    )
    assert count == 1
    (folder / name).write_text(text)
    return folder


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named(exported, tmp_path, fault):
    name, pattern, message = FAULTS[fault]
    folder = damaged(exported, tmp_path / "c", name, pattern)
    with pytest.raises(Mismatch, match=message):
        verify(stock_like(), [picture(1)], "portable", folder=folder, flags=["-O0"])


@pytest.mark.parametrize(
    ("name", "pattern", "message"),
    [
        ("cc_runtime.h", r"(blue - luma, )(144)", "the picture at level 0 is"),
        (
            "cc_tables.h",
            r"(root_weights_1\[\] = \{\s+\w+, \w+, 0x[A-F]*)(\d)",
            "the root's layer 1 at",
        ),
        ("cc_tables.h", r"(_node_shapes, \d+, \d+, )(320)", "the window at hit 1, place"),
        ("cc_runtime.h", r"(cc_round_shift\(point, )(4)", r"box 0 is Detection"),
    ],
    ids=["chroma", "a weight", "the patch", "landmarks"],
)
def test_a_fault_in_networks_is_named(tmp_path, name, pattern, message):
    write_folder(tmp_path / "sound", render(trained_like(), prefix="cc"), "cc")
    folder = damaged(tmp_path / "sound", tmp_path / "c", name, pattern, lambda number: number ^ 1)
    with pytest.raises(Mismatch, match=message):
        verify(trained_like(), [colour_picture(1)], folder=folder, flags=["-O0"], hard=False)


def test_a_fault_is_caught_in_firmware(exported, tmp_path):
    folder = damaged(exported, tmp_path / "c", *FAULTS["a threshold"][:2])
    with pytest.raises(AssertionError, match=f"on cortex-m4: {WINDOW}"):
        assert_export_matches(stock_like(), folder, target=needs("cortex-m4"), flags=["-O0"])


def test_a_fault_only_in_the_build_that_ships_is_caught(exported, tmp_path):
    folder = shutil.copytree(exported, tmp_path / "c")
    front = folder / "cc_front.h"
    front.write_text(front.read_text().replace("*score < -", "*score + !CC_TRACING < -"))
    with pytest.raises(Mismatch, match="without the trace hooks"):
        verify(stock_like(), [picture(1)], "portable", folder=folder, flags=["-O0"])


def test_a_users_own_library(exported, tmp_path):
    def library(folder, name):
        compiler = find_compiler(find_target("host"))
        command = [*compiler, "-shared", "-fPIC", folder / "cc.c", "-o", tmp_path / name]
        subprocess.run(command, check=True)
        return tmp_path / name

    options = {"images": [picture(1)], "flags": ["-O0"]}
    good = library(exported, "good.so")
    assert assert_export_matches(stock_like(), exported, library=good, **options).boxes > 0
    bad = library(damaged(exported, tmp_path / "c", *FAULTS["grouping"][:2]), "bad.so")
    with pytest.raises(AssertionError, match="without the trace hooks, box"):
        assert_export_matches(stock_like(), exported, library=bad, **options)


def test_the_export_of_another_model_is_caught(exported):
    with pytest.raises(Mismatch):
        verify(stock_like(side=12), folder=exported, flags=["-O0"])


def test_a_folder_with_no_export(tmp_path):
    with pytest.raises(CascadecError, match="holds 0 exports"):
        verify(stock_like(), folder=tmp_path)


def test_an_image_too_large_for_the_board():
    with pytest.raises(CascadecError, match="image 0 is too large"):
        verify(stock_like(), [picture(1, 20, 900)], needs("cortex-m0-microbit"), hard=False)
