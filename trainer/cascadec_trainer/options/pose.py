"""The options of pose training. Those left as None are chosen from the data."""

from typing import Annotated, Literal

from msgspec import Meta, field

from cascadec_core.model.validation import MAX_POSE_CELLS
from cascadec_trainer.options.recipe import (
    Augmentation,
    Count,
    Depth,
    Options,
    Rate,
    Share,
    Span,
    Table,
    table_of,
)

Few = Annotated[int, Meta(ge=1, le=256)]


class ArrayOptions(Options, frozen=True):
    grid: tuple[Few, Few] = (8, 6)  # cells across yaw and across pitch
    nodes: Few = 16  # of each cascade
    trees: Few = 2  # in a node
    depth: Depth = 4
    tries: Count = 24  # features that a tree chooses from; early trees get more
    shrinkage: Rate = 0.4
    recall: Rate = 0.3  # share of a cell's positives that pass its last node

    def __post_init__(self) -> None:
        if not 2 <= self.grid[0] * self.grid[1] <= MAX_POSE_CELLS:
            raise ValueError(f"the grid must have 2 to {MAX_POSE_CELLS} cells")


class TreeOptions(Options, frozen=True):
    count: Annotated[int, Meta(ge=1, le=4096)] = 160
    depth: Depth | None = None
    tries: Count = 128  # features that a tree chooses from
    drawn: Count = 30_000  # samples that a tree's tests are chosen on
    shrinkage: Rate = 0.25
    refits: Annotated[int, Meta(ge=0, le=100)] = 3  # passes that fit all the leaves together
    roll: bool = True  # also estimate roll, if the data has it


class PoseRecipe(Options, frozen=True):
    method: Literal["trees", "array"] = "trees"
    labels: tuple[str, ...] = ()  # the classes to learn from; all of them if empty
    seed: Annotated[int, Meta(ge=0)] = 0

    samples: Annotated[int, Meta(ge=256, le=10_000_000)] | None = None  # copies of the objects
    balance: Share = 0.3  # 1 draws every 15° of yaw or pitch equally often, 0 as the data has them
    mirror: bool = True  # learn from mirror images too, with yaw and roll negated
    augmentation: Annotated[Table, table_of(Augmentation)] = field(default_factory=dict)
    jitter: Annotated[float, Meta(ge=0, le=4)] = 1.5  # in halves of the scan's step and size gap
    missed: Share = 0.5  # of the copies that the detector misses, those learned from anyway

    region: tuple[Span, Span] | None = None  # what features see, in widths and heights of the box
    apart: Rate = 0.3  # how far apart a feature's two pixels may be, as a share of the box
    move: Annotated[int, Meta(ge=0, le=256)] = 8  # trees that re-centre the window first
    both_ways: bool = True  # estimate on the mirror image too, and take the mean
    voters: Annotated[int, Meta(ge=1, le=64)] | None = None  # replaces the detector's own number

    array: ArrayOptions = ArrayOptions()
    trees: TreeOptions = TreeOptions()

    def __post_init__(self) -> None:
        if self.both_ways and not self.mirror:
            raise ValueError("both_ways needs mirror; set both to false")
