"""Checking, before long work, that its results can be written and will replace no input."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from cascadec_trainer.errors import CascadecError

if TYPE_CHECKING:  # the readers take a while to import
    from cascadec_trainer.datasets import Dataset


def check_folder(folder: Path) -> None:
    """The folder takes new files, or can be made. Nothing is left behind."""
    try:
        nearest = next(path for path in (folder, *folder.parents) if _status(path, link=True))
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise CascadecError(f"cannot write in {folder}: {error.strerror}") from error


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None] = ()) -> None:
    """Each output is a file of its own that can be written, and is no input by any name."""
    files = [file for file in outputs if file is not None]
    for folder in {file.parent for file in files}:
        check_folder(folder)
    places: set[str] = set()
    existing: dict[tuple[int, int], Path] = {}
    for file in files:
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
    for source in inputs if existing else ():
        status = None if source is None else _status(source)
        if status and (clash := existing.get((status.st_dev, status.st_ino))):
            raise CascadecError(f"{clash} is one of the inputs; choose another output")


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
