"""The generated C, called from Python. Calls release the GIL, and threads may share an engine."""

from collections.abc import Callable
from functools import cache, partial
from itertools import count, takewhile
from pathlib import Path
from threading import local
from typing import Any

import cffi
import numpy as np
from numpy.typing import ArrayLike, NDArray

from cascadec_codegen.engine.cache import PREFIX, cached_library
from cascadec_codegen.engine.requests import (
    Flags,
    Result,
    box_records,
    checked,
    option_fields,
    with_packed_rows,
)
from cascadec_codegen.templates.sources import api_calls, api_source, check_prefix, with_prefix
from cascadec_core.errors import CascadecError
from cascadec_core.model.file import AnyModel, to_bytes
from cascadec_core.model.hit_buffer import most_boxes
from cascadec_core.networks.patch_network import MAX_PROPOSALS
from cascadec_core.reference.boxes import Detection, angles_of, detections_of, record_type
from cascadec_core.reference.formats import Format
from cascadec_core.reference.search import Search, SearchResult

# Their members depend on the model, and numpy lays them out.
_STRUCTS = "typedef struct cc_box cc_box; typedef struct cc_tracker cc_tracker;\n"


@cache
def _interface(prefix: str) -> Any:
    ffi = cffi.FFI()
    ffi.cdef(with_prefix(_STRUCTS + api_source(last_node=True), prefix))
    return ffi


class Engine:
    """A model in a shared library. Images are uint8 arrays, as `formats.to_grey` takes them."""

    def __init__(self, library: Path, prefix: str) -> None:
        """Loads a library that was built from an export with this prefix."""
        check_prefix(prefix)
        self.ffi, self.prefix = _interface(prefix), prefix
        try:
            self._library = self.ffi.dlopen(str(library.absolute()))
            self.has_last_node = hasattr(self._library, f"{prefix}_uses_colour")
            names = api_calls(self.has_last_node)
            self.calls = {name: getattr(self._library, f"{prefix}_{name}") for name in names}
        except (OSError, AttributeError) as error:
            raise CascadecError(f"cannot load a detector from {library}: {error}") from error
        self._last = local()
        self.labels = self._names(self.calls["label_name"])
        self.views = self._names(self.calls["view_name"])
        self.angles: int = self.calls["angle_count"]()  # 0 if the model has no pose
        self.landmarks = self._names(self.calls["landmark_name"]) if self.has_last_node else ()
        self.colour = self.has_last_node and bool(self.calls["uses_colour"]())

    @classmethod
    def from_bytes(cls, data: bytes, name: str = "the model", target: str = "host") -> "Engine":
        """The engine for a model file's contents, which need not be trusted."""
        with cached_library(data, name, target) as library:
            try:
                return cls(library, PREFIX)
            except CascadecError:
                pass  # the cache's folder may forbid running code
        with cached_library(data, name, target, rebuild=True) as library:
            return cls(library, PREFIX)

    @classmethod
    def from_model(cls, model: AnyModel, target: str = "host") -> "Engine":
        return cls.from_bytes(to_bytes(model), target=target)

    def detect(
        self, image: NDArray[np.uint8], search: Search = Search(), format: Format = Format.GREY
    ) -> list[Detection]:
        return self.find(image, search, format).detections

    def find(
        self, image: NDArray[np.uint8], search: Search = Search(), format: Format = Format.GREY
    ) -> SearchResult:
        """A thread keeps its last call's memory, since a camera's frames are all alike."""
        image = with_packed_rows(image, format)
        request = (image.shape, format, search)
        known, call = vars(self._last).pop("call", (None, None))
        if known != request:
            call = _Call(self, image.shape[1], image.shape[0], format, search, 0, None, False)
        found = call.detections(call.run(self.calls["detect"], image))
        self._last.call = request, call
        return SearchResult(found, bool(call.report.flags & Flags.HITS_FULL.value))

    def pose(
        self, image: NDArray[np.uint8], boxes: ArrayLike, format: Format = Format.GREY
    ) -> NDArray[np.int64]:
        """[box, (yaw, pitch, roll)] for boxes (x, y, width, height)."""
        return self.scan(image, format=format, boxes=boxes, pose_only=True).poses

    def scan(
        self,
        image: NDArray[np.uint8],
        search: Search = Search(),
        format: Format = Format.GREY,
        work_cap: int = 0,
        boxes: ArrayLike | None = None,
        pose_only: bool = False,
    ) -> Result:
        """Detections, and the pose of supplied boxes, in one pass."""
        image = with_packed_rows(image, format)
        height, width = image.shape[:2]
        call = _Call(self, width, height, format, search, work_cap, boxes, pose_only)
        return call.result(call.run(self.calls["detect"], image))

    def _names(self, name_of: Callable[[int], Any]) -> tuple[str, ...]:
        pointers = takewhile(bool, map(name_of, count()))
        return tuple(self.ffi.string(pointer).decode() for pointer in pointers)


class EngineTracker:
    """The C's tracker, for one thread."""

    def __init__(self, engine: Engine, budget: int = 0) -> None:
        self._engine, self._request = engine, object()
        self._state = np.zeros(engine.calls["tracker_bytes"]() // 4, np.int32)
        self._state[0] = budget
        pointer = engine.ffi.cast(f"{engine.prefix}_tracker *", self._state.ctypes.data)
        self._track = partial(engine.calls["track"], pointer)

    def track(
        self, image: NDArray[np.uint8], search: Search = Search(), format: Format = Format.GREY
    ) -> SearchResult:
        image = with_packed_rows(image, format)
        if (request := (image.shape, format, search)) != self._request:
            height, width = image.shape[:2]
            self._call = _Call(self._engine, width, height, format, search, 0, None, False)
            self._request = request
        found = self._call.detections(self._call.run(self._track, image))
        return SearchResult(found, bool(self._call.report.flags))


class _Call:
    """The memory of one scan."""

    def __init__(
        self,
        engine: Engine,
        width: int,
        height: int,
        format: Format,
        search: Search,
        work_cap: int,
        boxes: ArrayLike | None,
        pose_only: bool,
    ) -> None:
        ffi, size = engine.ffi, engine.calls["workspace_bytes"](width, height)
        self.ffi, self.supplied = ffi, box_records(boxes, len(engine.landmarks))
        room = (
            MAX_PROPOSALS if engine.has_last_node else most_boxes(len(engine.labels), width, height)
        )
        self.found = np.empty(room, record_type(len(engine.landmarks)))
        supplied, found = (
            ffi.cast(f"{engine.prefix}_box *", each.ctypes.data)
            for each in (self.supplied, self.found)
        )
        self.report = ffi.new(f"{engine.prefix}_report *")
        self.image = ffi.new(f"{engine.prefix}_image *", (ffi.NULL, width, height, 0, format))
        fields = option_fields(search, work_cap, pose_only, len(self.supplied))
        options = ffi.new(f"{engine.prefix}_options *", (*fields, supplied))
        self.start = (self.image, options, ffi.from_buffer(np.empty(size, np.uint8)), size)
        self.end = (found, len(self.found), self.report)

    def run(self, detect: Callable[..., int], image: NDArray[np.uint8]) -> int:
        self.image.pixels = self.ffi.cast("void *", image.ctypes.data)
        self.image.stride = image.strides[0]
        return detect(*self.start, *self.end)

    def detections(self, code: int) -> list[Detection]:
        return detections_of(self.found[: checked(code)])

    def result(self, code: int) -> Result:
        detections = self.detections(code)
        poses = angles_of(self.supplied)
        return Result(detections, poses, Flags(self.report.flags), self.report.work)
