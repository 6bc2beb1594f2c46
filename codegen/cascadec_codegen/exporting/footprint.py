"""The flash, RAM and stack that an export takes, as the target's own compiler builds it."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from cascadec_codegen.targets import Target, build_object, find_compiler, section_sizes
from cascadec_codegen.targets.binaries import fast_memory_bytes
from cascadec_codegen.targets.build import BOARDS
from cascadec_codegen.targets.tools import call
from cascadec_codegen.templates.environment import environment
from cascadec_codegen.templates.sources import api_calls
from cascadec_core.files import write_atomically

# Upper bounds on stack that the call graph does not show.
_HELPER_STACK = 48  # libgcc's division and 64-bit arithmetic
_RED_ZONE = 128  # of a leaf function, under an operating system


@dataclass(frozen=True)
class Footprint:
    flash_bytes: int  # code and tables, with what they take from libgcc
    workspace_bytes: int
    static_bytes: int  # with the code and tables that a board keeps in RAM
    stack_bytes: int  # the worst case of any call

    @property
    def ram_bytes(self) -> int:
        return self.workspace_bytes + self.static_bytes + self.stack_bytes


def measure(
    folder: Path, prefix: str, target: Target, *frames: tuple[int, ...], tracking: bool = False
) -> Footprint:
    """The workspace is for whichever of the frames, each a width and a height, needs most.

    On a board, the tracker's code counts only with `tracking`.
    """
    compiler = [*find_compiler(target), *target.flags]
    macros = call([*compiler, "-E", "-dM", "-xc", "-"], "the compiler")
    has_graph = re.search(r"__GNUC__ \d\d", macros)  # from GCC 10; Clang calls itself GCC 4
    with TemporaryDirectory(prefix="cascadec-") as name:
        out = Path(name)
        flags = ["-fstack-usage", *(["-fcallgraph-info"] if has_graph else [])]
        image = build_object(target, folder / f"{prefix}.c", [], {}, out, flags)
        stack = _deepest(image) + (0 if target.board else _RED_ZONE)
        copied = fast_memory_bytes(target, image) if target.fast_memory else 0
        if target.board is not None:
            image = _link_alone(
                [*compiler, *(str(BOARDS / name) for name in target.board.helpers)],
                image,
                prefix,
                tracking,
            )
        sizes = section_sizes(target, image)
        source = environment(prefix).get_template("workspace.c.j2").render(frames=frames)
        write_atomically(out / "workspace.c", source.encode())
        workspace = build_object(target, out / "workspace.c", [folder], {}, out)
        return Footprint(
            sizes.flash, section_sizes(target, workspace).ram, sizes.ram + copied, stack
        )


def _link_alone(compiler: list[str], compiled: Path, prefix: str, tracking: bool) -> Path:
    """An image of the public calls and all that they need."""
    kept = [f"-Wl,-u,{prefix}_{name}" for name in api_calls(tracking=tracking)]
    options = [
        "-O2",
        "-ffreestanding",
        "-ffunction-sections",
        "-nostdlib",
        "-static",
        f"-Wl,--gc-sections,--build-id=none,-e,{prefix}_detect",
    ]
    image = compiled.with_suffix(".elf")
    call([*compiler, *options, *kept, compiled, "-lgcc", "-o", image], "linking the detector")
    return image


def _deepest(compiled: Path) -> int:
    """The stack of the deepest chain of calls. With no call graph, that of every function."""
    stacks: dict[str, int] = {}
    for line in compiled.with_suffix(".su").read_text(errors="replace").splitlines():
        place, size, _ = line.rsplit("\t", 2)
        name = _bare(place)
        stacks[name] = max(int(size), stacks.get(name, 0))
    if not compiled.with_suffix(".ci").exists():
        return sum(stacks.values()) + _HELPER_STACK
    graph = compiled.with_suffix(".ci").read_text(errors="replace")
    callees: dict[str, set[str]] = {}
    for caller, callee in re.findall(r'sourcename: "(.*?)" targetname: "(.*?)"', graph):
        callees.setdefault(caller, set()).add(callee)

    @cache
    def depth(function: str) -> int:
        own = stacks.get(_bare(function), _HELPER_STACK)
        return own + max(map(depth, callees.get(function, ())), default=0)

    return max(map(depth, callees))


def _bare(title: str) -> str:
    """A function's name, without its file in front or a clone's number behind."""
    return re.sub(r"[.$]\d+", "", title.rpartition(":")[2])
