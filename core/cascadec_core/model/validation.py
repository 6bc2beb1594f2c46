"""What makes a model valid: every index in range, and no sum able to overflow 32 bits.

The reference and the generated C rely on all of it, and check none of it again.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from cascadec_core.model import fingerprints
from cascadec_core.model.geometry import MAX_OCTAVES, box_sides
from cascadec_core.model.parts import Hybrid, Model, Pose, PoseArray
from cascadec_core.model.window import Plane
from cascadec_core.networks.patch_network import (
    LUMAS,
    MAX_SCORE,
    SCREEN_OUTPUTS,
    check_last_node,
    check_patch_network,
)
from cascadec_core.steps import Node, Step, Variance
from cascadec_core.steps.checking import (
    MAX_SUM,
    MAX_THRESHOLD,
    Checker,
    check_index,
    most_pixels,
    require,
    within,
)

MAX_CELLS = 8192
MAX_BRANCHES = 256
MAX_NESTING = 32
MAX_STEPS = 100_000
MAX_OTHER_STEPS = 4096  # each is code of its own in the C, where a node is data
MAX_NOTES = 4096
MAX_ENTRY_POINTS = 1024  # roots times the sizes that are swept; each is a function in the C
MAX_POSE_CELLS = 512
MAX_PLACED_CELLS = 1 << 21  # cells times sizes times rolls
MAX_CELL = 64  # pixels on a side, of the cells in which a hybrid's hits compete
MAX_REACH = 256  # pixels from a window's centre, in its octave
MAX_ANGLE = 18000


def validate(model: Model) -> None:
    """Raises CascadecError, naming the first thing that is wrong."""
    _check_counts(model)
    _check_pyramid(model)
    _check_window(model)
    for sweep in model.sweeps:
        check_index("a sweep's size", sweep.size, model.window.sizes)
        within("a sweep's step", sweep.step, 1, 255)
        within("a sweep's first octave", sweep.first_octave, 0, MAX_OCTAVES - 1)
        within("a sweep's last octave", sweep.last_octave, sweep.first_octave, MAX_OCTAVES - 1)
    checker = Checker(model.pyramid, model.window)
    _check_branches(model, [_check_chain(chain, checker) for chain in model.chains])
    within("the grouping's spread", model.grouping.spread, 1, 256)
    within("the grouping's support", model.grouping.support, 0, 256)
    within("the grouping's voters", model.grouping.voters, 1, 64)
    within("the grouping's least members", model.grouping.least_members, 1, 4096)
    check_description(model.threshold, model.labels, model.notes, model.learned_from)
    _check_names(model.views)
    if model.pose:
        _check_pose(model.pose, checker)
    if isinstance(model, Hybrid):
        _check_hybrid(model)


def check_description(
    threshold: int, labels: Sequence[str], notes: Sequence[str], learned_from: bytes
) -> None:
    """The parts that every kind of model has."""
    within("the default threshold", threshold, -MAX_THRESHOLD, MAX_THRESHOLD)
    _check_names(labels)
    within("the number of notes", len(notes), 0, MAX_NOTES)
    require(len(learned_from) % fingerprints.BYTES == 0, "a fingerprint is cut short")


def _check_names(names: Sequence[str]) -> None:
    within("the number of labels or views", len(names), 1, MAX_BRANCHES)
    within("the length of a label or view", max(map(len, names)), 0, 256)


def _rising(what: str, values: Sequence[int], least: int, most: int) -> None:
    within(f"the number of {what}", len(values), 1, 64)
    require(all(a < b for a, b in pairwise(values)), f"the {what} do not rise")
    for value in values:
        within(f"one of the {what}", value, least, most)


def _check_counts(model: Model) -> None:
    """First, so that a file which is past a limit is refused at once."""
    within("the number of chains", len(model.chains), 0, MAX_BRANCHES)
    within("the number of branches", len(model.branches), 0, MAX_BRANCHES)
    within("the number of sweeps", len(model.sweeps), 0, 64)
    roots = sum(branch.parent < 0 for branch in model.branches)
    within("roots times sizes", roots * len({s.size for s in model.sweeps}), 0, MAX_ENTRY_POINTS)
    within("the number of steps", len(model.steps), 0, MAX_STEPS)
    others = sum(not isinstance(step, Node) for step in model.steps)
    within("the number of steps that are not nodes", others, 0, MAX_OTHER_STEPS)


def _check_pyramid(model: Model) -> None:
    pyramid = model.pyramid
    within("the prefilter", pyramid.prefilter, 0, 8)
    within("the passes an octave", pyramid.passes, 1, 8)
    within("the number of planes", len(pyramid.planes), 1, 8)
    for plane in pyramid.planes:
        within("a plane's octave", plane.octave, 0, 2 if plane.kind == "pixels" else 0)
        within("a plane's blurs", plane.blurs, 0, pyramid.passes)
        require(
            plane.kind == "pixels" or model.window.rolls == (0,),
            "a window on an integral image cannot roll",
        )


def _check_window(model: Model) -> None:
    window = model.window
    _rising("sizes", window.sizes, 8, 1024)
    _rising("rolls", window.rolls, -180, 180)
    require(0 in window.rolls, "the rolls lack 0")
    within("the travel", window.travel, 0, 32)
    within("the overhang", window.overhang, 0, 96)
    for side in (*box_sides(window, 0), *box_sides(window, -1)):
        within("a side of the box, in pixels,", side >> 4, 4, 2 * MAX_REACH)
    within("the number of cells", len(window.cells), 1, MAX_CELLS)
    placed = len(window.cells) * len(window.sizes) * len(window.rolls)
    within("cells times sizes times rolls", placed, 1, MAX_PLACED_CELLS)
    for plane, x, y in window.cells:
        check_index("a cell's plane", plane, model.pyramid.planes)
        require(model.pyramid.planes[plane].kind != "squares", "a cell lies on squares")
        within("a cell's reach", most_pixels(window, max(abs(x), abs(y))), 0, MAX_REACH)


def _check_chain(chain: Iterable[Step], checker: Checker) -> int:
    """Returns the most that the chain can change a score by."""
    most = sum(step.check(checker) for step in chain)
    within("the greatest score", most, 0, MAX_SUM)
    return most


def _check_branches(model: Model, chain_sums: list[int]) -> None:
    require(bool(model.branches or model.pose), "it has neither a detector nor pose")
    require(bool(model.branches) == bool(model.sweeps), "sweeps and branches go together")
    for index, branch in enumerate(model.branches):
        check_index("a branch's chain", branch.chain, model.chains)
        within("a branch's parent", branch.parent, -1, index - 1)
        within("a branch's turn", branch.turn, -64, 64)
        check_index("a branch's label", branch.label, model.labels)
        check_index("a branch's view", branch.view, model.views)
        path = model.path(index)
        within("the nesting of branches", len(path), 1, MAX_NESTING)
        most = abs(branch.bias) + sum(chain_sums[model.branches[i].chain] for i in path)
        within("the greatest score", most, 0, MAX_SUM)


def _check_pose(pose: Pose, checker: Checker) -> None:
    _check_chain(pose.prepare, checker)
    require(
        not any(isinstance(step, Variance) and step.least for step in pose.prepare),
        "pose cannot reject a flat window",
    )
    angles = len(pose.gains)
    require(angles == len(pose.offsets), "the pose's gains and offsets differ in number")
    if isinstance(pose.estimator, PoseArray):
        within("the number of angles", angles, 2, 2)
        within("the number of pose cells", len(pose.estimator.cells), 1, MAX_POSE_CELLS)
        for cell in pose.estimator.cells:
            within("a pose cell's angle", max(abs(cell.yaw), abs(cell.pitch)), 0, 12000)
            within("a pose cell's depth", len(cell.nodes), 1, 256)
            _check_chain(cell.nodes, checker)
        most = MAX_ANGLE
    else:
        within("the number of angles", angles, 2, 3)
        most = checker.check_trees(pose.estimator.trees, angles)
    for gain, offset in zip(pose.gains, pose.offsets, strict=True):
        within("a pose gain times its input", abs(gain) * max(most, 1), 0, (1 << 31) - 1)
        within("a pose offset", offset, -MAX_ANGLE, MAX_ANGLE)


def _check_hybrid(model: Hybrid) -> None:
    require(bool(model.branches), "a last node has no trees to propose to it")
    require(Plane() in model.pyramid.planes, "the pyramid lacks the plane that patches come from")
    check_last_node(
        model.last_node,
        LUMAS,
        len(model.labels),
        model.angles,
        model.landmarks,
    )
    check_patch_network(model.screen.network, LUMAS, SCREEN_OUTPUTS)
    within("the screen's least score", model.screen.least, -MAX_SCORE, MAX_SCORE)
    within("the screen's share", model.screen.share, 0, 256)
    within("the reach of a patch", model.reach, 1, MAX_REACH)
    rule = model.proposing
    within("the side of a cell", rule.cell, 2, MAX_CELL)
    within("the least strength", rule.least, -MAX_SCORE, MAX_SUM)
    within("the gain of a strength", rule.gain, 0, 2048)
    within("the most that a strength adds", rule.most, 0, MAX_SCORE)
    within("the overlap", model.overlap, 1, 256)
    within("the pixels for a box", model.pixels_a_box, 64, 1 << 20)
