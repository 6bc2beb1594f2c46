"""Writing pictures with a mark in their metadata, by which a later run knows them for its own."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from cascadec_core.errors import CascadecError
from cascadec_core.files import replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PictureKind = Literal["drawing", "contact sheet", "diagram", "plot", "demo picture"]

_FIELDS = {"png": "Software", "svg": "Creator", "pdf": "Creator"}
_REACH = 1 << 16  # bytes from an end of the file; a PDF has its metadata last


def write_png(image: Image.Image, path: Path, kind: PictureKind) -> None:
    metadata = PngInfo()
    metadata.add_text(_FIELDS["png"], mark_of(kind))
    with replacing(path) as file:
        image.save(file, "PNG", compress_level=1, pnginfo=metadata)


def write_figure(figure: Figure, path: Path, kind: PictureKind, dpi: int) -> None:
    format = path.suffix[1:].lower()
    if format not in _FIELDS:
        raise CascadecError(f"{path}: a {kind}'s name must end in one of {', '.join(_FIELDS)}")
    with replacing(path) as file:
        figure.savefig(file, format=format, dpi=dpi, metadata={_FIELDS[format]: mark_of(kind)})


def has_mark(path: Path, kind: PictureKind) -> bool:
    with path.open("rb") as file:
        head = file.read(_REACH)
        file.seek(max(file.seek(0, os.SEEK_END) - _REACH, 0))
        return mark_of(kind).encode() in head + file.read()


def mark_of(kind: PictureKind) -> str:
    return f"cascadec-{kind.replace(' ', '-')}-v1"
