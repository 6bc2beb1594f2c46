"""The pictures, activations, cells and hits that a model of networks should trace."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from cascadec_codegen.verification.expected import Exit, Expected, digest
from cascadec_codegen.verification.probe import BandDigest, BandKey, Job
from cascadec_core.networks.judging import Judged
from cascadec_core.networks.proposals import Proposals
from cascadec_core.networks.reference import Frame, Image, NetworkReference

_FIELDS = 12
_CELL = ("hit", "place", "move in x", "move in y", "stretch in x", "stretch in y", "score")
_HIT = ("hit", "place", "x", "y", "width", "height", "score", "label", "passes", "first score")


class _TracedScan(NetworkReference):
    """The reference for one image. Its scan also leaves the rows and exits that the C traces."""

    def __init__(self, reference: NetworkReference) -> None:
        vars(self).update(vars(reference))
        self.rows: dict[BandKey, NDArray[np.integer]] = {}
        self.exits: list[NDArray[np.int64]] = []

    def frame(self, image: Image) -> Frame:
        frame = super().frame(image)
        for level, picture in enumerate(frame.pictures):
            lines = picture.reshape(*picture.shape[:2], -1, 2).swapaxes(1, 2)
            self.rows[level, 0, 0] = lines.reshape(-1, 2 * picture.shape[1])
        return frame

    def cells(self, frame: Frame, octave: int) -> NDArray[np.int64]:
        *hidden, cells = (each[0] for each in self.root_activations(frame.pictures[octave]))
        for number, values in enumerate(hidden, 1):
            self.rows[octave, number, 0] = values.reshape(len(values), -1)
        y, x = np.indices(cells.shape[:2]).reshape(2, -1)
        places = octave << 28 | y << 14 | x
        self.exits.append(np.column_stack([0 * x, places, cells.reshape(len(x), -1)]))
        return cells.astype(np.int64)

    def judge(self, frame: Frame, proposals: Proposals) -> Judged:
        judged = super().judge(frame, proposals)
        names = ("place", "extent", "score", "label", "passes", "first_score")
        fields = [judged.proposals[name] for name in names]
        self.exits.append(np.column_stack([np.ones(len(proposals), np.int64), *fields]))
        return judged


class ExpectedOfNetworks(Expected):
    naming = 2

    def __init__(self, reference: NetworkReference, job: Job) -> None:
        super().__init__(reference, job)
        scan = _TracedScan(reference)
        self.detections, self.crowded = scan.find(self.image, job.search)
        self._rows = scan.rows
        tables = (part.astype(np.int32).astype(np.int64) for part in scan.exits)
        self._exits = np.vstack([np.pad(t, ((0, 0), (0, _FIELDS - t.shape[1]))) for t in tables])
        self.exit_digest, self.exit_count = digest(self._exits.T), len(self._exits)

    def values_of(self, key: BandKey, band: BandDigest) -> NDArray[np.integer] | None:
        values = self._rows.get(key)
        fits = values is not None and values.shape == (band.bottom + 1 - band.top, band.columns)
        return values if fits else None

    def band_name(self, key: BandKey) -> str:
        name = f"the root's layer {key[1] - 1}" if key[1] else "the picture"
        return f"{name} at level {key[0]}"

    def exits(self) -> Iterator[NDArray[np.int64]]:
        yield self._exits

    def field_names(self, which: Exit) -> Iterable[str]:
        return _HIT if which[0] else _CELL
