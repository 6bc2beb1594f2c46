"""A whole model: its cascade tree, how its hits are grouped, and its pose."""

from cascadec_core.model.window import Part, Pyramid, Sweep, Window
from cascadec_core.networks.patch_network import MAX_PROPOSALS, PatchNetwork
from cascadec_core.steps import Chain, Contrast, Move, Node, Tree, Variance

AXES = ("yaw", "pitch", "roll")
MIRRORED_SIGNS = (-1, 1, -1)  # of the axes
LEAST_BOXES = 16  # that a hybrid has room for
PER_DEGREE = 100  # angles are in hundredths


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
    """A cascade of trees."""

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
    def axes(self) -> tuple[str, ...]:
        """The angles that it estimates."""
        return self.pose.axes if self.pose else ()

    @property
    def landmarks(self) -> tuple[str, ...]:
        return ()

    @property
    def colour(self) -> bool:
        return False

    @property
    def finds_objects(self) -> bool:
        """If not, it only estimates pose."""
        return bool(self.branches)

    @property
    def first_octave(self) -> int:
        """The lowest that has windows. Trees of pose take a supplied box in any."""
        return 0 if self.pose else min(sweep.first_octave for sweep in self.sweeps)

    @property
    def leaves(self) -> tuple[int, ...]:
        parents = {branch.parent for branch in self.branches}
        return tuple(i for i in range(len(self.branches)) if i not in parents)

    @property
    def steps(self) -> Chain:
        """Those of every chain, and those that prepare a window for pose."""
        chains = (*self.chains, self.pose.prepare if self.pose else ())
        return tuple(step for chain in chains for step in chain)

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


class Proposing(Part, frozen=True):
    """How a hybrid's hits become proposals. Each octave is divided into square cells.

    A cell's best hit is proposed unless a neighbouring cell's is better, near it and of like size.
    Its strength is its score plus `Grouping.support` of the other positive scores in such cells.
    """

    cell: int  # pixels of the octave
    least: int  # strength
    gain: int  # 256ths of its strength that a proposal gains as score...
    most: int  # ...up to this much


class Screen(Part, frozen=True):
    """A small network that reads every proposal, drops most, and aims the last node at the rest.

    Its outputs adjust the box. Then come a score, which is added to the proposal's, and a roll.
    """

    network: PatchNetwork
    least: int  # score, of a proposal that goes on to the last node
    share: int  # 256ths of that score that its box gains


class Hybrid(Model, frozen=True, kw_only=True):
    """A cascade of trees that ends in two networks, which read the window's own octave.

    A box's score is the sum of the screen's share and the last node's. One below 0 is dropped. If
    the model has `pose`, that gives the angles in place of the last node.
    """

    proposing: Proposing
    screen: Screen
    last_node: PatchNetwork
    reach: int  # the most rows from a window's centre that a patch reads; the last ones repeat
    overlap: int  # 256ths; a box suppresses the worse ones that it overlaps by this much
    pixels_a_box: int  # so many of a frame add room for one more box, before suppression
    angles: int = 0  # how many of yaw, pitch and roll the network estimates
    landmarks: tuple[str, ...] = ()

    @property
    def axes(self) -> tuple[str, ...]:
        return self.pose.axes if self.pose else AXES[: self.angles]

    def capacity(self, width: int, height: int) -> int:
        """The best so many of the boxes that the network accepts are kept."""
        return min(LEAST_BOXES + width * height // self.pixels_a_box, MAX_PROPOSALS)
