"""What a caller's files are: photos, or the frames of clips."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cascadec.video.decoding import Timed, read_camera, read_video
from cascadec.video.library import pyav
from cascadec_core.images import is_animated, read_animation, read_pixels

_VIDEO_SUFFIXES = {".3gp", ".avi", ".flv", ".h264", ".m2ts", ".m4v", ".mjpeg", ".mjpg", ".mkv"}
_VIDEO_SUFFIXES |= {".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ogv", ".ts", ".webm", ".wmv", ".y4m"}
_STILLS_A_SECOND = 15


class Frame(NamedTuple):
    file: Path
    number: int | None  # in its file, from 0; None for a still image
    seconds: float
    load: Callable[[], NDArray[np.uint8]]

    @property
    def name(self) -> str:
        return str(self.file) if self.number is None else f"{self.file}, frame {self.number}"


class Clip(NamedTuple):
    path: Path  # its file, or the folder of its first still image
    frames: Callable[[], Iterator[Frame]]
    photos: Sequence[Path] = ()  # if the frames are not a clip's after all, but unrelated
    numbered: bool = True  # whether its frames share a file


def clips_of(files: Sequence[Path], tracked: bool) -> list[Clip]:
    """When `tracked`, all the still images are one clip, in order of name: 9 comes before 10."""
    clips, stills = [], list[Path]()
    for reader, group in groupby(files, _reader_of):
        some = list(group)
        if reader:
            clips += [Clip(file, partial(_numbered, file, partial(reader, file))) for file in some]
        elif tracked:
            stills += some
        else:
            clips.append(Clip(some[0].parent, partial(_stills, some), some, numbered=False))
    if stills:
        stills.sort(key=_natural_order)
        clips.insert(0, Clip(stills[0].absolute().parent, partial(_stills, stills), numbered=False))
    return clips


def camera_clip(name: str) -> Clip:
    """A file may stand in for a camera."""
    if Path(name).is_file():
        return clips_of([Path(name)], tracked=True)[0]
    pyav()
    return Clip(Path("camera"), partial(_numbered, Path("camera"), partial(read_camera, name)))


def _reader_of(file: Path) -> Callable[[Path], Iterator[Timed]] | None:
    if file.suffix.lower() in _VIDEO_SUFFIXES:
        pyav()  # so that its absence is told before any work
        return read_video
    return read_animation if is_animated(file) else None


def _numbered(file: Path, read: Callable[[], Iterator[Timed]]) -> Iterator[Frame]:
    for number, (pixels, seconds) in enumerate(read()):
        yield Frame(file, number, seconds, pixels.view)


def _stills(files: Iterable[Path]) -> Iterator[Frame]:
    for index, file in enumerate(files):
        yield Frame(file, None, index / _STILLS_A_SECOND, partial(read_pixels, file))


def _natural_order(file: Path) -> list[list[str | int]]:
    pieces = (re.split("([0-9]+)", part.casefold()) for part in file.parts)
    return [[int(text) if index % 2 else text for index, text in enumerate(p)] for p in pieces]
