"""Computers unlike the one that the tests run on."""

import os
import re
import sys
from pathlib import Path

import pytest

import cascadec
from cascadec_codegen.engine import cache
from cascadec_codegen.exporting import fit
from cascadec_codegen.targets import TARGETS, find_compiler, host, tools
from cascadec_core.model.file import to_bytes
from support.models import picture, stock_like, stump
from support.programs import need, run

FAILING = "echo 'xcrun: error: invalid active developer path' >&2; exit 1"
KERNEL = """
from cascadec_core.kernels import kernel

@kernel
def twice(x):
    return 2 * x

print(twice(21), twice.stats.cache_hits.total())
"""


def script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Leaves on PATH only what it is given. By default a program is a compiler that works."""
    need("gcc")
    working = f'PATH="{os.environ["PATH"]}" exec gcc "$@"'
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("CASCADEC_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("CC", raising=False)
    return lambda name, first="": script(tmp_path / "bin" / name, f"{first}\n{working}")


@pytest.fixture
def windows(monkeypatch):
    for module in (cache, host, tools):
        monkeypatch.setattr(module, "on_windows", lambda: True, raising=False)


@pytest.mark.parametrize(
    ("failing", "working", "engine"),
    [
        ([], ["gcc"], "c"),
        ([], ["clang"], "c"),
        (["cc"], ["gcc"], "c"),
        (["cc", "gcc"], ["clang"], "c"),
        (["cc", "gcc", "clang"], [], "reference"),
    ],
)
def test_a_compiler_that_works_is_found_or_else_the_reference(install, failing, working, engine):
    for name in (*failing, *working):
        install(name, FAILING if name in failing else "")
    detector = cascadec.Detector.from_model(stump(0))
    assert detector.engine == engine and detector.detect(picture(0, 9, 9))


def test_a_compiler_is_tried_once_and_again_when_it_is_replaced(install, tmp_path):
    log = tmp_path / "log"
    cc, gcc = install("cc", f"echo >> {log}"), install("gcc")
    for _ in range(2):
        tools._fault.cache_clear()  # as in a new process
        assert find_compiler(TARGETS["host"]) == [str(cc)]
    assert log.read_text() == "\n"
    install("cc", FAILING)
    assert find_compiler(TARGETS["host"]) == [str(gcc)]


def test_an_export_needs_no_compiler_that_works(install, tmp_path):
    install("cc", FAILING), install("arm-none-eabi-gcc", FAILING)
    made = cascadec.export(cascadec.Detector.from_model(stump(0)), tmp_path / "out")
    assert made.footprint is None and "xcrun" in made.why_unmeasured
    assert (tmp_path / "out/detector.c").exists()


def test_a_gcc_without_call_graphs_measures_too(install, monkeypatch):
    old = 'case "$*" in *-fcallgraph-info*) exit 1;; *-dM*) echo "#define __GNUC__ 9"; exit;; esac'
    monkeypatch.setenv("CC", str(install("old", old)))
    monkeypatch.setenv("PATH", os.defpath)
    assert fit(stump(0), "portable").footprint.stack_bytes > 0


def test_cc_keeps_a_windows_path(install, windows, monkeypatch):
    plain, spaced = install(r"C:\mingw\gcc"), install(r"C:\Program Files\clang")
    for text, words in (
        (f"{plain} -g", [plain, "-g"]),
        (f"{spaced}", [spaced]),
        (f'"{spaced}" -g', [spaced, "-g"]),
    ):
        monkeypatch.setenv("CC", text)
        assert find_compiler(TARGETS["host"]) == list(map(str, words))


def test_on_windows_a_dll_exports_the_calls_and_is_loaded_from_where_it_stays(windows, monkeypatch):
    """Clang stops short of linking, for which it would need Windows' libraries."""
    need("clang")
    compiler = "clang --target=x86_64-pc-windows-msvc -ffreestanding -c -w"
    monkeypatch.setenv("CC", compiler)
    with cache.cached_library(to_bytes(stock_like()), "a model", "host") as library:
        pass
    exported = re.findall(rb"/EXPORT:(\w+)", library.read_bytes())
    assert library.suffix == ".dll" and {b"cc_detect", b"cc_label_name"} <= set(exported)


@pytest.fixture
def python(tmp_path, monkeypatch):
    """Runs a module with no home folder. A file is in its way, which stops even root."""
    (tmp_path / "file").touch()
    for name in ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "file/home"))
    for name in ("NUMBA_CACHE_DIR", "MPLCONFIGDIR", "CASCADEC_CACHE"):
        monkeypatch.delenv(name, raising=False)

    def call(text):
        if not (tmp_path / "module.py").exists():
            (tmp_path / "module.py").write_text(text)
        return run(Path(sys.executable), tmp_path / "module.py").split()

    return call


def test_kernels_and_plots_work_where_nothing_can_be_written(python, tmp_path):
    (tmp_path / "__pycache__").touch()
    assert python(f"import cascadec.inspection.diagram\n{KERNEL}") == ["42", "0"]


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_truncated_kernel_is_compiled_again_and_then_cached(python, tmp_path, pattern):
    python(KERNEL)
    (file,) = tmp_path.rglob(pattern)
    os.truncate(file, file.stat().st_size // 2)
    assert (python(KERNEL), python(KERNEL)) == (["42", "0"], ["42", "1"])
