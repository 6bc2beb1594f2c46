"""The export as a C programmer meets it."""

from pathlib import Path

import pytest

from cascadec_codegen.targets import build_object, find_target, section_sizes, undefined_symbols
from cascadec_codegen.targets.host import tuned_target
from cascadec_codegen.targets.scratch import scratch
from cascadec_codegen.templates.rendering import render
from cascadec_core.errors import CascadecError
from support.models import stock_like, stump
from support.programs import needs, run
from support.random_models import random_model
from support.random_networks import hybrid_like, trained_like

HERE = Path(__file__).parent
STRICT = ("-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Wvla", "-pedantic", "-Werror")
SANITIZERS = ("-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
TUNED = tuned_target("host").flags
GENERAL = 5  # the seed of a model with general taps, integral images and variance


@pytest.mark.parametrize("flags", [TUNED, (), ("-DCASCADEC_PORTABLE",)])
@pytest.mark.parametrize("model", [stock_like, trained_like, hybrid_like])
def test_the_contract_under_sanitizers(model, flags):
    with scratch(render(model(), prefix="cc")) as folder:
        options = ("-std=c99", *STRICT, *SANITIZERS, *flags, f"-I{folder}")
        run("gcc", *options, HERE / "contract.c", folder / "cc.c", "-o", folder / "a")
        run(folder / "a")


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("flags", [TUNED, ("-DCASCADEC_PORTABLE", "-DCASCADEC_TRACE")])
def test_it_is_also_cpp(compiler, flags):
    for model in (stock_like(), random_model(GENERAL), trained_like(), hybrid_like()):
        with scratch(render(model, prefix="cc")) as folder:
            run(compiler, "-xc++", "-std=c++11", *STRICT, *flags, "-fsyntax-only", folder / "cc.c")


@pytest.mark.parametrize("level", ["-O1", "-O2", "-Os"])
def test_an_m0_needs_only_integer_helpers_and_no_statics(tmp_path, level):
    target = find_target(needs("cortex-m0"))
    helpers = ("idiv", "uidiv", "idivmod", "uidivmod", "lmul", "ldivmod", "uldivmod")
    for model in (stock_like(), random_model(GENERAL), trained_like(), hybrid_like()):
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


@pytest.mark.parametrize("stale", render(stump(0), prefix="cc"))
def test_files_of_different_exports_do_not_compile(stale):
    """Even of one model, since unrolling moves trees from one file to another."""
    files, other = (render(stump(0), prefix="cc", unroll=trees) for trees in (0, 1))
    assert_refused(files | {stale: other[stale]}, "different exports")


def test_a_header_and_a_runtime_of_different_versions_do_not_compile():
    files = render(stump(0), prefix="cc")
    newer = files["cc.h"].replace("#define CC_VERSION 1", "#define CC_VERSION 2")
    assert_refused(files | {"cc.h": newer}, "different versions")


def assert_refused(files, cause):
    with scratch(files) as folder, pytest.raises(CascadecError, match=cause):
        run("gcc", "-fsyntax-only", folder / "cc.c")
