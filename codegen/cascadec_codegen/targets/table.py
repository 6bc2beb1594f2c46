"""The processors that generated code is built for, and the boards that stand in for them."""

import platform
from dataclasses import dataclass, replace
from typing import Literal, get_args

from cascadec_core.errors import CascadecError

KIB = 1 << 10
MIB = 1 << 20

# Those that the runtime has tuned code for. "arm32" is Thumb-1 and the DSP instructions.
InstructionSet = Literal["arm32", "helium", "neon", "arm64", "x86", "xtensa"]
ALL_INSTRUCTION_SETS: frozenset[InstructionSet] = frozenset(get_args(InstructionSet))


@dataclass(frozen=True)
class Tool:
    program: str
    package: str  # the Debian package that provides it


@dataclass(frozen=True)
class Board:
    """A machine that QEMU emulates with no operating system."""

    core_source: str  # a file in cascadec_runtime/boards
    machine: tuple[str, ...]  # QEMU's options
    clock_khz: int  # of the timer that counts instructions
    flash_start: int
    flash_bytes: int
    ram_start: int
    helpers: tuple[str, ...] = ()  # files beside `core_source`, with what libgcc lacks
    loading: tuple[str, ...] = ("-serial", "null", "-kernel", "{}")  # QEMU's, with the image


@dataclass(frozen=True)
class FastMemory:
    """The RAM of a chip that reads its flash through a small cache, and how its SDK fills that."""

    code_section: str
    table_section: str
    size: int  # bytes that an export may take for its hottest code and tables


@dataclass(frozen=True)
class Target:
    name: str
    flags: tuple[str, ...] = ()  # select the processor; given when compiling and when linking
    compiler: Tool | None = None  # None is the host's
    emulator: Tool | None = None
    board: Board | None = None  # None runs as a process of an operating system
    ram_bytes: int = 256 * MIB
    stack_bytes: int = 64 * KIB
    big_endian: bool = False
    instruction_sets: frozenset[InstructionSet] = frozenset()  # whose code its export keeps
    fast_memory: FastMemory | None = None

    @property
    def counts_instructions(self) -> bool:
        return self.board is not None


def _cortex_m(
    core: str,
    machine: str,
    clock_mhz: int,
    *flags: str,
    flash: tuple[int, int] = (0, 4 * MIB),
    ram: tuple[int, int] = (0x20000000, 4 * MIB),
    helium: bool = False,
) -> Target:
    return Target(
        name=core,
        flags=(f"-mcpu={core}", "-mthumb", *flags),
        compiler=Tool("arm-none-eabi-gcc", "gcc-arm-none-eabi"),
        emulator=Tool("qemu-system-arm", "qemu-system-arm"),
        board=Board("cortex_m.c", ("-M", machine), 1000 * clock_mhz, *flash, ram[0]),
        ram_bytes=ram[1],
        instruction_sets=frozenset(("arm32", "helium") if helium else ("arm32",)),
    )


def _host_instruction_sets() -> frozenset[InstructionSet]:
    arm = platform.machine().lower().startswith(("arm", "aarch"))
    return frozenset(("arm32", "arm64", "neon") if arm else ("x86",))


_ALL = (
    Target("host", instruction_sets=_host_instruction_sets()),
    Target("portable", flags=("-DCASCADEC_PORTABLE",)),
    # This board's core is an M3: it has room for whole frames, but forgives unaligned loads.
    _cortex_m("cortex-m0", "mps2-an385", 25),
    replace(
        _cortex_m("cortex-m0", "microbit", 16, flash=(0, 256 * KIB), ram=(0x20000000, 16 * KIB)),
        name="cortex-m0-microbit",
        stack_bytes=2 * KIB,
    ),
    _cortex_m("cortex-m4", "mps2-an386", 25),
    _cortex_m("cortex-m7", "mps2-an500", 25),
    _cortex_m(
        "cortex-m33", "mps2-an505", 20, flash=(0x10000000, 4 * MIB), ram=(0x38000000, 2 * MIB)
    ),
    _cortex_m(
        "cortex-m55",
        "mps3-an547",
        32,
        "-mfloat-abi=hard",
        flash=(0, 512 * KIB),
        ram=(0x21000000, 4 * MIB),
        helium=True,
    ),
    Target(
        "rv32imc",
        # Naming Zicsr in -march would pick the wrong libgcc; the 2.2 specification implies it.
        flags=("-march=rv32imc", "-mabi=ilp32", "-misa-spec=2.2"),
        compiler=Tool("riscv64-unknown-elf-gcc", "gcc-riscv64-unknown-elf"),
        emulator=Tool("qemu-system-riscv32", "qemu-system-misc"),
        board=Board(
            "riscv.c",
            # An RV32IMC core. What to turn off in plain rv32 varies with QEMU's version.
            ("-M", "virt", "-bios", "none", "-cpu", "lowrisc-ibex"),
            clock_khz=10_000,
            flash_start=0x80000000,
            flash_bytes=4 * MIB,
            ram_start=0x80400000,
        ),
        ram_bytes=64 * MIB,
    ),
    Target(
        "xtensa",
        # The ESP8266's compiler and QEMU's core both have the ESP32's base instructions.
        compiler=Tool("xtensa-lx106-elf-gcc", "gcc-xtensa-lx106"),
        emulator=Tool("qemu-system-xtensa", "qemu-system-misc"),
        board=Board(
            "xtensa.c",
            ("-M", "sim", "-cpu", "dc233c", "-m", "128"),
            clock_khz=10_000,
            flash_start=0x10000,
            flash_bytes=4 * MIB,
            ram_start=0x800000,
            helpers=("xtensa_arithmetic.c",),
            loading=("-serial", "none", "-device", "loader,file={},cpu-num=0"),
        ),
        ram_bytes=64 * MIB,
        instruction_sets=frozenset(("xtensa",)),
    ),
    Target(
        "aarch64",
        flags=("-fno-pie",),
        compiler=Tool("aarch64-linux-gnu-gcc", "gcc-aarch64-linux-gnu"),
        emulator=Tool("qemu-system-aarch64", "qemu-system-arm"),
        board=Board(
            "aarch64.c",
            ("-M", "virt", "-cpu", "cortex-a53", "-nic", "none"),
            clock_khz=62_500,
            flash_start=0x40200000,
            flash_bytes=4 * MIB,
            ram_start=0x40600000,
        ),
        ram_bytes=64 * MIB,
        instruction_sets=frozenset(("arm64", "neon")),
    ),
    Target(
        "armv7-neon",
        flags=("-mfpu=neon",),
        compiler=Tool("arm-linux-gnueabihf-gcc", "gcc-arm-linux-gnueabihf libc6-dev-armhf-cross"),
        emulator=Tool("qemu-arm", "qemu-user"),
        instruction_sets=frozenset(("arm32", "neon")),
    ),
    Target(
        "big-endian",
        compiler=Tool("powerpc-linux-gnu-gcc", "gcc-powerpc-linux-gnu libc6-dev-powerpc-cross"),
        emulator=Tool("qemu-ppc", "qemu-user"),
        big_endian=True,
    ),
)

TARGETS = {target.name: target for target in _ALL}
DEFAULT_BOARD = TARGETS["cortex-m4"]  # measures an export that is for any 32-bit board


def find_target(name: str) -> Target:
    if name not in TARGETS:
        raise CascadecError(f"unknown target {name!r}: choose from {', '.join(TARGETS)}")
    return TARGETS[name]
