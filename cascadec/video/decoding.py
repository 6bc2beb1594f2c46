"""The pictures of a video or a camera, upright and in RGB, each with its time in seconds."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cascadec.video.library import blaming, pyav
from cascadec_core.errors import CascadecError
from cascadec_core.images import check_size

Timed = tuple[NDArray[np.uint8], float]

_USUAL_RATE = 25  # frames a second, of a file that does not say
# By platform: FFmpeg's name for its cameras, and how one of them is named.
_CAMERAS = {"darwin": ("avfoundation", "{}"), "win32": ("dshow", "video={}")}
_CAMERA_OPTIONS = {"video_size": "640x480", "framerate": "30"}


def read_video(file: Path) -> Iterator[Timed]:
    """Given the open file, FFmpeg cannot take its name for an address, or follow one inside it."""
    try:
        stream = file.open("rb")
    except OSError as error:
        raise CascadecError(f"{file}: {error.strerror}") from error
    with stream, blaming(f"{file} cannot be read as a video"):
        yield from _decoded(pyav().open(stream, options={"protocol_whitelist": "none"}), str(file))


def read_camera(name: str) -> Iterator[Timed]:
    """`name` is its number, or the system's name for it."""
    driver, pattern = _CAMERAS.get(
        sys.platform, ("v4l2", "/dev/video{}" if name.isdecimal() else "{}")
    )
    with blaming(f"camera {name} cannot be read"):
        camera = pyav().open(pattern.format(name), format=driver, options=_CAMERA_OPTIONS)
        yield from _decoded(camera, f"camera {name}")


def _decoded(container: Any, name: str) -> Iterator[Timed]:
    with container:
        if (stream := container.streams.best("video")) is None:
            raise CascadecError(f"{name} holds no video")
        stream.codec_context.thread_type, start = "AUTO", None
        for number, frame in enumerate(container.decode(stream)):
            try:
                check_size(frame.width, frame.height)
            except CascadecError as error:
                raise CascadecError(f"{name}: {error}") from error
            seconds = number / _USUAL_RATE if frame.time is None else frame.time
            start = seconds if start is None else start
            upright = np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90))
            yield np.ascontiguousarray(upright), seconds - start
        if start is None:
            raise CascadecError(f"{name} has no frames")
