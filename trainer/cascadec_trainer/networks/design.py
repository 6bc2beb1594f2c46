"""Choosing the networks' shapes: the largest that a frame's cost allows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import asdict, replace
from numpy.typing import ArrayLike

from cascadec_core.errors import CascadecError
from cascadec_core.model.geometry import box_sides
from cascadec_core.model.parts import LEAST_BOXES, Hybrid, Model, Proposing, Screen
from cascadec_core.model.validation import MAX_CELL, MAX_REACH
from cascadec_core.model.window import Plane
from cascadec_core.networks.extents import DOUBLING
from cascadec_core.networks.layers import Layer, multiply_adds
from cascadec_core.networks.model import (
    FINEST_SIZE,
    MAX_LEVELS,
    LastNode,
    NetworkModel,
    Root,
    block_channels,
    blocks_of,
)
from cascadec_core.networks.patch_network import (
    BOX_OUTPUTS,
    MAX_SCORE,
    SCREEN_OUTPUTS,
    PatchNetwork,
)
from cascadec_trainer.options.recipe import Recipe

USUAL_INSTRUCTIONS = 12e6  # a frame, on a Cortex-M4
SMALLEST = 24  # pixels; each octave but the first is for objects from this size to twice it
_SIDE = 32
_USUAL_SIZE = 16  # pixels of the first octave, that most objects should exceed
_CONTEXT, _SCREEN_CONTEXT = 320, 350
_REACH = 0.7  # of the longest side of a swept window
_HYBRID_OVERLAP, _HYBRID_FLOOR = 80, 3
# By the side of the patch, a network's hidden layers: size, stride, and share of its width.
LAYERS = {
    10: ((2, 1, 1 / 2), (2, 2, 1), (2, 1, 4 / 3)),
    18: ((2, 1, 2 / 5), (2, 2, 1), (2, 1, 7 / 6), (3, 1, 5 / 3)),
    24: ((2, 1, 1 / 2), (3, 2, 1), (3, 1, 4 / 3), (3, 1, 8 / 3)),
    26: ((2, 1, 1 / 2), (2, 2, 1), (2, 1, 6 / 5), (3, 2, 2), (2, 1, 5 / 2)),
}
_ROWS_ABOVE = 10  # of blocks, that a small object's patch may start above its cell

# Cortex-M4 instructions, as measured: for each pixel of a frame, and for each multiply-add.
_A_PIXEL = {False: 4.0, True: 11.3}  # grey, and RGB
_A_MULTIPLY_ADD = 0.97
_AGAINST_M4 = {"cortex-m55": 0.55, "aarch64": 0.8, "rv32imc": 3.7, "xtensa": 2.3, "cortex-m0": 3.2}
_CODE_BYTES, _NODE_CODE_BYTES = 18_000, 6_000

_ROOT_WIDTHS, _NODE_WIDTHS = (24, 20, 16, 12), (36, 32, 28, 24)
# Narrower networks lose much, so only a budget takes them.
_NARROW_ROOTS, _NARROW_NODES = (8, 4), (20, 16, 12, 8, 4)
_SPARE_PASSES = 13  # on false proposals, in a usual frame
_PASSES_AN_OBJECT = 2
_ROOT_SHARE = 0.7  # of what the pyramid leaves
_USUAL_FLASH = 124 << 10


@dataclass(frozen=True)
class Task:
    """What the model is to do."""

    labels: tuple[str, ...]
    angles: int
    landmarks: tuple[str, ...]
    colour: bool
    first_octave: int
    frame: tuple[int, int]  # a usual one
    objects_a_frame: float


@dataclass(frozen=True)
class Limits:
    instructions: float | None = None  # a frame
    flash: int | None = None
    target: str = "cortex-m4"

    @property
    def m4_instructions(self) -> float:
        """What a model that fits would take on a Cortex-M4."""
        if self.instructions is None:
            return USUAL_INSTRUCTIONS
        return self.instructions / _AGAINST_M4.get(self.target.removesuffix("-microbit"), 1)


def choose_first_octave(sizes: ArrayLike, min_size: float | None) -> int:
    """The coarsest in which the objects can be found. Each step up quarters the root's cost."""
    if min_size is not None:
        return min(max(0, math.floor(math.log2(min_size / (1.5 * FINEST_SIZE)))), MAX_LEVELS - 1)
    small, median = np.percentile(np.asarray(sizes), [15, 50])
    wanted = min(math.log2(small / FINEST_SIZE), math.log2(median / _USUAL_SIZE))
    # Beyond the second octave, a higher one saves little, and so has to be well clear.
    octave = math.floor(wanted) if wanted < 1 else max(1, math.floor(wanted - 0.75))
    return min(max(0, octave), MAX_LEVELS - 1)


def choose_skeleton(task: Task, recipe: Recipe, limits: Limits) -> NetworkModel:
    """A model whose weights are all 0."""
    options, budget = recipe.networks, limits.m4_instructions
    roots: tuple[int, ...] = (options.root_width,) if options.root_width else _ROOT_WIDTHS
    nodes: tuple[int, ...] = (options.node_width,) if options.node_width else _NODE_WIDTHS
    if limits.instructions or limits.flash:
        roots += () if options.root_width else _NARROW_ROOTS
        nodes += () if options.node_width else _NARROW_NODES
    flash = limits.flash or _USUAL_FLASH
    passes = _SPARE_PASSES + _PASSES_AN_OBJECT * task.objects_a_frame

    def model(root: int, node: int) -> NetworkModel:
        return _skeleton(task, recipe, root, node)

    def root_fits(width: int) -> bool:
        least = model(width, nodes[-1])
        share = _ROOT_SHARE * (budget - _pyramid_instructions(least, task.frame))
        in_proportion = model(width, min(nodes[0], 2 * width, _NODE_WIDTHS[-1]))
        return (
            _A_MULTIPLY_ADD * _root_multiply_adds(least, task.frame) <= share
            and instructions(in_proportion, task.frame, passes) <= budget
            and flash_bytes(least) <= 0.6 * flash
        )

    root = next(filter(root_fits, roots), roots[-1])
    fitting = (
        width
        for width in nodes
        if instructions(model(root, width), task.frame, passes) <= budget
        and flash_bytes(model(root, width)) <= flash
    )
    chosen = model(root, next(fitting, nodes[-1]))
    if limits.flash and flash_bytes(chosen) > limits.flash:
        raise CascadecError(
            f"no model of networks fits {limits.flash:,} bytes; the least is about "
            f"{flash_bytes(chosen):,}. Try --kind trees"
        )
    if limits.instructions and (least := instructions(chosen, task.frame, 1)) > budget:
        raise CascadecError(
            f"no model of networks fits {limits.instructions:,.0f} instructions a frame; the "
            f"least is about {least * limits.instructions / budget:,.0f}. A smaller frame, "
            "a larger --min-size or --kind trees costs less"
        )
    return chosen


def instructions(model: NetworkModel, frame: tuple[int, int], passes: float) -> float:
    """An estimate for a Cortex-M4 with so many passes of the last node."""
    node = model.last_node
    samples = 16 * node.blocks**2 * model.channels
    networks = _root_multiply_adds(model, frame) + passes * (node.multiply_adds + samples)
    return _pyramid_instructions(model, frame) + _A_MULTIPLY_ADD * networks


def flash_bytes(model: NetworkModel) -> int:
    return _CODE_BYTES + _weight_bytes((*model.root.layers, *model.last_node.layers))


def _weight_bytes(layers: Sequence[Layer]) -> int:
    return sum(len(layer.weights) + 8 * layer.outputs for layer in layers)


def _pyramid_instructions(model: NetworkModel, frame: tuple[int, int]) -> float:
    return _A_PIXEL[model.colour] * math.prod(frame)


def _root_multiply_adds(model: NetworkModel, frame: tuple[int, int]) -> int:
    return sum(
        multiply_adds(model.root.layers, blocks_of(frame[1], k), blocks_of(frame[0], k), True)
        for k in model.octaves(*frame)
    )


def _skeleton(task: Task, recipe: Recipe, root_width: int, node_width: int) -> NetworkModel:
    def stretch(size: float) -> int:
        return round(2 * DOUBLING * math.log2(size / _SIDE))

    channels = block_channels(task.colour)
    middle = [(3, 2, root_width), *[(3, 1, root_width)] * 4, (1, 1, max(24, root_width))]
    last_octave = MAX_LEVELS - 1
    if recipe.max_size:
        octave = math.ceil(math.log2(recipe.max_size / (2 * SMALLEST)))
        last_octave = min(max(task.first_octave, octave), last_octave)
    root = Root(
        _layers(channels, [(2, 2, min(root_width, 12)), *middle, (1, 1, BOX_OUTPUTS + 1)]),
        task.first_octave,
        last_octave,
        _SIDE,
        threshold=0,
        least_stretch=stretch(0.95 * SMALLEST),
        most_stretch=stretch(2.2 * SMALLEST),
        overlap=77,
    )
    node = LastNode(
        **asdict(_last_node(task, recipe, node_width, floor=0)),
        first_octave=min(task.first_octave, max(1, task.first_octave - 1)),
        kept_rows=root.blocks_needed(1) - root.cell // 2 + _ROWS_ABOVE,
        passes=2,
        settled=185,
        retry=0,
    )
    model = NetworkModel(task.colour, root, node, overlap=128, labels=task.labels)
    return replace(model, angles=task.angles, landmarks=task.landmarks)


def hybrid_skeleton(cascade: Model, task: Task, recipe: Recipe) -> Hybrid:
    """Every hit that leads reaches the last node, and only that makes a score."""
    planes = tuple(dict.fromkeys([*cascade.pyramid.planes, Plane()]))
    least = math.sqrt(math.prod(box_sides(cascade.window, 0))) / 16
    pixels_a_box = int(np.clip(1.2 * (least * 2**cascade.first_octave) ** 2, 256, 1024))
    longest = max(max(box_sides(cascade.window, sweep.size)) for sweep in cascade.sweeps)
    # Only neighbouring cells compete, so windows one step apart must lie in such cells.
    cell = min(max(2, math.ceil(least / 3), *(sweep.step for sweep in cascade.sweeps)), MAX_CELL)
    if recipe.networks.boxes:
        pixels_a_box = max(64, math.prod(recipe.frame) // (recipe.networks.boxes - LEAST_BOXES))
    return Hybrid(
        **asdict(replace(cascade, pyramid=replace(cascade.pyramid, planes=planes))),
        proposing=Proposing(cell=cell, least=0, gain=0, most=0),
        screen=Screen(_screen(recipe), least=-MAX_SCORE, share=0),
        last_node=_hybrid_node(task, recipe),
        reach=min(math.ceil(_REACH * longest / 16), MAX_REACH),
        overlap=_HYBRID_OVERLAP,
        pixels_a_box=pixels_a_box,
        angles=task.angles,
        landmarks=task.landmarks,
    )


def hybrid_network_bytes(recipe: Recipe) -> int:
    """Of flash, for a screen, a last node with few outputs, and their code."""
    node = _hybrid_node(Task(("",) * 8, 3, (), False, 0, recipe.frame, 1), recipe)
    return _NODE_CODE_BYTES + _weight_bytes(node.layers + _screen(recipe).layers)


def _screen(recipe: Recipe) -> PatchNetwork:
    patch = recipe.networks.screen_patch
    hidden = _hidden(LAYERS[patch], recipe.networks.screen_width)
    layers = _layers(block_channels(False), [*hidden, (1, 1, SCREEN_OUTPUTS)])
    return PatchNetwork(layers, patch // 2, _SCREEN_CONTEXT, _floor(recipe, _HYBRID_FLOOR))


def _hybrid_node(task: Task, recipe: Recipe) -> PatchNetwork:
    return _last_node(task, recipe, recipe.networks.node_width or _NODE_WIDTHS[-1], _HYBRID_FLOOR)


def _last_node(task: Task, recipe: Recipe, width: int, floor: int) -> PatchNetwork:
    patch = recipe.networks.patch
    outputs = BOX_OUTPUTS + len(task.labels) + task.angles + 2 * len(task.landmarks)
    layers = _layers(block_channels(task.colour), [*_hidden(LAYERS[patch], width), (1, 1, outputs)])
    return PatchNetwork(layers, patch // 2, _CONTEXT, _floor(recipe, floor))


def _floor(recipe: Recipe, default: int) -> int:
    chosen = recipe.networks.contrast_floor
    return default if chosen is None else chosen


def _hidden(shapes: Sequence[tuple[int, int, float]], width: int) -> list[tuple[int, int, int]]:
    return [(size, stride, max(4, 4 * round(k * width / 4))) for size, stride, k in shapes]


def _layers(inputs: int, shapes: Sequence[tuple[int, int, int]]) -> tuple[Layer, ...]:
    layers = []
    for size, stride, outputs in shapes:
        weights = bytes(outputs * size * size * inputs)
        layers.append(Layer(size, size, stride, weights, (0,) * outputs, (0,) * outputs))
        inputs = outputs
    return tuple(layers)
