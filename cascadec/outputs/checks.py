"""Checking, before long work, that its results can be written and will destroy nothing."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from cascadec.outputs.box_table import is_box_table
from cascadec_core.errors import CascadecError
from cascadec_core.marks import PictureKind, has_mark
from cascadec_core.model.file import FIRST_LINE

if TYPE_CHECKING:  # the readers take a while to import
    from cascadec_trainer.datasets import Dataset

Kind = Literal["model", "report", "table of detections"] | PictureKind

_OPENINGS = {
    "model": FIRST_LINE,
    "report": re.compile(
        rb"\s*<!DOCTYPE html>.*: (training|evaluation) report</title>\n<style>", re.DOTALL
    ),
}
_OPENING_BYTES = 4096


class Output(NamedTuple):
    path: Path | None  # None if it was not asked for
    kind: Kind


def check_folder(folder: Path) -> None:
    """The folder takes new files, or can be made. Nothing is left behind."""
    try:
        nearest = next(path for path in (folder, *folder.parents) if _status(path, link=True))
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise CascadecError(f"cannot write in {folder}: {error.strerror}") from error


def check_outputs(
    outputs: Iterable[Output], inputs: Iterable[Path | None] = (), force: bool = False
) -> None:
    """Each output is a file of its own that can be written, and is no input by any name.

    Without `force`, all that it may replace is an empty file or an earlier output of its kind.
    """
    files = [(file, kind) for file, kind in outputs if file is not None]
    for folder in {file.parent for file, _ in files}:
        check_folder(folder)
    places: set[str] = set()
    existing: dict[tuple[int, int], Path] = {}
    at_risk = []
    for file, kind in files:
        if (place := os.path.realpath(file)) in places:
            raise CascadecError(f"{file} is named for two outputs")
        places.add(place)
        try:
            status = _status(file)
        except OSError as error:
            raise CascadecError(f"cannot write {file}: {error.strerror}") from error
        if status is not None:
            # Writing renames a new file into place, which would not go through to a link's target.
            if file.is_symlink() or not file.is_file():
                raise CascadecError(f"cannot write {file}: it is a folder, a link or a device")
            existing[status.st_dev, status.st_ino] = file
            if status.st_size and not force:
                at_risk.append((file, kind))
    for source in inputs if existing else ():
        status = None if source is None else _status(source)
        if status and (clash := existing.get((status.st_dev, status.st_ino))):
            raise CascadecError(f"{clash} is one of the inputs; choose another output")
    for file, kind in at_risk:
        if not is_earlier_output(file, kind):
            raise CascadecError(
                f"{file} exists, and is not a {kind} that cascadec wrote; "
                "choose another output, or replace it with --force"
            )


def is_earlier_output(file: Path, kind: Kind) -> bool:
    try:
        match kind:
            case "model" | "report":
                with file.open("rb") as stream:
                    return bool(_OPENINGS[kind].match(stream.read(_OPENING_BYTES)))
            case "table of detections":
                return is_box_table(file)
            case _:
                return has_mark(file, kind)
    except OSError:
        return False


def files_of(dataset: Dataset) -> list[Path | None]:
    """The images and the annotation files."""
    return [file for item in dataset.items for file in (item.path, item.source)]


def optional_path(name: str | Path | None) -> Path | None:
    return None if name is None else Path(name)


def _status(path: Path, link: bool = False) -> os.stat_result | None:
    try:
        return path.stat(follow_symlinks=not link)
    except FileNotFoundError:
        return None
