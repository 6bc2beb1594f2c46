"""Random valid models of every kind."""

import numpy as np
from msgspec.structs import replace

from cascadec_core.errors import CascadecError
from cascadec_core.model.parts import Branch, Grouping, Model, Pose, PoseArray, PoseCell, PoseTrees
from cascadec_core.model.validation import validate
from cascadec_core.model.window import Plane, Pyramid, Sweep, Window
from cascadec_core.steps import Contrast, Move, Node, Steer, Tree, Variance
from cascadec_core.steps.checking import MAX_SUM, MAX_THRESHOLD


def random_model(seed):
    """Draws until the model is valid. Thresholds are mostly near what features really come to."""
    random = np.random.default_rng(seed)
    while True:
        model = Drawer(random).model()
        try:
            validate(model)
        except CascadecError:
            continue
        return model


class Drawer:
    def __init__(self, random):
        self.random = random
        self.extreme = self.chance(0.25)

    def chance(self, probability):
        return bool(self.random.random() < probability)

    def between(self, least, most):
        return int(self.random.integers(least, most + 1))

    def pick(self, options):
        return options[self.between(0, len(options) - 1)]

    def some(self, least, most, draw):
        return tuple(draw() for _ in range(self.between(least, most)))

    def rising(self, least, most, count):
        return tuple(sorted({self.between(least, most) for _ in range(count)}))

    def model(self):
        passes = self.pick((1, 1, 2, 3))
        planes = self.some(1, 3, lambda: self.pixel_plane(passes))
        integral = self.chance(0.35)
        if integral:
            blurs = self.between(0, passes)
            planes += (Plane(0, blurs, "sums", self.chance(0.3)), Plane(0, blurs, "squares"))
        rolls = (0,) if integral else self.pick(((0,), (-20, 0, 15), (-180, -45, 0, 90)))
        width, height = self.between(100, 330), self.between(100, 330)
        self.lay_cells(planes, self.pick((40, 130, 200)))
        sizes = self.rising(40, self.pick((80, 130, 260)), self.between(1, 5))
        travel, overhang = self.pick((0, 1, 3, 9)), self.pick((0, 30, 96))
        window = Window(width, height, sizes, tuple(self.cells), rolls, travel, overhang)
        model = Model(
            Pyramid(planes, self.pick((0, 0, 1, 3)), passes),
            window,
            grouping=self.grouping(),
            threshold=self.between(-40, 40),
            labels=("one", "two"),
            views=("left", "front", "right"),
            pose=self.pose() if self.chance(0.5) else None,
        )
        if model.pose and self.chance(0.1):
            return model
        chains = self.some(1, 3, self.chain)
        branches = tuple(self.branch(index, chains) for index in range(self.between(1, 5)))
        sweeps = self.some(1, 3, lambda: self.sweep(sizes))
        return replace(model, sweeps=sweeps, chains=chains, branches=branches)

    def pixel_plane(self, passes):
        blurs = self.between(0, passes) if self.chance(0.5) else 0
        return Plane(self.pick((0, 0, 1, 1, 2)), blurs, "pixels", self.chance(0.2))

    def lay_cells(self, planes, reach):
        """Cells on sums come in fours, the corners of a box. Any plane's may lie off centre."""
        self.planes, self.cells, self.whole, self.loose, self.boxes = planes, [], [], [], []
        for index, plane in enumerate(planes):
            first, shift = len(self.cells), self.pick((0, 0, 0, reach, -reach))

            def spot(shift=shift):
                return shift + self.between(-reach, reach)

            if plane.kind == "pixels":
                self.cells += [(index, spot(), spot()) for _ in range(self.pick((12, 40, 300)))]
                self.loose += range(first, len(self.cells))
                self.whole += [] if plane.bilinear else [range(first, len(self.cells))]
            elif plane.kind == "sums":
                for _ in range(6):
                    self.boxes.append(len(self.cells))
                    xs, ys = (spot(), spot()), (spot(), spot())
                    self.cells += [(index, x, y) for y in ys for x in xs]

    def sweep(self, sizes):
        first = self.pick((0, 0, 0, 1))
        last = self.pick((15, 15, first, first + 1))
        return Sweep(self.between(0, len(sizes) - 1), self.pick((1, 2, 3, 4, 5, 8)), first, last)

    def branch(self, index, chains):
        chain, parent = self.between(0, len(chains) - 1), self.between(-1, index - 1)
        turn, bias = self.pick((0, 0, 1, -2)), self.between(-9, 9)
        label, view = self.between(0, 1), self.between(0, 2)
        return Branch(chain, parent, self.chance(0.4), turn, label, view, bias)

    def grouping(self):
        spread, support = self.pick((1, 60, 112, 256)), self.pick((0, 64, 256))
        voters, least = self.pick((1, 2, 8, 64)), self.pick((1, 1, 3))
        return Grouping(spread, support, voters, self.chance(0.3), least)

    def chain(self):
        front = self.some(0, 5, lambda: self.node(pairs=True)) if self.whole else ()
        if self.whole and self.chance(0.4):
            front += (self.contrast(), *self.some(1, 4, lambda: self.node(pairs=True)))
        kinds = (self.node, self.node, self.node, self.adjustment, self.adjustment, self.steer)
        return front + self.some(0, 7, lambda: self.pick(kinds)())

    def node(self, pairs=False):
        count = self.pick((1, 1, 1, 1, 2, 4) if pairs else (1, 1, 1, 0, 3))
        depth = self.pick((1, 2, 3, 3, 4, 5, 6, 8 if self.extreme else 2))
        trees = self.trees(count, depth, 1, 20, pairs or self.chance(0.6))
        threshold = self.between(-30, 4)
        if self.extreme and self.chance(0.2):
            threshold = self.pick((-MAX_SUM - 1, -MAX_SUM - 1, -40000, MAX_SUM + 1))
        return Node(trees, threshold, self.chance(0.15))

    def adjustment(self, rejects=True):
        if self.boxes and self.chance(0.5):
            sums, halves = len(self.planes) - 2, (self.between(1, 150), self.between(1, 150))
            squares = sums + 1 if self.chance(0.8) else None
            return Variance(sums, squares, *halves, self.pick((0, 100, 600)) * rejects)
        if self.whole and self.chance(0.5):
            return self.contrast()
        trees = self.trees(self.between(0, 3), 2, self.between(3, 4), 90, self.chance(0.6))
        return Move(trees, self.pick((0, 0, 1, 2, 12)))

    def contrast(self):
        cells = [self.pick(self.pick(self.whole)) for _ in range(1 << self.between(1, 6))]
        return Contrast(tuple(cells), self.pick((0, 40, 300, 4096)), self.pick((1, 64, 4096)))

    def steer(self):
        def choice():
            return self.feature()[0], self.between(-2, 2)

        return Steer(self.some(0, 3, choice), self.some(0, 3, choice))

    def pose(self):
        prepare = self.some(0, 3, lambda: self.adjustment(rejects=False))
        if self.chance(0.5):
            angles, pairs = 2, self.chance(0.5)

            def node():
                trees = self.trees(self.between(1, 3), 1, 1, 9, pairs)
                return Node(trees, self.between(-12, 2), self.chance(0.5))

            def cell():
                yaw, pitch = self.between(-12000, 12000), self.between(-12000, 12000)
                return PoseCell(yaw, pitch, self.some(1, 5, node))

            estimator = PoseArray(self.some(1, 6, cell))
        else:
            angles = self.between(2, 3)
            trees = self.trees(self.between(0, 5), 3, angles, 900, self.chance(0.6))
            estimator = PoseTrees(trees)
        gains = tuple(self.between(-900, 900) for _ in range(angles))
        offsets = tuple(self.between(-18000, 18000) // self.pick((1, 50)) for _ in range(angles))
        return Pose(prepare, estimator, gains, offsets, self.chance(0.5))

    def trees(self, count, depth, outputs, most, pairs):
        draw = self.pair_tree if pairs and self.whole else self.general_tree
        depths = [self.between(1, depth) if self.chance(0.15) else depth for _ in range(count)]
        return tuple(draw(depth, outputs, most) for depth in depths)

    def pair_tree(self, depth, outputs, most):
        cells = self.pick(self.whole)
        tests = [(((self.pick(cells), 1), (self.pick(cells), -1)), 40) for _ in range(2**depth - 1)]
        return self.tree(tests, outputs, most)

    def general_tree(self, depth, outputs, most):
        return self.tree([self.feature() for _ in range(2 ** min(depth, 4) - 1)], outputs, most)

    def feature(self):
        """Taps, and about how large their sum gets."""
        if self.boxes and self.chance(0.5):
            first, weight = self.pick(self.boxes), self.pick((1, -2))
            taps = tuple((first + i, weight * sign) for i, sign in enumerate((1, -1, -1, 1)))
            scale = 3000
        else:
            weights = self.pick(((1,), (1, -1), (-1, 1), (1, -2, 1), (3, -3, 2, -2), (200, -200)))
            taps = tuple((self.pick(self.loose), weight) for weight in weights)
            scale = 50 * abs(weights[0])
        return taps, scale * (256 if self.planes[self.cells[taps[0][0]][0]].bilinear else 1)

    def tree(self, tests, outputs, most):
        def number(usual, extremes):
            if self.extreme and self.chance(0.1):
                return self.pick(extremes) * self.pick((1, -1))
            return self.between(-usual, usual)

        limits = (0, 127, 128, 255, 256, 70000, MAX_THRESHOLD)
        thresholds = tuple(number(scale, limits) for _, scale in tests)
        most = self.pick((most, most, 1)) if self.extreme else most
        leaves = [number(most, (127, 128, 32767)) for _ in range((len(tests) + 1) * outputs)]
        return Tree(tuple(feature for feature, _ in tests), thresholds, tuple(leaves))
