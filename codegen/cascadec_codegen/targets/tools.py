"""Finding and calling compilers, binary utilities and emulators."""

import hashlib
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from cascadec_codegen.targets.scratch import cache_root, scratch
from cascadec_codegen.targets.table import Target, Tool
from cascadec_core.errors import CascadecError
from cascadec_core.files import write_atomically

_MESSAGE_LINES = 20
_HOST_COMPILERS = ("cc", "gcc", "clang")
_TRIAL = "#include <stdint.h>\nint main(void) { return 0; }\n"
_NOTE_LIFE_S = 600


def on_windows() -> bool:
    return sys.platform == "win32"


def _locate(tool: Tool, target: Target) -> str:
    path = shutil.which(tool.program)
    if path is None:
        raise CascadecError(
            f"target {target.name} needs {tool.program}, which is not on PATH "
            f"(on Debian or Ubuntu: apt install {tool.package})"
        )
    return str(Path(path).absolute())


def find_compiler(target: Target) -> list[str]:
    """The command that starts the target's C compiler.

    The host's is $CC, or else the first of cc, gcc and clang that works.
    """
    if target.compiler is not None:
        return [_locate(target.compiler, target)]
    if words := _words(os.environ.get("CC", "")):
        if shutil.which(words[0]) is None:
            raise CascadecError(
                f"$CC names {words[0]}, which is not a program: correct or unset it"
            )
        return words if target.board else _first_working([words])  # the trial is of a host's
    if paths := [path for name in _HOST_COMPILERS if (path := shutil.which(name))]:
        return _first_working([[str(Path(path).absolute())] for path in paths])
    raise CascadecError(
        f"target {target.name} needs cc, gcc or clang, and none is on PATH "
        "(on Debian or Ubuntu: apt install gcc)"
    )


def identity(command: Sequence[str]) -> str:
    """A text that changes when the command does, or when a program in it is replaced."""
    programs = [Path(path).resolve() for word in command if (path := shutil.which(word))]
    return repr((command, [(str(p), p.stat().st_size, p.stat().st_mtime_ns) for p in programs]))


def _words(command: str) -> list[str]:
    if shutil.which(command):  # a path, which may hold spaces
        return [command]
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if on_windows():
        lexer.escape = ""
    try:
        return list(lexer)
    except ValueError as error:
        raise CascadecError(f"cannot read $CC: {error}") from error


def _first_working(compilers: list[list[str]]) -> list[str]:
    """A trial takes a tenth of a short run's time, so its outcome is noted for a while."""
    root, among = cache_root(), "".join(map(identity, compilers))
    notes = [hashlib.sha256(f"{each}{among}".encode()).digest() for each in compilers]
    file = root and root / "working-compiler.sha256"
    with suppress(OSError, ValueError):
        if file and 0 <= time.time() - file.stat().st_mtime < _NOTE_LIFE_S:
            return compilers[notes.index(file.read_bytes())]
    faults = []
    for compiler, note in zip(compilers, notes, strict=True):
        fault = _fault(tuple(compiler), among)
        if fault is None:
            if file:
                with suppress(CascadecError):
                    write_atomically(file, note)
            return compiler
        faults.append(fault)
    raise CascadecError(f"no C compiler works; install one, or name one in $CC. {faults[0]}")


@cache
def _fault(compiler: tuple[str, ...], state: str) -> str | None:
    """Why it cannot build a program. A new `state` makes for a new trial."""
    with scratch({"trial.c": _TRIAL}) as folder:
        try:
            call([*compiler, "-std=c99", folder / "trial.c", "-o", folder / "trial"], compiler[0])
        except CascadecError as error:
            return str(error)
    return None


def find_emulator(target: Target) -> list[str]:
    """The command that starts the target's emulator, which is empty for the host."""
    return [] if target.emulator is None else [_locate(target.emulator, target)]


def find_utility(target: Target, name: str) -> str:
    """The binutils program, such as nm, that goes with the target's compiler."""
    compiler = target.compiler or Tool("gcc", "binutils")
    return _locate(Tool(compiler.program.removesuffix("gcc") + name, compiler.package), target)


def is_available(target: Target) -> bool:
    """Whether firmware for the target can be built and run on this machine."""
    try:
        find_compiler(target)
        find_emulator(target)
    except CascadecError:
        return False
    return True


def call(
    command: Sequence[str | Path], job: str, cwd: Path | None = None, timeout: float | None = None
) -> str:
    """The command's standard output. `job` is the subject of the message if it fails."""
    try:
        done = subprocess.run(
            command,
            cwd=cwd,
            timeout=timeout,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
    except subprocess.TimeoutExpired as error:
        raise CascadecError(f"{job} did not finish in {timeout:g} s") from error
    except OSError as error:
        raise CascadecError(f"{job} could not start: {command[0]}: {error.strerror}") from error
    code = done.returncode
    if code != 0:
        cause = f"exit code {code}" if code > 0 else signal.strsignal(-code)
        lines = done.stderr.splitlines()[:_MESSAGE_LINES]
        raise CascadecError("\n".join([f"{job} failed ({cause})", *lines]))
    return done.stdout
