"""A small picture that a model takes for its object, found by climbing the model's own score.

A cascade rejects nearly all of an arbitrary picture in its first trees, which would leave the rest
untested. A model file holds no photograph to use instead.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from cascadec_codegen.verification.cases import ALL_BOXES, blotches
from cascadec_core.images import Grey
from cascadec_core.model import geometry
from cascadec_core.model.file import AnyModel
from cascadec_core.networks.model import NetworkModel
from cascadec_core.networks.patch_network import BOX_OUTPUTS
from cascadec_core.networks.reference import NetworkReference
from cascadec_core.reference.choosing import AnyReference
from cascadec_core.reference.detector import Reference
from cascadec_core.reference.hybrid import Frame, HybridReference, screen_scores
from cascadec_core.reference.planes import build_planes
from cascadec_core.reference.scan import anchors, exits
from cascadec_core.steps.state import joined_states

_LEAST_ROUNDS = 10  # so that the picture has a margin, and is still found when tinted or magnified
_MOST_ROUNDS = 150
_TRIALS = 200  # a round
_LEVEL = 8  # greys are multiples of it, so that RGB565 keeps them apart
_STEP = 1 << 32  # passing a step counts for more than any score
_PROPOSED, _SCREENED = _STEP << 24, _STEP << 25
_LARGEST = 128

Progress = Callable[[Grey], int]
Tinting = Callable[[Grey], NDArray[np.uint8]]


def find_test_picture(reference: AnyReference, frame: tuple[int, int], tinted: Tinting) -> Grey:
    """No larger than the frame. If the search fails, the picture that came nearest.

    A model of colour is to find it both in grey and as `tinted` shows it.
    """
    random = np.random.default_rng(0)
    width, height = map(min, _sides(reference.model), frame)
    picture = blotches(random, height, width) // 32 * np.uint8(_LEVEL) + np.uint8(96)
    if isinstance(reference, NetworkReference):
        progress: Progress | None = partial(_progress_in_networks, reference, tinted)
    else:
        progress = _progress_in_trees(reference, width, height)
    if progress is None:
        return picture
    best = progress(picture)
    for rounds in range(1, _MOST_ROUNDS + 1):
        for _ in range(_TRIALS):
            candidate = _perturbed(picture, random)
            if (reached := progress(candidate)) >= best:
                picture, best = candidate, reached
        if rounds >= _LEAST_ROUNDS and reference.detect(picture, ALL_BOXES):
            break
    return picture


def _progress_in_trees(reference: Reference, width: int, height: int) -> Progress | None:
    """How far the best windows get, as many as a box needs. None if there is no window."""
    model = reference.model
    chunks = list(anchors(model, width, height))
    if not chunks:
        return None
    windows = joined_states(chunks)
    above = np.array([len(model.steps_above(b)) for b in range(len(model.branches))])

    def progress(candidate: Grey) -> int:
        planes = build_planes(reference.program, candidate)
        ends = exits(reference.program, planes, windows)
        reached = (above[ends["branch"]] + ends["depth"]) * _STEP + ends["score"]
        if isinstance(reference, HybridReference):
            frame = Frame(planes, width, height)
            if len(proposals := reference.proposals(frame)):
                if len(judged := reference.judge(frame, proposals).proposals):
                    return _SCREENED + int(judged["score"].max())
                return _PROPOSED + int(screen_scores(reference.aimed(frame, proposals)).max())
        return int(np.sort(reached)[-model.grouping.least_members :].sum())

    return progress


def _progress_in_networks(reference: NetworkReference, tinted: Tinting, candidate: Grey) -> int:
    images = [candidate, tinted(candidate)] if reference.model.colour else [candidate]
    return min(_network_score(reference, image) for image in images)


def _network_score(reference: NetworkReference, image: NDArray[np.uint8]) -> int:
    """The best score of a cell, until one makes a proposal; and then that of a proposal."""
    frame = reference.frame(image)
    proposals, _ = reference.proposals(frame)
    if len(proposals):
        return _STEP + int(reference.judge(frame, proposals[:1]).proposals["score"][0])
    cells = reference.root_activations(frame.pictures[reference.model.root.first_octave])[-1]
    return int(cells[..., BOX_OUTPUTS].max())


def _sides(model: AnyModel) -> tuple[int, int]:
    """Half as large again as the smallest box that is scanned for, or the root's square."""
    if isinstance(model, NetworkModel):
        side = min(model.root.side << model.root.first_octave, _LARGEST)
        return side, side
    starts = [(sweep.first_octave, sweep.size) for sweep in model.sweeps]
    octave, size = min(starts, default=(0, 0))
    width, height = (
        3 * (side << octave) // 32 + 1 for side in geometry.box_sides(model.window, size)
    )
    return width, height


def _perturbed(picture: Grey, random: np.random.Generator) -> NDArray[np.uint8]:
    """The picture with one rectangle lighter or darker."""
    spans = []
    for side in picture.shape:
        centre, reach = random.integers(side), random.integers(1, side // 6 + 2)
        spans.append(slice(max(centre - reach // 2, 0), centre + (reach + 1) // 2))
    result = picture.astype(np.int16)
    result[tuple(spans)] += _LEVEL * random.integers(-5, 6)
    return result.clip(0, 256 - _LEVEL).astype(np.uint8)
