"""The export as a C programmer meets it."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from cascadec_codegen.cache import scratch
from cascadec_codegen.host import tuned_target
from cascadec_codegen.rendering import render
from cascadec_codegen.targets import build_object, find_target, section_sizes, undefined_symbols
from support.models import needs, random_model, stock_like, stump

HERE = Path(__file__).parent
STRICT = ("-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Wvla", "-pedantic", "-Werror")
SANITIZERS = ("-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
TUNED = tuned_target("host").flags
GENERAL = 5  # the seed of a model with general taps, integral images and variance


def run(*command):
    if "/" not in str(command[0]) and shutil.which(command[0]) is None:
        pytest.skip(f"{command[0]} is not installed")
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stderr[-4000:]


@pytest.mark.parametrize("flags", [TUNED, (), ("-DCASCADEC_PORTABLE",)])
def test_the_contract_under_sanitizers(exported, tmp_path, flags):
    sources = (HERE / "contract.c", exported / "cc.c")
    run(
        "gcc",
        "-std=c99",
        *STRICT,
        *SANITIZERS,
        *flags,
        f"-I{exported}",
        *sources,
        "-o",
        tmp_path / "a",
    )
    run(tmp_path / "a")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("level", ["-O0", "-O1", "-O2", "-O3", "-Os"])
def test_no_warning_at_any_level(exported, tmp_path, compiler, level):
    run(
        compiler,
        "-std=c99",
        level,
        *STRICT,
        *TUNED,
        "-c",
        exported / "cc.c",
        "-o",
        tmp_path / "a.o",
    )


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("flags", [TUNED, ("-DCASCADEC_PORTABLE", "-DCASCADEC_TRACE")])
def test_it_is_also_cpp(compiler, flags):
    for model in (stock_like(), random_model(GENERAL)):
        with scratch(render(model, prefix="cc")) as folder:
            run(compiler, "-xc++", "-std=c++11", *STRICT, *flags, "-fsyntax-only", folder / "cc.c")


def test_cppcheck(exported):
    checks = ("--enable=warning,portability", "--error-exitcode=1", "--quiet")
    run("cppcheck", *checks, "-DCASCADEC_PORTABLE", exported / "cc.c")


@pytest.mark.parametrize("level", ["-O1", "-O2", "-Os"])
def test_an_m0_needs_only_integer_helpers_and_no_statics(tmp_path, level):
    target = find_target(needs("cortex-m0"))
    helpers = ("idiv", "uidiv", "idivmod", "uidivmod", "lmul", "ldivmod")
    for model in (stock_like(), random_model(GENERAL)):
        with scratch(render(model, prefix="cc")) as folder:
            compiled = build_object(target, folder / "cc.c", [], {}, tmp_path, [level, *STRICT])
        needed = {s for s in undefined_symbols(target, compiled) if "thumb1_case" not in s}
        assert needed <= {f"__aeabi_{name}" for name in helpers}
        assert section_sizes(target, compiled).ram == 0


def test_two_models_link_with_a_cpp_caller():
    caller = """
        #include "one.h"
        #include "two.h"
        static uint8_t pixels[25], memory[ONE_WORKSPACE_BYTES(5, 5) + TWO_WORKSPACE_BYTES(5, 5)];
        int main() {
            one_image a = {pixels, 5, 5, 5, ONE_GREY};
            two_image b = {pixels, 5, 5, 5, TWO_GREY};
            one_box first;
            two_box second;
            return one_detect(&a, 0, memory, sizeof memory, &first, 1, 0) != 1 ||
                   two_detect(&b, 0, memory, sizeof memory, &second, 1, 0) != 0;
        }
    """
    files = render(stump(0), prefix="one") | render(stump(1), prefix="two") | {"main.cpp": caller}
    with scratch(files) as folder:
        run("gcc", folder / "main.cpp", folder / "one.c", folder / "two.c", "-o", folder / "a")
        run(folder / "a")


@pytest.mark.parametrize("stale", ["cc.h", "cc_tables.h", "cc_front.h", "cc_runtime.h"])
def test_files_of_different_exports_do_not_compile(stale):
    files = render(stump(0), prefix="cc")
    other = render(stump(1), prefix="cc")[stale].replace("CC_VERSION != 1", "CC_VERSION != 0")
    with (
        scratch(files | {stale: other}) as folder,
        pytest.raises(AssertionError, match="export again"),
    ):
        run("gcc", "-fsyntax-only", folder / "cc.c")


def test_the_manuals_snippets_compile():
    manual = (HERE.parents[1] / "docs" / "c-api.md").read_text(encoding="utf-8")
    snippets = {f"{i}.c": text for i, text in enumerate(re.findall(r"(?s)```c\n(.*?)```", manual))}
    assert len(snippets) == 2
    with scratch(render(stump(0), prefix="face") | snippets) as folder:
        run("gcc", "-std=c99", *STRICT, "-fsyntax-only", *(folder / name for name in snippets))
