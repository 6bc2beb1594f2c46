"""What a project's export writes, keeps and refuses."""

import re

import pytest
from msgspec.structs import replace

from cascadec_codegen.exporting import export
from cascadec_codegen.projects.exporting import export_project
from cascadec_codegen.projects.kinds import KINDS
from cascadec_codegen.testing import assert_export_matches
from cascadec_core.errors import CascadecError
from support.models import stock_like, stump
from support.programs import needs, run


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


@pytest.mark.parametrize("kind", KINDS)
def test_the_prefix_and_the_frame_reach_every_file(tmp_path, kind):
    made = export_project(stump(9), tmp_path, kind, frame=(33, 21), prefix="Sign")
    assert made.files.items() <= contents(tmp_path).items()
    whole = "\n".join([*made.files, *made.files.values()])
    assert "#define SIGN_FRAME_WIDTH 33" in whole
    assert [mark for mark in ("cc_", "CC_", "cc.h", "{{ prefix") if mark in whole] == []


def test_exporting_again_renews_the_detector_and_keeps_the_users_changes(tmp_path):
    export_project(stump(9), tmp_path, "cmake")
    (tmp_path / "example/main.c").write_text("mine")
    for threshold in (10, 11):
        export_project(stump(threshold), tmp_path, "cmake")
    assert (tmp_path / "example/main.c").read_text() == "mine"
    assert_export_matches(stump(11), tmp_path / "lib")


@pytest.mark.parametrize("name", ["CMakeLists.txt", "README.md", "lib/detector_self_test.c"])
def test_a_file_that_is_not_ours_survives(tmp_path, name):
    (tmp_path / "lib").mkdir()
    (tmp_path / name).write_text("mine")
    with pytest.raises(CascadecError, match="is not an export's"):
        export_project(stump(9), tmp_path, "cmake")
    assert contents(tmp_path) == {name: "mine"}
    assert [path for path in tmp_path.rglob("*") if path.is_dir()] == [tmp_path / "lib"]
    made = export_project(stump(9), tmp_path, "cmake", force=True)
    assert contents(tmp_path)[name] == made.files[name]


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (tmp_path / "lib").write_text("a file")
    with pytest.raises(CascadecError, match="cannot write"):
        export_project(stump(9), tmp_path, "cmake")
    assert list(tmp_path.iterdir()) == [tmp_path / "lib"]


def test_a_plain_export_does_not_disown_the_self_test(tmp_path):
    export_project(stump(9), tmp_path, "cmake")
    export(stump(10), tmp_path / "lib")
    made = export_project(stump(40), tmp_path, "cmake")
    assert made.files.items() <= contents(tmp_path).items()


def test_another_kind_does_not_take_over_a_folder(tmp_path):
    export_project(stump(9), tmp_path, "cmake")
    before = contents(tmp_path)
    with pytest.raises(CascadecError, match=r"CMakeLists\.txt"):
        export_project(stump(9), tmp_path, "zephyr")
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "keil"}, "choose from cmake, arduino"),
        ({"kind": "cmake", "prefix": "a b"}, "prefix"),
        ({"kind": "cmake", "ram_budget": 100}, "does not fit 100 bytes of RAM"),
    ],
)
def test_a_refusal_writes_nothing(tmp_path, options, message):
    with pytest.raises(CascadecError, match=message):
        export_project(stump(9), tmp_path, **options)
    assert contents(tmp_path) == {}


def test_the_self_test_is_that_of_the_model_as_shortened_for_a_budget(tmp_path):
    model, target = stock_like(pose=False), needs("cortex-m4")
    model = replace(model, chains=(model.chains[0][-3:],))
    with pytest.raises(CascadecError, match="the least is") as refusal:
        export_project(model, tmp_path, "cmake", target, flash_budget=1)
    least = int(re.search(r"the least is (\d+)", str(refusal.value))[1])
    assert export_project(model, tmp_path, "cmake", target, flash_budget=least).dropped_nodes
    run("gcc", "-Ilib", *tmp_path.rglob("*.c"), "-o", "demo", cwd=tmp_path)
    assert run(tmp_path / "demo").startswith("self-test passed")


@pytest.mark.parametrize(
    ("kind", "pattern"),
    [
        *((kind, "CMakeLists.txt") for kind in ("esp-idf", "zephyr", "pico")),
        ("micropython", "micropython.*"),
    ],
)
def test_build_files_that_no_test_builds_name_exactly_the_sources(tmp_path, kind, pattern):
    export_project(stump(9), tmp_path, kind)
    named = {
        path.parent / name
        for path in tmp_path.rglob(pattern)
        for name in re.findall(r"\w[\w/]*\.c\b", path.read_text())
    }
    assert named == set(tmp_path.rglob("*.c"))


@pytest.mark.parametrize("kind", KINDS)
def test_the_example_takes_rgb565_with_the_high_byte_first_as_cameras_send_it(tmp_path, kind):
    whole = "".join(export_project(stump(9), tmp_path, kind).files.values())
    assert re.findall(r"FORMAT = \S*(RGB565_\w+)", whole) == ["RGB565_BE"]


def test_zephyr_turns_on_the_fpu_only_where_there_is_one(tmp_path):
    files = export_project(stump(9), tmp_path, "zephyr").files
    assert "config FPU\n\tdefault y if CPU_HAS_FPU\n" in files["Kconfig"]
    assert files["Kconfig"].endswith('source "Kconfig.zephyr"\n')  # the first default counts
