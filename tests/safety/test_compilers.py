"""Whatever builds the export, it has no warning and gives the reference's boxes."""

import pytest

from cascadec_codegen.engine import Engine
from cascadec_codegen.exporting.folder import write_folder
from cascadec_codegen.targets.host import tuned_target
from cascadec_codegen.templates.rendering import render
from cascadec_codegen.verification.cases import ALL_BOXES, some_boxes
from cascadec_core.networks.reference import NetworkReference
from cascadec_core.reference.detector import Reference
from cascadec_core.reference.formats import Format, as_seen
from support.models import picture, stock_like
from support.programs import run
from support.random_models import random_model
from support.random_networks import colour_picture, hybrid_like, random_network, trained_like

WARNINGS = "all extra pedantic conversion shadow vla cast-qual strict-prototypes undef error"
STRICT = [f"-W{name}" for name in WARNINGS.split()]
LEVELS = ("-O0", "-O1", "-O2", "-O3", "-Os")
EVERY_STEP, POSE = 31, 0  # seeds; the first model also has integral images and general taps


def exported(model, folder):
    write_folder(folder, render(model, prefix="cc"), "cc")
    return folder / "cc.c"


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("level", LEVELS)
def test_every_level_is_clean_and_gives_the_same_boxes(tmp_path, compiler, level):
    """Each level and each compiler meets both models."""
    posed = LEVELS.index(level) % 2 == (compiler == "gcc")
    model, library = random_model(POSE if posed else EVERY_STEP), tmp_path / "cc.so"
    vectors = tuned_target("host").flags if level in ("-O2", "-O3") else ()
    flags = ("-std=c99", level, *vectors, *STRICT)
    run(compiler, *flags, "-shared", "-fPIC", exported(model, tmp_path), "-o", library)
    engine, reference = Engine(library, "cc"), Reference(model)
    for seed in range(3):
        image = picture(seed, 61 + seed, 83 + seed)
        assert engine.detect(image, ALL_BOXES) == reference.detect(image, ALL_BOXES) != []
        if posed:
            boxes = some_boxes(model, *image.shape)
            assert engine.pose(image, boxes).tolist() == reference.pose(image, boxes).tolist()


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("level", LEVELS)
def test_the_vector_paths_of_a_stock_like_model_are_clean(tmp_path, compiler, level):
    model = hybrid_like() if LEVELS.index(level) % 2 == (compiler == "gcc") else stock_like()
    flags = ("-std=c99", level, *tuned_target("host").flags, *STRICT)
    run(compiler, *flags, "-c", exported(model, tmp_path), "-o", tmp_path / "cc.o")


@pytest.mark.parametrize(
    ("core", "state"),
    [
        *((core, "-mthumb") for core in ("arm7tdmi", "arm926ej-s", "arm1176jzf-s", "cortex-m23")),
        ("arm1176jzf-s", "-marm"),
    ],
)
@pytest.mark.parametrize("compiler", ["arm-none-eabi-gcc", "clang --target=arm-none-eabi"])
@pytest.mark.parametrize("model", [stock_like, trained_like])
def test_older_and_smaller_arm_cores_assemble(tmp_path, model, compiler, core, state):
    flags = (f"-mcpu={core}", state, "-O2", "-ffreestanding", *STRICT)
    source = exported(model(), tmp_path)
    run(*compiler.split(), *flags, "-c", source, "-o", tmp_path / "cc.o")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("level", LEVELS)
def test_networks_are_clean_at_every_level_and_give_the_same_boxes(tmp_path, compiler, level):
    index = LEVELS.index(level) + (compiler == "gcc")
    model, library = random_network(9) if index % 3 == 0 else trained_like(), tmp_path / "cc.so"
    flags = ("-std=c99", level, *(tuned_target("host").flags if index % 2 else ()), *STRICT)
    run(compiler, *flags, "-shared", "-fPIC", exported(model, tmp_path), "-o", library)
    image = colour_picture(index)
    wanted = NetworkReference(model).detect(as_seen(image, Format.RGB888, model.colour), ALL_BOXES)
    assert Engine(library, "cc").detect(image, ALL_BOXES, Format.RGB888) == wanted != []


@pytest.mark.parametrize(
    "flags",
    [
        "-mcpu=cortex-m4 -Os -fno-omit-frame-pointer -ffixed-r9",
        "-mcpu=cortex-m4 -Og -mno-unaligned-access",
        "-mcpu=cortex-m55 -O3 -mfloat-abi=hard",
    ],
)
@pytest.mark.parametrize("compiler", ["arm-none-eabi-gcc", "clang --target=arm-none-eabi"])
def test_the_networks_assembly_leaves_a_firmware_its_registers(tmp_path, compiler, flags):
    options = (*flags.split(), "-mthumb", "-ffreestanding", *STRICT)
    source = exported(trained_like(), tmp_path)
    run(*compiler.split(), *options, "-c", source, "-o", tmp_path / "cc.o")


def test_laying_out_the_levels_draws_no_false_warning(tmp_path):
    run(
        "gcc", "-O3", *STRICT, "-c", exported(random_model(3008), tmp_path), "-o", tmp_path / "cc.o"
    )


@pytest.mark.parametrize("path", ["word", "portable", "networks"])
def test_cppcheck(tmp_path, path):
    checks = ("--enable=warning,portability", "--error-exitcode=1", "--quiet", "--platform=unix32")
    little = ("-D__GNUC__=12", "-D__BYTE_ORDER__=1234", "-D__ORDER_LITTLE_ENDIAN__=1234")
    if path == "word":
        run("cppcheck", *checks, *little, exported(random_model(EVERY_STEP), tmp_path))
    elif path == "networks":
        run("cppcheck", *checks, *little, exported(trained_like(), tmp_path))
    else:
        run("cppcheck", *checks, "-DCASCADEC_PORTABLE", exported(stock_like(), tmp_path))
