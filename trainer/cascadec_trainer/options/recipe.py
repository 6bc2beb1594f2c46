"""The options of detector training. Those left as None are chosen from the data."""

import math
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from cascadec_core.limits import MAX_SIDE
from cascadec_trainer.options.augmentation import Augmentation
from cascadec_trainer.options.fields import Count, Options, Share, Span, Table, about, table_of
from cascadec_trainer.options.grouping import GroupingOptions
from cascadec_trainer.options.kinds import Kind
from cascadec_trainer.options.learners import Boosting, Stages
from cascadec_trainer.options.networks import Networks
from cascadec_trainer.options.scan import Scan

DEFAULT_FRAME = (320, 240)
ABOUT_FRAME = about(
    "The width and height of the camera's frame, in pixels. Objects are also found at the size "
    "that they have when their photo is scaled to fit this frame. The budgets and the report's "
    "costs are for a frame of this size.",
    change="Set it to the size that your camera delivers.",
    values=f'`[width, height]` or text such as `"160x120"`, with sides from 1 to {MAX_SIDE:,}',
)

Size = Annotated[float, Meta(ge=4, le=16384)]
Side = Annotated[int, Meta(ge=1, le=MAX_SIDE)]
Weight = Annotated[float, Meta(gt=0, le=1000)]
Cells = Annotated[int, Meta(ge=16, le=256)]  # so that one byte names a cell
Seed = Annotated[
    int,
    Meta(ge=0),
    about(
        "The seed of every random choice. The same data, options and seed give the same model, "
        "byte for byte.",
        change="Try another to see how much of a difference between two runs is chance.",
    ),
]
T = TypeVar("T", bound=Struct)


def given_keys(table: Table | Struct) -> Table:
    """A whole struct in a table's place gives every key."""
    return msgspec.structs.asdict(table) if isinstance(table, Struct) else table


def merged(defaults: T, table: Table) -> T:
    given = msgspec.convert(msgspec.to_builtins(table), type(defaults))
    return msgspec.structs.replace(
        defaults, **{key: getattr(given, key) for key in given_keys(table)}
    )


class Recipe(Options, frozen=True, rename={"merging": "lambda"}):
    labels: Annotated[
        tuple[str, ...],
        about(
            "The classes to find. Several classes share one model. If the data's boxes have no "
            "class, this gives them a name.",
            change="Set it if the data has classes that you do not need. Trees also need it if the "
            "classes' aspect ratios differ by more than 2 times.",
            default="every class in the data",
        ),
    ] = ()
    kind: Annotated[
        Kind | None,
        about(
            "The [kind of model](own-object.md#networks-or-trees). `networks` is a narrow network "
            "that proposes boxes, and a second that decides on each. `trees` is a cascade of "
            "decision trees alone. `hybrid` is trees that propose boxes, a small network that "
            "screens them, and a larger one that decides on the rest.",
            change="Choose `trees` for a rigid object of one shape on the smallest chips, and to "
            "use the options that are only for trees. Choose `hybrid` for such an object if you "
            "have thousands of them, or need landmarks.",
            default="`networks`. It is `trees` if the data is crops, if it has fewer than 40 "
            "objects or 20 photos of them, or if an option that is only for trees is given",
        ),
    ] = None
    grey: Annotated[
        bool,
        about(
            "Whether to leave colour out. Trees always do, and so do networks if the photos are "
            "grey.",
            change="Set it if your camera is grey, or if the object's colour will vary more than "
            "in the photos.",
        ),
    ] = False
    features: Annotated[
        Literal["jet", "full-jet", "haar"],
        about(
            "What the tests measure. `jet` is the difference of two smoothed pixels. `full-jet` "
            "is all five first and second Gaussian derivatives. `haar` is Haar-like rectangles "
            "on an integral image.",
            change="Keep `jet` for a microcontroller, since it is the cheapest. The others are "
            "the features of [the two papers](papers.md#options).",
        ),
    ] = "jet"
    learner: Annotated[
        Literal["boost", "adaboost", "direct"],
        about(
            "How nodes are learned. `boost` makes a soft cascade by Real AdaBoost, with one "
            "decision tree in each node. `adaboost` makes stages of stumps by discrete AdaBoost. "
            "`direct` makes such stages by direct feature selection, which never reweights the "
            "samples.",
            change="Keep `boost`, the only one with moves, unless you want the methods of [the "
            "two papers](papers.md#options).",
        ),
    ] = "boost"
    nodes: Annotated[
        Annotated[int, Meta(ge=1, le=10_000)] | None,
        about(
            "The most nodes (stages) that a window passes through on its way to being a hit. "
            "Training stops sooner if it meets `false_goal` or runs out of negatives.",
            change="Raise it for fewer false hits. Lower it for less flash and shorter training. "
            "It changes speed little, since few windows reach the late nodes.",
            default="300 for `boost`, or 400 from 5,000 boxes with `jet`. It is 20 for the other "
            "learners. A hybrid has a third as many",
        ),
    ] = None
    false_goal: Annotated[
        Share,
        about(
            "The target false-positive rate for each window. A cascade gets no more nodes once "
            "it passes no more than this share of the background's windows. 0 sets no target.",
            change="Set it to stop training at a known rate, and not at a number of nodes.",
        ),
    ] = 0.0
    false_hits: Annotated[
        Annotated[float, Meta(gt=0, le=1000)] | None,
        about(
            "How many false positives the model's default threshold may let through in the "
            "average held-out photo.",
            change="Set it if false alarms cost you more than misses.",
            default="0.1, or more if [a lower threshold](own-object.md#the-threshold) gains more "
            "objects than false hits",
        ),
    ] = None
    seed: Seed = 0

    views: Annotated[
        int,
        Meta(ge=1, le=32),
        about(
            "How many views each class is split into. Each view gets a branch of a cascade tree. "
            "The split is into equal ranges of yaw or, if the boxes have no yaw, into clusters "
            "of similar appearance.",
            change="Raise it if the object looks very different from different sides, or if "
            "training says that the objects are of two unlike kinds. More branches cost time and "
            "flash.",
        ),
    ] = 1
    merging: Annotated[
        tuple[float, ...],
        about(
            "λ, which says how many of their first nodes the views or classes share. It "
            "multiplies the mean depth that the samples of one view reach in the pilot cascade "
            "of another. At 0 they share no node, and at `inf` the views of a class share them "
            "all. Given several values, training makes a model for each, and keeps the cheapest "
            "whose held-out recall is near the best.",
            change="Raise it for speed, and lower it for recall. It has no effect with one view "
            "of one class.",
            values="a list of one or more numbers, each from 0 to `inf`",
        ),
    ] = (1.0,)
    pilot_nodes: Annotated[
        Annotated[int, Meta(ge=1, le=256)] | None,
        about(
            "The length of the pilot cascades. One is trained for each view, only to measure how "
            "alike the views are. With a finite `lambda`, views share at most this many nodes.",
            change="Raise it to let the tree fork later. Lower it to shorten training.",
            default="32 for `boost` and 8 for the other learners, but never more than `nodes`",
        ),
    ] = None
    balance: Annotated[
        Share,
        about(
            "How far sampling evens out yaw. At 0, objects are drawn as the data has them. At 1, "
            "every 15° band of yaw is drawn equally often.",
            change="Raise it if the data is mostly frontal and turned objects are missed. The "
            "boxes need a `yaw`.",
        ),
    ] = 0.0
    emphasis: Annotated[
        dict[str, dict[str, Weight]],
        about(
            "Sampling weights for images, by the value in a column of the dataset's CSV. "
            "`emphasis = { light = { dusk = 2 } }` draws the objects of images whose `light` is "
            "`dusk` twice as often. Other images have a weight of 1.",
            change="Use it if the model finds one group of objects less often than the rest.",
            values="a table for each column, which gives values a weight above 0 and up to 1,000",
        ),
    ] = field(default_factory=dict)

    frame: Annotated[tuple[Side, Side], ABOUT_FRAME] = DEFAULT_FRAME
    min_size: Annotated[
        Size | None,
        about(
            "The size of the smallest object to find, in pixels of the frame. Trees need 12 or "
            "more. Networks go by whole octaves, so they may find smaller objects too.",
            change="Raise it as far as your use allows, since nothing saves more: twice the size "
            "is a quarter of the places to scan, and about half the RAM. Networks spend the saving "
            "on more width, unless a budget stops them.",
            default="[chosen from the objects' sizes](own-object.md#what-is-chosen-for-you). For "
            "trees it is at least 16, or 12 if most objects are smaller than 20",
        ),
    ] = None
    max_size: Annotated[
        Size | None,
        about(
            "The size of the largest object to find, in pixels of the frame.",
            change="Set it if the object never comes close, so that larger sizes are not scanned.",
            default="no limit",
        ),
    ] = None
    mirror: Annotated[
        bool | None,
        about(
            "Whether the objects' left-right mirror images are learned too.",
            change="Set it if the choice that training prints is wrong. Turn it off for text, or "
            "to tell a left arrow from a right one.",
            default="`true` if the mirror images look like the other objects",
        ),
    ] = None
    region: Annotated[
        tuple[Span, Span] | None,
        about(
            "The area that features may read, centred on the box, in widths and heights of the "
            "box.",
            change="Raise it if the outline or the surroundings help to tell the object. Lower "
            "it if the training images end close to the box.",
            default="`[1.15, 1.15]`, or `[1, 1]` for tight crops and for `haar`",
        ),
    ] = None
    cells: Annotated[
        tuple[Cells, Cells],
        about(
            "For `jet`, how many sample points the grid over `region` has at most. The first "
            "number is for the window's own octave, and the second for the coarser octave above. "
            "A feature is the difference of two nearby points.",
            change="Lower them for smaller tables of offsets on the device, and for less memory "
            "in training.",
        ),
    ] = (256, 144)
    normalise: Annotated[
        bool | None,
        about(
            "For `haar`, whether each window is normalised by its variance. For `full-jet`, "
            "whether each window is normalised to the scale and the orientation at its centre. "
            "For `jet`, see `boosting.contrast`.",
            change="Change it only to compare with the papers. For `full-jet` it made the errors "
            "on faces about three times larger.",
            default="`true` for `haar`, and `false` for `full-jet`",
        ),
    ] = None
    scan: Annotated[
        Table,
        table_of(Scan),
        about(
            "Which windows of a frame the detector looks at.",
            change="Change these keys to trade recall against instructions and RAM.",
        ),
    ] = field(default_factory=dict)
    augmentation: Annotated[
        Table,
        table_of(Augmentation),
        about(
            "Training learns from copies of the labelled objects with random changes, which this "
            "table sets.",
            change="Change these keys if the camera will see more variety than the photos show.",
        ),
    ] = field(default_factory=dict)
    grouping: Annotated[
        Table,
        table_of(GroupingOptions),
        about(
            "Several windows usually accept one object. Grouping, a form of non-maximum "
            "suppression, merges these hits into one box.",
            change="Change these keys if objects get several boxes, or share one.",
        ),
    ] = field(default_factory=dict)

    held_out: Annotated[
        Annotated[float, Meta(ge=0, le=0.5)] | None,
        about(
            "The share of the images that is [held out](own-object.md#held-out-photos) for "
            "validation. If you set it, it is used in place of the dataset's own `val` split.",
            change="Raise it for a steadier threshold and figures. Lower it to learn from more "
            "of a small dataset.",
            default="the dataset's `val` split. Without one it is 0.15, or 0.08 from 5,000 boxes",
        ),
    ] = None
    positives: Annotated[
        Count | None,
        about(
            "How many augmented copies of the objects a cascade learns from at a time.",
            change="Raise it for a large, varied dataset. Lower it to train faster or in less "
            "memory.",
            default="40,000 for `boost`, or 150,000 from 5,000 boxes with `jet`. It is 5,000 for "
            "the other learners",
        ),
    ] = None
    negatives: Annotated[
        Count | None,
        about(
            "How many mined negatives a cascade learns from at a time. Mining tops them up once "
            "the new nodes have rejected half of them.",
            change="Raise it along with `positives`. Lower it to train faster or in less memory.",
            default="30,000 for `boost`, or 80,000 from 5,000 boxes with `jet`. It is 5,000 for "
            "the other learners",
        ),
    ] = None
    sheets: Annotated[
        Count | None,
        about(
            "The most background that one round of hard-negative mining may scan. It is counted "
            "in sheets, which are 640x512 images tiled with randomly warped backgrounds.",
            change="Raise it if you have many backgrounds and training still says that they have "
            "no false windows left. Lower it for a quick trial.",
            default="one for every 3,000 pixels of background, but from 100 to 1,000",
        ),
    ] = None
    networks: Annotated[
        Networks,
        about(
            "How large the networks are, and how they learn.",
            change="Change these keys to trade accuracy against cost and the time of training.",
        ),
    ] = Networks()
    boosting: Annotated[
        Boosting,
        about(
            "How the learner `boost` makes its nodes, which are numbered from 0.",
            change="Change these keys to tune speed and flash against recall, once the data is "
            "as good as you can make it.",
        ),
    ] = Boosting()
    stages: Annotated[
        Stages,
        about(
            "How the learners `adaboost` and `direct` make their nodes. Each node is a stage of "
            "stumps, as in a Viola-Jones cascade.",
            change="Change these keys only with one of those learners, since `boost` ignores them.",
        ),
    ] = Stages()

    def __post_init__(self) -> None:
        if not self.merging or any(math.isnan(value) or value < 0 for value in self.merging):
            raise ValueError("lambda must be 0 or more")
        if self.min_size and self.max_size and self.min_size > self.max_size:
            raise ValueError("min_size is above max_size")
        if self.boosting.depths is not None and 0 not in dict(self.boosting.depths):
            raise ValueError("boosting.depths must start at node 0")
