"""Models compiled for this machine, kept where only their user can write."""

import hashlib
import os
import platform
import shutil
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs

from cascadec_codegen.host import tuned_target
from cascadec_codegen.sources import RUNTIME
from cascadec_codegen.targets import Target, find_compiler
from cascadec_codegen.targets.tools import call
from cascadec_trainer import model as model_package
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
    with _private_folder() as folder:
        path = folder / f"{_key(data, command)}.so"
        if rebuild or not path.exists():
            write_atomically(path, _compile(data, name, machine, command))
        yield path


@contextmanager
def scratch(files: Mapping[str, str]) -> Iterator[Path]:
    """A temporary folder that holds these texts."""
    with TemporaryDirectory(prefix="cascadec-") as name:
        for file, text in files.items():
            write_atomically(Path(name, file), text.encode())
        yield Path(name)


def _compile(data: bytes, name: str, target: Target, command: list[str]) -> bytes:
    # Imported here, so that a hit waits for neither the planner nor Jinja.
    from cascadec_codegen.rendering import render
    from cascadec_trainer.model.file import from_bytes

    with scratch(render(from_bytes(data, name), prefix=PREFIX, target=target)) as folder:
        call([*command, folder / f"{PREFIX}.c", "-o", folder / "engine.so"], f"compiling {name}")
        return (folder / "engine.so").read_bytes()


@contextmanager
def _private_folder() -> Iterator[Path]:
    """The cache or, where none can be made, a folder that lasts until the library is loaded."""
    root = os.environ.get("CASCADEC_CACHE") or platformdirs.user_cache_dir("cascadec")
    folder = Path(root, "engines").absolute()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
    except OSError:
        with scratch({}) as temporary:
            yield temporary
        return
    if os.name == "posix" and (
        status.st_uid != os.getuid() or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    ):
        raise CascadecError(
            f"other users can write to the cache {folder}, so its code is not loaded; "
            "remove it, or set CASCADEC_CACHE to another folder"
        )
    yield folder


def _key(data: bytes, command: list[str]) -> str:
    programs = [Path(path).resolve() for word in command if (path := shutil.which(word))]
    compiler = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in programs]
    setting = (command, compiler, platform.machine(), platform.system(), _sources_digest())
    return hashlib.sha256(repr(setting).encode() + data).hexdigest()[:40]


@cache
def _sources_digest() -> str:
    """Of every file of ours that the library's contents depend on."""
    here, model = Path(__file__).parent, Path(model_package.__file__).parent
    files = [
        *(here / name for name in ("rendering.py", "sources.py")),
        *here.glob("plan/*.py"),
        *here.glob("templates/*.j2"),
        *model.glob("*.py"),
        model.parent / "reference" / "program.py",
        *(file for folder in ("core", "front", "rows") for file in RUNTIME.glob(f"{folder}/*.h")),
    ]
    digest = hashlib.sha256()
    for file in sorted(files):
        digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()
