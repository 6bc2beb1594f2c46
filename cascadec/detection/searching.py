"""Searching photos and clips in order, and drawing what is found."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from cascadec.detection.detector import Detector
from cascadec.video.clips import Clip, Frame
from cascadec.video.encoding import open_video
from cascadec_core.errors import CascadecError
from cascadec_core.reference.boxes import Box
from cascadec_core.reference.search import Search, SearchResult
from cascadec_core.threads import in_order

R = TypeVar("R")


@dataclass(frozen=True)
class Searching:
    detector: Detector
    search: Search
    drawings: dict[Path, Path]
    workers: int | None
    on_image: Callable[[Path, list[Box]], None] | None
    on_error: Callable[[CascadecError], None] | None
    found: dict[Path, list[Box]] = field(default_factory=dict)
    crowds: list[str] = field(default_factory=list)

    def search_photos(self, clip: Clip) -> None:
        def work(frame: Frame) -> SearchResult:
            result = _scan(frame, frame.load(), self.detector.scan, self.search)
            if self.drawings:
                from cascadec.outputs.drawing import draw_boxes

                boxes = self.detector.boxes(result.detections)
                draw_boxes(frame.file, boxes, self.detector.labels, self.drawings[frame.file])
            return result

        for frame, result in self._in_order(work, clip, self.workers):
            self._keep(frame, result)

    def search_clip(self, clip: Clip, budget: int | None, live: bool) -> None:
        """With no `budget`, each frame has a full search."""
        detector, video = self.detector, self.drawings.get(clip.path)
        find = None if budget is None else detector.tracking(budget)

        def scan(pixels: NDArray[np.uint8], search: Search) -> SearchResult:
            return (
                detector.scan_with(find, pixels, search, None)
                if find
                else detector.scan(pixels, search)
            )

        def work(frame: Frame) -> tuple[NDArray[np.uint8], SearchResult]:
            pixels = frame.load()
            return pixels, _scan(frame, pixels, scan, self.search)

        with ExitStack() as stack:
            write = video and stack.enter_context(open_video(video))
            if live:
                from cascadec.video.live_view import open_view

                show = stack.enter_context(open_view("cascadec"))
                stack.enter_context(suppress(KeyboardInterrupt))
            for frame, (pixels, result) in self._in_order(work, clip, 0 if find else self.workers):
                boxes = self._keep(frame, result)
                if write or live:
                    from cascadec.outputs.drawing import drawn

                    image = drawn(pixels, boxes, detector.labels)
                    if write:
                        write(image, frame.seconds)
                    if live and not show(image):
                        break

    def fail(self, error: CascadecError) -> None:
        if self.on_error is None:
            raise error
        self.on_error(error)

    def _in_order(
        self, work: Callable[[Frame], R], clip: Clip, workers: int | None
    ) -> Iterator[tuple[Frame, R]]:
        """With 0 `workers`, no frame is read before it is needed."""

        def tried(frame: Frame) -> tuple[Frame, R | CascadecError]:
            try:
                return frame, work(frame)
            except CascadecError as error:
                return frame, error

        frames = clip.frames()
        for frame, result in (
            map(tried, frames) if workers == 0 else in_order(tried, frames, workers)
        ):
            if not isinstance(result, CascadecError):
                yield frame, result
            elif clip.numbered:  # the next frame would fail in the same way
                raise result
            else:
                self.fail(result)

    def _keep(self, frame: Frame, result: SearchResult) -> list[Box]:
        boxes = self.detector.boxes(result.detections)
        if frame.number is not None:
            boxes = [box._replace(frame=frame.number) for box in boxes]
        self.found.setdefault(frame.file, []).extend(boxes)
        if result.crowded:
            self.crowds.append(frame.name)
        if self.on_image:
            self.on_image(frame.file, boxes)
        return boxes


def _scan(
    frame: Frame,
    pixels: NDArray[np.uint8],
    scan: Callable[[NDArray[np.uint8], Search], SearchResult],
    search: Search,
) -> SearchResult:
    try:
        return scan(pixels, search)
    except CascadecError as error:
        raise CascadecError(f"{frame.name}: {error}") from error
