"""What the reference makes of a job, and the first thing in which the C differs."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from cascadec_codegen.engine.requests import Flags, Result
from cascadec_codegen.plan.bands import KINDS
from cascadec_codegen.verification.probe import BandDigest, BandKey, Job, Trace
from cascadec_core.model.geometry import octave_side
from cascadec_core.reference.detector import Reference
from cascadec_core.reference.formats import to_grey
from cascadec_core.reference.scan import anchors, exits
from cascadec_core.reference.search import Search
from cascadec_core.steps.cells import Planes
from cascadec_core.steps.state import States

# In the order of cc_trace_exit. The first five name an exit.
_EXIT_FIELDS = {
    "octave": "octave",
    "sweep": "origin",
    "anchor y": "anchor_y",
    "anchor x": "anchor_x",
    "branch": "branch",
    "depth": "depth",
    "score": "score",
    "x": "x",
    "y": "y",
    "size": "size",
    "roll": "roll",
    "norm": "norm",
}
_NAMING = 5


def _digest(fields: Iterable[NDArray[np.integer]]) -> int:
    """The sum of the records' hashes, as in probe.c."""
    hashes = np.zeros(1, np.uint32)
    for field in fields:
        hashes = (hashes ^ field.astype(np.uint32)) * np.uint32(0x9E3779B1) + np.uint32(1)
        hashes ^= hashes >> 15
    return int(hashes.sum(dtype=np.uint32))


def _same(a: int, b: int) -> bool:
    return (a - b) % (1 << 32) == 0


def _records(states: States) -> NDArray[np.int64]:
    """[exit, field of cc_trace_exit]"""
    return np.column_stack([states[field] for field in _EXIT_FIELDS.values()])


class _TracedScan(Reference):
    """The reference for one image. Its scan also leaves the planes, and a digest of every exit."""

    planes: Planes

    def __init__(self, reference: Reference) -> None:
        vars(self).update(vars(reference))  # its programs, which are slow to make again
        self.exit_digest = self.exit_count = 0

    def all_exits(self, width: int, height: int, search: Search) -> Iterator[States]:
        for windows in anchors(self.model, width, height, search.min_size, search.max_size):
            yield exits(self.program, self.planes, windows)

    def _accepted(
        self, planes: Planes, width: int, height: int, search: Search
    ) -> Iterator[States]:
        self.planes = planes
        for left in self.all_exits(width, height, search):
            self.exit_digest += _digest(_records(left).T)
            self.exit_count += len(left)
            hits = left[(left["alive"] != 0) & np.isin(left["branch"], self.model.leaves)]
            if len(hits):
                yield hits


class Expected:
    def __init__(self, reference: Reference, job: Job) -> None:
        self.reference, self.job = reference, job
        self.grey = np.ascontiguousarray(to_grey(job.image, job.format))
        left, top, self.width, self.height = job.search.region or (0, 0, *self.grey.shape[::-1])
        self.corner = (left, top, 0, 0)
        self.region = self.grey[top : top + self.height, left : left + self.width]
        self.scan = _TracedScan(reference)
        self.detections, self.crowded = self.scan.find(self.grey, job.search)

    def digests_agree(self, trace: Trace) -> bool:
        for key, band in trace.bands.items():
            y, x = np.ogrid[band.top : band.bottom + 1, band.left : band.left + band.columns]
            wanted = self._pixels_of(key, band)
            if wanted is None or not _same(_digest([y, x, wanted]), band.digest):
                return False
        return _same(self.scan.exit_digest, trace.exit_digest)

    def first_in_trace(self, trace: Trace) -> str | None:
        """`trace` lists its rows and exits."""
        for key, band in sorted(trace.bands.items()):
            got, wanted = np.array(trace.rows[key]).view(np.uint32), self._pixels_of(key, band)
            name = f"the plane of {KINDS[key[2]]} at level {key[0]} with {key[1]} blurs"
            if wanted is None:
                return f"{name} is in the C, and the model has no such plane, or none so padded"
            if got.shape != wanted.shape:
                return f"{name} has {len(got)} rows in the C, not {len(wanted)}"
            for y, x in np.argwhere(got != wanted)[:1]:
                place = f"({band.left + x}, {band.top + y})"
                return f"{name} is {got[y, x]} at {place} in the C, and {wanted[y, x]} in Python"
        ours = Counter(tuple(record.tolist()) for record in trace.exits)
        again = self.scan.all_exits(self.width, self.height, self.job.search)  # too many to keep
        theirs = Counter(tuple(r) for left in again for r in _records(left).tolist())
        if ours == theirs:
            return None
        window = min((ours - theirs) + (theirs - ours))[:_NAMING]
        in_c, in_python = (
            " and ".join(_named(r, _NAMING) for r in side.elements() if r[:_NAMING] == window)
            or "no exit"
            for side in (ours, theirs)
        )
        return f"the window at {_named(window, 0)} has {in_c} in the C, and {in_python} in Python"

    def first_in_result(self, result: Result) -> str | None:
        for index, (got, wanted) in enumerate(zip_longest(result.detections, self.detections)):
            if got != wanted:
                return f"box {index} is {got} in the C, and {wanted} in Python"
        if (Flags.HITS_FULL in result.flags) != self.crowded:
            return f"only {'Python' if self.crowded else 'the C'} finds the frame too crowded"
        if self.job.boxes is not None:
            poses = self.reference.pose(self.region, self.job.boxes - self.corner)
            for index in np.flatnonzero((poses != result.poses).any(axis=1))[:1]:
                return (
                    f"the pose of the supplied box {self.job.boxes[index].tolist()} is "
                    f"{result.poses[index].tolist()} in the C, "
                    f"and {poses[index].tolist()} in Python"
                )
        return None

    def _pixels_of(self, key: BandKey, band: BandDigest) -> NDArray[np.integer] | None:
        """None if the reference has no such pixels, as when the C is of another model."""
        level, blurs, kind = key
        planes, pad = self.scan.planes, self.reference.program.padding
        origins = [
            planes.origins[level - plane.octave, index]
            for index, plane in enumerate(self.reference.model.pyramid.planes)
            if (plane.blurs, plane.kind) == (blurs, KINDS[kind])
            and 0 <= level - plane.octave < len(planes.origins)
        ]
        right = band.left + band.columns - octave_side(self.width, level)
        bottom = band.bottom + 1 - octave_side(self.height, level)
        if not origins or max(-band.left, -band.top, right, bottom) > pad:
            return None
        row, column = divmod(origins[0], planes.pitch)
        values = (planes.sums if kind else planes.pixels).reshape(-1, planes.pitch)[
            row + band.top : row + band.bottom + 1,
            column + band.left : column + band.left + band.columns,
        ]
        # The C's integrals start at the corner of its own padding, which is narrower.
        return values - values[:1] - values[:, :1] + values[:1, :1] if kind else values


def _named(record: tuple[int, ...], start: int) -> str:
    return ", ".join([f"{name} {value}" for name, value in zip(_EXIT_FIELDS, record)][start:])  # noqa: B905
