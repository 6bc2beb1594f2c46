"""Branches for in-plane rotation, from an upright model and without retraining."""

from collections.abc import Iterable
from itertools import pairwise

from msgspec.structs import replace

from cascadec_core.errors import CascadecError
from cascadec_core.model.parts import Branch, Model
from cascadec_core.model.validation import validate
from cascadec_core.steps import Move, Steer


def with_rolls(model: Model, angles: Iterable[int]) -> Model:
    """The model, and a copy of its tree turned clockwise by each of `angles` degrees.

    The copies share the chains, so the trees take no more room, and the upright leaves keep their
    ids. Each copy takes as much time as the original, and adds about as many false hits.
    If the model's moves choose a roll, an angle goes to the nearest multiple of their step.
    """
    _check(model)
    step, old = _move_step(model), model.window.rolls
    wanted = list(angles)
    if beyond := [angle for angle in wanted if not -180 <= angle <= 180]:
        raise CascadecError(f"a roll of {beyond[0]} degrees is outside -180 to 180")
    turns = sorted({round(angle / (step or 1)) * (step or 1) for angle in wanted} - {0})
    if not turns:
        return model
    rolls = sorted({*old, *turns})
    if step:  # moves count in steps, so there can be no gaps, and each copy needs their range
        reach = range(min(0, *turns) + old[0], max(0, *turns) + old[-1] + 1, step)
        rolls = [roll for roll in reach if abs(roll) <= 180]
        turns = sorted({min(max(turn, rolls[0]), rolls[-1]) for turn in turns})

    branches, views = list(model.branches), list(model.views)
    for angle in turns:
        first, turn = len(branches), rolls.index(angle) - rolls.index(0)
        branches += [_copied(branch, first, len(views), turn) for branch in model.branches]
        views += [f"roll {angle}" if v == "any" else f"{v}, roll {angle}" for v in model.views]
    steered = replace(
        model,
        window=replace(model.window, rolls=tuple(rolls)),
        branches=tuple(branches),
        views=tuple(views),
        notes=(*model.notes, f"steered to rolls of {', '.join(map(str, turns))} degrees"),
    )
    try:
        validate(steered)
    except CascadecError as error:
        raise CascadecError(
            f"too many rolls, or too wide apart, for this model: {error}"
        ) from error
    return steered


def _copied(branch: Branch, first: int, first_view: int, turn: int) -> Branch:
    branch = replace(branch, view=first_view + branch.view)
    if branch.parent < 0:
        return replace(branch, turn=turn)
    return replace(branch, parent=first + branch.parent)


def _check(model: Model) -> None:
    if not model.branches:
        raise CascadecError("the model only estimates pose, so it has no detector to turn")
    if any(plane.kind != "pixels" for plane in model.pyramid.planes):
        raise CascadecError(
            "Haar features are upright boxes and cannot be turned; train with --features jet"
        )
    if any(branch.turn for branch in model.branches):
        raise CascadecError("the model has turned branches already; start from the upright one")
    if any(isinstance(step, Steer) and step.rolls for step in model.steps):
        raise CascadecError("the model normalises its orientation, so it finds every roll already")


def _move_step(model: Model) -> int:
    """The degrees between the rolls that moves choose from, or 0 if none does."""
    moves = [step for step in model.steps if isinstance(step, Move)]
    if not any(tree.outputs == 4 for move in moves for tree in move.trees):
        return 0
    gaps = {b - a for a, b in pairwise(model.window.rolls)}
    if len(gaps) != 1:
        raise CascadecError("the model's moves choose from rolls that are not evenly spaced")
    return gaps.pop()
