"""Gathering what the report of training shows, and writing it."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from cascadec.inspection.description import describe, generated_frames
from cascadec.inspection.device import Device
from cascadec.inspection.outline import HEADINGS, outline
from cascadec.report import crops
from cascadec.report.rendering import write_page
from cascadec.report.results import Results
from cascadec.text.terminal import counted
from cascadec_codegen.verification.benchmarking import Bench
from cascadec_core.errors import CascadecError
from cascadec_core.images import Grey
from cascadec_core.model.parts import Model
from cascadec_trainer.training.calibration import Validation
from cascadec_trainer.training.missed_labels import MissedLabel

_FRAMES = 8  # that cost is measured on


def write_report(
    path: Path,
    title: str,
    model: Model,
    validation: Validation,
    results: Results,
    missed_labels: list[MissedLabel],
    device: Device,
) -> None:
    """The setup that made `validation` must still be open."""
    scenes = _frames(validation, device.frame)
    frames = scenes or [_fitted(frame, device.frame) for frame in generated_frames()]
    description = describe(model, frames)
    cost: Bench | None = None
    try:
        cost, why_not = device.bench(model, frames), ""
    except CascadecError as error:  # a missing compiler takes away only this section
        why_not = str(error)
    write_page(
        path,
        "training.html.j2",
        title,
        results,
        model=description,
        validation=validation,
        missed_labels=missed_labels,
        unboxed=crops.likeliest_missed_labels(missed_labels),
        headings=HEADINGS,
        rows=outline(description),
        source=counted(len(frames), "held-out scene" if scenes else "generated frame"),
        device=device,
        cost=cost,
        why_not=why_not,
    )


def _frames(validation: Validation, size: tuple[int, int]) -> list[Grey]:
    scenes = [image for image in validation.images if not image.synthetic]
    scenes = sorted(scenes, key=lambda image: image.kind != "fitted")[:_FRAMES]
    return [_fitted(image.load(), size) for image in scenes]


def _fitted(image: Grey, size: tuple[int, int]) -> Grey:
    """A large image is shrunk. A small one is repeated, since a blurred one would be too cheap."""
    short = (0, max(0, size[1] - image.shape[0])), (0, max(0, size[0] - image.shape[1]))
    return np.array(ImageOps.fit(Image.fromarray(np.pad(image, short, "symmetric")), size))
