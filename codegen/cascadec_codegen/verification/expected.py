"""What the reference makes of a job, and the first thing in which the C differs."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from cascadec_codegen.engine.requests import Flags, Result
from cascadec_codegen.verification.probe import BandDigest, BandKey, Job, Trace
from cascadec_core.reference.boxes import Detection
from cascadec_core.reference.choosing import AnyReference
from cascadec_core.reference.formats import as_seen

Exit = tuple[int, ...]  # the fields of cc_trace_exit


def digest(fields: Iterable[NDArray[np.integer]]) -> int:
    """The sum of the records' hashes, as in probe.c."""
    hashes = np.zeros(1, np.uint32)
    for field in fields:
        hashes = (hashes ^ field.astype(np.uint32)) * np.uint32(0x9E3779B1) + np.uint32(1)
        hashes ^= hashes >> 15
    return int(hashes.sum(dtype=np.uint32))


def first_in_boxes(
    in_c: list[Detection], in_python: list[Detection], c_crowded: bool, python_crowded: bool
) -> str | None:
    for index, (got, wanted) in enumerate(zip_longest(in_c, in_python)):
        if got != wanted:
            return f"box {index} is {got} in the C, and {wanted} in Python"
    if c_crowded != python_crowded:
        return f"only {'Python' if python_crowded else 'the C'} finds the frame too crowded"
    return None


def _same(a: int, b: int) -> bool:
    return (a - b) % (1 << 32) == 0


class Expected(ABC):
    """Each kind of model says what its traced rows and exits are."""

    detections: list[Detection]
    crowded: bool
    exit_digest: int
    exit_count: int
    naming: int  # how many of an exit's first fields say which it is

    def __init__(self, reference: AnyReference, job: Job) -> None:
        self.pose, self.job = reference.pose, job
        self.image = as_seen(job.image, job.format, reference.model.colour)
        left, top, self.width, self.height = job.search.region or (0, 0, *self.image.shape[1::-1])
        self.corner = (left, top, 0, 0)
        self.region = self.image[top : top + self.height, left : left + self.width]

    @abstractmethod
    def values_of(self, key: BandKey, band: BandDigest) -> NDArray[np.integer] | None:
        """None if the reference has no such rows, as when the C is of another model."""

    @abstractmethod
    def band_name(self, key: BandKey) -> str: ...

    @abstractmethod
    def exits(self) -> Iterator[NDArray[np.int64]]:
        """In batches of [exit, field]."""

    @abstractmethod
    def field_names(self, which: Exit) -> Iterable[str]: ...

    def digests_agree(self, trace: Trace) -> bool:
        for key, band in trace.bands.items():
            y, x = np.ogrid[band.top : band.bottom + 1, band.left : band.left + band.columns]
            wanted = self.values_of(key, band)
            if wanted is None or not _same(digest([y, x, wanted]), band.digest):
                return False
        return _same(self.exit_digest, trace.exit_digest)

    def first_in_trace(self, trace: Trace) -> str | None:
        """`trace` lists its rows and exits."""
        for key, band in sorted(trace.bands.items()):
            got, wanted = np.array(trace.rows[key]).view(np.uint32), self.values_of(key, band)
            name = self.band_name(key)
            if wanted is None:
                return f"{name} is in the C, and the model has no such plane, or none so padded"
            if got.shape != wanted.shape:
                return f"{name} has {len(got)} rows in the C, not {len(wanted)}"
            for y, x in np.argwhere(got != wanted)[:1]:
                place = f"({band.left + x}, {band.top + y})"
                return f"{name} is {got[y, x]} at {place} in the C, and {wanted[y, x]} in Python"
        ours = Counter(tuple(record.tolist()) for record in trace.exits)
        theirs = Counter(tuple(record) for batch in self.exits() for record in batch.tolist())
        if ours == theirs:
            return None
        naming = self.naming
        window = min((ours - theirs) + (theirs - ours))[:naming]
        in_c, in_python = (
            " and ".join(self._named(r, naming) for r in side.elements() if r[:naming] == window)
            or "no exit"
            for side in (ours, theirs)
        )
        place = self._named(window, 0)
        return f"the window at {place} has {in_c} in the C, and {in_python} in Python"

    def first_in_result(self, result: Result) -> str | None:
        full = Flags.HITS_FULL in result.flags
        if difference := first_in_boxes(result.detections, self.detections, full, self.crowded):
            return difference
        if self.job.boxes is not None:
            poses = self.pose(self.region, self.job.boxes - self.corner)
            for index in np.flatnonzero((poses != result.poses).any(axis=1))[:1]:
                return (
                    f"the pose of the supplied box {self.job.boxes[index].tolist()} is "
                    f"{result.poses[index].tolist()} in the C, "
                    f"and {poses[index].tolist()} in Python"
                )
        return None

    def _named(self, record: Exit, start: int) -> str:
        fields = zip(self.field_names(record), record, strict=False)
        return ", ".join([f"{name} {value}" for name, value in fields][start:])
