"""Where `detect --draw` puts each photo and each clip."""

import os
from collections.abc import Sequence
from pathlib import Path

from cascadec.outputs.checks import is_earlier_output
from cascadec.video.clips import Clip
from cascadec.video.encoding import SUFFIX
from cascadec_core.errors import CascadecError


def without_drawings(files: list[Path], folder: Path) -> list[Path]:
    """`folder` may lie among the images, where a repeated command finds its own drawings."""
    place = os.path.realpath(folder)
    same = {each for each in {file.parent for file in files} if os.path.realpath(each) == place}
    return [f for f in files if not (f.parent in same and is_earlier_output(f, "drawing"))] or files


def drawing_names(clips: Sequence[Clip], draw: Path) -> dict[Path, Path]:
    """By photo, and by clip. `draw` is a folder, or the video of the only clip."""
    photos = [photo for clip in clips for photo in clip.photos]
    videos = [clip.path for clip in clips if not clip.photos]
    if videos and draw.suffix.lower() == SUFFIX:
        if len(clips) > 1:
            raise CascadecError(f"{draw} can hold only one clip; draw into a folder")
        return {videos[0]: draw}
    if os.path.realpath(draw) in map(os.path.realpath, {photo.parent for photo in photos}):
        raise CascadecError(f"{draw} holds the images themselves; draw into another folder")
    return _numbered(photos, draw, ".png") | _numbered(videos, draw, SUFFIX)


def _numbered(files: list[Path], folder: Path, suffix: str) -> dict[Path, Path]:
    """NAME for each, and NAME-2 and so on where names repeat."""
    # Names that differ only in case are one file on macOS and Windows.
    taken = {file.stem.casefold() for file in files}
    numbers: dict[str, int] = {}
    names = {}
    for file in files:
        key, name = file.stem.casefold(), file.stem
        if key in numbers:
            while name.casefold() in taken:
                numbers[key] += 1
                name = f"{file.stem}-{numbers[key]}"
            taken.add(name.casefold())
        numbers.setdefault(key, 1)
        names[file] = folder / f"{name}{suffix}"
    return names
