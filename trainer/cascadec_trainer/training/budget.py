"""Training to fit a board: fewer instructions by a hastier recipe, less flash by cropping."""

import dataclasses
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from msgspec.structs import asdict, replace
from PIL import Image

from cascadec_core.errors import CascadecError
from cascadec_core.images import Grey
from cascadec_core.model.parts import Model
from cascadec_core.model.truncation import depth_of, truncate
from cascadec_core.steps import Node
from cascadec_trainer.options.recipe import Recipe
from cascadec_trainer.options.scan import Scan
from cascadec_trainer.sampling.mining_sheets import ScenePool, packed_scenes
from cascadec_trainer.sampling.warping import paint
from cascadec_trainer.training.calibration import Trained, calibrate
from cascadec_trainer.training.pipeline import finish, train_best_tree
from cascadec_trainer.training.setup import Setup, choose_setup

_FRAMES = 12
_MOST_LEVELS = 8
_PROBE_NODES = 24  # most of a frame's cost lies before this
_COARSEST_STEP = 0.3


@dataclass(frozen=True)
class Budget:
    instructions: float | None  # a frame, on average
    flash: int | None  # bytes
    count: Callable[[Model, list[Grey]], float]  # measures instructions a frame
    size: Callable[[Model], int]  # measures flash


def fit(setup: Setup, trained: Trained, budget: Budget) -> Trained:
    """`trained` if it fits, or else the least hasty model that does."""
    frames = _frames(setup, setup.recipe.frame)

    def cost(each: Trained) -> float:
        return budget.count(finish(setup, each), frames)

    trained = _cropped(setup, trained, budget)
    if budget.instructions is None or (least := cost(trained)) <= budget.instructions:
        return trained
    for level in range(1, _MOST_LEVELS + 1):
        recipe = _cheaper(setup.recipe, setup.scan, level)
        if setup.nodes > 2 * _PROBE_NODES and level < _MOST_LEVELS:
            probe = choose_setup(setup.data, replace(recipe, nodes=_PROBE_NODES))
            # Its last node rejects everything, so that no time goes on hits.
            if (
                budget.count(finish(setup, _closed(train_best_tree(probe))), frames)
                > budget.instructions
            ):
                continue
        hasty = choose_setup(setup.data, recipe)
        trained = _cropped(hasty, train_best_tree(hasty), budget)
        least = min(least, cost(trained))
        if least <= budget.instructions:
            return trained.noted(f"{least:,.0f} instructions a frame took a hastier recipe")
    raise CascadecError(
        f"no model fits {budget.instructions:,.0f} instructions a frame; the least was "
        f"{least:,.0f}. A smaller frame or a larger --min-size costs less"
    )


def _cheaper(recipe: Recipe, scan: Scan, level: int) -> Recipe:
    stretch = 1.12**level
    step, *upper = (min(_COARSEST_STEP, s * stretch) for s in (scan.step, *scan.upper_steps))
    return replace(
        recipe,
        scan=asdict(replace(scan, step=step, upper_steps=tuple(upper))),
        boosting=replace(recipe.boosting, haste=recipe.boosting.haste * 1.6**level),
    )


def _closed(trained: Trained) -> Trained:
    model = trained.model
    chains = list(model.chains)
    for leaf in model.leaves:
        chains[model.branches[leaf].chain] += (Node((), threshold=1, fresh=True),)
    return Trained(replace(model, chains=tuple(chains)), trained.validation)


def _cropped(setup: Setup, trained: Trained, budget: Budget) -> Trained:
    def size(depth: int) -> int:
        return budget.size(
            finish(setup, Trained(truncate(trained.model, depth), trained.validation))
        )

    full = depth_of(trained.model)
    if budget.flash is None or size(full) <= budget.flash:
        return trained
    depth = bisect_left(range(1, full), budget.flash + 1, key=size)
    if depth == 0:
        raise CascadecError(f"no model fits {budget.flash:,} bytes; the least is {size(1):,}")
    cropped = calibrate(setup, truncate(trained.model, depth))
    return cropped.noted(f"cropped to {depth} nodes to fit {budget.flash:,} bytes of flash")


def _frames(setup: Setup, size: tuple[int, int]) -> list[Grey]:
    """Held-out scenes, as a camera of this size would deliver them."""
    data, rng = setup.data, np.random.default_rng(setup.recipe.seed)
    # A large photo's fitted copy comes after it, and takes its place.
    scenes = tuple({scene.item: scene for scene in data.corpus.scenes}.values())
    pool = ScenePool.of(dataclasses.replace(data.corpus, scenes=scenes), held=True)
    zoom = (1 << data.octaves_skipped) // data.corpus.oversampling
    small = (-(-size[0] // zoom), -(-size[1] // zoom))
    sheets = (paint(packed_scenes(rng, pool, None, small).sheet) for _ in range(_FRAMES))
    return [np.asarray(Image.fromarray(sheet).resize(size)) for sheet in sheets]
