"""Running a model on the held-out data, to set its leaves' biases and its default threshold."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from cascadec_trainer.datasets import Box
from cascadec_trainer.evaluation import Curve, Found, evaluate
from cascadec_trainer.images import Grey
from cascadec_trainer.model.cropping import last_threshold
from cascadec_trainer.model.detection import Search
from cascadec_trainer.model.geometry import MAX_HITS
from cascadec_trainer.model.parts import Model
from cascadec_trainer.reference import window as w
from cascadec_trainer.reference.detector import Reference
from cascadec_trainer.reference.grouping import group
from cascadec_trainer.reference.planes import build_planes
from cascadec_trainer.reference.pyramid import blur
from cascadec_trainer.reference.window import States
from cascadec_trainer.sampling.corpus import Corpus
from cascadec_trainer.sampling.negatives import clear_of, window_boxes
from cascadec_trainer.sampling.painting import paint
from cascadec_trainer.sampling.sampler import Sampler
from cascadec_trainer.sampling.scenery import ScenePool, close_ups

PHOTO_PIXELS = 150_000  # smaller scenes add up to photos of this area
_MOST_PIXELS = 150_000_000  # of scenes that are scanned
_CLOSE_UP_SHEETS = 24
_BYTES_A_PIXEL = 16  # of the deepest pyramid, or of two integral images
_TRUSTED_HITS = 3  # false hits that a threshold must rest on


@dataclass(frozen=True)
class Trial:
    """A held-out image."""

    load: Callable[[], Grey]
    boxes: NDArray[np.float64]  # as Scene.boxes
    staged: bool  # crops painted side by side, on which only recall counts

    @property
    def truth(self) -> list[Box]:
        """Labelled with their labels' indices."""
        return [
            Box(x, y, width, height, str(int(label)) if label >= 0 else "", bool(ignore))
            for x, y, width, height, ignore, label in self.boxes.tolist()
        ]


@dataclass(frozen=True)
class Validation:
    trials: list[Trial]
    found: list[list[Found]]
    curve: Curve
    photos: float  # how many photos the scenes among the trials amount to


@dataclass(frozen=True)
class Trained:
    model: Model  # for scenes as the corpus holds them; `Session.finish` gives the user's
    validation: Validation  # whose images can be loaded while the session is open

    def noted(self, *notes: str) -> "Trained":
        return Trained(replace(self.model, notes=(*self.model.notes, *notes)), self.validation)


def held_out_trials(sampler: Sampler, seed: int) -> tuple[list[Trial], float]:
    """The trials, and how many photos they amount to."""
    corpus, rng = sampler.corpus, np.random.default_rng([seed, 0])
    pool = ScenePool.of(corpus, held=True)
    order = rng.permutation(len(pool.scenes))
    areas = np.array([pool.scenes[i].area for i in order], np.int64)
    areas = areas[np.cumsum(areas) <= _MOST_PIXELS]
    scale = np.array([corpus.spare] * 4 + [1, 1])
    trials = [
        Trial(partial(_as_scanned, corpus, scene.picture), scene.boxes / scale, False)
        for scene in (pool.scenes[i] for i in order[: len(areas)])
    ]
    bare, held = corpus.objects["bare"], corpus.objects["held"]
    crops = np.flatnonzero(bare & (held if held.any() else True))
    for _ in range(min(len(crops), _CLOSE_UP_SHEETS)):
        window = sampler.frame.window
        scenery = close_ups(rng, pool, crops, sampler.rules, window, sampler.mirror, backdrop=False)
        trials.append(Trial(partial(paint, scenery.sheet), scenery.boxes, True))
    photos = areas.sum() / max(PHOTO_PIXELS, np.median(areas)) if len(areas) else 0
    return trials, float(photos)


def _as_scanned(corpus: Corpus, picture: int) -> Grey:
    return corpus.store[picture] if corpus.spare == 1 else blur(corpus.store[picture], True)


def calibrate(model: Model, sampler: Sampler, false_hits: float, seed: int) -> Trained:
    """The model with a default threshold that lets through `false_hits` a photo."""
    trials, photos = held_out_trials(sampler, seed)
    allowed = false_hits * photos
    model = _biased(model, {leaf: -last_threshold(model, leaf) for leaf in model.leaves})
    if len(model.leaves) > 1:
        # Biases decide which hits a crowded image keeps, so the trials are scanned again after.
        model = _levelled(model, trials, _hits(model, trials, sampler), allowed)

    found = [
        _detections(model, hits, trial)
        for hits, trial in zip(_hits(model, trials, sampler), trials, strict=True)
    ]
    curve = evaluate([trial.truth for trial in trials], found)
    validation = Validation(trials, found, curve, photos)
    return Trained(replace(model, threshold=_threshold(curve, allowed)), validation)


def _hits(model: Model, trials: list[Trial], sampler: Sampler) -> list[States]:
    reference = Reference(model)

    def scan(trial: Trial) -> States:
        image = trial.load()
        # A sheet of crops is far more crowded than a photo, so it gets room for all its hits.
        room = MAX_HITS if trial.staged else None
        with sampler.workers.memory.taken(_BYTES_A_PIXEL * image.size, "scanning a scene"):
            planes = build_planes(reference.program, image)
            return reference.hits(planes, image.shape[1], image.shape[0], Search(), room)

    return sampler.workers.threads(scan, trials)


def _biased(model: Model, biases: dict[int, int]) -> Model:
    branches = [replace(b, bias=biases.get(i, 0)) for i, b in enumerate(model.branches)]
    return replace(model, branches=tuple(branches))


def _levelled(model: Model, trials: list[Trial], hits: list[States], allowed: float) -> Model:
    """Biases with which every chain's false hits reach a given score equally often."""
    false = np.vstack(
        [
            states[clear_of(window_boxes(model.window, states), trial.boxes) & (not trial.staged)]
            for states, trial in zip(hits, trials, strict=True)
        ]
    )
    chains = np.array([branch.chain for branch in model.branches])
    margins = {}
    for leaf in model.leaves:
        scores = np.sort(false[chains[false[:, w.BRANCH]] == chains[leaf], w.SCORE])[::-1]
        rank = math.ceil(4 * allowed) + _TRUSTED_HITS
        margins[leaf] = int(scores[rank]) + model.branches[leaf].bias if rank < len(scores) else 0
    mean = sum(margins.values()) // len(margins)
    return _biased(model, {i: model.branches[i].bias + mean - m for i, m in margins.items()})


def _detections(model: Model, hits: States, trial: Trial) -> list[Found]:
    groups = group(model, hits, np.zeros((len(hits), 3), np.int64)) if len(hits) else []
    found = [Found(d.x, d.y, d.width, d.height, d.score, str(d.label)) for d in groups]
    if trial.staged and found:
        false = {hit.index for hit in evaluate([trial.truth], [found]).false_hits}
        found = [each for index, each in enumerate(found) if index not in false]
    return found


def _threshold(curve: Curve, allowed: float) -> int:
    if allowed >= _TRUSTED_HITS and len(curve.false_hits) > allowed:
        return int(curve.threshold_at(allowed))
    # Too few false hits to measure a rate by: stay well clear of them, where that costs little.
    low = curve.false_hits[int(allowed)].score + 1 if len(curve.false_hits) > allowed else 0
    scores = [outcome.score for outcome in curve.outcomes if outcome.score is not None]
    high = float(np.percentile(scores, 5)) if scores else low
    return int(max(low, (2 * low + high) / 3))
