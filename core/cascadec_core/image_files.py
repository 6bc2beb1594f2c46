"""Finding the image files in folders."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from PIL import Image

from cascadec_core.errors import CascadecError
from cascadec_core.limits import RAW_SUFFIXES

# Pillow names these, but they are video, documents or general data rather than pictures.
_NOT_PICTURES = {"BUFR", "EPS", "GRIB", "HDF5", "IPTC", "MPEG", "PDF", "WMF"}
# Pictures that Pillow may have no decoder for. They are listed, so that none is lost unnoticed.
_OTHER_PICTURES = {".avif", ".dcm", ".exr", ".heic", ".heif", ".hif", ".jxl", ".jxr", *RAW_SUFFIXES}


def find_images(paths: Iterable[str | Path]) -> list[Path]:
    """The named files in the order given, with each folder replaced by its images, sorted."""
    found: list[Path] = []
    for path in map(Path, paths):
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
            inside = images_among(files_under(path))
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


def by_folder(files: Iterable[Path]) -> dict[Path, set[str]]:
    """The files' names in each folder. It makes no Path for each file, which is slow."""
    names = defaultdict(set)
    for file in files:
        names[file.parts[:-1]].add(file.name)
    return {Path(*parts): inside for parts, inside in names.items()}


def images_among(files: Sequence[Path]) -> list[Path]:
    kept = set(image_names([str(file) for file in files]))
    return [file for file in files if str(file) in kept]


def image_names(names: Sequence[str]) -> list[str]:
    """The names of pictures, less each that cannot be read but has a converted copy."""
    images = list(filter(is_image_name, names))
    if all(map(is_readable_name, images)):
        return images
    copies = {name.rpartition(".")[0] for name in images if is_readable_name(name)}
    return [n for n in images if is_readable_name(n) or n.rpartition(".")[0] not in copies]


def is_image_name(name: str) -> bool:
    return is_readable_name(name) or _suffix(name) in _OTHER_PICTURES


def is_readable_name(name: str) -> bool:
    return _suffix(name) in _image_suffixes()


def _suffix(name: str) -> str:
    return name[name.rfind(".") :].lower()


@cache
def _image_suffixes() -> frozenset[str]:
    formats = Image.registered_extensions()
    return frozenset(suffix for suffix, kind in formats.items() if kind not in _NOT_PICTURES)
