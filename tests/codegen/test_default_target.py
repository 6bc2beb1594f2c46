"""With no target, an export is that for a 32-bit board, on every PC."""

import shutil

import pytest
from numpy._core._multiarray_umath import __cpu_features__

import cascadec
from cascadec.inspection.device import Device
from cascadec_codegen.exporting import fit
from cascadec_codegen.plan.unrolling import default_unroll
from cascadec_codegen.targets import TARGETS
from cascadec_codegen.templates.rendering import Origin, render
from cascadec_core.errors import CascadecError
from support.commands import refuse, succeed
from support.models import stock_like, stump
from support.programs import needs


@pytest.fixture(scope="module")
def tiny():
    return cascadec.load("face-tiny", "reference").model


@pytest.fixture
def hide(monkeypatch):
    """Takes away the programs whose names have this in them."""
    which = shutil.which
    return lambda part: monkeypatch.setattr(
        shutil, "which", lambda name: None if part in name else which(name)
    )


def test_all_32_bit_boards_unroll_the_same_trees(tiny):
    boards = ("cortex-m0", "cortex-m4", "cortex-m55", "rv32imc")
    assert {default_unroll(tiny, TARGETS[name]) for name in boards} == {default_unroll(tiny, None)}


def test_every_pc_writes_the_same_small_project(tiny, tmp_path, monkeypatch, hide):
    def exported(name, avx2):
        monkeypatch.setitem(__cpu_features__, "AVX2", avx2)
        made = cascadec.export("face-tiny", tmp_path / name, project="arduino", frame=(32, 32))
        files = (tmp_path / name).rglob("*.[a-z]*")
        return made, {path.name: path.read_bytes() for path in files}

    needs("cortex-m4")
    made, files = exported("equipped", True)
    front = render(tiny, (32, 32), origin=Origin("face-tiny"))["detector_front.h"]
    assert files["detector_front.h"].decode() == front
    assert made.target == "cortex-m4" and made.footprint.flash_bytes < 50 << 10
    hide("")
    assert exported("bare, with AVX2", True)[1] == exported("bare", False)[1] == files


def test_without_a_cross_compiler_only_a_flash_budget_is_refused(hide):
    """It would choose other trees on each PC."""
    hide("arm-none-eabi")
    made = fit(stump(0), ram_budget=1 << 20)
    assert made.target == "portable" and "gcc-arm-none-eabi" in made.why_unmeasured
    with pytest.raises(CascadecError, match="does not fit 100 bytes of RAM"):
        fit(stump(0), ram_budget=100)
    with pytest.raises(CascadecError, match="apt install gcc-arm-none-eabi"):
        fit(stump(0), flash_budget=1 << 20)
    with pytest.raises(CascadecError, match="apt install gcc-arm-none-eabi"):
        Device(None, (320, 240), flash=1 << 20).check()
    assert Device(None, (320, 240)).target == "portable"


def test_training_measures_what_the_default_export_takes():
    board = fit(stock_like(), needs("cortex-m4")).footprint
    assert Device(None, (320, 240), flash=1 << 20).size(stock_like()) == board.flash_bytes


def test_the_command_names_the_board_and_replaces_a_foreign_file_only_by_force(tmp_path):
    needs("cortex-m4")
    cascadec.Detector.from_model(stump(0)).save(tmp_path / "model")
    (tmp_path / "detector.c").write_text("mine")
    command = "export", tmp_path / "model", "-o", tmp_path
    assert "--force" in refuse(*command)
    assert "On cortex-m4" in succeed(*command, "--force")
    assert (tmp_path / "detector.c").read_text() != "mine"
