"""The results of training's validation, in the photos' own pixels and with the labels' names."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from cascadec.report.results import Picture, Results, least_size
from cascadec_core.model.file import AnyModel
from cascadec_trainer.datasets import Box
from cascadec_trainer.evaluation import Found, LabelledImage, diagnose, score
from cascadec_trainer.evaluation.mistakes import Place
from cascadec_trainer.training.calibration import Validation

Boxed = TypeVar("Boxed", Box, Found)


def held_out_results(
    model: AnyModel, validation: Validation, counts: Sequence[int], octaves_skipped: int = 0
) -> Results:
    """`model` is the finished one, and `counts` are the objects of each label that it learned from.

    A photo's second copy, fitted to the frame, is not scored.
    """
    names = {"": ""} | {str(index): label for index, label in enumerate(model.labels)}
    pictures, images = [], []
    crop_files: list[dict[Place, str]] = []  # by box, for each image
    for image, found in zip(validation.images, validation.found, strict=True):
        if image.kind == "fitted":
            continue
        if image.scene:
            file, zoom = (
                str(image.scene.path),
                round(image.scene.width / image.size[0]) / image.scene.scale,
            )
        else:
            file, zoom = "altered copies of the crops", 2**octaves_skipped
        pictures.append(Picture(image.load, zoom))
        truth = [_restored(box, zoom, names) for box in image.truth]
        images.append(LabelledImage(file, truth, [_restored(each, zoom, names) for each in found]))
        crop_files.append(dict(zip(map(Place.of, truth), image.files, strict=False)))
    scores = score(images, model.labels, model.threshold, least_size(model))
    misses = [replace(m, file=crop_files[m.image].get(m.box, m.file)) for m in scores.misses]
    scores = replace(scores, misses=misses)
    diagnosis = diagnose(scores, dict(zip(model.labels, counts, strict=True)))
    return Results(pictures, scores, diagnosis, validation.curve, validation.photos)


def _restored(box: Boxed, zoom: float, names: Mapping[str, str]) -> Boxed:
    x, y, w, h = (zoom * value for value in (box.x, box.y, box.w, box.h))
    return replace(box, x=x, y=y, w=w, h=h, label=names[box.label])
