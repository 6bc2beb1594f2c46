"""The export as the reviewer of a firmware's code reads it."""

import re
import shutil
from importlib.metadata import version

import pytest
from msgspec.structs import replace

import cascadec
from cascadec.stock.lookup import find_model
from cascadec_codegen.exporting.folder import write_folder
from cascadec_codegen.targets import TARGETS, find_compiler
from cascadec_codegen.targets.host import tuned_target
from cascadec_codegen.targets.scratch import scratch
from cascadec_codegen.templates.conditionals import only_for
from cascadec_codegen.templates.rendering import Origin, render
from cascadec_codegen.verification.verifying import verify
from cascadec_core.errors import CascadecError
from support.models import picture, stock_like, stump
from support.programs import needs, run
from support.random_models import random_model
from support.random_networks import random_network, trained_like

# What only the code for one instruction set has in it.
SIGNS = {
    "xtensa": r"_LDINC|core-isa",
    "arm32": r"usada8|smlawb|uxtb16|rev16|\.syntax",
    "helium": r"arm_mve\.h|vldr[bh]q",
    "neon": r"arm_neon\.h|vld1q?_u8",
    "arm64": r"st1 \{",
    "x86": r"immintrin\.h|_mm\d*_",
}
FAMILIES = (
    "host",
    "cortex-m0",
    "cortex-m4",
    "cortex-m55",
    "rv32imc",
    "xtensa",
    "aarch64",
    "armv7-neon",
)
of_each_kind = pytest.mark.parametrize("model", [stock_like, trained_like])


def opening(header):
    return header[: header.index("*/")]


def test_the_header_names_the_model_the_version_and_the_target_wherever_the_file_lies(tmp_path):
    exports = []
    for folder in (tmp_path / "here", tmp_path / "far/away"):
        folder.mkdir(parents=True)
        file = shutil.copy(find_model("face-tiny"), folder / "door.cascadec")
        exports.append(cascadec.export(file, folder, target="rv32imc").files)
    assert exports[0] == exports[1]
    header = exports[0]["detector.h"]
    digest = re.search(r"MODEL_ID 0x(\w+)", header)[1]
    facts = ('"door.cascadec"', '"face"', digest, "rv32imc", f"cascadec {version('cascadec')}")
    assert [fact for fact in facts if fact not in opening(header)] == []


def test_the_header_says_when_there_is_no_target_and_when_nodes_were_dropped():
    header = opening(render(stump(0), origin=Origin("m", dropped_nodes=7))["detector.h"])
    assert "any 32-bit board" in header and "the last 7 of its nodes" in header


@pytest.mark.parametrize("text", ["*/ #error /*", "a??/\n#error", "a\\\n", "\u202e", "{{ 1 }}"])
def test_names_stay_inside_the_headers_comment(text):
    model = replace(stump(0), labels=(text, "cc_x"), views=(text, "b"))
    files = render(model, prefix="eye", origin=Origin(text + "\udcff"))
    assert files["eye.h"].isascii()
    assert '"cc_x"' in opening(files["eye.h"]) and "Generator" in opening(files["eye.h"])
    with scratch(files) as folder:
        run("gcc", "-std=c99", "-Wall", "-Werror", "-fsyntax-only", folder / "eye.c")


def test_the_names_of_landmarks_stay_text():
    files = render(trained_like(landmarks=("*/ #error /*", 'cc_x"??/\n')), prefix="eye")
    assert '"cc_x' in files["eye_tables.h"]
    with scratch(files) as folder:
        run("gcc", "-std=c99", "-Wall", "-Werror", "-fsyntax-only", folder / "eye.c")


@pytest.mark.parametrize("name", [None, *TARGETS])
@of_each_kind
def test_a_target_keeps_only_its_own_vector_code(model, name):
    text = "".join(render(model(), target=TARGETS.get(name)).values())
    found = {each for each, signs in SIGNS.items() if re.search(signs, text)}
    assert found == (TARGETS[name].instruction_sets if name else set(SIGNS))
    assert "\n\n\n" not in text


@pytest.mark.parametrize("machine", FAMILIES)
@of_each_kind
def test_the_export_for_any_target_compiles_for_any_other(model, machine):
    target = tuned_target(needs(machine))
    flags = ("-std=c99", "-ffreestanding", "-Wall", "-Wextra", "-Wundef", "-Werror", *target.flags)
    for other in {TARGETS[name].instruction_sets: TARGETS[name] for name in FAMILIES}.values():
        with scratch(render(model(), target=other)) as folder:
            run(*find_compiler(target), *flags, "-fsyntax-only", folder / "detector.c")


@pytest.mark.parametrize(
    ("exported_for", "machine"),
    [
        ("cortex-m4", "host"),
        ("cortex-m4", "cortex-m55"),
        ("rv32imc", "cortex-m0"),
        ("armv7-neon", "aarch64"),
        (None, "cortex-m55"),
    ],
)
def test_it_gives_the_same_results_on_another_processor(tmp_path, exported_for, machine):
    write_folder(tmp_path, render(stock_like(), target=TARGETS.get(exported_for)), "detector")
    assert verify(stock_like(), [picture(1)], needs(machine), folder=tmp_path, hard=False).boxes


@pytest.mark.parametrize("machine", FAMILIES)
@of_each_kind
def test_portable_leaves_no_assembly_and_no_intrinsics(model, machine):
    target = tuned_target(needs(machine))
    tuned = re.compile("|".join([r"asm|__builtin|vector_size", *SIGNS.values()]))

    def preprocessed(folder, *flags):
        """Without the lines of the compiler's own headers."""
        command = (*find_compiler(target), *target.flags, "-ffreestanding", "-O2", *flags)
        pieces = re.split(r"^# \d+ ", run(*command, "-E", folder / "detector.c"), flags=re.M)
        return "".join(p.partition("\n")[2] for p in pieces if p.startswith(f'"{folder}'))

    with scratch(render(model())) as folder:
        assert tuned.search(preprocessed(folder))
        assert tuned.findall(preprocessed(folder, "-DCASCADEC_PORTABLE")) == []


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("draw", [random_model, random_network])
def test_every_table_has_a_comment_and_every_name_the_prefix(draw, seed):
    text = "".join(render(draw(seed), prefix="eye").values())
    above = re.findall(r"^(.*)\n *static const .*=", text, re.MULTILINE)
    assert len(above) > 10 and [line for line in above if not line.endswith("*/")] == []
    assert not re.search(r"\b(cc|CC)_|\n\n\n", text)


def test_a_bad_name_for_the_model_is_refused():
    with pytest.raises(CascadecError, match="has a NUL"):
        render(stump(0), origin=Origin("a\0"))


@pytest.mark.parametrize(
    ("source", "left"),
    [
        ("#if defined(CC_AVX2);a;#endif;b", "b"),
        ("#if defined(CC_AVX2);#ifdef X;a;#else;b;#endif;#else;c;#endif", "c"),
        ("#if defined(CC_AVX2) && X;a;#elif Y;b;#else;c;#endif", "#if Y;b;#else;c;#endif"),
        ("#ifndef X;a;#elif defined(CC_AVX2) || defined(CC_HELIUM);b;#endif", "#ifndef X;a;#endif"),
        ("#if defined(CC_AVX2) || defined(CC_NEON);a;#endif", None),
        ("#if !defined(CC_AVX2);a;#endif", None),
    ],
)
def test_which_branches_are_left_out(source, left):
    lines = only_for(source.replace(";", "\n") + "\n", frozenset(["neon"])).splitlines()
    assert ";".join(lines) == (left or source)
