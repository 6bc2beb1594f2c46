"""Writing a video."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import numpy as np
from PIL import Image

from cascadec.video.library import blaming, pyav
from cascadec_core.files import replacing
from cascadec_core.marks import mark_of

SUFFIX = ".mp4"
_TICK = Fraction(1, 1000)  # seconds


@contextmanager
def open_video(path: Path) -> Iterator[Callable[[Image.Image, float], None]]:
    """Gives what adds an RGB frame at a time in seconds. Frames take the size of the first."""
    av, last = pyav(), -1
    with (
        replacing(path) as file,
        blaming(f"cannot write {path}"),
        av.open(file, "w", "mp4") as video,
    ):
        video.metadata["comment"] = mark_of("drawing")
        stream = video.add_stream("h264", options={"preset": "veryfast", "crf": "20", "bf": "0"})
        codec = stream.codec_context
        codec.time_base = _TICK

        def add(image: Image.Image, seconds: float) -> None:
            nonlocal last
            # Players need the chroma halved, and that needs even sides.
            pixels = np.pad(
                np.asarray(image), ((0, image.height % 2), (0, image.width % 2), (0, 0)), "edge"
            )
            if last < 0:
                codec.height, codec.width = pixels.shape[:2]
            frame, last = av.VideoFrame.from_ndarray(pixels), max(round(seconds / _TICK), last + 1)
            frame.pts, frame.time_base = last, _TICK
            video.mux(stream.encode(frame))

        yield add
        if last >= 0:
            video.mux(stream.encode())
