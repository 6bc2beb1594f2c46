"""Finding and calling compilers, binary utilities and emulators."""

import os
import shlex
import shutil
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

from cascadec_codegen.targets.table import Target, Tool
from cascadec_trainer.errors import CascadecError

_MESSAGE_LINES = 20


def _locate(tool: Tool, target: Target) -> str:
    path = shutil.which(tool.program)
    if path is None:
        raise CascadecError(
            f"target {target.name} needs {tool.program}, which is not on PATH "
            f"(on Debian or Ubuntu: apt install {tool.package})"
        )
    return str(Path(path).absolute())


def find_compiler(target: Target) -> list[str]:
    """The command that starts the target's C compiler. The host's is $CC, or else cc."""
    if target.compiler is not None:
        return [_locate(target.compiler, target)]
    try:
        words = shlex.split(os.environ.get("CC", ""))
    except ValueError as error:
        raise CascadecError(f"cannot read $CC: {error}") from error
    if not words:
        return [_locate(Tool("cc", "gcc"), target)]
    if shutil.which(words[0]) is None:
        raise CascadecError(f"$CC names {words[0]}, which is not a program: correct or unset it")
    return words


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
