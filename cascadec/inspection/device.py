"""The device that a model is trained for, and what a model costs there."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cascadec_codegen import exporting
from cascadec_codegen.targets import (
    DEFAULT_BOARD,
    find_compiler,
    find_emulator,
    find_target,
    is_available,
)
from cascadec_codegen.verification import benchmarking
from cascadec_core.errors import CascadecError
from cascadec_core.model.file import AnyModel


@dataclass(frozen=True)
class Device:
    chosen: str | None  # the target that the user named
    frame: tuple[int, int]
    flash: int | None = None  # budgets: bytes, and instructions a frame
    instructions: int | None = None

    @property
    def target(self) -> str:
        """By default the board that an export is for.

        Without its tools, a report has this machine's figures for the same C. A budget may not,
        since the model would then depend on the machine.
        """
        if self.chosen is not None:
            return self.chosen
        return DEFAULT_BOARD.name if self.budgeted or is_available(DEFAULT_BOARD) else "portable"

    def check(self) -> None:
        """That the budgets can be measured on this machine."""
        machine = find_target(self.target)
        if self.instructions is not None:
            if not machine.counts_instructions:
                raise CascadecError("an instruction budget needs a --target such as cortex-m4")
            find_emulator(machine)
        if self.budgeted:
            find_compiler(machine)

    @property
    def budgeted(self) -> bool:
        return self.flash is not None or self.instructions is not None

    def bench(self, model: AnyModel, frames: list[NDArray[np.uint8]]) -> benchmarking.Bench:
        return benchmarking.bench(model, frames, self.target)

    def count(self, model: AnyModel, frames: list[NDArray[np.uint8]]) -> float:
        count = self.bench(model, frames).instructions_per_frame
        assert count is not None
        return count

    def size(self, model: AnyModel) -> int:
        made = exporting.fit(model, self.target, self.frame)
        if made.footprint is None:
            raise CascadecError(made.why_unmeasured)
        return made.footprint.flash_bytes
