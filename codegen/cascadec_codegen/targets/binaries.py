"""What an image or an object file occupies, and what it needs from elsewhere."""

from dataclasses import dataclass
from pathlib import Path

from cascadec_codegen.targets.dev_boards import FAST_SECTIONS
from cascadec_codegen.targets.table import Target
from cascadec_codegen.targets.tools import call, find_utility


@dataclass(frozen=True)
class Sizes:
    flash: int  # bytes of code, constants and the initial values of statics
    ram: int  # bytes of statics, without the stack


def _describe(target: Target, binary: Path, utility: str, *options: str) -> list[str]:
    command = [find_utility(target, utility), *options, str(binary.absolute())]
    return call(command, f"reading {binary}").splitlines()


def section_sizes(target: Target, binary: Path) -> Sizes:
    text, data, bss = map(int, _describe(target, binary, "size", "-B")[1].split()[:3])
    return Sizes(flash=text + data, ram=data + bss)


def fast_memory_bytes(target: Target, compiled: Path) -> int:
    """Of an object file's code and tables that an SDK would copy to RAM."""
    rows = (line.split() for line in _describe(target, compiled, "size", "-A"))
    return sum(int(row[1]) for row in rows if row and row[0].startswith(FAST_SECTIONS))


def undefined_symbols(target: Target, binary: Path) -> set[str]:
    return {line.split()[0] for line in _describe(target, binary, "nm", "-u", "-P")}
