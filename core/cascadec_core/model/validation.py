"""What makes a model valid: every index in range, and no sum able to overflow 32 bits.

The reference and the generated C rely on all of it, and check none of it again.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from cascadec_core.errors import CascadecError
from cascadec_core.model import fingerprints
from cascadec_core.model.geometry import MAX_OCTAVES, box_sides
from cascadec_core.model.parts import Model, Pose, PoseArray
from cascadec_core.steps import Contrast, Feature, Move, Node, Steer, Step, Tree, Variance

MAX_DEPTH = 8
MAX_TAPS = 64
MAX_CELLS = 8192
MAX_BRANCHES = 256
MAX_NESTING = 32
MAX_STEPS = 100_000
MAX_OTHER_STEPS = 4096  # each is code of its own in the C, where a node is data
MAX_NOTES = 4096
MAX_ENTRANCES = 1024  # roots times the sizes that are swept; each is a function in the C
MAX_POSE_CELLS = 512
MAX_PLACED_CELLS = 1 << 21  # cells times sizes times rolls
MAX_REACH = 256  # pixels from a window's centre, in its octave
MAX_SUM = (1 << 22) - 1  # of scores and of regressed outputs
MAX_THRESHOLD = (1 << 30) - 1
MAX_ANGLE = 18000


def validate(model: Model) -> None:
    """Raises CascadecError, naming the first thing that is wrong."""
    _check_counts(model)
    _check_pyramid(model)
    _check_window(model)
    for sweep in model.sweeps:
        _index("a sweep's size", sweep.size, model.window.sizes)
        _within("a sweep's step", sweep.step, 1, 255)
        _within("a sweep's first octave", sweep.first_octave, 0, MAX_OCTAVES - 1)
        _within("a sweep's last octave", sweep.last_octave, sweep.first_octave, MAX_OCTAVES - 1)
    steps = _Steps(model)
    _check_branches(model, [steps.check_chain(chain) for chain in model.chains])
    _within("the grouping's spread", model.grouping.spread, 1, 256)
    _within("the grouping's support", model.grouping.support, 0, 256)
    _within("the grouping's voters", model.grouping.voters, 1, 64)
    _within("the grouping's least members", model.grouping.least_members, 1, 4096)
    _within("the default threshold", model.threshold, -MAX_THRESHOLD, MAX_THRESHOLD)
    for names in (model.labels, model.views):
        _within("the number of labels or views", len(names), 1, MAX_BRANCHES)
        _within("the length of a label or view", max(map(len, names)), 0, 256)
    if model.pose:
        _check_pose(model.pose, steps)


def _require(holds: bool, complaint: str) -> None:
    if not holds:
        raise CascadecError(complaint)


def _within(what: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        raise CascadecError(f"{what} is {value}, outside {least} to {most}")


def _index(what: str, value: int, into: Sequence[object]) -> None:
    _within(what, value, 0, len(into) - 1)


def _rising(what: str, values: Sequence[int], least: int, most: int) -> None:
    _within(f"the number of {what}", len(values), 1, 64)
    _require(all(a < b for a, b in pairwise(values)), f"the {what} do not rise")
    for value in values:
        _within(f"one of the {what}", value, least, most)


def _check_counts(model: Model) -> None:
    """First, so that a file which is past a limit is refused at once."""
    _within("the number of chains", len(model.chains), 0, MAX_BRANCHES)
    _within("the number of branches", len(model.branches), 0, MAX_BRANCHES)
    _within("the number of sweeps", len(model.sweeps), 0, 64)
    _within("the number of notes", len(model.notes), 0, MAX_NOTES)
    _require(len(model.learned_from) % fingerprints.BYTES == 0, "a fingerprint is cut short")
    roots = sum(branch.parent < 0 for branch in model.branches)
    _within("roots times sizes", roots * len({s.size for s in model.sweeps}), 0, MAX_ENTRANCES)
    chains = (*model.chains, model.pose.prepare if model.pose else ())
    _within("the number of steps", sum(map(len, chains)), 0, MAX_STEPS)
    others = sum(not isinstance(step, Node) for chain in chains for step in chain)
    _within("the number of steps that are not nodes", others, 0, MAX_OTHER_STEPS)


def _check_pyramid(model: Model) -> None:
    pyramid = model.pyramid
    _within("the prefilter", pyramid.prefilter, 0, 8)
    _within("the passes an octave", pyramid.passes, 1, 8)
    _within("the number of planes", len(pyramid.planes), 1, 8)
    for plane in pyramid.planes:
        _within("a plane's octave", plane.octave, 0, 2 if plane.kind == "pixels" else 0)
        _within("a plane's blurs", plane.blurs, 0, pyramid.passes)
        _require(
            plane.kind == "pixels" or model.window.rolls == (0,),
            "a window on an integral image cannot roll",
        )


def _check_window(model: Model) -> None:
    window = model.window
    _rising("sizes", window.sizes, 8, 1024)
    _rising("rolls", window.rolls, -180, 180)
    _require(0 in window.rolls, "the rolls lack 0")
    _within("the travel", window.travel, 0, 32)
    _within("the overhang", window.overhang, 0, 96)
    for side in (*box_sides(window, 0), *box_sides(window, -1)):
        _within("a side of the box, in pixels,", side >> 4, 4, 2 * MAX_REACH)
    _within("the number of cells", len(window.cells), 1, MAX_CELLS)
    placed = len(window.cells) * len(window.sizes) * len(window.rolls)
    _within("cells times sizes times rolls", placed, 1, MAX_PLACED_CELLS)
    for plane, x, y in window.cells:
        _index("a cell's plane", plane, model.pyramid.planes)
        _require(model.pyramid.planes[plane].kind != "squares", "a cell lies on squares")
        _within("a cell's reach", _pixels(model, max(abs(x), abs(y))), 0, MAX_REACH)


def _pixels(model: Model, subunits: int) -> int:
    """No less than the most pixels that a length can cover."""
    return (abs(subunits) * model.window.sizes[-1] >> 10) + 2


def _check_branches(model: Model, chain_sums: list[int]) -> None:
    _require(bool(model.branches or model.pose), "it has neither a detector nor pose")
    _require(bool(model.branches) == bool(model.sweeps), "sweeps and branches go together")
    for index, branch in enumerate(model.branches):
        _index("a branch's chain", branch.chain, model.chains)
        _within("a branch's parent", branch.parent, -1, index - 1)
        _within("a branch's turn", branch.turn, -64, 64)
        _index("a branch's label", branch.label, model.labels)
        _index("a branch's view", branch.view, model.views)
        path = model.path(index)
        _within("the nesting of branches", len(path), 1, MAX_NESTING)
        most = abs(branch.bias) + sum(chain_sums[model.branches[i].chain] for i in path)
        _within("the greatest score", most, 0, MAX_SUM)


def _check_pose(pose: Pose, steps: "_Steps") -> None:
    steps.check_chain(pose.prepare)
    _require(
        not any(isinstance(step, Variance) and step.least for step in pose.prepare),
        "pose cannot reject a flat window",
    )
    angles = len(pose.gains)
    _require(angles == len(pose.offsets), "the pose's gains and offsets differ in number")
    if isinstance(pose.estimator, PoseArray):
        _within("the number of angles", angles, 2, 2)
        _within("the number of pose cells", len(pose.estimator.cells), 1, MAX_POSE_CELLS)
        for cell in pose.estimator.cells:
            _within("a pose cell's angle", max(abs(cell.yaw), abs(cell.pitch)), 0, 12000)
            _within("a pose cell's depth", len(cell.nodes), 1, 256)
            steps.check_chain(cell.nodes)
        most = MAX_ANGLE
    else:
        _within("the number of angles", angles, 2, 3)
        most = steps.check_trees(pose.estimator.trees, angles)
    for gain, offset in zip(pose.gains, pose.offsets, strict=True):
        _within("a pose gain times its input", abs(gain) * max(most, 1), 0, (1 << 31) - 1)
        _within("a pose offset", offset, -MAX_ANGLE, MAX_ANGLE)


class _Steps:
    """Checks steps against one model's cells."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.planes = [model.pyramid.planes[plane] for plane, _, _ in model.window.cells]
        self.on_sums = [plane.kind == "sums" for plane in self.planes]
        # A balanced feature is the same whatever the integral's origin, so take the centre.
        self.greatest = [
            255
            * (256 if plane.bilinear else 1)
            * (_pixels(model, x) * _pixels(model, y) if plane.kind == "sums" else 1)
            for plane, (_, x, y) in zip(self.planes, model.window.cells, strict=True)
        ]

    def check_chain(self, chain: Iterable[Step]) -> int:
        """Returns the most that the chain can change a score by."""
        most = sum(self.check_step(step) for step in chain)
        _within("the greatest score", most, 0, MAX_SUM)
        return most

    def check_step(self, step: Step) -> int:
        match step:
            case Node():
                _within("a node's threshold", step.threshold, -MAX_SUM - 1, MAX_SUM + 1)
                return self.check_trees(step.trees, 1)
            case Move():
                _within("a move's shift", step.shift, 0, 12)
                outputs = 4 if step.trees and step.trees[0].outputs == 4 else 3
                self.check_trees(step.trees, outputs)
            case Contrast():
                self.check_contrast(step)
            case Variance():
                self.check_variance(step)
            case Steer():
                for choices in (step.sizes, step.rolls):
                    _within("the number of steering choices", len(choices), 0, 64)
                    for feature, change in choices:
                        self.check_feature(feature)
                        _within("a steering step", change, -64, 64)
        return 0

    def check_contrast(self, step: Contrast) -> None:
        _require(len(step.cells) in (2, 4, 8, 16, 32, 64), "contrast needs 2, 4 ... 64 cells")
        for cell in step.cells:
            _index("a contrast cell", cell, self.planes)
            _require(self.greatest[cell] == 255, "contrast reads whole pixels only")
        _within("the contrast's gain", step.gain, 0, 4096)
        _within("the contrast's floor", step.floor, 1, 4096)

    def check_variance(self, step: Variance) -> None:
        planes = self.model.pyramid.planes
        _index("the variance's sums", step.sums, planes)
        _require(planes[step.sums].kind == "sums", "the variance's sums are not sums")
        if step.squares is not None:
            _index("the variance's squares", step.squares, planes)
            _require(planes[step.squares].kind == "squares", "its squares are not squares")
            _require(planes[step.squares].blurs == planes[step.sums].blurs, "its planes differ")
        for half in (step.half_width, step.half_height):
            _within("a half side for variance", half, 1, 1 << 15)
            _within("a half side for variance, in pixels,", _pixels(self.model, half), 1, 127)
        _within("the least deviation", step.least, 0, 4096)

    def check_trees(self, trees: Sequence[Tree], outputs: int) -> int:
        """Returns the most that one output can add up to."""
        for tree in trees:
            _within("a tree's depth", tree.depth, 1, MAX_DEPTH)
            tests = (1 << tree.depth) - 1
            _require(
                len(tree.features) == len(tree.thresholds) == tests
                and len(tree.leaves) == (tests + 1) * outputs,
                f"a tree is not complete, with {outputs} outputs",
            )
            _within("a test's threshold", max(map(abs, tree.thresholds)), 0, MAX_THRESHOLD)
            _within("a leaf", max(map(abs, tree.leaves)), 0, (1 << 15) - 1)
            for feature in tree.features:
                self.check_feature(feature)
        most = sum(max(map(abs, tree.leaves)) for tree in trees)
        _within("the greatest sum of leaves", most, 0, MAX_SUM)
        return most

    def check_feature(self, feature: Feature) -> None:
        _within("the number of taps", len(feature), 1, MAX_TAPS)
        most, on_sums = 0, False
        for cell, weight in feature:
            if not (0 <= cell < len(self.planes) and -32768 < weight < 32768):
                raise CascadecError(f"a tap has cell {cell} and weight {weight}")
            most += abs(weight) * self.greatest[cell]
            on_sums |= self.on_sums[cell]
        _within("the greatest value of a feature", most, 0, (1 << 31) - 1)
        if on_sums:
            lines: Counter[tuple[int, str, int]] = Counter()
            for cell, weight in feature:
                plane, x, y = self.model.window.cells[cell]
                lines[plane, "x", x] += weight * self.on_sums[cell]
                lines[plane, "y", y] += weight * self.on_sums[cell]
            _require(not any(lines.values()), "a feature on an integral image is not of boxes")
