"""An export's folder, and the manifest that says which of its files are ours."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import msgspec

from cascadec_codegen.sources import check_prefix
from cascadec_trainer.errors import CascadecError
from cascadec_trainer.files import read_small, replacing, write_atomically
from cascadec_trainer.limits import MAX_SETTINGS_BYTES

SUFFIX = ".cascadec.json"


class Manifest(msgspec.Struct, frozen=True):
    prefix: str
    dropped_nodes: Annotated[int, msgspec.Meta(ge=0)]  # as `shorten` takes it
    files: dict[str, list[str]]  # each file's SHA-256; the old one too while it is being replaced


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


def write_folder(
    folder: Path, texts: Mapping[str, str], prefix: str, dropped_nodes: int = 0
) -> list[Path]:
    """Writes all the files or none, and only over what an earlier call wrote and nobody changed.

    Names may have folders in them. Returns the files' paths.
    """
    path = folder / f"{prefix}{SUFFIX}"
    ours = read_manifest(path).files if os.path.lexists(path) else {}
    contents = {name: text.encode() for name, text in texts.items()}
    new = {name: [hashlib.sha256(data).hexdigest()] for name, data in contents.items()}
    either = {name: sorted({*ours.get(name, ()), *new.get(name, ())}) for name in ours | new}
    for name in contents:
        if os.path.lexists(folder / name) and _digest(folder / name) not in either[name]:
            what = (
                "has been changed since it was exported" if name in ours else "is not an export's"
            )
            raise CascadecError(f"{folder / name} {what}; move it, or choose another folder")

    def record(files: dict[str, list[str]]) -> None:
        manifest = msgspec.json.encode(Manifest(prefix, dropped_nodes, files))
        write_atomically(path, msgspec.json.format(manifest) + b"\n")

    with ExitStack() as renames:
        for name, data in contents.items():
            draft = renames.enter_context(replacing(folder / name))
            draft.write(data)
            draft.flush()
        record(either)  # so that a run that is killed between two renames can be repeated
    record(new)
    return [folder / name for name in contents]


def _digest(path: Path) -> str | None:
    """None for anything but a plain file that can be read."""
    try:
        if path.is_symlink() or not path.is_file():
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None
