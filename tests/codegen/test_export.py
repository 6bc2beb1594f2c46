import re
import shutil

import pytest
from msgspec.structs import replace

from cascadec_codegen.engine import Engine
from cascadec_codegen.exporting import export, fit
from cascadec_codegen.exporting.folder import write_folder
from cascadec_codegen.targets import find_target
from cascadec_codegen.templates.rendering import render
from cascadec_codegen.verification.benchmarking import bench
from cascadec_codegen.verification.probe import Job, Mode, build_probe, run_jobs
from cascadec_codegen.verification.verifying import verify
from cascadec_core.errors import CascadecError
from support.models import picture, stock_like, stump
from support.programs import needs


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_text_is_deterministic_and_all_under_the_prefix():
    files = render(stock_like(), prefix="eye_2")
    assert files == render(stock_like(), prefix="eye_2")
    assert all(name.startswith("eye_2") for name in files)
    assert [name for name in files if not name.endswith(".h")] == ["eye_2.c"]
    text = "".join(files.values())
    assert not re.search(r"\b(cc|CC)_", text)
    assert all(name.startswith(("eye_2_", "EYE_2_")) for name in re.findall(r"#define (\w+)", text))


@pytest.mark.parametrize(
    "prefix", ["", "1a", "_a", "a__b", "a-b", "../a", "a\n", "a;b", "é", "a" * 33, "stdint"]
)
def test_a_bad_prefix_is_refused(tmp_path, prefix):
    with pytest.raises(CascadecError, match="prefix"):
        export(stump(0), tmp_path / "out", prefix=prefix)
    assert not list(tmp_path.iterdir())


def test_labels_stay_text():
    labels = ('"; int x = "', "*/ ??/\n#error\\", "cc_detect CC_H cc.h", "{{ 1 }}%s", "é猫1", "")
    model = replace(stump(0), labels=labels, views=labels[::-1], notes=("*/ #error",))
    engine = Engine.from_model(model)
    assert (engine.labels, engine.views) == (labels, labels[::-1])
    line = re.compile(r'^    ".*",$', re.MULTILINE)
    one, other = (line.findall(render(model, prefix=p)[f"{p}_tables.h"]) for p in ("cc", "face"))
    assert one == other and len(one) == 12


@pytest.mark.parametrize("field", ["labels", "views"])
def test_a_name_that_c_would_cut_short_is_refused(field):
    with pytest.raises(CascadecError, match="has a NUL"):
        render(replace(stump(0), **{field: ("a\0b",)}))


def test_only_our_own_files_are_replaced(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    write_folder(tmp_path, {"a.c": "1", "a.h": "1"}, "a")
    write_folder(tmp_path, {"a.c": "2", "a.h": "2"}, "a")
    assert (tmp_path / "a.c").read_text() == "2" and (tmp_path / "notes.txt").read_text() == "mine"
    (tmp_path / "a.h").write_text("edited")
    before = contents(tmp_path)
    with pytest.raises(CascadecError, match=r"a\.h has been changed"):
        write_folder(tmp_path, {"a.c": "3", "a.h": "3"}, "a")
    with pytest.raises(CascadecError, match=r"notes\.txt is not an export's"):
        write_folder(tmp_path, {"b.c": "3", "notes.txt": "3"}, "b")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["detector.h", "detector.cascadec.json"])
def test_export_refuses_a_foreign_file(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(CascadecError, match=name):
        export(stump(0), tmp_path)
    assert contents(tmp_path) == {name: b"mine"}
    for force in (True, False):
        export(stump(0), tmp_path, force=force)
    assert b"mine" not in contents(tmp_path).values()


def test_other_line_ends_are_no_edit(tmp_path):
    write_folder(tmp_path, {"a.c": "1\n"}, "a")
    (tmp_path / "a.c").write_bytes(b"1\r\n")
    write_folder(tmp_path, {"a.c": "2\n"}, "a")
    assert (tmp_path / "a.c").read_bytes() == b"2\n"


def test_force_does_not_replace_a_folder(tmp_path):
    (tmp_path / "a.c").mkdir()
    with pytest.raises(CascadecError, match="it is a folder"):
        write_folder(tmp_path, {"a.c": "1", "a.h": "1"}, "a", force=True)
    assert list(tmp_path.iterdir()) == [tmp_path / "a.c"]


def test_a_failed_write_leaves_the_old_export(tmp_path):
    write_folder(tmp_path, {"a.c": "1"}, "a")
    (tmp_path / "file").touch()
    before = contents(tmp_path)
    with pytest.raises(CascadecError, match="cannot write"):
        write_folder(tmp_path, {"a.c": "2", "file/a.h": "2"}, "a")
    assert contents(tmp_path) == before


def test_with_no_compiler_there_are_files_but_no_figures(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    assert export(stump(0), tmp_path, "cortex-m4").footprint is None
    assert (tmp_path / "detector.c").exists()
    with pytest.raises(CascadecError, match="apt install"):
        export(stump(0), tmp_path, "cortex-m4", flash_budget=1 << 20)


def test_flash_budgets(tmp_path):
    model, target = stock_like(pose=False), needs("cortex-m4")
    with pytest.raises(CascadecError, match="the least is") as refusal:
        export(model, tmp_path, target, flash_budget=1000)
    assert not list(tmp_path.iterdir())
    least, whole = map(int, re.findall(r"(?:is|or) (\d+)", str(refusal.value)))
    kept = fit(model, target, flash_budget=whole + 1500)
    assert kept.model == model and 0 < kept.unroll < 5
    assert kept.footprint.flash_bytes <= whole + 1500
    cut = export(model, tmp_path, target, flash_budget=least)
    assert cut.footprint.flash_bytes <= least and cut.dropped_nodes > 0
    old, new = model.chains[0][-1].threshold, cut.model.chains[0][-1].threshold
    assert new + cut.model.branches[0].bias == old
    assert verify(model, [picture(1)], target, folder=tmp_path).boxes > 0


def test_ram_budgets():
    target = needs("cortex-m4")
    with pytest.raises(CascadecError, match="the least for 320x240 is") as refusal:
        fit(stump(0), target, ram_budget=1000)
    least = int(re.findall(r"is (\d+)", str(refusal.value))[0])
    assert fit(stump(0), target, ram_budget=least).footprint.ram_bytes == least


@pytest.mark.parametrize("name", ["cortex-m0", "cortex-m55", "rv32imc"])
def test_the_stack_figure_bounds_what_is_used(tmp_path, name):
    target = find_target(needs(name))
    stack = export(stock_like(), tmp_path, name).footprint.stack_bytes
    firmware = build_probe(tmp_path, "detector", target, tmp_path / "probe")
    (answer,) = run_jobs(target, firmware, [Job("stack", picture(1), mode=Mode.STACK)])
    assert stack // 2 < answer.stack_bytes <= stack


def test_bench_counts_instructions():
    images, target = [picture(1), picture(2, 144, 192)], needs("cortex-m4")
    counted = bench(stock_like(), images, target, profile=True)
    assert 1.4 < counted.worst_instructions / counted.instructions_per_frame < 1.8
    assert sum(counted.profile.values()) == pytest.approx(counted.instructions_per_frame, rel=0.01)
    footprint = fit(stock_like(), target, (192, 144)).footprint
    assert (counted.flash_bytes, counted.ram_bytes) == (footprint.flash_bytes, footprint.ram_bytes)


def test_bench_times_the_host():
    timed = bench(stump(0), [picture(1)])
    assert timed.ms_per_frame > 0 and timed.instructions_per_frame is None
    with pytest.raises(CascadecError, match="no images"):
        bench(stump(0), [])
