"""Compiling C for a target, and linking it with a board's start-up code."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from cascadec_codegen.targets.table import Target
from cascadec_codegen.targets.tools import call, find_compiler
from cascadec_runtime import RUNTIME

BOARDS = RUNTIME / "boards"

# An emulated instruction lasts 2 ** TIME_SHIFT ns, which is ten ticks of the slowest board's timer.
TIME_SHIFT = 10

_FLAGS = (
    *("-O2", "-ffreestanding", "-ffunction-sections", "-fdata-sections"),
    *("-Wall", "-Wextra", "-Werror"),
)

Defines = Mapping[str, int | str]


def _compile_command(
    target: Target, include_dirs: Sequence[Path], defines: Defines, flags: Sequence[str]
) -> list[str]:
    return [
        *find_compiler(target),
        *([] if any(flag.startswith("-std=") for flag in flags) else ["-std=c99"]),
        *_FLAGS,
        *target.flags,
        *(f"-I{folder.absolute()}" for folder in (*include_dirs, BOARDS)),
        *(f"-D{name}={value}" for name, value in defines.items()),
        *flags,
    ]


def _board_arguments(target: Target) -> list[str | Path]:
    """The sources and options that put board.h behind a firmware's main."""
    sizes = {"RAM_BYTES": target.ram_bytes, "STACK_BYTES": target.stack_bytes}
    board = target.board
    if board is None:
        return [
            "-DBOARD_HOSTED=1",
            *(f"-DBOARD_{name}={value}" for name, value in sizes.items()),
            *(BOARDS / name for name in ("hosted.c", "stack.c")),
            *(["-static"] if target.emulator else []),
        ]
    layout = sizes | {
        "RAM_START": board.ram_start,
        "FLASH_START": board.flash_start,
        "FLASH_BYTES": board.flash_bytes,
    }
    return [
        "-DBOARD_HOSTED=0",
        f"-DBOARD_CLOCK_KHZ={board.clock_khz}",
        f"-DBOARD_TIME_SHIFT={TIME_SHIFT}",
        *(BOARDS / name for name in (board.core_source, *board.helpers, "bare_metal.c", "stack.c")),
        *("-nostdlib", "-static", "-Wl,--gc-sections", "-Wl,--build-id=none"),
        *(f"-Wl,--defsym=BOARD_{name}={value}" for name, value in layout.items()),
        *("-T", BOARDS / "bare_metal.ld", "-lgcc"),
    ]


def build_firmware(
    target: Target,
    sources: Sequence[Path],
    include_dirs: Sequence[Path],
    defines: Defines,
    out_dir: Path,
    flags: Sequence[str] = (),
) -> Path:
    """Links `sources`, one of which defines main, and returns the image. `flags` override ours."""
    out_dir.mkdir(parents=True, exist_ok=True)
    elf = out_dir.absolute() / f"{target.name}.elf"
    command = _compile_command(target, include_dirs, defines, flags)
    inputs = [*(source.absolute() for source in sources), *_board_arguments(target)]
    call([*command, *inputs, "-o", elf], f"building for {target.name}")
    return elf


def build_object(
    target: Target,
    source: Path,
    include_dirs: Sequence[Path],
    defines: Defines,
    out_dir: Path,
    flags: Sequence[str] = (),
) -> Path:
    """Compiles one file as `build_firmware` would, and returns the object file."""
    out_dir.mkdir(parents=True, exist_ok=True)
    compiled = out_dir.absolute() / f"{source.stem}.{target.name}.o"
    command = _compile_command(target, include_dirs, defines, flags)
    call([*command, "-c", source.absolute(), "-o", compiled], f"compiling for {target.name}")
    return compiled
