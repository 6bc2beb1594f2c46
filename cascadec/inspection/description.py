"""What a model is, and where its time goes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from cascadec.inspection.network_use import (
    NetworkUse,
    counting_passes,
    hybrid_use,
    measure_networks,
)
from cascadec_codegen.templates.rendering import DEFAULT_FRAME
from cascadec_codegen.verification.cases import blotches
from cascadec_core.images import Grey, as_grey
from cascadec_core.model.file import AnyModel, to_bytes
from cascadec_core.model.parts import Hybrid, Model
from cascadec_core.model.reach import smallest_box
from cascadec_core.model.truncation import node_depths
from cascadec_core.networks.model import NetworkModel
from cascadec_trainer.training.usage import Usage, features_of, measure_usage


@dataclass(frozen=True)
class StepUse:
    kind: str  # node, move, contrast, variance or steer
    trees: int
    features: int  # that a window's way through it evaluates
    entering: int  # windows
    rejected: int


@dataclass(frozen=True)
class BranchUse:
    id: int
    parent: int | None
    label: str | None  # of a leaf
    view: str | None
    mirror: bool
    steps: list[StepUse]


@dataclass(frozen=True)
class Description:
    labels: tuple[str, ...]
    views: tuple[str, ...]
    threshold: int
    smallest_box: tuple[int, int] | None  # pixels, of the finest sweep
    depth: int  # nodes from the root to the farthest leaf
    pose: str | None
    file_bytes: int
    notes: tuple[str, ...]
    windows: int  # in all the images that use was measured on
    features_a_window: float
    branches: list[BranchUse]
    colour: bool = False
    landmarks: tuple[str, ...] = ()
    networks: NetworkUse | None = None  # a model of trees alone has none


def generated_frames() -> Iterator[Grey]:
    return (blotches(np.random.default_rng(seed), *DEFAULT_FRAME[::-1]) for seed in range(4))


def describe(model: AnyModel, images: Iterable[NDArray[np.uint8]]) -> Description:
    """The images are grey or RGB."""
    common = Description(
        labels=model.labels,
        views=model.views,
        threshold=model.threshold,
        smallest_box=smallest_box(model),
        depth=2,
        pose=f"{', '.join(model.axes)}, by the last node" if model.axes else None,
        file_bytes=len(to_bytes(model)),
        notes=model.notes,
        windows=0,
        features_a_window=0,
        branches=[],
        colour=model.colour,
        landmarks=model.landmarks,
    )
    if isinstance(model, NetworkModel):
        return replace(common, networks=measure_networks(model, images))
    passes: list[tuple[int, int]] = []
    greys = map(as_grey, images)
    seen = counting_passes(model, greys, passes) if isinstance(model, Hybrid) else greys
    usage = measure_usage(model, seen) if model.branches else Usage(0, [], 0)
    leaves = set(model.leaves)
    branches = [
        BranchUse(
            index,
            branch.parent if branch.parent >= 0 else None,
            model.labels[branch.label] if index in leaves else None,
            model.views[branch.view] if index in leaves else None,
            branch.mirror,
            _steps(model, branch.chain, usage.entering[index].tolist()),
        )
        for index, branch in enumerate(model.branches)
    ]
    return replace(
        common,
        depth=max(node_depths(model), default=0),
        pose=f"{', '.join(model.pose.axes)}, by {model.pose.method}" if model.pose else common.pose,
        networks=hybrid_use(model, passes) if isinstance(model, Hybrid) else None,
        windows=usage.windows,
        features_a_window=usage.features_a_window,
        branches=branches,
    )


def _steps(model: Model, chain: int, entering: list[int]) -> list[StepUse]:
    return [
        StepUse(
            type(step).__name__.lower(),
            len(step.walked_trees()),
            features_of(step),
            before,
            before - after,
        )
        for step, before, after in zip(model.chains[chain], entering, entering[1:], strict=False)
    ]
