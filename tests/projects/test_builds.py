"""Projects built with their ecosystems' own tools, and then run."""

import re
import subprocess
import threading
from pathlib import Path

import pytest

from cascadec_codegen.projects.exporting import export_project
from cascadec_codegen.targets import build_firmware, find_compiler, find_target, run_firmware
from support.models import stock_like, stump
from support.programs import need, needs, run

PASSED = "self-test passed; results compared: "
FIRMWARE = """
#include "board.h"
#include "sign_example.h"
static void print(const char *text) { while (*text) board_write(text++, 1); }
static void rest(void) {}
int main(void) { return sign_example(print, rest); }
"""
IDF = """
cmake_minimum_required(VERSION 3.16)
project(stand_in C)
macro(idf_component_register)
  cmake_parse_arguments(ARG "" "" "SRCS;INCLUDE_DIRS;REQUIRES" ${ARGN})
  get_filename_component(COMPONENT_LIB ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  list(REMOVE_ITEM ARG_SRCS main.c) # which needs FreeRTOS
  add_library(${COMPONENT_LIB} ${ARG_SRCS})
  target_include_directories(${COMPONENT_LIB} PUBLIC ${ARG_INCLUDE_DIRS})
  target_link_libraries(${COMPONENT_LIB} PUBLIC ${ARG_REQUIRES})
endmacro()
add_compile_options(-Og)
add_subdirectory(components/sign_lib)
add_subdirectory(main)
"""


def test_cmake_on_the_host_and_inside_a_firmwares_own_build(tmp_path):
    target, project = find_target(needs("cortex-m0-microbit")), tmp_path / "a project"
    export_project(stock_like(), project, "cmake", target, (64, 48), "sign")
    run("cmake", "-S", project, "-B", tmp_path / "host")
    run("cmake", "--build", tmp_path / "host")
    printed = run(tmp_path / "host/sign_demo")
    assert printed.startswith(PASSED) and "\nobject x=" in printed
    assert int(printed.removeprefix(PASSED).split()[0]) >= 20

    (tmp_path / "CMakeLists.txt").write_text(
        'cmake_minimum_required(VERSION 3.13)\nproject(board C)\nadd_subdirectory("a project" sign)'
    )
    toolchain = {
        "SYSTEM_NAME": "Generic",
        "TRY_COMPILE_TARGET_TYPE": "STATIC_LIBRARY",
        "C_COMPILER": find_compiler(target)[0],
        "C_FLAGS": " ".join([*target.flags, "-ffreestanding", "-Wall", "-Wextra", "-Werror"]),
    }
    cross = tmp_path / "cross"
    run("cmake", "-S", tmp_path, "-B", cross, *(f"-DCMAKE_{k}={v}" for k, v in toolchain.items()))
    run("cmake", "--build", cross)
    (tmp_path / "main.c").write_text(FIRMWARE)
    inputs = [tmp_path / "main.c", cross / "sign/libsign_example.a", cross / "sign/libsign_lib.a"]
    firmware = build_firmware(target, inputs, [project / "example"], {}, cross)
    assert run_firmware(target, firmware, b"").decode() == printed


def test_arduino_on_an_emulated_mega(tmp_path):
    """The AVR core is the only one that Debian packages, and its 8 KiB hold only a toy model."""
    need("qemu-system-avr")
    core = Path("/usr/share/arduino/hardware")
    if not (core / "arduino/avr").is_dir():
        pytest.skip("arduino-core-avr is not installed")
    library, build = tmp_path / "libraries/any_name", tmp_path / "build"
    export_project(stump(20), library, "arduino", frame=(16, 12), prefix="sign")
    build.mkdir()
    run(
        "arduino-builder",
        *("-hardware", core, "-hardware", "/usr/share/arduino-builder", "-tools", "/usr/bin"),
        *("-libraries", library.parent, "-build-path", build),
        *("-fqbn", "arduino:avr:mega:cpu=atmega2560"),
        *("-prefs", "compiler.cpp.extra_flags=-DDECIMAL_DIG=9"),  # Debian's own core needs it
        library / "examples/StreamRows/StreamRows.ino",
    )
    board = ["qemu-system-avr", "-M", "mega2560", "-display", "none", "-monitor", "none"]
    command = [*board, "-serial", "stdio", "-bios", build / "StreamRows.ino.elf"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as emulator:
        patience = threading.Timer(120, emulator.kill)
        patience.start()
        first = emulator.stdout.readline().decode()
        patience.cancel()
        emulator.kill()
    assert first.startswith(PASSED) and int(first.removeprefix(PASSED)) > 0


def test_platformios_sources_build_and_run_as_its_native_platform_takes_them(tmp_path):
    """PlatformIO downloads its platforms, so the compiler is called here in its place."""
    export_project(stump(20), tmp_path, "platformio", frame=(16, 12))
    sources = [*tmp_path.glob("src/*.c*"), *tmp_path.glob("lib/*/*.c")]
    run("gcc", "-Wall", "-Werror", "-Ilib/detector_lib", *sources, "-o", "program", cwd=tmp_path)
    assert run(tmp_path / "program").startswith(PASSED)


def test_esp_idfs_components_build_in_a_debug_project_that_gives_main_only_what_it_requires(
    tmp_path,
):
    """A few lines of CMake stand in for ESP-IDF."""
    export_project(stump(20), tmp_path, "esp-idf", prefix="sign")
    (tmp_path / "CMakeLists.txt").write_text(IDF)
    run("cmake", "-S", tmp_path, "-B", tmp_path / "build")
    printed = run("cmake", "--build", tmp_path / "build", "--verbose")
    (command,) = re.findall(r".* -c \S*/sign\.c$", printed, re.MULTILINE)
    assert re.findall(r" -O\w", command) == [" -Og", " -O2"]
