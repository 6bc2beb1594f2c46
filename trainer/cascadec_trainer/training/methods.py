"""The feature family, the learner and the schedule that a recipe names."""

from cascadec_trainer.errors import CascadecError
from cascadec_trainer.features.family import Family
from cascadec_trainer.features.pairs import pair_family
from cascadec_trainer.learning.boosting import SoftCascade
from cascadec_trainer.learning.learner import Learner
from cascadec_trainer.model.parts import Model, Step
from cascadec_trainer.recipe import Recipe
from cascadec_trainer.sampling.samples import cell_type
from cascadec_trainer.training.chains import Schedule
from cascadec_trainer.training.defaults import Effort
from cascadec_trainer.training.framing import box_subunits

_OVERHEAD = 600 << 20  # Python, numba and the sheets being painted
_BYTES_A_SAMPLE = 200  # besides its cells


def choose_family(recipe: Recipe, aspect: float, bare: bool) -> Family:
    """Features see a little past the box, unless the data has nothing there to learn from."""
    span = recipe.region or ((1.0, 1.0) if bare else (1.15, 1.15))
    width, height = (round(a * b) for a, b in zip(box_subunits(aspect), span, strict=True))
    return pair_family(width, height)


def choose_learner(recipe: Recipe, effort: Effort) -> Learner:
    rule = recipe.boosting
    return SoftCascade(
        effort.depths, rule.tries, rule.drawn, rule.shrinkage, rule.haste, effort.cull
    )


def make_schedule(
    recipe: Recipe, effort: Effort, family: Family, frame: Model, memory: int | None
) -> Schedule:
    _check_memory(effort, frame, memory)
    normalisers: dict[int, tuple[Step, ...]] = {0: family.opening}
    moves = {}
    if recipe.learner == "boost":
        moves = dict(recipe.boosting.moves)
        if family.contrast and (node := recipe.boosting.contrast) is not None:
            for index in {node, *(index for index in moves if index > node)}:
                normalisers[index] = (*normalisers.get(index, ()), family.contrast)
    sizes = (effort.positives, effort.negatives, effort.sheets)
    return Schedule(*sizes, recipe.false_goal, moves, normalisers)


def _check_memory(effort: Effort, frame: Model, cap: int | None) -> None:
    """Samples are all that is large, and are held twice while new ones are joined."""
    each = len(frame.window.cells) * cell_type(frame)().itemsize + _BYTES_A_SAMPLE
    needed = _OVERHEAD + 2 * each * (effort.positives + effort.negatives)
    if cap is not None and needed > cap:
        raise CascadecError(
            f"training needs about {needed >> 20} MiB, over the cap of {cap >> 20} MiB; "
            "raise the cap, or lower `positives` and `negatives`"
        )
