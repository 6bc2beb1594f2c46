"""Training's options. Those left as None are chosen from the data."""

import math
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from cascadec_core.limits import MAX_SIDE
from cascadec_core.model.parts import Grouping

DEFAULT_FRAME = (320, 240)

Count = Annotated[int, Meta(ge=1, le=10_000_000)]
Index = Annotated[int, Meta(ge=0, le=100_000)]
Share = Annotated[float, Meta(ge=0, le=1)]
Rate = Annotated[float, Meta(gt=0, le=1)]
Depth = Annotated[int, Meta(ge=1, le=8)]
Size = Annotated[float, Meta(ge=12, le=16384)]
Side = Annotated[int, Meta(ge=1, le=MAX_SIDE)]
Weight = Annotated[float, Meta(gt=0, le=1000)]
Cells = Annotated[int, Meta(ge=16, le=256)]  # so that one byte names a cell
Span = Annotated[float, Meta(ge=0.3, le=2)]
T = TypeVar("T", bound=Struct)

Table = dict[str, Any]
"""Some of the keys of a table whose defaults are chosen from the data."""


def table_of(kind: type[Struct]) -> Meta:
    return Meta(extra={"table": kind})


def given_keys(table: Table | Struct) -> Table:
    """A whole struct in a table's place gives every key."""
    return msgspec.structs.asdict(table) if isinstance(table, Struct) else table


def merged(defaults: T, table: Table) -> T:
    given = msgspec.convert(msgspec.to_builtins(table), type(defaults))
    return msgspec.structs.replace(
        defaults, **{key: getattr(given, key) for key in given_keys(table)}
    )


class Options(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Scan(Options, frozen=True):
    """An object's size is the side of the square with its box's area."""

    resolution: Annotated[float, Meta(ge=12, le=48)] = 24 / 2 ** (1 / 3)  # an octave's least size
    sweeps: Annotated[int, Meta(ge=1, le=8)] = 3  # sizes scanned in each octave
    rungs: Annotated[int, Meta(ge=2, le=32)] = 6  # sizes an octave that a move chooses from
    step: Rate = 0.2  # between anchors, as a share of the size
    upper_steps: tuple[Rate, ...] = ()  # the same in higher octaves; the last holds from there on
    travel: Annotated[int, Meta(ge=0, le=32)] = 4  # pixels of an octave that moves may cover
    overhang: Annotated[float, Meta(ge=0, le=0.375)] = 0.15  # share of a box outside the frame
    rolls: tuple[int, ...] = (0,)  # degrees that a move chooses from, evenly spaced


class Augmentation(Options, frozen=True):
    roll: Annotated[float, Meta(ge=0, le=180)] = 7.0  # standard deviation, in degrees
    stretch: Share = 0.04  # standard deviation of the change of aspect
    shear: Share = 0.02  # likewise
    faint: Share = 0.15  # share of copies whose contrast is cut to between 20% and 60%
    blurred: Share = 0.1  # share of copies that are out of focus
    cut: Share = 0.05  # share of copies that an edge of the frame cuts through
    close_ups: Share = 0.25  # share of mining spent on parts and near misses of the objects
    lighting: Annotated[float, Meta(ge=0, le=4)] = 1.0  # scales changes of gamma, gain and noise


class Boosting(Options, frozen=True):
    """For the learner `boost`."""

    depths: tuple[tuple[Index, Depth], ...] | None = None  # from which node on, how deep
    tries: Count = 128  # features that a tree chooses from
    drawn: Count = 14_000  # samples that a tree's tests are chosen on
    shrinkage: Rate = 0.6
    haste: Annotated[float, Meta(ge=0, le=100)] = 0.02  # objects worth losing for a tree a window
    cull: Share | None = None  # objects that any node may lose, so that mining keeps its edge
    moves: tuple[tuple[Index, Count], ...] = (
        (16, 12),
        (60, 16),
    )  # before which node, of how many trees
    contrast: Index | None = 150  # the node from which thresholds follow the window's contrast


class Stages(Options, frozen=True):
    """For the learners `adaboost` and `direct`, whose nodes each meet two rates."""

    detection: Rate = 0.995
    false_positives: Rate = 0.5
    most_stumps: Count = 200  # in a node
    tries: Count | None = None  # features that a node chooses from; else all that fit 256 MiB


class Recipe(Options, frozen=True, rename={"merging": "lambda"}):
    labels: tuple[str, ...] = ()  # the classes to find; all of them if empty
    features: Literal["jet", "full-jet", "haar"] = "jet"
    learner: Literal["boost", "adaboost", "direct"] = "boost"
    nodes: Annotated[int, Meta(ge=1, le=10_000)] | None = None  # from the root to a leaf
    false_goal: Share = 0.0  # a leaf is done once no more than this share of windows pass
    false_hits: Annotated[float, Meta(gt=0, le=1000)] | None = None  # a photo, by default
    seed: Annotated[int, Meta(ge=0)] = 0

    views: Annotated[int, Meta(ge=1, le=32)] = 1
    merging: tuple[float, ...] = (1.0,)  # λ; the best of several is chosen
    pilot_nodes: Annotated[int, Meta(ge=1, le=256)] | None = None  # of the cascades to be merged
    balance: Share = 0.0  # 1 draws every 15° of yaw equally often, 0 as the data has them
    emphasis: dict[str, dict[str, Weight]] = {}  # CSV column: value: how often, against 1

    frame: tuple[Side, Side] = DEFAULT_FRAME  # the camera's, in which the objects must be found
    min_size: Size | None = None
    max_size: Size | None = None
    mirror: bool | None = None
    region: tuple[Span, Span] | None = None  # what features see, in widths and heights of the box
    cells: tuple[Cells, Cells] = (256, 144)  # of `jet`, on the finer and on the coarser plane
    normalise: bool | None = None  # by variance (haar: on), or scale and angle (full-jet: off)
    scan: Annotated[Table, table_of(Scan)] = {}
    augmentation: Annotated[Table, table_of(Augmentation)] = {}
    grouping: Annotated[Table, table_of(Grouping)] = {}

    held_out: Annotated[float, Meta(ge=0, le=0.5)] | None = None  # share of the images
    positives: Count | None = None  # samples at a time
    negatives: Count | None = None
    sheets: Count | None = None  # of 640x512 pixels, that one round of mining may scan
    boosting: Boosting = Boosting()
    stages: Stages = Stages()

    def __post_init__(self) -> None:
        if not self.merging or any(math.isnan(value) or value < 0 for value in self.merging):
            raise ValueError("lambda must be 0 or more")
        if self.min_size and self.max_size and self.min_size > self.max_size:
            raise ValueError("min_size is above max_size")
        if self.boosting.depths is not None and 0 not in dict(self.boosting.depths):
            raise ValueError("boosting.depths must start at node 0")
