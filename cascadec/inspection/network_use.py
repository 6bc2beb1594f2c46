"""The layers of a model's networks, and what each costs on some images."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cascadec_core.images import Grey
from cascadec_core.model.parts import Hybrid
from cascadec_core.networks.layers import Layer, output_shapes
from cascadec_core.networks.model import NetworkModel
from cascadec_core.networks.patch_network import PatchNetwork
from cascadec_core.networks.reference import NetworkReference
from cascadec_core.reference.formats import as_seen, format_of
from cascadec_core.reference.hybrid import HybridReference

HEADINGS = ("network", "kernel", "stride", "channels", "weights", "multiply-adds a frame")


@dataclass(frozen=True)
class LayerUse:
    network: str  # "root", "screen" or "last node"
    rows: int
    columns: int
    stride: int
    channels: int  # of its output
    weights: int
    multiply_adds: int  # in the mean frame

    @property
    def cells(self) -> tuple[str, ...]:
        numbers = (self.stride, self.channels, self.weights, self.multiply_adds)
        return self.network, f"{self.columns}x{self.rows}", *(f"{each:,}" for each in numbers)


@dataclass(frozen=True)
class NetworkUse:
    """Counts are those of the mean frame."""

    proposals: float
    passes: float  # of the last node
    layers: list[LayerUse]

    @property
    def summary(self) -> str:
        total = sum(layer.multiply_adds for layer in self.layers)
        return (
            f"{total:,} multiply-adds, {self.proposals:.1f} proposals and "
            f"{self.passes:.1f} passes of the last node a frame"
        )


def measure_networks(model: NetworkModel, images: Iterable[NDArray[np.uint8]]) -> NetworkUse:
    """The images are grey or RGB, and there is at least one."""
    reference, root = NetworkReference(model), model.root.layers
    counts, places = [], np.zeros(len(root))
    for image in images:
        frame = reference.frame(as_seen(image, format_of(image), model.colour))
        hits = reference.judge(frame, reference.proposals(frame)[0]).proposals
        counts.append((len(hits), hits["passes"].sum()))
        for octave in model.octaves(frame.width, frame.height):
            rows, columns = frame.pictures[octave].shape[:2]
            places += list(map(math.prod, output_shapes(root, rows, columns, padded=True)))
    proposals, passes = np.mean(counts, axis=0).tolist()
    uses = [
        *_uses("root", root, places / len(counts)),
        *_patch_uses("last node", model.last_node, passes),
    ]
    return NetworkUse(proposals, passes, uses)


def counting_passes(
    model: Hybrid, images: Iterable[Grey], counts: list[tuple[int, int]]
) -> Iterator[Grey]:
    """Passes the images on, and appends how often the screen and the last node ran on each."""
    reference = HybridReference(model)
    for image in images:
        frame = reference.frame(image)
        proposals = reference.proposals(frame)
        counts.append((len(proposals), len(reference.judge(frame, proposals).proposals)))
        yield image


def hybrid_use(model: Hybrid, counts: Sequence[tuple[int, int]]) -> NetworkUse:
    proposals, passes = np.mean(counts, axis=0).tolist()
    screen = _patch_uses("screen", model.screen.network, proposals)
    return NetworkUse(
        proposals, passes, [*screen, *_patch_uses("last node", model.last_node, passes)]
    )


def _patch_uses(name: str, node: PatchNetwork, passes: float) -> Iterator[LayerUse]:
    shapes = output_shapes(node.layers, node.blocks, node.blocks, padded=False)
    return _uses(name, node.layers, (passes * math.prod(shape) for shape in shapes))


def _uses(name: str, layers: Sequence[Layer], places: Iterable[float]) -> Iterator[LayerUse]:
    for layer, count in zip(layers, places, strict=True):
        shape = (layer.rows, layer.columns, layer.stride, layer.outputs)
        yield LayerUse(name, *shape, len(layer.weights), round(count * len(layer.weights)))
