"""What every kind of step has to say about itself."""

from abc import abstractmethod
from typing import Any, ClassVar, NamedTuple

from cascadec_core.model.window import Part, Window
from cascadec_core.steps.cells import Planes
from cascadec_core.steps.checking import Checker
from cascadec_core.steps.state import State
from cascadec_core.steps.trees import Forest, ForestBuilder, Tree

Range = tuple[int, int]  # both ends included


class Reads(NamedTuple):
    """What a step reads while the window keeps still, and how it may then change the window."""

    cells: frozenset[int] = frozenset()
    boxes: tuple[tuple[int, int, int], ...] = ()  # plane, and half sides round the window's centre
    sizes: Range = (0, 0)  # steps in Window.sizes
    rolls: Range = (0, 0)
    moves: bool = False
    norms: bool = False


class BaseStep(Part, frozen=True):
    Record: ClassVar[type]
    """A protocol with the integers that `encode` gives and `run` reads."""

    @abstractmethod
    def check(self, checker: Checker) -> int:
        """Raises CascadecError past a limit. Returns the most that it can change a score by."""

    @abstractmethod
    def reads(self) -> tuple[Reads, ...]:
        """In order. The generator keeps just the rows that these need."""

    @abstractmethod
    def encode(self, forest: ForestBuilder) -> tuple[int, ...]:
        """The fields of `Record`, in order. Its trees and features go into the forest."""

    @staticmethod
    @abstractmethod
    def run(step: Any, w: State, planes: Planes, forest: Forest) -> bool:
        """The reference, which changes the window and returns whether it passed."""

    def walked_trees(self) -> tuple[Tree, ...]:
        return ()

    def greatest_norm(self, window: Window) -> int:
        """0 unless it sets the norm."""
        return 0
