"""What a model is made of. Every number is an integer, and `reference` gives each its meaning.

Lengths inside a window are in sixteenths of a window unit, from the window's centre. A size says
how many pixels of an octave one unit covers, in 64ths.
"""

from typing import Literal

from msgspec import Struct

SUBUNITS = 16
UNIT_SIZE = 64
PLAIN_NORM = 256
AXES = ("yaw", "pitch", "roll")
MIRRORED_SIGNS = (-1, 1, -1)  # of the axes
PER_DEGREE = 100  # angles are in hundredths

Cell = tuple[int, int, int]
"""A place that features read: plane, x, y."""

Feature = tuple[tuple[int, int], ...]
"""Taps, each a cell's index and its weight."""


class Part(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Plane(Part, frozen=True):
    """One image that a window reads, named relative to the window's own octave."""

    octave: int = 0
    blurs: int = 0  # passes of [1 2 1] x [1 2 1] over the octave's base
    kind: Literal["pixels", "sums", "squares"] = "pixels"  # the last two are integral images
    bilinear: bool = False  # reads interpolate, and are 256 times the plane's values


class Pyramid(Part, frozen=True):
    planes: tuple[Plane, ...]
    prefilter: int = 0  # passes from the frame to the first octave's base
    passes: int = 1  # passes over a base before every second pixel becomes the next base


class Window(Part, frozen=True):
    """The detector's view of an object, and every way in which it can be laid on an octave."""

    width: int  # of the reported box, in subunits
    height: int
    sizes: tuple[int, ...]  # rising
    cells: tuple[Cell, ...]
    rolls: tuple[int, ...] = (0,)  # degrees clockwise, rising, with 0 among them
    travel: int = 0  # pixels that moves may take a window from its anchor, on each axis
    overhang: int = 0  # 256ths of the box's side that may lie beyond an edge of the frame


class Sweep(Part, frozen=True):
    """A grid of anchors at one size, on the multiples of `step` in a range of octaves."""

    size: int  # index into Window.sizes
    step: int
    first_octave: int = 0
    last_octave: int = 15


class Tree(Part, frozen=True, array_like=True):
    """A complete decision tree in heap order.

    Test i leads to 2i + 2 if 256 * feature >= threshold * norm, and else to 2i + 1. Each leaf has
    one value for each of the tree's outputs.
    """

    features: tuple[Feature, ...]
    thresholds: tuple[int, ...]
    leaves: tuple[int, ...]

    @property
    def depth(self) -> int:
        return len(self.features).bit_length()

    @property
    def outputs(self) -> int:
        return len(self.leaves) >> self.depth


class Node(Part, frozen=True, tag="node"):
    """Adds its trees to the score, and rejects the window if the score is below `threshold`."""

    trees: tuple[Tree, ...]
    threshold: int
    fresh: bool = False  # the score starts again from 0


class Move(Part, frozen=True, tag="move"):
    """Shifts the window by what its trees regress.

    Their sums, rounded down by `shift` bits, are x and y in subunits, then 32nds of a step in
    Window.sizes and, if there is a fourth output, in Window.rolls.
    """

    trees: tuple[Tree, ...]
    shift: int


class Contrast(Part, frozen=True, tag="contrast"):
    """Sets the norm to floor + gain / 256 * the cells' summed distance from their mean."""

    cells: tuple[int, ...]  # a power of two of them
    gain: int
    floor: int


class Variance(Part, frozen=True, tag="variance"):
    """Sets the norm from the window's area and the standard deviation of its central box."""

    sums: int  # plane
    squares: int | None  # plane; without it the deviation is taken to be 32 grey levels
    half_width: int
    half_height: int
    least: int = 0  # rejects a flatter window; in 16ths of a grey level


class Steer(Part, frozen=True, tag="steer"):
    """Normalises scale, then orientation. Of equal responses the first wins."""

    sizes: tuple[tuple[Feature, int], ...]  # the greatest magnitude names a step in Window.sizes
    rolls: tuple[tuple[Feature, int], ...]  # the greatest value names a step in Window.rolls


Step = Node | Move | Contrast | Variance | Steer
Chain = tuple[Step, ...]


class Branch(Part, frozen=True):
    """A chain's place in the cascade tree. Twins name the same chain.

    A branch takes the window as its parent left it. One with no children is a leaf, whose id is
    its index, and which reports the windows that it accepts.
    """

    chain: int
    parent: int = -1  # an earlier branch, or -1 for a root
    mirror: bool = False  # flips the window left to right
    turn: int = 0  # steps in Window.rolls
    label: int = 0  # index into Model.labels
    view: int = 0  # index into Model.views
    bias: int = 0  # added to a leaf's score, to make leaves comparable


class Grouping(Part, frozen=True):
    """How hits become boxes."""

    spread: int = 112  # hits are near if their centres are within this many 256ths of the larger
    support: int = 0  # 256ths of the other members' positive scores that a group gains
    voters: int = 8  # a hit with this many better ones near has no say in box or pose
    median: bool = False  # the box is the voters' median, and the score is the members' count
    least_members: int = 1


class PoseCell(Part, frozen=True):
    yaw: int  # hundredths of a degree, as all angles of pose
    pitch: int
    nodes: tuple[Node, ...]


class PoseArray(Part, frozen=True, tag="array"):
    """The cells' poses, weighted by the fractional depth that the window reaches in each."""

    cells: tuple[PoseCell, ...]


class PoseTrees(Part, frozen=True, tag="trees"):
    """Regression trees, whose outputs are yaw, pitch and perhaps roll."""

    trees: tuple[Tree, ...]


class Pose(Part, frozen=True):
    """Each angle is offset + gain / 256 * the estimator's output."""

    prepare: tuple[Move | Contrast | Variance, ...]
    estimator: PoseArray | PoseTrees
    gains: tuple[int, ...]
    offsets: tuple[int, ...]
    both_ways: bool = False  # also estimate on the mirrored window, and take the mean

    @property
    def axes(self) -> tuple[str, ...]:
        return AXES[: len(self.gains)]

    @property
    def method(self) -> str:
        if isinstance(self.estimator, PoseArray):
            return f"an array of {len(self.estimator.cells)} cascades"
        return f"{len(self.estimator.trees)} regression trees"


class Model(Part, frozen=True):
    pyramid: Pyramid
    window: Window
    sweeps: tuple[Sweep, ...] = ()
    chains: tuple[Chain, ...] = ()
    branches: tuple[Branch, ...] = ()
    grouping: Grouping = Grouping()
    threshold: int = 0  # the least score of a reported box, by default
    labels: tuple[str, ...] = ("object",)
    views: tuple[str, ...] = ("any",)
    pose: Pose | None = None
    notes: tuple[str, ...] = ()  # what training has to say: data, and why it stopped
    learned_from: bytes = b""  # the fingerprints of the photos, end to end

    @property
    def leaves(self) -> tuple[int, ...]:
        parents = {branch.parent for branch in self.branches}
        return tuple(i for i in range(len(self.branches)) if i not in parents)

    def path(self, branch: int) -> tuple[int, ...]:
        """The branches from a root down to `branch`."""
        path: tuple[int, ...] = ()
        while branch >= 0:
            path, branch = (branch, *path), self.branches[branch].parent
        return path

    def steps_above(self, branch: int) -> Chain:
        """What a window has been through when it enters `branch`."""
        above = (self.chains[self.branches[i].chain] for i in self.path(branch)[:-1])
        return tuple(step for chain in above for step in chain)
