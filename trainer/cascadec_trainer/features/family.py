"""What a family of features provides."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from cascadec_core.model.window import Cell, Pyramid
from cascadec_core.steps import Contrast, Feature, Steer, Variance


@dataclass(frozen=True)
class Candidates:
    """Features as arrays. Those with fewer taps than others are padded with weights of 0."""

    cells: NDArray[np.int32]  # [feature, tap]
    weights: NDArray[np.int32]
    fixed_thresholds: NDArray[np.int32] | None = (
        None  # thresholds worth trying; None to go by the samples
    )

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, which: NDArray[np.int64] | slice) -> "Candidates":
        return Candidates(self.cells[which], self.weights[which], self.fixed_thresholds)

    def feature(self, index: int) -> Feature:
        taps = zip(self.cells[index].tolist(), self.weights[index].tolist(), strict=True)
        return tuple(tap for tap in taps if tap[1])


class Family(Protocol):
    @property
    def pyramid(self) -> Pyramid: ...

    @property
    def cells(self) -> tuple[Cell, ...]: ...

    @property
    def rolls(self) -> tuple[int, ...]:
        """The rolls that `opening` needs the window to have."""

    @property
    def opening(self) -> tuple[Variance | Steer, ...]:
        """The normalisers that come before a cascade's first node."""

    @property
    def contrast(self) -> Contrast | None:
        """A normaliser too dear for every window, but worth it for those that get far."""

    @property
    def pools(self) -> tuple[Candidates, ...]:
        """Every feature. A tree takes all its tests from one pool."""
