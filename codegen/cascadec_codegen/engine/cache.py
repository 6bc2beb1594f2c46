"""Models compiled for this machine, kept where only their user can write.

A library's name is KEY-DIGEST: the key of all that went into it, and the digest of its own bytes.
"""

import hashlib
import os
import platform
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from cascadec_codegen.targets import Target, find_compiler
from cascadec_codegen.targets.host import tuned_target
from cascadec_codegen.targets.scratch import cache_root, scratch
from cascadec_codegen.targets.tools import call, identity, on_windows
from cascadec_codegen.templates.sources import api_calls
from cascadec_core import limits
from cascadec_core.errors import CascadecError
from cascadec_core.files import DRAFTS, write_atomically
from cascadec_runtime import RUNTIME

PREFIX = "cc"
MOST_BYTES = 64 << 20
_LIBRARY = re.compile(r"[0-9a-f-]{40,}\.(so|dll)")


@contextmanager
def cached_library(data: bytes, name: str, target: str, rebuild: bool = False) -> Iterator[Path]:
    """A shared library of the model file in `data`, which is validated only if it is new.

    Runs that race each compile their own, and each rename puts a whole library in place.
    `rebuild` goes without the cache, for when its library could not be loaded.
    """
    machine = tuned_target(target)
    if machine.emulator is not None:
        raise CascadecError(f"target {target} does not run on this machine; use host or portable")
    flags = ["-std=c99", "-O2", "-shared", *([] if on_windows() else ["-fPIC"]), *machine.flags]
    command = [*find_compiler(machine), *flags]
    folder, key = None if rebuild else _private_folder(), _key(data, command)
    if folder and (found := _find(folder, key)):
        yield found
        return
    with _compiled(data, name, machine, command) as library:
        yield (folder and _keep(folder, key, library)) or library


@contextmanager
def _compiled(data: bytes, name: str, target: Target, command: list[str]) -> Iterator[Path]:
    # Imported here, so that a hit waits for neither the planner nor Jinja.
    from cascadec_codegen.templates.environment import environment
    from cascadec_codegen.templates.rendering import render
    from cascadec_core.model.file import from_bytes
    from cascadec_core.networks.judging import WithLastNode

    model = from_bytes(data, name)
    files = render(model, prefix=PREFIX, target=target)
    template = environment(PREFIX, target.instruction_sets).get_template("library.c.j2")
    source = template.render(api_calls=api_calls(isinstance(model, WithLastNode)))
    with scratch(files | {"engine.c": source}) as folder:
        library = folder / ("engine.dll" if on_windows() else "engine.so")
        call([*command, folder / "engine.c", "-o", library], f"compiling {name}")
        yield library


def _find(folder: Path, key: str) -> Path | None:
    """Only a library that is whole, since loading one that is not can kill the process."""
    for path in folder.glob(f"{key}-*"):
        with suppress(OSError):
            if path.stem == f"{key}-{_digest(path.read_bytes())}":
                with suppress(OSError):
                    os.utime(path)  # the time of its last use
                return path
            path.unlink()
    return None


def _keep(folder: Path, key: str, library: Path) -> Path | None:
    """None if the cache is full or read-only, which costs only time."""
    contents = library.read_bytes()
    path = folder / f"{key}-{_digest(contents)}{library.suffix}"
    _make_room(folder, len(contents))
    try:
        write_atomically(path, contents)
    except CascadecError:
        return None
    return path


def _make_room(folder: Path, wanted: int) -> None:
    """Deletes the files that were used longest ago. Other runs may be doing the same."""
    files = []
    for path in folder.glob("*"):
        if _LIBRARY.fullmatch(path.name) or path.match(DRAFTS):
            with suppress(OSError):
                status = path.stat()
                files.append((status.st_mtime_ns, status.st_size, path))
    for _, size, path in sorted(files, reverse=True):
        wanted += size
        if wanted > MOST_BYTES:
            with suppress(OSError):
                path.unlink()


def _private_folder() -> Path | None:
    """None where no cache can be made."""
    if (root := cache_root()) is None:
        return None
    folder = root / "engines"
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
    setting = (identity(command), platform.machine(), platform.system(), _sources_digest())
    return _digest(repr(setting).encode() + data)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


@cache
def _sources_digest() -> str:
    """Of every file of ours that the library's contents depend on."""
    generator, core = Path(__file__).parents[1], Path(limits.__file__).parent
    files = [
        *generator.rglob("*.py"),
        *(generator / "templates").rglob("*.j2"),
        *core.rglob("*.py"),
        *RUNTIME.glob("*/*.h"),
    ]
    digest = hashlib.sha256()
    for file in sorted(files):
        digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()
