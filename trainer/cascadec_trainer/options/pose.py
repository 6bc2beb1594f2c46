"""The options of pose training. Those left as None are chosen from the data."""

from typing import Annotated, Literal

from msgspec import Meta, field

from cascadec_core.model.validation import MAX_POSE_CELLS
from cascadec_trainer.options.augmentation import Augmentation
from cascadec_trainer.options.fields import (
    Count,
    Depth,
    Options,
    Rate,
    Share,
    Span,
    Table,
    about,
    table_of,
)
from cascadec_trainer.options.recipe import Seed

Few = Annotated[int, Meta(ge=1, le=256)]

_PLAIN_AUGMENTATION = ", ".join(
    f"`{key}` {getattr(Augmentation(), key):g}"
    for key in ("stretch", "shear", "faint", "blurred", "cut", "lighting")
)


class ArrayOptions(Options, frozen=True):
    grid: Annotated[
        tuple[Few, Few],
        about(
            "How many cells the grid of poses has across yaw and across pitch. It must have 2 to "
            f"{MAX_POSE_CELLS} in all. The flag is written `--grid 8x6`, and also selects the "
            "method `array`.",
            change="Match it to the labels if they lie on a grid. Every cell adds a cascade, and "
            "so time and flash.",
        ),
    ] = (8, 6)
    nodes: Annotated[
        Few,
        about(
            "How many nodes each cell's cascade has.",
            change="Raise it to measure a cell's response more finely. Lower it to save time and "
            "flash.",
        ),
    ] = 16
    trees: Annotated[
        Few,
        about(
            "How many decision trees each node has.",
            change="Raise it for stronger nodes, at a cost in time and flash.",
        ),
    ] = 2
    depth: Annotated[
        Depth,
        about(
            "The depth of each decision tree.",
            change="Raise it if every cell has many examples. Each further level doubles the "
            "flash.",
        ),
    ] = 4
    tries: Annotated[
        Count,
        about(
            "How many candidate features a tree chooses its tests from. Early trees get more, as "
            "with `boosting.tries`.",
            change="Raise it for better trees at the same cost on the device. Training takes "
            "longer.",
        ),
    ] = 24
    shrinkage: Annotated[
        Rate,
        about(
            "The learning rate: each tree's outputs are multiplied by it.",
            change="Lower it if you give the cascades many more trees.",
        ),
    ] = 0.4
    recall: Annotated[
        Rate,
        about(
            "The share of a cell's own positives that pass its whole cascade. Every node rejects "
            "the same share of those that reach it, so the depth that a window reaches falls "
            "smoothly with its distance from the cell's pose.",
            change="Lower it for cascades that respond to a narrower range of poses, and raise "
            "it for a wider one.",
        ),
    ] = 0.3

    def __post_init__(self) -> None:
        if not 2 <= self.grid[0] * self.grid[1] <= MAX_POSE_CELLS:
            raise ValueError(f"the grid must have 2 to {MAX_POSE_CELLS} cells")


class TreeOptions(Options, frozen=True):
    count: Annotated[
        int,
        Meta(ge=1, le=4096),
        about(
            "How many regression trees there are. Every estimate evaluates all of them.",
            change="Raise it for accuracy. Time and flash grow in proportion.",
        ),
    ] = 160
    depth: Annotated[
        Depth | None,
        about(
            "The depth of each tree. With three angles, a tree of depth d takes about 6 · 2^d "
            "bytes.",
            change="Raise it if you have many boxes, and lower it to save flash.",
            default="5, or 7 from 10,000 boxes",
        ),
    ] = None
    tries: Annotated[
        Count,
        about(
            "How many candidate features a tree chooses its tests from.",
            change="Raise it for better trees at the same cost on the device. Training takes "
            "longer.",
        ),
    ] = 128
    drawn: Annotated[
        Count,
        about(
            "How many samples are drawn to choose a tree's tests on.",
            change="Raise it for deep trees. Training takes longer.",
        ),
    ] = 30_000
    shrinkage: Annotated[
        Rate,
        about(
            "The learning rate: each tree's outputs are multiplied by it.",
            change="Raise it when you have few trees, and lower it when you have many.",
        ),
    ] = 0.25
    refits: Annotated[
        int,
        Meta(ge=0, le=100),
        about(
            "How many passes of backfitting follow boosting. Each pass fits every tree's leaves "
            "again, given all the other trees.",
            change="Raise it to get more from few trees. It costs nothing on the device.",
        ),
    ] = 3
    roll: Annotated[
        bool,
        about(
            "Whether roll is estimated too, if the data has it.",
            change="Turn it off to save flash if you need only yaw and pitch.",
        ),
    ] = True


class PoseRecipe(Options, frozen=True):
    method: Annotated[
        Literal["trees", "array"],
        about(
            "The [kind of estimator](pose.md#methods). `trees` is gradient-boosted regression "
            "trees. `array` is a grid of cascades, one for each range of yaw and pitch.",
            change="Keep `trees`, the only one that gives roll, unless you want the thesis's "
            "method.",
        ),
    ] = "trees"
    labels: Annotated[
        tuple[str, ...],
        about(
            "The classes whose boxes are learned from.",
            change="Set it if the data also has other kinds of object.",
            default="every class in the data",
        ),
    ] = ()
    seed: Seed = 0

    samples: Annotated[
        Annotated[int, Meta(ge=256, le=10_000_000)] | None,
        about(
            "How many augmented copies of the objects are learned from. With a detector, each "
            "copy gives up to 3 windows.",
            change="Raise it for deep trees. Lower it to train faster or in less memory.",
            default="20 for each box, but from 20,000 to 200,000",
        ),
    ] = None
    balance: Annotated[
        Share,
        about(
            "How far sampling evens out the poses. At 0, objects are drawn as the data has them. "
            "At 1, every 15° band of yaw or pitch is drawn equally often.",
            change="Raise it if the errors are large at poses that are rare in the data.",
        ),
    ] = 0.3
    mirror: Annotated[
        bool,
        about(
            "Whether mirror images are learned from too, with their yaw and roll negated.",
            change="Turn it off, together with `both_ways`, for an object that is not symmetric.",
        ),
    ] = True
    augmentation: Annotated[
        Table,
        table_of(Augmentation),
        about(
            "The random changes to each copy. `close_ups` has no effect, since pose mines no "
            "negatives.",
            change="Change these keys if the camera will see more variety than the photos show.",
            default="`roll` is 12, or 3 if no box has a roll. The others are "
            f"{_PLAIN_AUGMENTATION}",
        ),
    ] = field(default_factory=dict)
    jitter: Annotated[
        float,
        Meta(ge=0, le=4),
        about(
            "How far a copy may be shifted and scaled away from its window. At 1, that is up to "
            "half the scan's stride, and half the gap between two of its sizes.",
            change="Raise it if the boxes at run time fit the object loosely, and lower it if "
            "they fit closely.",
        ),
    ] = 1.5
    missed: Annotated[
        Share,
        about(
            "With a detector, the share of the copies that it misses which are learned from "
            "anyway. Each gives the window that got furthest through the cascade.",
            change="Raise it if the detector accepts few of the objects, or few at some poses.",
        ),
    ] = 0.5

    region: Annotated[
        tuple[Span, Span] | None,
        about(
            "The area that features may read, centred on the box, in widths and heights of the "
            "box. Where pose shares a detector's sample points, this can only narrow the "
            "detector's area.",
            change="Raise it if the boxes leave out the object's outline, which tells much of "
            "its pose.",
            default="the detector's, where pose shares its sample points. Otherwise it is `[1.4, "
            "1.4]`, or `[1, 1]` for tight crops",
        ),
    ] = None
    apart: Annotated[
        Rate,
        about(
            "The greatest distance between a feature's two pixels, as a share of the box's size. "
            "On the coarser octave it is 1.5 times this.",
            change="Raise it to let features compare parts of the object that lie further apart.",
        ),
    ] = 0.3
    move: Annotated[
        int,
        Meta(ge=0, le=256),
        about(
            "How many trees of box regression re-centre the window before its pose is estimated.",
            change="Set it to 0 if the detector's own moves have centred the window already.",
        ),
    ] = 8
    both_ways: Annotated[
        bool,
        about(
            "Whether each estimate is averaged with one on the mirrored window. It needs `mirror`.",
            change="Turn it off to halve the trees that an estimate evaluates, or for an object "
            "that is not symmetric.",
        ),
    ] = True
    voters: Annotated[
        Annotated[int, Meta(ge=1, le=64)] | None,
        about(
            "With a detector, how many of an object's best hits are combined into its box and "
            "its pose. It replaces the detector's `grouping.voters`.",
            change="Raise it for steadier angles. Each voter costs one estimate.",
            default="the detector's",
        ),
    ] = None

    array: Annotated[
        ArrayOptions,
        about(
            "The grid of cascades that the method `array` trains.",
            change="Change these keys only with that method.",
        ),
    ] = ArrayOptions()
    trees: Annotated[
        TreeOptions,
        about(
            "The regression trees that the method `trees` trains.",
            change="Change these keys to trade accuracy against flash and time.",
        ),
    ] = TreeOptions()

    def __post_init__(self) -> None:
        if self.both_ways and not self.mirror:
            raise ValueError("both_ways needs mirror; set both to false")
