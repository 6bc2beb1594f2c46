"""What training tells the user about the data and the result. The model keeps these lines."""

import numpy as np

from cascadec_trainer.model.parts import Model
from cascadec_trainer.reference.scan import anchors
from cascadec_trainer.sampling.corpus import Corpus
from cascadec_trainer.training.appearance import Looks, kinds
from cascadec_trainer.training.calibration import Validation
from cascadec_trainer.training.defaults import Survey

_FEW_WINDOWS = 100_000
_UNLIKE = 0.45  # of the variance in looks, explained by two kinds


def data_notes(
    corpus: Corpus, found: Survey, frame: Model, mirror: bool, looks: Looks | None
) -> tuple[str, ...]:
    held = int(corpus.objects["held"].sum())
    notes = [
        f"{len(corpus.objects):,} objects ({held:,} held out) and {len(corpus.scenes):,} scenes; "
        f"boxes are {found.aspect:.2f} times as wide as high, are found from "
        f"{found.least * found.aspect**0.5:.0f}x{found.least / found.aspect**0.5:.0f} px, "
        f"and are {'also' if mirror else 'not'} learned mirrored"
    ]
    windows = 0
    for scene in corpus.scenes:
        windows += sum(
            map(len, anchors(frame, scene.width // corpus.spare, scene.height // corpus.spare))
        )
        if windows >= _FEW_WINDOWS:
            break
    else:
        notes.append(
            f"the scenes hold only {windows:,} distinct windows, so expect false hits on "
            "anything new; add --backgrounds"
        )
    if looks is not None and len(looks) >= 20:
        kind, explained = kinds(looks, 2)
        if explained > _UNLIKE and 0.15 < np.mean(kind) < 0.85:
            notes.append("the objects are of two unlike kinds; --views 2 gives each its own branch")
    return tuple(notes)


def result_note(model: Model, validation: Validation) -> str:
    recall, false = validation.curve.at_threshold(model.threshold)
    return (
        f"at the default threshold of {model.threshold}, validation finds {recall:.1%} of "
        f"{validation.curve.objects:,} objects, with {false} false hits in the area of "
        f"{validation.photos:.1f} photos"
    )
