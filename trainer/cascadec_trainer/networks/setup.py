"""Reading the datasets, and all that they and the recipe decide before anything is learned."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from cascadec_core.errors import CascadecError
from cascadec_core.model.parts import Model
from cascadec_core.model.reach import check_frame
from cascadec_core.networks.judging import WithLastNode
from cascadec_core.networks.model import FINEST_SIZE
from cascadec_core.networks.patch_network import MAX_LANDMARKS
from cascadec_trainer.datasets import Box, Dataset
from cascadec_trainer.networks import design, memory
from cascadec_trainer.networks.examples import mirror_partners
from cascadec_trainer.networks.photos import Photo, Photos, Reading, read_photos
from cascadec_trainer.options.augmentation import Augmentation
from cascadec_trainer.options.recipe import Recipe, merged
from cascadec_trainer.training import defaults
from cascadec_trainer.training.checkpoint import Checkpoint
from cascadec_trainer.training.resources import Context, Resources, open_context
from cascadec_trainer.training.views import item_weights

_AUGMENTATION = Augmentation(roll=6, stretch=0.07, faint=0, blurred=0, cut=0)
_LEAST_WITH_DETAILS = 10  # boxes that have an angle or a landmark, for it to be learned


@dataclass(frozen=True)
class Setup:
    photos: Photos
    recipe: Recipe
    limits: design.Limits
    task: design.Task
    skeleton: WithLastNode
    augmentation: Augmentation
    mirror: bool | None  # None leaves it to training
    emphasis: NDArray[np.float64]  # of each labelled item
    too_small: float  # the share of the objects that are under the least size in the frame
    checkpoint: Checkpoint
    context: Context


@contextmanager
def open_setup(
    data: Dataset,
    backgrounds: Sequence[Dataset],
    recipe: Recipe,
    resources: Resources,
    limits: design.Limits,
    cascade: Model | None = None,
) -> Iterator[Setup]:
    """The photos can be loaded for as long as it is open. With a `cascade`, that is the root."""
    data = defaults.without_test(data)
    parts = [data.items, *(defaults.without_test(each).items for each in backgrounds)]
    labels = defaults.chosen_labels(data, recipe)
    boxes = [b for item in parts[0] for b in item.boxes if not b.ignore and b.label in labels]
    sizes = [math.sqrt(box.w * box.h) for box in boxes]
    in_frame = defaults.sizes_in_frame(parts[0], labels, recipe.frame, only_far_larger=True)
    octave = design.choose_first_octave(in_frame if len(in_frame) else sizes, recipe.min_size)
    too_small = float(np.mean(in_frame < FINEST_SIZE << octave)) if len(in_frame) else 0
    angles, landmarks = _details(boxes if recipe.networks.details else ())
    frame = recipe.frame if too_small < 0.5 else None
    reading = Reading(
        labels,
        landmarks,
        design.SMALLEST << octave + 1,
        frame,
        defaults.held_share(len(boxes)),
        recipe.grey or cascade is not None,
    )
    emphasis = item_weights(parts[0], recipe)
    records = len(boxes) + sum(map(len, parts))
    with open_context(resources, memory.LEAST_NEED, records) as context:
        photos = read_photos(parts, reading, recipe, context)
        del data, backgrounds, parts, boxes
        if not any((photo.labels >= 0).any() for photo in photos.learned):
            raise CascadecError("every box has its centre outside its image")
        context.make_room()
        usual = as_the_camera_sees(photos.learned)
        task = design.Task(
            defaults.label_names(labels, recipe),
            angles,
            landmarks,
            photos.colour,
            octave,
            recipe.frame
            if limits.instructions
            else max(_usual_size(usual), recipe.frame, key=math.prod),
            float(np.mean([(photo.labels >= 0).sum() for photo in usual])),
        )
        options = (recipe, task, limits, emphasis.tobytes(), cascade)
        skeleton = (
            design.choose_skeleton(task, recipe, limits)
            if cascade is None
            else design.hybrid_skeleton(cascade, task, recipe)
        )
        check_frame(skeleton, recipe.frame)
        need = memory.need_of(
            [*photos.learned, *photos.held],
            skeleton,
            recipe.networks.megapixels,
            context.workers.count,
        )
        yield Setup(
            photos,
            recipe,
            limits,
            task,
            skeleton,
            merged(_AUGMENTATION, recipe.augmentation),
            _mirror(recipe.mirror, landmarks),
            emphasis,
            too_small,
            Checkpoint.of(context.checkpoints, photos.store, *options),
            replace(context, need=need),
        )


def as_the_camera_sees(photos: Sequence[Photo]) -> list[Photo]:
    """The labelled ones. A large photo's fitted copy comes after it, and takes its place."""
    return list({photo.scene.item: photo for photo in photos if photo.scene.source == 0}.values())


def _usual_size(photos: Sequence[Photo]) -> tuple[int, int]:
    scene = sorted((photo.scene for photo in photos), key=lambda s: s.area)[len(photos) // 2]
    return scene.width, scene.height


def _details(boxes: Sequence[Box]) -> tuple[int, tuple[str, ...]]:
    """How many angles are to be learned, and which landmarks."""
    yaws, rolls = (sum(getattr(b, axis) is not None for b in boxes) for axis in ("yaw", "roll"))
    angles = 0 if yaws < _LEAST_WITH_DETAILS else 2 if rolls < _LEAST_WITH_DETAILS else 3
    counts = Counter(name for box in boxes for name, _, _ in box.landmarks)
    landmarks = tuple(name for name, count in counts.items() if count >= _LEAST_WITH_DETAILS)
    if len(landmarks) > MAX_LANDMARKS:
        raise CascadecError(
            f"the data has {len(landmarks)} landmarks, and a model holds at most {MAX_LANDMARKS}"
        )
    return angles, landmarks


def _mirror(chosen: bool | None, landmarks: Sequence[str]) -> bool | None:
    if not landmarks or mirror_partners(landmarks):
        return chosen
    if chosen:
        raise CascadecError(
            "--mirror needs to know which landmarks change places; name them with left and right"
        )
    return False
