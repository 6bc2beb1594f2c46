"""The planes and exits that a model of trees should trace."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from cascadec_codegen.plan.bands import KINDS
from cascadec_codegen.verification.expected import Exit, Expected, digest
from cascadec_codegen.verification.probe import BandDigest, BandKey, Job
from cascadec_core.model.geometry import octave_side
from cascadec_core.networks.judging import Judged
from cascadec_core.networks.proposals import Proposals
from cascadec_core.reference.detector import Reference
from cascadec_core.reference.hybrid import Frame, HybridReference
from cascadec_core.reference.proposing import windows_of
from cascadec_core.reference.scan import anchors, exits
from cascadec_core.reference.search import Search
from cascadec_core.steps.cells import Planes
from cascadec_core.steps.state import States
from cascadec_core.tracking.focus import Focus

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
_JUDGED_FIELDS = (
    *("octave", "sweep", "y", "x", "branch", "strength", "score"),
    *("box's x", "box's y", "width", "height", "label"),
)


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

    def accepted(
        self, planes: Planes, width: int, height: int, search: Search, focus: Focus | None = None
    ) -> Iterator[States]:
        self.planes = planes
        for left in self.all_exits(width, height, search):
            self.exit_digest += digest(_records(left).T)
            self.exit_count += len(left)
            hits = left[(left["alive"] != 0) & np.isin(left["branch"], self.model.leaves)]
            if len(hits):
                yield hits


class _TracedHybrid(_TracedScan, HybridReference):
    """It also leaves an exit for each proposal that reaches the last node."""

    judged: NDArray[np.int64]

    def judge(self, frame: Frame, proposals: Proposals) -> Judged:
        judged = super().judge(frame, proposals)
        windows = windows_of(self.model, judged.proposals)
        place = [windows["octave"], np.full(len(windows), -1), windows["y"], windows["x"]]
        fields = (
            judged.proposals[name] for name in ("leaf", "strength", "score", "extent", "label")
        )
        self.judged = np.column_stack([*place, *fields])
        self.exit_digest += digest(self.judged.T)
        self.exit_count += len(self.judged)
        return judged


class ExpectedOfTrees(Expected):
    naming = 5

    def __init__(self, reference: Reference, job: Job) -> None:
        super().__init__(reference, job)
        traced = _TracedHybrid if isinstance(reference, HybridReference) else _TracedScan
        self.reference, self.scan = reference, traced(reference)
        self.detections, self.crowded = self.scan.find(self.image, job.search)
        self.exit_digest, self.exit_count = self.scan.exit_digest, self.scan.exit_count

    def band_name(self, key: BandKey) -> str:
        return f"the plane of {KINDS[key[2]]} at level {key[0]} with {key[1]} blurs"

    def exits(self) -> Iterator[NDArray[np.int64]]:
        """By scanning again, since they are too many to keep."""
        yield from map(_records, self.scan.all_exits(self.width, self.height, self.job.search))
        if isinstance(self.scan, _TracedHybrid):
            yield self.scan.judged

    def field_names(self, which: Exit) -> Iterable[str]:
        return _JUDGED_FIELDS if which[1] < 0 else _EXIT_FIELDS

    def values_of(self, key: BandKey, band: BandDigest) -> NDArray[np.integer] | None:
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
