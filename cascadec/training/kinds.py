"""Training each kind of model to fit the device, and what comes of it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from cascadec.inspection.device import Device
from cascadec.report.held_out import held_out_results
from cascadec.report.page import camera_frames
from cascadec.report.results import Results
from cascadec_core.errors import CascadecError
from cascadec_core.model.file import AnyModel
from cascadec_core.model.parts import Model
from cascadec_core.networks.judging import WithLastNode
from cascadec_trainer.datasets import Dataset
from cascadec_trainer.networks import design
from cascadec_trainer.networks import setup as networks
from cascadec_trainer.options.kinds import Kind
from cascadec_trainer.options.recipe import Recipe
from cascadec_trainer.parallel.progress import Progress
from cascadec_trainer.training import budget, missed_labels
from cascadec_trainer.training import pipeline as trees
from cascadec_trainer.training.calibration import Trained, Validation
from cascadec_trainer.training.defaults import suits_networks
from cascadec_trainer.training.resources import Resources
from cascadec_trainer.training.setup import Setup

_TREES_SHARE = 0.7  # of a hybrid's budget of instructions
_NO_CLUSTER = "note: networks learn on this machine alone, and do not use the cluster"


@dataclass(frozen=True)
class Outcome:
    model: AnyModel
    validation: Validation
    results: Results
    missed_labels: Callable[[], list[missed_labels.MissedLabel]]


@contextmanager
def open_training(
    data: Dataset,
    backgrounds: Sequence[Dataset],
    kind: Kind | None,
    recipe: Recipe,
    resources: Resources,
    device: Device,
) -> Iterator[Outcome]:
    """Trains. The outcome's images can be loaded for as long as this is open."""
    limits = design.Limits(device.instructions, device.flash, device.target)
    if kind == "hybrid":
        cascade = _train_proposer(data, backgrounds, recipe, resources, device, limits)
        alone = _alone(resources)
        with networks.open_setup(data, backgrounds, recipe, alone, limits, cascade) as setup:
            yield _train_networks(setup, device)
    elif kind == "networks" or (kind is None and suits_networks(data)):
        for_networks = networks.open_setup(data, backgrounds, recipe, _alone(resources), limits)
        del data, backgrounds  # so that their memory can be freed
        with for_networks as setup:
            yield _train_networks(setup, device)
    else:
        for_trees = trees.open_setup(data, backgrounds, recipe, resources)
        del data, backgrounds
        with for_trees as tree_setup:
            yield _train_trees(tree_setup, device)


def _alone(resources: Resources) -> Resources:
    if resources.cluster is not None:
        Progress(resources.show_progress).say(_NO_CLUSTER)
    return replace(resources, cluster=None)


def _train_networks(setup: networks.Setup, device: Device) -> Outcome:
    from cascadec_trainer.networks import pipeline  # which brings in JAX

    def fits(model: WithLastNode, validation: Validation) -> bool:
        if device.flash is not None and device.size(model) > device.flash:
            return False
        return (
            device.instructions is None
            or device.count(model, camera_frames(validation, device.frame)) <= device.instructions
        )

    trained = pipeline.train_networks(setup, fits)
    model, validation = trained.model, trained.validation
    results = held_out_results(model, validation, pipeline.objects_by_label(setup))
    return Outcome(model, validation, results, partial(pipeline.find_missed_labels, setup, model))


def _train_proposer(
    data: Dataset,
    backgrounds: Sequence[Dataset],
    recipe: Recipe,
    resources: Resources,
    device: Device,
    limits: design.Limits,
) -> Model:
    """A hybrid's trees, which leave room in the budgets for its networks."""
    flash = limits.flash and limits.flash - design.hybrid_network_bytes(recipe)
    if flash is not None and flash <= 0:
        raise CascadecError(
            f"no hybrid fits {limits.flash:,} bytes; lower networks.node_width, or try --kind trees"
        )
    instructions = device.instructions and round(_TREES_SHARE * device.instructions)
    with trees.open_setup(data, backgrounds, recipe, resources) as setup:
        trained = _fitted(setup, replace(device, flash=flash, instructions=instructions))
        return trees.as_proposer(setup, trained)


def _fitted(setup: Setup, device: Device) -> Trained:
    trained = trees.train_best_tree(setup)
    limits = budget.Budget(device.instructions, device.flash, device.count, device.size)
    return budget.fit(setup, trained, limits) if device.budgeted else trained


def _train_trees(setup: Setup, device: Device) -> Outcome:
    trained = _fitted(setup, device)
    model, objects = trees.finish(setup, trained), setup.data.corpus.objects
    counts = np.bincount(objects["label"][~objects["held"]], minlength=len(model.labels)).tolist()
    results = held_out_results(model, trained.validation, counts, setup.data.octaves_skipped)
    missed = partial(missed_labels.find_missed_labels, trained.model, setup.sampler)
    return Outcome(model, trained.validation, results, missed)
