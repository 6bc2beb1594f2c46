"""What training tells the user about the data and the result. The model keeps these lines."""

from typing import NamedTuple

import numpy as np

from cascadec_core.model.parts import Model
from cascadec_core.reference.scan import anchors
from cascadec_trainer.sampling.corpus import Corpus
from cascadec_trainer.sampling.holdout import Holdout
from cascadec_trainer.training.calibration import Validation
from cascadec_trainer.training.defaults import BoxStatistics
from cascadec_trainer.training.setup import Setup

_FEW_WINDOWS = 100_000


def opening_notes(setup: Setup) -> tuple[str, ...]:
    data = setup.data
    notes = _data_notes(data.corpus, data.stats, setup.sampler.skeleton, data.appearance.mirror)
    if data.appearance.two_kinds and len(data.views) == 1:
        notes += ("the objects are of two unlike kinds; --views 2 gives each its own branch",)
    return notes + split_notes(data.holdout) + frame_notes(data.stats.too_small, setup.recipe.frame)


def _data_notes(
    corpus: Corpus, stats: BoxStatistics, skeleton: Model, mirror: bool
) -> tuple[str, ...]:
    held = int(corpus.objects["held"].sum())
    scenes = sum(scene.fitted == 1 for scene in corpus.scenes)
    notes = [
        f"{len(corpus.objects):,} objects ({held:,} held out) and {scenes:,} scenes; "
        f"boxes are {stats.aspect:.2f} times as wide as high, are found from "
        f"{stats.least * stats.aspect**0.5:.0f}x{stats.least / stats.aspect**0.5:.0f} px, "
        f"and are {'also' if mirror else 'not'} learned mirrored"
    ]
    windows = 0
    for scene in corpus.scenes:
        windows += sum(
            map(
                len,
                anchors(
                    skeleton,
                    scene.width // corpus.oversampling,
                    scene.height // corpus.oversampling,
                ),
            )
        )
        if windows >= _FEW_WINDOWS:
            break
    else:
        notes.append(
            f"the scenes hold only {windows:,} distinct windows, so expect false hits on "
            "anything new; add --backgrounds"
        )
    return tuple(notes)


def split_notes(holdout: Holdout) -> tuple[str, ...]:
    notes = []
    if unused := int(np.sum(~holdout.learned & ~holdout.held)):
        notes.append(
            f"{unused:,} of the validation split's photos are left out, "
            "since they are near-duplicates of photos that are learned from"
        )
    if holdout.leaks > 0.1 * holdout.held.sum():
        notes.append(
            "the photos are so alike that those held out could not be kept apart from the rest, "
            "so validation will be too kind; check with `cascadec eval` on another recording"
        )
    return tuple(notes)


def frame_notes(too_small: float, frame: tuple[int, int]) -> tuple[str, ...]:
    if too_small < 0.1:
        return ()
    return (
        f"{too_small:.0%} of the objects are under the least size when their photos are "
        f"fitted to a --frame of {frame[0]}x{frame[1]}, and will be missed there",
    )


class Counts(NamedTuple):
    """Of the objects that validation looks for."""

    held_out: bool  # if not, they were learned from
    in_photos: int
    crops: int

    @classmethod
    def of(cls, corpus: Corpus) -> "Counts":
        held, cropped = corpus.objects["held"], corpus.objects["cropped"]
        in_photos, crops = (
            int(np.sum(some & (held | ~held.any()))) for some in (~cropped, cropped)
        )
        return cls(bool(held.any()), in_photos, crops)


def result_note(
    threshold: int, validation: Validation, counts: Counts, frame: tuple[int, int]
) -> str:
    kept_by_kind: dict[str, list[bool]] = {}
    for outcome in validation.curve.outcomes:
        kept = outcome.score is not None and outcome.score >= threshold
        kept_by_kind.setdefault(validation.images[outcome.image].kind, []).append(kept)
    held_out, in_photos, crops = counts
    which = "held-out" if held_out else "training"
    parts = []
    if photo := kept_by_kind.get("photo"):
        some = f"{len(photo):,} of " if len(photo) < in_photos else ""
        noun = "object" + "s" * (in_photos != 1)
        parts.append(f"{np.mean(photo):.1%} of {some}the {in_photos:,} {which} {noun}")
    if fitted := kept_by_kind.get("fitted"):
        parts.append(f"{np.mean(fitted):.1%} with the large photos fitted to {frame[0]}x{frame[1]}")
    if synthetic := kept_by_kind.get("synthetic"):
        noun = ("crop" if photo else "object") + "s" * (crops != 1)
        parts.append(f"{np.mean(synthetic):.1%} of altered copies of the {crops:,} {which} {noun}")
    false = validation.curve.at_threshold(threshold)[1]
    return (
        f"at the default threshold of {threshold}, validation finds "
        f"{' and '.join(parts) or 'no object to look for'}, with {false} false "
        f"hit{'s' * (false != 1)} in the area of {validation.photos:.1f} photos"
    )
