"""Training a model of networks. Each stage has a file, and takes what the one before it made:

datasets -> photos -> design -> setup -> rounds -> validation -> the model
A round takes a lot of photos through mining, batches, descent and quantising.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from cascadec_core.errors import CascadecError
from cascadec_core.model.parts import Hybrid
from cascadec_core.networks.judging import WithLastNode
from cascadec_core.networks.model import FINEST_SIZE
from cascadec_trainer.networks import validation, weighing
from cascadec_trainer.networks.photos import Photo
from cascadec_trainer.networks.rounds import State, learn
from cascadec_trainer.networks.setup import Setup
from cascadec_trainer.networks.validation import PROBABILITIES, judge_photos
from cascadec_trainer.training import notes
from cascadec_trainer.training.calibration import Validation
from cascadec_trainer.training.missed_labels import MissedLabel, missed_labels_of

Fits = Callable[[WithLastNode, Validation], bool]  # whether a model is within the budgets


@dataclass(frozen=True)
class Trained:
    model: WithLastNode
    validation: Validation  # whose images can be loaded while the setup is open


def train_networks(setup: Setup, fits: Fits = lambda *_: True) -> Trained:
    opening = _opening_notes(setup)
    for note in opening:
        setup.context.progress.say(note)
    with setup.context.admitted():
        learned, state = learn(setup)
    photos = validation.validation_photos(setup)
    for model, result in _candidates(setup, learned, photos):
        if fits(model, result):
            break
    else:
        raise CascadecError(
            "the networks do not fit the budget on this target; lower networks.root_width and "
            "networks.node_width, raise --min-size, or try --kind trees"
        )
    held = len(_objects(setup, held=True)) > 0
    own_size = [photo for photo in photos if photo.scene.fitted == 1]
    scored = [
        each for each in zip(result.images, result.found, strict=True) if each[0].kind == "photo"
    ]
    summary = f"AP50 on {'held-out' if held else 'training'} photos is "
    summary += f"{validation.precision_of(model, scored):.1%}"
    if model.colour:
        grey = judge_photos(model, setup, own_size, grey=True)
        summary += f", and {validation.average_precision(model, grey):.1%} on grey frames"
    counts = notes.Counts(held, len(_objects(setup, held)), crops=0)
    closing = notes.result_note(model.threshold, result, counts, setup.recipe.frame)
    said = (*model.notes, *opening, _learning_note(state), summary, closing)
    return Trained(replace(model, notes=said, learned_from=setup.photos.learned_from), result)


def _candidates(
    setup: Setup, model: WithLastNode, photos: Sequence[Photo]
) -> Iterator[tuple[WithLastNode, Validation]]:
    """Calibrated models: the best first, and then ever cheaper ones."""
    if isinstance(model, Hybrid):
        yield from weighing.candidates(setup, model, judge_photos(model, setup, photos))
        return
    lenient = validation.with_root_threshold(model, validation.root_threshold(PROBABILITIES[0]))
    tried = judge_photos(lenient, setup, photos)
    chosen = validation.choose_probability(setup, model, tried)
    for probability in PROBABILITIES[PROBABILITIES.index(chosen) :]:
        yield validation.calibrated(setup, model, tried, probability)


def find_missed_labels(setup: Setup, model: WithLastNode) -> list[MissedLabel]:
    photos = validation.some_photos(_own_size(setup, held=True) + _own_size(setup, held=False))
    tried = judge_photos(model, setup, photos)
    return missed_labels_of(validation.validation_of(model, tried), model.threshold, model.labels)


def objects_by_label(setup: Setup) -> list[int]:
    """Of those that are learned from."""
    return np.bincount(_objects(setup, held=False), minlength=len(setup.task.labels)).tolist()


def _own_size(setup: Setup, held: bool) -> list[Photo]:
    photos = setup.photos.held if held else setup.photos.learned
    return [photo for photo in photos if photo.scene.fitted == 1]


def _objects(setup: Setup, held: bool) -> NDArray[np.int64]:
    """Their labels."""
    labels = [label for photo in _own_size(setup, held) for label in photo.labels if label >= 0]
    return np.array(labels, np.int64)


def _opening_notes(setup: Setup) -> tuple[str, ...]:
    learned, held = (len(_objects(setup, side)) for side in (False, True))
    scenes = sum(len(_own_size(setup, side)) for side in (False, True))
    task, model = setup.task, setup.skeleton
    if isinstance(model, Hybrid):
        return (f"the last node is a network {model.last_node.layers[1].outputs} channels wide",)
    return (
        f"{learned + held:,} objects ({held:,} held out) and {scenes:,} scenes; objects are found "
        f"from about {FINEST_SIZE << task.first_octave} px, in "
        f"{'colour' if task.colour else 'grey'}, by a root network {model.root.layers[1].outputs} "
        f"channels wide and a last node {model.last_node.layers[1].outputs} wide",
        *notes.split_notes(setup.photos.holdout),
        *notes.frame_notes(setup.too_small, setup.recipe.frame),
    )


def _learning_note(state: State) -> str:
    return (
        f"learning took {state.rounds} rounds, and objects were "
        f"{'also' if state.mirror else 'not'} learned mirrored{' and upside down' * state.upturn}"
    )
