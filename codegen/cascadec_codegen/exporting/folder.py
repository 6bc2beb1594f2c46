"""An export's folder, and the manifest that says which of its files are ours."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec

from cascadec_codegen.templates.sources import check_prefix
from cascadec_core.errors import CascadecError
from cascadec_core.files import read_small, replacing, write_atomically
from cascadec_core.limits import MAX_SETTINGS_BYTES

SUFFIX = ".cascadec.json"
_MOST_BYTES = 256 << 20
_ADVICE = "move it, choose another folder, or replace it with --force"

Digests = dict[str, list[str]]  # each file's SHA-256; the old one too while it is being replaced


class Manifest(msgspec.Struct, frozen=True):
    prefix: str
    dropped_nodes: Annotated[int, msgspec.Meta(ge=0)]  # from the end of the deepest cascade
    files: Digests


def read_manifest(path: Path) -> Manifest:
    data = read_small(path, MAX_SETTINGS_BYTES, "a manifest")
    try:
        return msgspec.json.decode(data, type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise CascadecError(f"{path} is not the manifest of an export: {error}") from error


def find_manifest(folder: Path, prefix: str | None = None) -> Manifest:
    """That of the export with this prefix, or of the only export in the folder."""
    found = [folder / f"{prefix}{SUFFIX}"] if prefix else sorted(folder.glob(f"*{SUFFIX}"))
    if len(found) != 1:
        advice = "name one by its prefix" if found else "export to it first"
        raise CascadecError(f"{folder} holds {len(found)} exports; {advice}")
    manifest = read_manifest(found[0])
    check_prefix(manifest.prefix)
    return manifest


@dataclass(frozen=True)
class Contents:
    """The files that one manifest lists. Their names may have folders in them."""

    folder: Path
    texts: Mapping[str, str]
    prefix: str
    dropped_nodes: int = 0

    @property
    def manifest(self) -> Path:
        return self.folder / f"{self.prefix}{SUFFIX}"

    @property
    def digests(self) -> Digests:
        return {name: [_digest(text.encode())] for name, text in self.texts.items()}

    def record(self, files: Digests) -> None:
        manifest = Manifest(self.prefix, self.dropped_nodes, dict(sorted(files.items())))
        write_atomically(self.manifest, msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")


def write_folder(
    folder: Path, texts: Mapping[str, str], prefix: str, dropped_nodes: int = 0, force: bool = False
) -> None:
    write_folders([Contents(folder, texts, prefix, dropped_nodes)], force)


def write_folders(parts: Sequence[Contents], force: bool = False) -> None:
    """Writes all the files or none.

    Without `force` it writes only over what an earlier call wrote and nobody changed.
    """
    earlier = [(part, _check_replaceable(part, force)) for part in parts]
    files = {part.folder / name: text for part in parts for name, text in part.texts.items()}
    with _removing_new_folders(files), ExitStack() as renames:
        for path, text in files.items():
            draft = renames.enter_context(replacing(path))
            draft.write(text.encode())
            draft.flush()
        for part, old in earlier:  # so that a run that is killed between renames can be repeated
            part.record(old | {n: sorted({*old.get(n, ()), *d}) for n, d in part.digests.items()})
    for part, old in earlier:
        part.record(old | part.digests)


def _check_replaceable(part: Contents, force: bool) -> Digests:
    """Returns what the earlier manifest lists, if there is one."""
    for path in (part.manifest, *(part.folder / name for name in part.texts)):
        if path.is_dir():
            raise CascadecError(f"cannot write {path}: it is a folder")
    old: Digests = {}
    if os.path.lexists(part.manifest):
        try:
            old = read_manifest(part.manifest).files
        except CascadecError as error:
            if not force:
                raise CascadecError(f"{error}; {_ADVICE}") from error
    for name, new in part.digests.items():
        path, ours = part.folder / name, [*old.get(name, ()), *new]
        if not force and os.path.lexists(path) and _file_digest(path) not in ours:
            what = "has been changed since it was exported" if name in old else "is not an export's"
            raise CascadecError(f"{path} {what}; {_ADVICE}")
    return old


@contextmanager
def _removing_new_folders(files: Iterable[Path]) -> Iterator[None]:
    """On a failure, removes the folders that were made for these files."""
    new = {folder for file in files for folder in file.parents if not os.path.lexists(folder)}
    try:
        yield
    except BaseException:
        for folder in sorted(new, reverse=True):
            with suppress(OSError):
                folder.rmdir()
        raise


def _file_digest(path: Path) -> str | None:
    """None for anything but a plain file that can be read, of a size that an export's can have."""
    if not path.is_symlink() and path.is_file():
        with suppress(CascadecError):
            return _digest(read_small(path, _MOST_BYTES, "an export's file"))
    return None


def _digest(data: bytes) -> str:
    """Git on Windows changes line ends, which is no edit of the user's."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()
