"""Every path of the row kernels against numpy. `pytest -s -k cost` prints instructions a pixel."""

import struct
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import cascadec_runtime
from cascadec_codegen import targets
from cascadec_codegen.targets import TARGETS

ROWS = Path(cascadec_runtime.__file__).parent / "rows"
DRIVER = Path(__file__).with_name("driver.c")
STRICT = ("-Wconversion", "-Wshadow", "-Wcast-qual", "-Wpedantic", "-Wundef")
CPP = ("-xc++", "-std=c++11")
SANITIZED = ("-DSANITIZED", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")

FORMATS = {"grey": 1, "yuyv": 2, "uyvy": 2, "565le": 2, "565be": 2, "rgb": 3, "bgr": 3}
# Input bytes a pixel, in the order of the driver's numbers.
KERNELS = FORMATS | {"blur": 3, "halve": 3, "scatter": 1, "copy+scatter": 1}
PATHS = {
    "portable": "portable",
    "big-endian": "portable",
    "cortex-m0": "word",
    "cortex-m0-microbit": "word",
    "rv32imc": "word",
    "xtensa": "word",
    "cortex-m4": "dsp",
    "cortex-m7": "dsp",
    "cortex-m33": "dsp",
    "cortex-m55": "helium",
    "aarch64": "neon",
    "armv7-neon": "neon",
}


@dataclass(frozen=True)
class Request:
    kernel: str
    width: int
    data: np.ndarray
    misalignment: int = 0
    garbage: int = 0

    def encode(self):
        number = list(KERNELS).index(self.kernel)
        header = struct.pack("<BHBB", number, self.width, self.misalignment, self.garbage)
        return header + self.data.astype(np.uint8).tobytes()

    def expected(self):
        data = self.data
        match self.kernel:
            case "grey" | "scatter":
                return data
            case "copy+scatter":
                return np.tile(data, 2)
            case "yuyv" | "uyvy":
                return data[self.kernel.index("y") :: 2]
            case "blur" | "halve":
                sums = np.pad([1, 2, 1] @ data.reshape(3, -1), 1, mode="edge")
                blurred = (np.convolve(sums, [1, 2, 1], "valid") + 8) >> 4
                return blurred if self.kernel == "blur" else blurred[::2]
            case "rgb" | "bgr":
                r, g, b = (data[self.kernel.index(channel) :: 3] for channel in "rgb")
            case _:
                words = data.reshape(-1, 2) @ ([1, 256] if self.kernel == "565le" else [256, 1])
                r, g, b = words >> 11, words >> 5 & 63, words & 31
                r, g, b = r << 3 | r >> 2, g << 2 | g >> 4, b << 3 | b >> 2
        return (77 * r + 150 * g + 29 * b + 128) >> 8


@cache
def sweep():
    rng = np.random.default_rng(0)
    requests = []
    for kernel, size in KERNELS.items():
        for width in [*range(1, 71), 95, 96, 97, 127, 128, 129, 193]:
            for misalignment, garbage in enumerate([0, 255, 0x5A, 0xA5]):
                data = rng.integers(0, 256, size * width)
                requests.append(Request(kernel, width, data, misalignment, garbage))
            extremes = 255 * (rng.random(size * width) < 0.8)
            requests.append(Request(kernel, width, extremes, 0, 255))
    for words in np.arange(1 << 16, dtype="<u2").reshape(-1, 1024):
        data = words.view(np.uint8).astype(int)
        requests += [Request("565le", 1024, data), Request("565be", 1024, data)]
    return requests


def require(target):
    if not targets.is_available(target):
        pytest.skip(f"no compiler or emulator for {target.name}")


def build(target, folder, pitch, flags=()):
    require(target)
    return targets.build_firmware(target, [DRIVER], [ROWS], {"CC_PITCH": pitch}, folder, flags)


def check(target, elf, requests):
    """The path that ran, and each request's instructions."""
    output = targets.run_firmware(target, elf, b"".join(r.encode() for r in requests))
    counts, at = [], 16
    for request in requests:
        expected = request.expected().astype(np.uint8).tobytes()
        end = at + len(expected)
        assert output[at:end] == expected, (request.kernel, request.width, request.misalignment)
        counts.append(int.from_bytes(output[end : end + 8], "little"))
        at = end + 8
    assert at == len(output)
    return output[:16].rstrip(b"\0").decode(), counts


@pytest.mark.parametrize("name", PATHS)
def test_each_target_takes_its_path_and_equals_numpy(name, tmp_path):
    target = TARGETS[name]
    assert check(target, build(target, tmp_path, 43), sweep())[0] == PATHS[name]


def short_sweep():
    return [request for request in sweep() if request.width in (1, 37, 129)]


@pytest.mark.parametrize("level", ["-O0", "-Os"])
@pytest.mark.parametrize("name", ["cortex-m0", "cortex-m4", "cortex-m55", "rv32imc", "aarch64"])
def test_a_tall_band_at_other_optimisation_levels(name, level, tmp_path):
    check(TARGETS[name], build(TARGETS[name], tmp_path, 701, [level]), short_sweep())


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    ("flag", "paths"),
    [
        ("-DCASCADEC_PORTABLE", {"portable"}),
        ("-O2", {"word", "neon"}),
        ("-march=native", {"avx2", "neon"}),
    ],
)
def test_host_paths_under_sanitizers(compiler, flag, paths, tmp_path, monkeypatch):
    monkeypatch.setenv("CC", compiler)
    elf = build(TARGETS["host"], tmp_path, 43, [flag, *SANITIZED])
    assert check(TARGETS["host"], elf, sweep())[0] in paths


CLANG_TRIPLES = {
    "cortex-m0": "arm-none-eabi",
    "cortex-m4": "arm-none-eabi",
    "cortex-m55": "arm-none-eabi",
    "aarch64": "aarch64-none-elf",
}


def compile_strictly(target, folder, flags=()):
    """The driver's object file, which must need nothing but the board."""
    require(target)
    flags = [*STRICT, *flags]
    compiled = targets.build_object(target, DRIVER, [ROWS], {"CC_PITCH": 48}, folder, flags)
    needed = targets.undefined_symbols(target, compiled)
    assert {name for name in needed if not name.startswith(("board_", "__aeabi_unwind"))} == set()
    return compiled


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("flag", ["-DCASCADEC_PORTABLE", "-O2", "-march=native"])
def test_host_paths_are_clean_c_and_cpp(compiler, flag, tmp_path, monkeypatch):
    monkeypatch.setenv("CC", compiler)
    compile_strictly(TARGETS["host"], tmp_path, [flag])
    compile_strictly(TARGETS["host"], tmp_path, [flag, *CPP])


@pytest.mark.parametrize("name", [*CLANG_TRIPLES, "rv32imc"])
def test_cross_gcc_finds_them_clean(name, tmp_path):
    compile_strictly(TARGETS[name], tmp_path)
    if name != "aarch64":  # whose C++ compiler is another package; Clang covers it
        compile_strictly(TARGETS[name], tmp_path, CPP)


@pytest.mark.parametrize("name", CLANG_TRIPLES)
def test_cross_clang_finds_them_clean_and_builds_them_right(name, tmp_path, monkeypatch):
    monkeypatch.setenv("CC", f"clang --target={CLANG_TRIPLES[name]}")
    target = TARGETS[name]
    require(target)
    clang = replace(target, compiler=None)
    compile_strictly(clang, tmp_path, CPP)
    elf = targets.build_firmware(target, [compile_strictly(clang, tmp_path)], [], {}, tmp_path)
    assert check(target, elf, short_sweep())[0] == PATHS[name]


@pytest.mark.parametrize(
    ("name", "budget"),
    [
        ("cortex-m0", 720_000),
        ("rv32imc", 600_000),
        ("cortex-m4", 420_000),
        ("cortex-m7", 420_000),
        ("cortex-m33", 420_000),
        ("cortex-m55", 160_000),
        ("aarch64", 220_000),
    ],
)
def test_cost_of_a_320_by_240_pyramid(name, budget, tmp_path):
    def request(kernel, width):
        return Request(kernel, width, np.zeros(KERNELS[kernel] * width, int))

    target = TARGETS[name]
    elf = build(target, tmp_path, 48)
    counts = check(target, elf, [request(kernel, 320) for kernel in KERNELS])[1]
    calls = [(240, request("copy+scatter", 320))]
    for width, rows in (320, 120), (160, 60), (80, 30), (40, 15):
        calls += [(rows, request("halve", width)), (rows, request("scatter", width // 2))]
    repeats, requests = zip(*calls, strict=True)
    frame = np.dot(repeats, check(target, elf, requests)[1])
    print(name, *(f"{k} {n / 320:.2f}" for k, n in zip(KERNELS, counts, strict=True)), frame)
    assert 0 < frame < budget


@pytest.mark.parametrize("name", ["cortex-m4", "cortex-m55"])
def test_profile_agrees_with_the_counter_on_real_code(name, tmp_path):
    target, request = TARGETS[name], Request("halve", 320, np.zeros(3 * 320, int))
    elf = build(target, tmp_path, 48)
    (counted,) = check(target, elf, [request])[1]
    profiled = targets.profile(target, elf, request.encode())["cc_halve_row"]
    assert 0 < counted - profiled < 16  # the call itself


def test_all_kernels_fit_in_2_kib_on_a_cortex_m4(tmp_path):
    target, source = TARGETS["cortex-m4"], tmp_path / "kernels.c"
    require(target)
    source.write_text("""
        enum { CC_GREY, CC_YUYV, CC_UYVY, CC_RGB565_LE, CC_RGB565_BE, CC_RGB888, CC_BGR888 };
        #include "rows.h"
        void *all[] = {cc_grey_row, cc_blur_row, cc_halve_row, cc_scatter_row, cc_copy_scatter_row};
    """)
    compiled = targets.build_object(target, source, [ROWS], {"CC_PITCH": 48}, tmp_path)
    assert 1024 < targets.section_sizes(target, compiled).flash <= 2048
