"""Which bands there are, how they are padded, when a row of anchors is due, and so the pitch."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from cascadec_codegen.plan.flow import Flow, Visit
from cascadec_core.limits import MAX_SIDE
from cascadec_core.model import geometry
from cascadec_core.model.parts import Hybrid, Model
from cascadec_core.model.window import Plane

KINDS = ("pixels", "sums", "squares")


class Band(NamedTuple):
    blurs: int
    kind: int  # index into KINDS


class PlaneRecord(NamedTuple):
    """A plane that the model reads. The fields are those of cc_plane."""

    up: int
    band: int
    bilinear: bool
    left: int
    right: int
    top: int
    bottom: int


@dataclass(frozen=True)
class Layout:
    pitch: int
    bands: tuple[Band, ...]
    planes: tuple[PlaneRecord, ...]
    plane_index: dict[int, int]  # into `planes`, by index into Pyramid.planes
    lags: tuple[int, ...]  # of each sweep
    pose_lag: int
    cell_lag: int  # this and the next two are a hybrid's, and else 0
    cell_rows: int
    patch_plane: int  # index into `planes`
    rings: int
    first_octave: int
    octaves: int  # the most that any frame has


class Extent(NamedTuple):
    """What is read of a plane, as (x, y) from a centre in pixels of the window's own octave.

    On a plane `o` octaves up, a centre c reads from (c + low) >> o to (c + high) >> o.
    """

    plane: int
    low: tuple[int, int]
    high: tuple[int, int]
    travel: int  # from the anchor to the centre
    margin: tuple[int, int]  # the least from the centre to an edge


def lay_out(model: Model, flow: Flow) -> Layout:
    planes, window = model.pyramid.planes, model.window
    reader = _Reader(model)
    groups = [
        (sweep.step, list(reader.extents(visits, sweep.size)))
        for sweep, visits in zip(model.sweeps, flow.sweeps, strict=True)
    ]
    poses = list(reader.extents(flow.supplied, 0))
    if isinstance(model, Hybrid):
        timing = _time_hybrid(model, groups, poses)
    else:
        timing = _time_trees(model, groups, poses)
    extents = [*poses, *(extent for _, group in groups for extent in group)]

    def band(plane: int) -> Band:
        return Band(planes[plane].blurs, KINDS.index(planes[plane].kind))

    patch_planes = [planes.index(Plane())] if isinstance(model, Hybrid) else []
    read = {*(extent.plane for extent in extents), *patch_planes} or {0}
    used = sorted(read, key=lambda plane: (band(plane), planes[plane].octave, plane))
    bands = tuple(dict.fromkeys(map(band, used)))
    records = []
    for position, plane in enumerate(used):
        covered = [later for later in used[position:] if band(later) == band(plane)]
        pads = [_pads(planes[e.plane], e) for e in extents if e.plane in covered]
        widest = (max(side) for side in zip((0, 0, 0, 0), *pads, strict=True))
        records.append(
            PlaneRecord(
                planes[plane].octave, bands.index(band(plane)), planes[plane].bilinear, *widest
            )
        )

    # A supplied box may lie in any octave.
    last = (
        geometry.MAX_OCTAVES
        if model.pose or patch_planes
        else max(s.last_octave for s in model.sweeps)
    )
    return Layout(
        pitch=timing.pitch,
        bands=bands,
        planes=tuple(records),
        plane_index={plane: index for index, plane in enumerate(used)},
        lags=timing.lags,
        pose_lag=timing.pose_lag,
        cell_lag=timing.cell_lag,
        cell_rows=timing.cell_rows,
        patch_plane=used.index(patch_planes[0]) if patch_planes else 0,
        rings=max(model.pyramid.passes, *(band.blurs + 1 for band in bands)),
        first_octave=model.first_octave,
        octaves=min(last + 1, geometry.octave_count(window, MAX_SIDE, MAX_SIDE)),
    )


class _Timing(NamedTuple):
    pitch: int
    lags: tuple[int, ...]
    pose_lag: int
    cell_lag: int = 0
    cell_rows: int = 0


_Groups = list[tuple[int, list[Extent]]]  # each sweep's step, and what its windows read


def _time_trees(model: Model, groups: _Groups, poses: list[Extent]) -> _Timing:
    timings = [_timing(model, step, extents) for step, extents in groups]
    # Pose waits until every anchor that could move to a row has been scanned. A hit may lie a
    # whole travel from its anchor, and a move of the pose may take it as far the other way.
    wait = max((lag + model.window.travel for lag, _ in timings), default=0) if model.pose else 0
    from_hits = [e._replace(travel=e.travel * (2 if model.sweeps else 1)) for e in poses]
    pose_lag, alive = _timing(model, 1, from_hits, wait)
    pitch = max([alive, *(rows for _, rows in timings)])
    return _Timing(pitch, tuple(lag for lag, _ in timings), pose_lag)


def _time_hybrid(model: Hybrid, groups: _Groups, poses: list[Extent]) -> _Timing:
    """The sweeps keep in step, so that few rows of cells are open at a time."""
    cell, travel = model.proposing.cell, model.window.travel
    lag = max(_timing(model, step, extents)[0] for step, extents in groups)
    timings = [_timing(model, step, extents, lag) for step, extents in groups]
    rows = (0, -model.reach), (0, model.reach)
    reads = [*poses, Extent(model.pyramid.planes.index(Plane()), *rows, 0, (0, 0))]
    pose_lag, for_poses = _timing(model, 1, reads)
    lags = tuple(own for own, _ in timings)
    in_cell = [e._replace(high=(0, e.high[1] + cell - 1)) for e in reads]
    cell_lag, for_cells = _timing(model, 1, in_cell, max(lags) + travel + 2 * cell - 1)
    pitch = max(for_poses, for_cells, *(alive for _, alive in timings))
    return _Timing(pitch, lags, pose_lag, cell_lag, 2 + (cell_lag - min(lags) + travel) // cell)


class _Reader:
    def __init__(self, model: Model) -> None:
        self.window, planes = model.window, model.pyramid.planes
        cells = np.array(self.window.cells, np.int64)
        self.planes = cells[:, 0]
        ups = np.array([plane.octave for plane in planes])[cells[:, :1]]
        bilinear = np.array([plane.bilinear for plane in planes])[cells[:, :1]]
        exact = geometry.exact_offsets(self.window)
        below = (exact + (1 << (geometry.MATRIX_BITS - 5))) >> geometry.MATRIX_BITS
        self.low = np.where(
            bilinear, below, geometry.cell_offsets(model.pyramid, self.window) << ups
        )
        self.high = self.low + (bilinear << ups)
        self.reach = cache(self._reach)

    def extents(self, visits: Iterable[Visit], anchor_size: int) -> Iterator[Extent]:
        window = self.window
        least, own = geometry.inset(window, 0), geometry.inset(window, anchor_size)
        for visit in visits:
            travel = window.travel if visit[0].moved else 0
            margin = (max(least[0], own[0] - travel), max(least[1], own[1] - travel))
            for plane, low, high in self.reach(visit):
                yield Extent(plane, low, high, travel, margin)

    def _reach(self, visit: Visit) -> list[tuple[int, tuple[int, int], tuple[int, int]]]:
        bounds, reads = visit
        cells = np.array(sorted(reads.cells), np.int64)
        found = []
        for plane in np.unique(self.planes[cells]).tolist():
            read = np.ix_(bounds.placements(self.window), cells[self.planes[cells] == plane])
            low, high = self.low[read].min(axis=(0, 1)), self.high[read].max(axis=(0, 1))
            found.append((plane, tuple(low.tolist()), tuple(high.tolist())))
        for plane, *halves in reads.boxes:
            x, y = (geometry.half_pixels(self.window.sizes[bounds.sizes[1]], h) for h in halves)
            found.append((plane, (-x, -y), (x, y)))
        return found


def _pads(plane: Plane, extent: Extent) -> tuple[int, int, int, int]:
    """Left, right, top and bottom. The far edge may fall anywhere in a pixel of a higher plane."""
    left, top = (-((extent.margin[i] + extent.low[i]) >> plane.octave) for i in (0, 1))
    right, bottom = (-((extent.margin[i] - extent.high[i]) >> plane.octave) for i in (0, 1))
    return left, right, top, bottom


def _newest(model: Model, plane: Plane, clock: int) -> int:
    """The newest row of a plane's pixels when its window's octave has come to row `clock`."""
    for _ in range(plane.octave):
        clock = (clock - model.pyramid.passes) >> 1
    return clock - plane.blurs


def _timing(model: Model, step: int, extents: list[Extent], lag: int = 0) -> tuple[int, int]:
    """The least lag from `lag` on at which all reads have arrived, and the rows then alive."""
    needs = set()  # of a plane's pixels, for an anchor row: the oldest row and the newest
    for extent in extents:
        plane = model.pyramid.planes[extent.plane]
        ahead = plane.kind != "pixels"  # row y of an integral is stored with row y - 1 of pixels
        for y in range(0, 4 * step, step):  # the pattern repeats, since no plane is over 2 up
            oldest = (y - extent.travel + extent.low[1]) >> plane.octave
            newest = (y + extent.travel + extent.high[1]) >> plane.octave
            # The padding above arrives with row 0, so wait for that at least.
            needs.add((plane, y, oldest - ahead, max(newest - ahead, y >> plane.octave)))
    while any(_newest(model, plane, y + lag) < newest for plane, y, _, newest in needs):
        lag += 1
    alive = [_newest(model, plane, y + lag) - oldest + 1 for plane, y, oldest, _ in needs]
    return lag, max([2, *alive])  # an integral's row is made from the one before
