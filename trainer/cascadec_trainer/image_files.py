"""Finding the image files in folders."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from PIL import Image

from cascadec_trainer.errors import CascadecError

# Pillow names these, but they are video, documents or general data rather than pictures.
_NOT_PICTURES = {"BUFR", "EPS", "GRIB", "HDF5", "IPTC", "MPEG", "PDF", "WMF"}


def find_images(paths: Iterable[str | Path]) -> list[Path]:
    """The named files in the order given, with each folder replaced by its images, sorted."""
    found: list[Path] = []
    for path in map(Path, paths):
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
            inside = [file for file in files_under(path) if is_image_name(file.name)]
            if not inside:
                raise CascadecError(f"{path}: the folder holds no images")
            found += inside
        elif os.path.exists(path):  # noqa: PTH110
            found.append(path)
        else:
            raise CascadecError(f"{path}: no such file or folder")
    return list(dict.fromkeys(found))


def files_under(folder: Path) -> list[Path]:
    """Every file below a folder that is not hidden, sorted. A linked folder is entered once."""
    files = []
    pending, links, seen = [folder], list[Path](), set()
    try:
        # Links wait until last, so that a folder is listed under its own name where it can be.
        while pending or links:
            current = (pending or links).pop()
            if (real := current.resolve()) in seen:
                continue
            seen.add(real)
            for entry in sorted(os.scandir(current), key=lambda entry: entry.name):
                if entry.name.startswith(".") or entry.name == "__MACOSX":
                    continue
                if entry.is_dir():
                    (links if entry.is_symlink() else pending).append(current / entry.name)
                elif entry.is_file() or entry.is_symlink():
                    files.append(current / entry.name)
    except OSError as error:
        raise CascadecError(f"cannot list {error.filename}: {error.strerror}") from error
    return sorted(files, key=lambda file: file.parts)


def is_image_name(name: str) -> bool:
    return name[name.rfind(".") :].lower() in _image_suffixes()


@cache
def _image_suffixes() -> frozenset[str]:
    formats = Image.registered_extensions()
    return frozenset(suffix for suffix, kind in formats.items() if kind not in _NOT_PICTURES)
