"""A model that is ready to find objects."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cascadec.detection.inputs import Picture, check_region, make_search, pixels_of, whole_boxes
from cascadec.outputs.checks import Output, check_outputs
from cascadec.stock.lookup import find_model
from cascadec_codegen.engine import Engine, EngineTracker
from cascadec_codegen.engine.requests import with_packed_rows
from cascadec_codegen.targets import find_target, is_available
from cascadec_core.errors import CascadecError, CascadecWarning
from cascadec_core.files import write_atomically
from cascadec_core.limits import MAX_TRACKS
from cascadec_core.model.file import AnyModel, from_bytes, read_bytes, to_bytes
from cascadec_core.model.parts import AXES
from cascadec_core.model.reach import check_sizes
from cascadec_core.reference.boxes import Box, Detection, Vocabulary, degrees
from cascadec_core.reference.formats import Format, as_seen
from cascadec_core.reference.search import Search, SearchResult

if TYPE_CHECKING:
    from cascadec_core.reference.choosing import AnyReference

Find = Callable[[NDArray[np.uint8], Search, Format], SearchResult]


class Angles(NamedTuple):
    """Degrees. Yaw > 0 turns the nose to the image's left, pitch > 0 up, roll > 0 clockwise."""

    yaw: float | None
    pitch: float | None
    roll: float | None


class Detector:
    """Threads may share one. Nothing is compiled until it is first used."""

    def __init__(self, data: bytes, name: str = "the model", engine: str | None = None) -> None:
        """`data` is a model file's contents, which need not be trusted."""
        self._data, self.name = data, name
        self.engine = engine or ("c" if is_available(find_target("host")) else "reference")
        self._is_c(self.engine)

    @classmethod
    def from_model(cls, model: AnyModel) -> Detector:
        return cls(to_bytes(model))

    def __reduce__(self) -> tuple[type, tuple[bytes, str, str]]:
        return Detector, (self._data, self.name, self.engine)

    def __repr__(self) -> str:
        return f"<Detector {self.name!r}, engine {self.engine!r}>"

    @cached_property
    def model(self) -> AnyModel:
        return from_bytes(self._data, self.name)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        if self.engine == "c":  # which has no need to read the model
            return Vocabulary(
                self._c.labels, self._c.views, AXES[: self._c.angles], self._c.landmarks
            )
        model = self.model
        return Vocabulary(model.labels, model.views, model.axes, model.landmarks)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.vocabulary.labels

    @property
    def views(self) -> tuple[str, ...]:
        return self.vocabulary.views

    @property
    def angles(self) -> tuple[str, ...]:
        """Those of yaw, pitch and roll that the model estimates."""
        return self.vocabulary.angles

    @property
    def landmarks(self) -> tuple[str, ...]:
        """The names of the points that it finds in each box."""
        return self.vocabulary.landmarks

    @cached_property
    def colour(self) -> bool:
        """Whether the model uses colour."""
        return self._c.colour if self.engine == "c" else self.model.colour

    def detect(
        self,
        image: Picture,
        *,
        threshold: float | None = None,
        region: Sequence[int] | None = None,
        min_size: int | None = None,
        max_size: int | None = None,
        format: str | None = None,
        engine: str | None = None,
    ) -> list[Box]:
        """The objects in an array, a Pillow image or a file, the best first.

        A `threshold` of -inf keeps every box. Sizes are of a box's longer side. An image that is
        too crowded gives a `CascadecWarning`.
        """
        search = make_search(threshold, region, min_size, max_size)
        found = self.scan(image, search, format, engine)
        if found.crowded:
            warn_of_crowds(["the image"])
        return self.boxes(found.detections)

    @cached_property
    def boxes(self) -> Callable[[Iterable[Detection]], list[Box]]:
        """Turns the integers of the C into what `detect` gives."""
        return self.vocabulary.converter()

    def scan(
        self, image: Picture, search: Search, format: str | None = None, engine: str | None = None
    ) -> SearchResult:
        """`detect` in the integers of the C, and with a flag in place of the warning."""
        find = self._c.find if self._is_c(engine) else self._seeing(self._reference.find)
        return self.scan_with(find, image, search, format)

    def tracking(self, budget: int) -> Find:
        """A new tracker in this detector's engine, for `scan_with`."""
        if self.engine == "c":
            return EngineTracker(self._c, budget).track
        from cascadec_core.tracking.tracker import ReferenceTracker

        return self._seeing(ReferenceTracker(self._reference, budget).track)

    def scan_with(
        self, find: Find, image: Picture, search: Search, format: str | None
    ) -> SearchResult:
        pixels, kind = pixels_of(image, format, self.colour)
        if search.region is not None:
            check_region(search.region, pixels.shape)
        if search.min_size or search.max_size:
            check_sizes(self.model, search.min_size, search.max_size)
        found = find(pixels, search, kind)
        # Asked last, since it makes the C engine read a model that it has no other need of.
        if not found.detections and self.angles and not self.model.finds_objects:
            raise CascadecError(f"{self.name} only estimates pose; attach it to a detector first")
        return found

    def pose(
        self, image: Picture, boxes: Any, *, format: str | None = None, engine: str | None = None
    ) -> list[Angles]:
        """The pose in each box, which starts with x, y, width and height."""
        if not self.angles:
            raise CascadecError(f"{self.name} does not estimate pose")
        (pixels, kind), rows = pixels_of(image, format, self.colour), whole_boxes(boxes)
        if not len(rows):
            return []
        if self._is_c(engine):
            poses = self._c.pose(pixels, rows, kind)
        else:
            poses = self._reference.pose(self._as_seen(pixels, kind), rows)
        return [
            Angles(degrees(yaw), degrees(pitch), degrees(roll) if self.angles[2:] else None)
            for yaw, pitch, roll in poses.tolist()
        ]

    def save(self, path: str | Path, *, force: bool = False) -> None:
        check_outputs([Output(Path(path), "model")], force=force)
        write_atomically(Path(path), to_bytes(self.model))

    def _seeing(self, find: Callable[[NDArray[np.uint8], Search], SearchResult]) -> Find:
        return lambda pixels, search, format: find(self._as_seen(pixels, format), search)

    def _as_seen(self, pixels: NDArray[np.uint8], format: Format) -> NDArray[np.uint8]:
        return as_seen(with_packed_rows(pixels, format), format, self.model.colour)

    def _is_c(self, engine: str | None) -> bool:
        name = engine or self.engine
        if name not in ("c", "reference"):
            raise CascadecError(f"unknown engine {name!r}: choose c or reference")
        return name == "c"

    @cached_property
    def _c(self) -> Engine:
        return Engine.from_bytes(self._data, self.name)

    @cached_property
    def _reference(self) -> AnyReference:
        from cascadec_core.reference.choosing import reference_for  # which brings in numba

        return reference_for(self.model)


ModelLike = str | Path | Detector


def load(model: ModelLike, engine: str | None = None) -> Detector:
    """A stock model by its name, or a model file. It is checked and compiled now.

    The engine is the generated C, or the Python reference where there is no C compiler.
    """
    detector = opened(model, engine)
    _ = detector.vocabulary
    return detector


def opened(model: ModelLike, engine: str | None = None) -> Detector:
    """`load` without the compiling."""
    if not isinstance(model, Detector):
        return Detector(read_bytes(find_model(model)), str(model), engine)
    return model if engine in (None, model.engine) else Detector(model._data, model.name, engine)


def file_of(model: ModelLike | None) -> Path | None:
    return None if model is None or isinstance(model, Detector) else find_model(model)


def warn_of_crowds(images: Sequence[object], tracked: bool = False) -> None:
    """Once, however many there are."""
    if not images:
        return
    aim = (
        f"for a tracker, which follows {MAX_TRACKS} objects"
        if tracked
        else "to keep all its objects apart"
    )
    message = f"{images[0]} is too crowded {aim}, so some may be missing"
    if others := len(images) - 1:
        message += f"; so {'is 1 more image' if others == 1 else f'are {others:,} more images'}"
    warnings.warn(message, CascadecWarning, stacklevel=3)
