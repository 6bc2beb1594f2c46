"""Training a cascade tree: a pilot cascade for each view, merging, and retraining from the root."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

import numpy as np
from msgspec import structs

from cascadec_core.model.parts import Branch, Model
from cascadec_core.steps import Chain, Node
from cascadec_trainer.learning.merging import Fork, Passes, merge
from cascadec_trainer.sampling.sampler import Selection
from cascadec_trainer.sampling.samples import Samples, joined, outputs
from cascadec_trainer.training.chains import Grower, describe
from cascadec_trainer.training.nodes import Grown
from cascadec_trainer.training.views import View

_COMPARED = 2000  # samples of each view on which similarity is measured


@dataclass(frozen=True)
class _Limb:
    """A fork that has been grown. A child that is None is the mirror image of an earlier one."""

    fork: Fork
    grown: Grown
    children: tuple["_Limb | None", ...]


@dataclass
class _Draft:
    chains: list[Chain] = field(default_factory=list)
    branches: list[Branch] = field(default_factory=list)
    leaves: dict[int, frozenset[int]] = field(default_factory=dict)  # branch: views
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class TreeTrainer:
    grower: Grower
    views: list[View]
    labels: tuple[str, ...]
    nodes: int
    pilot_nodes: int

    def train(self, strengths: Sequence[float]) -> list[Model]:
        """The tree at each λ, with no biases or default threshold yet."""
        shapes = [(f"λ {strength:g}, ", self.shape(strength)) for strength in strengths]
        roots = self.grower.place.workers.side_by_side(lambda s: self._grow(*s, Grown()), shapes)
        return [self._model(root) for root in roots]

    def _model(self, root: _Limb) -> Model:
        draft = _Draft()
        self._add(root, 0, -1, draft)
        names = list(dict.fromkeys(self._view_name(views) for views in draft.leaves.values()))
        for leaf, views in draft.leaves.items():
            label, view = self.views[min(views)].label, names.index(self._view_name(views))
            draft.branches[leaf] = structs.replace(draft.branches[leaf], label=label, view=view)
        return structs.replace(
            self.grower.sampler.frame,
            chains=tuple(draft.chains),
            branches=tuple(draft.branches),
            labels=self.labels,
            views=tuple(names),
            notes=tuple(draft.notes),
        )

    def shape(self, strength: float) -> Fork:
        if len(self.views) == 1:
            return Fork(frozenset([0]))
        twins, labels = [view.twin for view in self.views], [view.label for view in self.views]
        return merge(*self._pilots, strength, twins, labels)

    @cached_property
    def _pilots(self) -> tuple[list[Passes], np.ndarray]:
        """What each node of each view's pilot cascade makes of samples of all the views."""
        plan = self.grower.schedule
        opening = plan.normalisers.get(0, ())
        small = replace(
            plan,
            positives=min(plan.positives, 20_000),
            negatives=min(plan.negatives, 20_000),
            sheets=min(plan.sheets, 200),
            moves={},
            normalisers={0: opening},
            false_goal=0,
        )
        grower, sampler = replace(self.grower, schedule=small), self.grower.sampler
        parts = [
            sampler.positives(opening, view.selection, _COMPARED, (grower.seed, index))
            for index, view in enumerate(self.views)
        ]
        samples = joined(parts)

        def pilot(view: int) -> Passes:
            only = frozenset([view])
            grown = self._aimed(grower, only).grow(
                f"pilot, {self._name(only)}", Grown(), self._selection(only), self.pilot_nodes
            )
            return _passes(sampler.frame, grown.steps, samples, self.pilot_nodes)

        passes = grower.place.workers.side_by_side(pilot, range(len(self.views)))
        return passes, np.repeat(np.arange(len(parts)), [len(part) for part in parts])

    def _grow(self, prefix: str, fork: Fork, start: Grown) -> _Limb:
        # Leaves go on until the false-positive goal holds again, whatever the trunk let through.
        nodes = min(fork.depth, self.nodes - 1) if fork.children else self.nodes
        name = (prefix if len(self.views) > 1 else "") + self._name(fork.views)
        grower = self._aimed(self.grower, fork.views)
        grown = start
        if nodes > start.nodes:
            grown = grower.grow(name, start, self._selection(fork.views), nodes)

        def child(index: int) -> _Limb | None:
            twin = self._mirrored(fork.children[index].views)
            if any(earlier.views == twin for earlier in fork.children[:index]):
                return None
            return self._grow(prefix, fork.children[index], grown)

        children = grower.place.workers.side_by_side(child, range(len(fork.children)))
        return _Limb(fork, grown, tuple(children))

    def _add(self, limb: _Limb, steps_above: int, parent: int, draft: _Draft) -> None:
        fork, branch = limb.fork, len(draft.branches)
        draft.branches.append(Branch(len(draft.chains), parent))
        draft.chains.append(limb.grown.steps[steps_above:])
        if not fork.children:
            draft.leaves[branch] = fork.views
            draft.notes.append(f"{self._name(fork.views)}: {describe(limb.grown)}")
        subtrees: dict[frozenset[int], range] = {}
        for child, grown in zip(fork.children, limb.children, strict=True):
            first = len(draft.branches)
            if grown is None:
                self._reflect(subtrees[self._mirrored(child.views)], draft)
            else:
                self._add(grown, len(limb.grown.steps), branch, draft)
            subtrees[child.views] = range(first, len(draft.branches))

    def _reflect(self, subtree: range, draft: _Draft) -> None:
        """Adds a subtree's mirror image, which shares its chains."""
        shift = len(draft.branches) - subtree.start
        for index in subtree:
            branch = draft.branches[index]
            if index == subtree.start:
                draft.branches.append(structs.replace(branch, mirror=True))
            else:
                draft.branches.append(structs.replace(branch, parent=branch.parent + shift))
            if index in draft.leaves:
                draft.leaves[index + shift] = self._mirrored(draft.leaves[index])

    def _aimed(self, grower: Grower, views: frozenset[int]) -> Grower:
        """A grower for which objects of the other labels are negatives."""
        labels = frozenset(self.views[view].label for view in views)
        return replace(grower, sampler=replace(grower.sampler, labels=labels))

    def _mirrored(self, views: frozenset[int]) -> frozenset[int]:
        return frozenset(self.views[view].twin for view in views)

    def _selection(self, views: frozenset[int]) -> Selection:
        return reduce(operator.or_, (self.views[view].selection for view in sorted(views)))

    def _view_name(self, views: frozenset[int]) -> str:
        names = dict.fromkeys(self.views[view].name for view in sorted(views))
        everything = len(names) == len({view.name for view in self.views})
        return "any" if everything else ", ".join(names)[:256]

    def _name(self, views: frozenset[int]) -> str:
        labels = dict.fromkeys(self.labels[self.views[v].label] for v in sorted(views))
        names = dict.fromkeys(self.views[view].name for view in sorted(views))
        return " + ".join(labels) + ("" if "any" in names else f" ({', '.join(names)})")


def _passes(frame: Model, steps: Chain, samples: Samples, length: int) -> Passes:
    """A cascade that stopped early accepts everything from there on."""
    passes = np.ones((length, len(samples)), np.bool_)
    score = np.zeros(len(samples), np.int64)
    for index, node in enumerate(step for step in steps if isinstance(step, Node)):
        score = (0 if node.fresh else score) + outputs(frame, node.trees, samples)[:, 0]
        passes[index] = score >= node.threshold
    return passes
