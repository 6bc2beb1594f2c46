"""A few small models with known traits, and pictures to run them on."""

from functools import cache

import numpy as np

from cascadec_codegen.verification.cases import blotches
from cascadec_core.model.parts import Branch, Grouping, Model, Pose, PoseTrees
from cascadec_core.model.validation import validate
from cascadec_core.model.window import Plane, Pyramid, Sweep, Window
from cascadec_core.steps import Contrast, Move, Node, Tree
from support.random_models import Drawer


def picture(seed, height=72, width=96):
    return blotches(np.random.default_rng(seed), height, width)


@cache
def stock_like(pose=True, side=16):
    """Shaped as the stock face models are: pair trees on two planes, a move, then a contrast."""
    drawer = Drawer(np.random.default_rng(1))
    planes = (Plane(), Plane(octave=1))
    drawer.lay_cells(planes, 8 * side)
    window = Window(16 * side, 16 * side, (56, 64, 76, 90), tuple(drawer.cells), (0,), 2, 40)

    def nodes(depths, first):
        trees = [drawer.pair_tree(depth, 1, 20) for depth in depths]
        return [Node((tree,), -12 - 2 * (first + i)) for i, tree in enumerate(trees)]

    def regressors(count):
        return tuple(drawer.pair_tree(3, 3, 60) for _ in range(count))

    contrast = Contrast(tuple(range(8)), 200, 64)
    front = (*nodes((2, 4, 5), 0), contrast, *nodes((3, 4), 3))
    chain = (*front, Move(regressors(9), 2), contrast, *nodes([4] * 24, 5))
    estimator = Pose((contrast,), PoseTrees(regressors(4)), (900, -700, 300), (5, -5, 0), True)
    model = Model(
        Pyramid(planes),
        window,
        (Sweep(1, 3), Sweep(2, 4)),
        (chain,),
        (Branch(0),),
        Grouping(support=64, voters=4),
        threshold=20,
        pose=estimator if pose else None,
    )
    validate(model)
    return model


def stump(threshold):
    """One window on a 5x5 image, which is a hit if pixel (3, 2) less pixel (1, 2) >= threshold."""
    tree = Tree((((0, 1), (1, -1)),), (threshold,), (-1, 1))
    window = Window(80, 80, (64,), ((0, 16, 0), (0, -16, 0)))
    chain = (Node((tree,), 0),)
    return Model(Pyramid((Plane(),)), window, (Sweep(0, 1),), (chain,), (Branch(0),))
