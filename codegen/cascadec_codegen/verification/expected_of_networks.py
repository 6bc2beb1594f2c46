"""The pictures, activations, cells and hits that a model of networks should trace."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from cascadec_codegen.verification.expected import Exit, Expected, digest
from cascadec_codegen.verification.probe import BandDigest, BandKey, Job
from cascadec_core.networks.reference import NetworkReference

_FIELDS = 12
_CELL = ("hit", "place", "move in x", "move in y", "stretch in x", "stretch in y", "score")
_HIT = ("hit", "place", "x", "y", "width", "height", "score", "label", "passes", "first score")


class ExpectedOfNetworks(Expected):
    naming = 2

    def __init__(self, reference: NetworkReference, job: Job) -> None:
        super().__init__(reference, job)
        frame, search = reference.frame(self.region), job.search
        self._rows: dict[BandKey, NDArray[np.integer]] = {}
        for level, picture in enumerate(frame.pictures):
            lines = picture.reshape(*picture.shape[:2], -1, 2).swapaxes(1, 2)
            self._rows[level, 0, 0] = lines.reshape(-1, 2 * picture.shape[1])
        parts = []
        for octave in reference.model.octaves(*frame[1:], search.min_size, search.max_size):
            *hidden, cells = (
                each[0] for each in reference.root_activations(frame.pictures[octave])
            )
            for number, values in enumerate(hidden, 1):
                self._rows[octave, number, 0] = values.reshape(len(values), -1)
            y, x = np.indices(cells.shape[:2]).reshape(2, -1)
            parts.append([0 * x, octave << 28 | y << 14 | x, cells.reshape(len(x), -1)])
        hits = reference.judge(frame, reference.proposals(frame, search)[0]).proposals
        names = ("place", "extent", "score", "label", "passes", "first_score")
        parts.append([np.ones(len(hits), np.int64), *(hits[name] for name in names)])
        tables = (np.column_stack(part).astype(np.int32).astype(np.int64) for part in parts)
        self._exits = np.vstack([np.pad(t, ((0, 0), (0, _FIELDS - t.shape[1]))) for t in tables])
        self.exit_digest, self.exit_count = digest(self._exits.T), len(self._exits)
        self.detections, self.crowded = reference.find(self.image, search)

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
