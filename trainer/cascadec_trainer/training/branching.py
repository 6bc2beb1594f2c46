"""Training a cascade tree: a pilot cascade for each view, merging, and retraining from the root."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from cascadec_core.model.parts import Branch, Model
from cascadec_core.steps import Chain, Node
from cascadec_trainer.learning.merging import Fork, Passes, merge
from cascadec_trainer.sampling.samples import Samples, joined, outputs
from cascadec_trainer.training.chains import describe, train_chain
from cascadec_trainer.training.nodes import PartialCascade
from cascadec_trainer.training.setup import Setup
from cascadec_trainer.training.training_set import TrainingSet

Views = frozenset[int]

_COMPARED = 2000  # samples of each view on which similarity is measured


@dataclass(frozen=True)
class _TrainedFork:
    """A fork that has been trained. A child that is None is the mirror image of an earlier one."""

    fork: Fork
    cascade: PartialCascade
    children: tuple["_TrainedFork | None", ...]


@dataclass
class _Draft:
    chains: list[Chain] = field(default_factory=list)
    branches: list[Branch] = field(default_factory=list)
    leaves: dict[int, Views] = field(default_factory=dict)  # branch: views
    notes: list[str] = field(default_factory=list)


def train_trees(setup: Setup, strengths: Sequence[float]) -> list[Model]:
    """The tree at each λ, with no biases or default threshold yet."""
    views = setup.data.views
    if len(views) == 1:
        shapes = [("", Fork(frozenset([0])))] * len(strengths)
    else:
        pilots = _train_pilots(setup)
        twins, labels = [view.twin for view in views], [view.label for view in views]
        shapes = [(f"λ {each:g}, ", merge(*pilots, each, twins, labels)) for each in strengths]
    roots = setup.context.workers.tasks(
        lambda shape: _train_fork(setup, *shape, PartialCascade()), shapes
    )
    return [_as_model(setup, root) for root in roots]


def _train_pilots(setup: Setup) -> tuple[list[Passes], NDArray[np.int64]]:
    """What each node of each view's pilot cascade makes of samples of all the views, and whose."""
    schedule, sampler, views = setup.schedule, setup.sampler, setup.data.views
    opening = schedule.normalisers.get(0, ())
    small = replace(
        schedule,
        positives=min(schedule.positives, 20_000),
        negatives=min(schedule.negatives, 20_000),
        sheets=min(schedule.sheets, 200),
        moves={},
        normalisers={0: opening},
        false_goal=0,
    )
    parts = [
        sampler.positives(opening, view.selection, _COMPARED, (setup.recipe.seed, index))
        for index, view in enumerate(views)
    ]
    samples, brief = joined(parts), replace(setup, schedule=small)

    def pilot(view: int) -> Passes:
        cascade = _train_views(
            brief, "pilot, ", frozenset([view]), PartialCascade(), setup.pilot_nodes
        )
        return _passes(sampler.skeleton, cascade.steps, samples, setup.pilot_nodes)

    passes = setup.context.workers.tasks(pilot, range(len(views)))
    return passes, np.repeat(np.arange(len(parts)), [len(part) for part in parts])


def _train_fork(setup: Setup, prefix: str, fork: Fork, start: PartialCascade) -> _TrainedFork:
    # Leaves go on until the false-positive goal holds again, whatever the trunk let through.
    nodes = min(fork.depth, setup.nodes - 1) if fork.children else setup.nodes
    cascade = (
        _train_views(setup, prefix, fork.views, start, nodes) if nodes > start.nodes else start
    )

    def child(index: int) -> _TrainedFork | None:
        twin = _mirrored(setup.data, fork.children[index].views)
        if any(earlier.views == twin for earlier in fork.children[:index]):
            return None
        return _train_fork(setup, prefix, fork.children[index], cascade)

    return _TrainedFork(
        fork, cascade, tuple(setup.context.workers.tasks(child, range(len(fork.children))))
    )


def _train_views(
    setup: Setup, prefix: str, views: Views, start: PartialCascade, nodes: int
) -> PartialCascade:
    """One chain for some of the views, to which objects of the other labels are negatives."""
    own = [setup.data.views[view] for view in sorted(views)]
    sampler = replace(setup.sampler, labels=frozenset(view.label for view in own))
    selection = reduce(operator.or_, (view.selection for view in own))
    name = prefix + _name(setup.data, views)
    return train_chain(replace(setup, sampler=sampler), name, start, selection, nodes)


def _as_model(setup: Setup, root: _TrainedFork) -> Model:
    data, draft = setup.data, _Draft()
    _add(data, root, 0, -1, draft)
    names = list(dict.fromkeys(_view_name(data, views) for views in draft.leaves.values()))
    for leaf, views in draft.leaves.items():
        label, view = data.views[min(views)].label, names.index(_view_name(data, views))
        draft.branches[leaf] = structs.replace(draft.branches[leaf], label=label, view=view)
    return structs.replace(
        setup.sampler.skeleton,
        chains=tuple(draft.chains),
        branches=tuple(draft.branches),
        labels=data.labels,
        views=tuple(names),
        notes=tuple(draft.notes),
    )


def _add(
    data: TrainingSet, done: _TrainedFork, steps_above: int, parent: int, draft: _Draft
) -> None:
    fork, branch = done.fork, len(draft.branches)
    draft.branches.append(Branch(len(draft.chains), parent))
    draft.chains.append(done.cascade.steps[steps_above:])
    if not fork.children:
        draft.leaves[branch] = fork.views
        draft.notes.append(f"{_name(data, fork.views)}: {describe(done.cascade)}")
    subtrees: dict[Views, range] = {}
    for child, trained in zip(fork.children, done.children, strict=True):
        first = len(draft.branches)
        if trained is None:
            _reflect(data, subtrees[_mirrored(data, child.views)], draft)
        else:
            _add(data, trained, len(done.cascade.steps), branch, draft)
        subtrees[child.views] = range(first, len(draft.branches))


def _reflect(data: TrainingSet, subtree: range, draft: _Draft) -> None:
    """Adds a subtree's mirror image, which shares its chains."""
    shift = len(draft.branches) - subtree.start
    for index in subtree:
        branch = draft.branches[index]
        if index == subtree.start:
            draft.branches.append(structs.replace(branch, mirror=True))
        else:
            draft.branches.append(structs.replace(branch, parent=branch.parent + shift))
        if index in draft.leaves:
            draft.leaves[index + shift] = _mirrored(data, draft.leaves[index])


def _mirrored(data: TrainingSet, views: Views) -> Views:
    return frozenset(data.views[view].twin for view in views)


def _view_name(data: TrainingSet, views: Views) -> str:
    names = dict.fromkeys(data.views[view].name for view in sorted(views))
    everything = len(names) == len({view.name for view in data.views})
    return "any" if everything else ", ".join(names)[:256]


def _name(data: TrainingSet, views: Views) -> str:
    labels = dict.fromkeys(data.labels[data.views[view].label] for view in sorted(views))
    names = dict.fromkeys(data.views[view].name for view in sorted(views))
    return " + ".join(labels) + ("" if "any" in names else f" ({', '.join(names)})")


def _passes(skeleton: Model, steps: Chain, samples: Samples, length: int) -> Passes:
    """A cascade that stopped early accepts everything from there on."""
    passes = np.ones((length, len(samples)), np.bool_)
    score = np.zeros(len(samples), np.int64)
    for index, node in enumerate(step for step in steps if isinstance(step, Node)):
        score = (0 if node.fresh else score) + outputs(skeleton, node.trees, samples)[:, 0]
        passes[index] = score >= node.threshold
    return passes
