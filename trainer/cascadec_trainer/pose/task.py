"""What both methods learn from, and how they keep their unfinished work."""

from dataclasses import dataclass
from typing import TypeVar

from cascadec_trainer.learning.learner import FeatureSpace
from cascadec_trainer.parallel.progress import Progress
from cascadec_trainer.pose.examples import Examples, Prepare
from cascadec_trainer.training.checkpoint import Checkpoint

T = TypeVar("T")


@dataclass(frozen=True)
class PoseTask:
    space: FeatureSpace
    prepare: Prepare
    examples: Examples  # as `prepare` leaves them
    seed: int
    checkpoint: Checkpoint
    progress: Progress

    def resume(self, kind: type[T]) -> list[T]:
        """The parts that an earlier run finished."""
        saved = self.checkpoint.load(self.checkpoint.name_for("pose"), list[kind])  # type: ignore[valid-type]
        return saved[0] if saved else []

    def keep(self, parts: list[T]) -> None:
        self.checkpoint.save(self.checkpoint.name_for("pose"), parts)
