"""The generated C, called from Python. Calls release the GIL, and threads may share an engine."""

import re
from collections.abc import Callable
from functools import cache
from itertools import count, takewhile
from pathlib import Path
from threading import Lock, local
from typing import Any

import cffi
import numpy as np
from numpy.typing import ArrayLike, NDArray

from cascadec_codegen.cache import PREFIX, cached_library
from cascadec_codegen.requests import (
    Flags,
    Result,
    box_fields,
    checked,
    option_fields,
    saturated,
    with_packed_rows,
)
from cascadec_codegen.sources import RUNTIME, check_prefix
from cascadec_trainer.errors import CascadecError
from cascadec_trainer.model.detection import Detection, Search
from cascadec_trainer.model.file import to_bytes
from cascadec_trainer.model.geometry import hit_capacity
from cascadec_trainer.model.parts import Model
from cascadec_trainer.reference.formats import Format

_DEFAULTS = Search()
_CALL = re.compile(r"\bcc_(\w+)\(")


@cache
def _interface(prefix: str) -> tuple[Any, list[str]]:
    """The API's declarations with the calls renamed, and the calls' names without a prefix."""
    api = (RUNTIME / "core" / "api.h").read_text(encoding="utf-8")
    ffi = cffi.FFI()
    ffi.cdef(_CALL.sub(rf"{prefix}_\1(", api))
    return ffi, _CALL.findall(api)


class Engine:
    """A model in a shared library. Images are uint8 arrays, as `formats.to_grey` takes them."""

    def __init__(self, library: Path, prefix: str) -> None:
        """Loads a library that was built from an export with this prefix."""
        check_prefix(prefix)
        self.ffi, names = _interface(prefix)
        try:
            self._library = self.ffi.dlopen(str(library.absolute()))
            self.calls = {name: getattr(self._library, f"{prefix}_{name}") for name in names}
        except (OSError, AttributeError) as error:
            raise CascadecError(f"cannot load a detector from {library}: {error}") from error
        self._last = local()
        self.labels = self._names(self.calls["label_name"])
        self.views = self._names(self.calls["view_name"])
        self.angles: int = self.calls["angle_count"]()  # 0 if the model has no pose

    @classmethod
    def from_bytes(cls, data: bytes, name: str = "the model", target: str = "host") -> "Engine":
        """The engine for a model file's contents, which need not be trusted."""
        with cached_library(data, name, target) as library:
            try:
                return cls(library, PREFIX)
            except CascadecError:
                pass  # the cached file is damaged
        with cached_library(data, name, target, rebuild=True) as library:
            return cls(library, PREFIX)

    @classmethod
    def from_model(cls, model: Model, target: str = "host") -> "Engine":
        return cls.from_bytes(to_bytes(model), target=target)

    def detect(
        self, image: NDArray[np.uint8], search: Search = _DEFAULTS, format: Format = Format.GREY
    ) -> list[Detection]:
        """A thread keeps its last call's memory, since a camera's frames are all alike."""
        image = with_packed_rows(image, format)
        request = (image.shape, format, search)
        known, call = vars(self._last).pop("call", (None, None))
        if known != request:
            call = _Call(self, image.shape[1], image.shape[0], format, search, 0, None, False)
        found = call.detections(call.run(self.calls["detect"], image))
        self._last.call = request, call
        return found

    def pose(
        self, image: NDArray[np.uint8], boxes: ArrayLike, format: Format = Format.GREY
    ) -> NDArray[np.int64]:
        """[box, (yaw, pitch, roll)] for boxes (x, y, width, height)."""
        return self.scan(image, format=format, boxes=boxes, pose_only=True).poses

    def scan(
        self,
        image: NDArray[np.uint8],
        search: Search = _DEFAULTS,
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

    def stream(
        self,
        width: int,
        height: int,
        search: Search = _DEFAULTS,
        format: Format = Format.GREY,
        work_cap: int = 0,
        boxes: ArrayLike | None = None,
    ) -> "Stream":
        return Stream(self, _Call(self, width, height, format, search, work_cap, boxes, False))

    def workspace_bytes(self, width: int, height: int) -> int:
        return int(self.calls["workspace_bytes"](saturated(width), saturated(height)))

    def _names(self, name_of: Callable[[int], Any]) -> tuple[str, ...]:
        pointers = takewhile(bool, map(name_of, count()))
        return tuple(self.ffi.string(pointer).decode() for pointer in pointers)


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
        ffi, size = engine.ffi, engine.workspace_bytes(width, height)
        checked(-2 if size == 0 else 0)
        self.ffi, self.supplied = ffi, box_fields(boxes)
        self.found = np.empty((hit_capacity(width, height), len(Detection._fields)), np.int32)
        self.report = ffi.new("cc_report *")
        self.image = ffi.new("cc_image *", (ffi.NULL, width, height, 0, format))
        fields = option_fields(search, work_cap, pose_only, len(self.supplied))
        options = ffi.new("cc_options *", (*fields, ffi.from_buffer("cc_box[]", self.supplied)))
        self.start = (self.image, options, ffi.from_buffer(np.empty(size, np.uint8)), size)
        self.end = (ffi.from_buffer("cc_box[]", self.found), len(self.found), self.report)

    def run(self, detect: Callable[..., int], image: NDArray[np.uint8]) -> int:
        self.image.pixels = self.ffi.cast("void *", image.ctypes.data)
        self.image.stride = image.strides[0]
        return detect(*self.start, *self.end)

    def detections(self, code: int) -> list[Detection]:
        return list(map(Detection._make, self.found[: checked(code)].tolist()))

    def result(self, code: int) -> Result:
        detections = self.detections(code)
        poses = self.supplied[:, -3:].astype(np.int64)
        return Result(detections, poses, Flags(self.report.flags), self.report.work)


class Stream:
    """A scan that is given its frame row by row."""

    def __init__(self, engine: Engine, call: _Call) -> None:
        self._engine, self._call, self._lock = engine, call, Lock()
        handle = engine.ffi.new("cc_scan **")
        checked(engine.calls["begin"](handle, *call.start))
        self._scan = handle[0]

    def push(self, row: NDArray[np.uint8]) -> bool:
        """Returns whether there is work for `drain`. Without it, the next call does that work."""
        frame = self._call.image
        pixels = with_packed_rows(np.asarray(row)[None], Format(frame.format))
        if pixels.shape[1] != frame.width:
            raise CascadecError(f"a row has {pixels.shape[1]} pixels, not {frame.width}")
        return bool(checked(self._step("push_row", self._engine.ffi.from_buffer(pixels[0]))))

    def drain(self) -> bool:
        """Does a bounded slice of work, and returns whether more remains."""
        return bool(checked(self._step("drain")))

    def finish(self) -> Result:
        return self._call.result(self._step("finish", *self._call.end))

    def _step(self, name: str, *arguments: object) -> int:
        with self._lock:
            return int(self._engine.calls[name](self._scan, *arguments))
