"""Running a model on the held-out data, to set its leaves' biases and its default threshold."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from cascadec_core.errors import CascadecError
from cascadec_core.images import Grey
from cascadec_core.model.hit_buffer import hit_buffer_for
from cascadec_core.model.parts import Model
from cascadec_core.model.truncation import depth_of, last_threshold
from cascadec_core.model.validation import validate
from cascadec_core.reference.boxes import Detection
from cascadec_core.reference.detector import Reference
from cascadec_core.reference.grouping import group
from cascadec_core.reference.planes import build_planes
from cascadec_core.reference.pooling import pool
from cascadec_core.reference.pyramid import blur
from cascadec_core.reference.search import Search
from cascadec_core.steps.state import States, joined_states
from cascadec_trainer.datasets import Box
from cascadec_trainer.evaluation import Curve, Found, evaluate
from cascadec_trainer.sampling.corpus import Corpus, Scene
from cascadec_trainer.sampling.mining_sheets import HEIGHT, WIDTH, ScenePool, close_ups
from cascadec_trainer.sampling.negatives import clear_of, window_boxes
from cascadec_trainer.sampling.sampler import Sampler
from cascadec_trainer.sampling.warping import paint
from cascadec_trainer.training.setup import Setup
from cascadec_trainer.training.thresholds import USUAL_FALSE_HITS, Evidence, choose_threshold

PHOTO_PIXELS = 150_000  # smaller scenes add up to photos of this area
MOST_PIXELS = 150_000_000  # of scenes that are scanned
_CLOSE_UP_SHEETS = 24
_BYTES_A_PIXEL = 16  # of the deepest pyramid, or of two integral images
_LIFT_STEP = 4  # of a bias that is searched for
_TRUSTED_HITS = 3  # false hits that a bias must rest on


@dataclass(frozen=True)
class ValidationImage:
    """An image to try the model on."""

    load: Callable[[], NDArray[np.uint8]]  # grey, or RGB for a model of colour
    boxes: NDArray[np.float64]  # as Scene.boxes
    scene: Scene | None  # None for crops painted side by side, on which only recall counts
    size: tuple[int, int]  # width and height
    worth: float = 1.0  # of finding each of its objects, in false hits
    files: tuple[str, ...] = ()  # of the crop in each box, if there is no scene

    @classmethod
    def of(cls, corpus: Corpus, scene: Scene) -> "ValidationImage":
        scale = np.array([corpus.oversampling] * 4 + [1, 1])
        size = -(-scene.width // corpus.oversampling), -(-scene.height // corpus.oversampling)
        return cls(partial(_as_scanned, corpus, scene.picture), scene.boxes / scale, scene, size)

    @property
    def synthetic(self) -> bool:
        return self.scene is None

    @property
    def kind(self) -> Literal["photo", "fitted", "synthetic"]:
        return "synthetic" if self.scene is None else "fitted" if self.scene.fitted < 1 else "photo"

    @property
    def truth(self) -> list[Box]:
        """Labelled with their labels' indices."""
        return [
            Box(x, y, width, height, str(int(label)) if label >= 0 else "", bool(ignore))
            for x, y, width, height, ignore, label in self.boxes.tolist()
        ]


@dataclass(frozen=True)
class Validation:
    images: list[ValidationImage]
    found: list[list[Found]]
    curve: Curve
    photos: float  # how many photos the scenes among the images amount to


@dataclass(frozen=True)
class Trained:
    model: Model  # for scenes as the corpus holds them; `pipeline.finish` gives the user's
    validation: Validation  # whose images can be loaded while the setup is open

    def noted(self, *notes: str) -> "Trained":
        return Trained(replace(self.model, notes=(*self.model.notes, *notes)), self.validation)


def validation_images(sampler: Sampler, seed: int) -> tuple[list[ValidationImage], float]:
    """The images, and how many photos they amount to."""
    corpus, rng = sampler.corpus, np.random.default_rng([seed, 0])
    backdrops = ScenePool.of(corpus, held=True)
    cropped, held = corpus.objects["cropped"], corpus.objects["held"]
    scenes = list(backdrops.scenes)
    if not held.any():  # too few to hold any out
        scenes = [scene for scene in corpus.scenes if scene.source == 0]
        scenes += [scene for scene in backdrops.scenes if scene.source > 0]
    images = some_images(corpus, [scenes[i] for i in rng.permutation(len(scenes))])
    photos = photo_count(images)
    crops = np.flatnonzero(cropped & (held if held.any() else True))
    window, augmentation = sampler.skeleton.window, sampler.augmentation
    sheets = [
        close_ups(rng, backdrops, crops, augmentation, window, sampler.mirror, backdrop=False)
        for _ in range(min(len(crops), _CLOSE_UP_SHEETS))
    ]
    # Crops do not say how common they are, so their copies count as one object a photo at most.
    worth = min(photos, len(crops)) / max(1, sum(len(each.boxes) for each in sheets))
    for each in sheets:
        load, files = partial(paint, each.sheet), tuple(corpus.crop_files[i] for i in each.items)
        images.append(ValidationImage(load, each.boxes, None, (WIDTH, HEIGHT), worth, files))
    return images, photos


def photo_count(images: Sequence[ValidationImage]) -> float:
    """How many photos the scenes amount to."""
    photos = 0.0
    for kind in ("photo", "fitted"):
        if areas := [t.scene.area for t in images if t.scene and t.kind == kind]:
            photos += sum(areas) / max(PHOTO_PIXELS, float(np.median(areas)))
    return photos


def some_images(corpus: Corpus, scenes: Sequence[Scene]) -> list[ValidationImage]:
    """As many of the scenes, from the first, as can be scanned in a few seconds."""
    count = np.searchsorted(np.cumsum([scene.area for scene in scenes]), MOST_PIXELS, "right")
    return [ValidationImage.of(corpus, scene) for scene in scenes[: int(count)]]


def _as_scanned(corpus: Corpus, picture: int) -> Grey:
    return corpus.store[picture] if corpus.oversampling == 1 else blur(corpus.store[picture], True)


def calibrate(setup: Setup, model: Model) -> Trained:
    """The model with its leaves' biases, and a default threshold by `choose_threshold`."""
    if not depth_of(model):
        raise CascadecError(f"nothing could be learned: {'; '.join(model.notes)}")
    validate(model)
    sampler, false_hits = setup.sampler, setup.recipe.false_hits
    images, photos = validation_images(sampler, setup.recipe.seed)
    model = _biased(model, {leaf: -last_threshold(model, leaf) for leaf in model.leaves})
    hits = _hits(model, images, sampler)
    if len(model.leaves) > len(model.labels):
        model = _views_levelled(model, images, hits, (false_hits or USUAL_FALSE_HITS) * photos)
    if len(model.labels) > 1 and not model.grouping.median:  # whose scores take no bias
        model = _labels_levelled(model, images, hits, photos, false_hits)
    validation = _validation(model, images, hits, photos)
    return Trained(replace(model, threshold=default_threshold(validation, false_hits)), validation)


def default_threshold(validation: Validation, false_hits: float | None) -> int:
    return choose_threshold(_evidence(validation), validation.photos, false_hits)


def try_on(model: Model, images: list[ValidationImage], sampler: Sampler) -> Validation:
    return _validation(model, images, _hits(model, images, sampler), len(images))


def _validation(
    model: Model, images: list[ValidationImage], hits: list[States], photos: float
) -> Validation:
    found = [_detections(model, some, image) for some, image in zip(hits, images, strict=True)]
    return Validation(images, found, evaluate([image.truth for image in images], found), photos)


def _evidence(validation: Validation) -> Evidence:
    found = [outcome for outcome in validation.curve.outcomes if outcome.score is not None]
    return Evidence(
        np.array([outcome.score for outcome in found], np.float64),
        np.array([validation.images[outcome.image].worth for outcome in found], np.float64),
        np.array([hit.score for hit in validation.curve.false_hits], np.float64),
    )


def _hits(model: Model, images: list[ValidationImage], sampler: Sampler) -> list[States]:
    reference = Reference(model)

    def scan(image: ValidationImage) -> States:
        grey = image.load()
        with sampler.workers.memory.taken(_BYTES_A_PIXEL * grey.size, "scanning a scene"):
            planes = build_planes(reference.program, grey)
            return reference.hits(planes, grey.shape[1], grey.shape[0], Search())

    return sampler.workers.map(scan, images)


def _biased(model: Model, biases: dict[int, int]) -> Model:
    branches = [replace(b, bias=biases.get(i, 0)) for i, b in enumerate(model.branches)]
    return replace(model, branches=tuple(branches))


def _views_levelled(
    model: Model, images: list[ValidationImage], hits: list[States], allowed: float
) -> Model:
    """Biases with which the false hits of a label's chains reach a given score equally often."""
    false = joined_states(
        [
            states[
                clear_of(window_boxes(model.window, states), image.boxes) & (not image.synthetic)
            ]
            for states, image in zip(hits, images, strict=True)
        ]
    )
    chains = np.array([branch.chain for branch in model.branches])
    margins = {}
    for leaf in model.leaves:
        scores = np.sort(false["score"][chains[false["branch"]] == chains[leaf]])[::-1]
        rank = math.ceil(4 * allowed) + _TRUSTED_HITS
        margins[leaf] = int(scores[rank]) + model.branches[leaf].bias if rank < len(scores) else 0
    biases = {}
    for leaf, margin in margins.items():
        branch = model.branches[leaf]
        kin = [m for other, m in margins.items() if model.branches[other].label == branch.label]
        biases[leaf] = branch.bias + sum(kin) // len(kin) - margin
    return _biased(model, biases)


def _labels_levelled(
    model: Model,
    images: list[ValidationImage],
    hits: list[States],
    photos: float,
    false_hits: float | None,
) -> Model:
    """Biases with which one threshold keeps of each label what the label's own would keep."""
    labels = np.array([branch.label for branch in model.branches])
    own_hits = [[h[labels[h["branch"]] == k] for h in hits] for k in range(len(model.labels))]

    def lifted(lifts: dict[int, int]) -> Model:
        leaves = {leaf: model.branches[leaf] for leaf in model.leaves}
        return _biased(model, {i: b.bias + lifts.get(b.label, 0) for i, b in leaves.items()})

    def reaching(label: int, threshold: int, lift: int) -> int:
        trying = lifted({label: lift})
        found = map(partial(_groups, trying), own_hits[label], images)
        return sum(each.score >= threshold for some in found for each in some)

    thresholds = [
        choose_threshold(
            _evidence(_validation(model, images, some, photos)), photos / len(own_hits), false_hits
        )
        for some in own_hits
    ]
    common = max(thresholds)
    # A group's score gains from each member's bias, so the lift has to be searched for.
    lifts = {
        label: bisect_left(
            range(0, common - own, _LIFT_STEP),
            reaching(label, own, 0),
            key=partial(reaching, label, common),
        )
        * _LIFT_STEP
        for label, own in enumerate(thresholds)
    }
    return lifted(lifts)


def _groups(model: Model, hits: States, image: ValidationImage) -> list[Detection]:
    if not len(hits):
        return []
    kept = pool(model, [hits], hit_buffer_for(model).capacity(*image.size))
    return group(model, kept.hits, np.zeros((len(kept.hits), 3), np.int64), kept.tallies)


def _detections(model: Model, hits: States, image: ValidationImage) -> list[Found]:
    found = [Found.of(d, str(d.label)) for d in _groups(model, hits, image)]
    if image.synthetic and found:
        false = {hit.index for hit in evaluate([image.truth], [found]).false_hits}
        found = [each for index, each in enumerate(found) if index not in false]
    return found
