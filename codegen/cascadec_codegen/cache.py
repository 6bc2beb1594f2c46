"""Models compiled for this machine, kept where only their user can write."""

import hashlib
import os
import platform
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import platformdirs

from cascadec_codegen.host import tuned_target
from cascadec_codegen.scratch import scratch
from cascadec_codegen.sources import RUNTIME
from cascadec_codegen.targets import Target, find_compiler
from cascadec_codegen.targets.tools import call
from cascadec_trainer import limits
from cascadec_trainer.errors import CascadecError
from cascadec_trainer.files import write_atomically

PREFIX = "cc"
_FLAGS = ("-std=c99", "-O2", "-shared", "-fPIC")


@contextmanager
def cached_library(data: bytes, name: str, target: str, rebuild: bool = False) -> Iterator[Path]:
    """A shared library of the model file in `data`, which is validated only if it is new.

    Runs that race each compile their own, and each rename puts a whole library in place.
    """
    machine = tuned_target(target)
    if machine.emulator is not None:
        raise CascadecError(f"target {target} does not run on this machine; use host or portable")
    command = [*find_compiler(machine), *_FLAGS, *machine.flags]
    folder, file = _private_folder(), f"{_key(data, command)}.so"
    if folder is not None and not rebuild and (folder / file).exists():
        yield folder / file
        return
    with _compiled(data, name, machine, command) as library:
        if folder is not None:
            with suppress(CascadecError):  # a cache that is full or read-only costs only time
                write_atomically(folder / file, library.read_bytes())
        yield library


@contextmanager
def _compiled(data: bytes, name: str, target: Target, command: list[str]) -> Iterator[Path]:
    # Imported here, so that a hit waits for neither the planner nor Jinja.
    from cascadec_codegen.rendering import render
    from cascadec_trainer.model.file import from_bytes

    with scratch(render(from_bytes(data, name), prefix=PREFIX, target=target)) as folder:
        call([*command, folder / f"{PREFIX}.c", "-o", folder / "engine.so"], f"compiling {name}")
        yield folder / "engine.so"


def _private_folder() -> Path | None:
    """None where no cache can be made."""
    root = os.environ.get("CASCADEC_CACHE") or platformdirs.user_cache_dir("cascadec")
    folder = Path(root, "engines").absolute()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
    except OSError:
        return None
    if os.name == "posix" and (
        status.st_uid != os.getuid() or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    ):
        raise CascadecError(
            f"other users can write to the cache {folder}, so its code is not loaded; "
            "remove it, or set CASCADEC_CACHE to another folder"
        )
    return folder


def _key(data: bytes, command: list[str]) -> str:
    programs = [Path(path).resolve() for word in command if (path := shutil.which(word))]
    compiler = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in programs]
    setting = (command, compiler, platform.machine(), platform.system(), _sources_digest())
    return hashlib.sha256(repr(setting).encode() + data).hexdigest()[:40]


@cache
def _sources_digest() -> str:
    """Of every file of ours that the library's contents depend on."""
    here, trainer = Path(__file__).parent, Path(limits.__file__).parent
    files = [
        *(file for pattern in ("*.py", "plan/*.py", "templates/*") for file in here.glob(pattern)),
        *(trainer / name for name in ("limits.py", "reference/program.py")),
        *trainer.glob("model/*.py"),
        *RUNTIME.glob("*/*.h"),
    ]
    digest = hashlib.sha256()
    for file in sorted(files):
        digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()
