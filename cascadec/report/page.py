"""Gathering what the report of training shows, and writing it."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from cascadec.inspection import network_use
from cascadec.inspection.description import describe, generated_frames
from cascadec.inspection.device import Device
from cascadec.inspection.outline import HEADINGS, outline
from cascadec.report import crops
from cascadec.report.rendering import write_page
from cascadec.report.results import Results
from cascadec.text.terminal import counted
from cascadec_codegen.verification.benchmarking import Bench
from cascadec_core.errors import CascadecError
from cascadec_core.model.file import AnyModel
from cascadec_trainer.training.calibration import Validation
from cascadec_trainer.training.missed_labels import MissedLabel

_FRAMES = 8  # that cost is measured on


def write_report(
    path: Path,
    title: str,
    model: AnyModel,
    validation: Validation,
    results: Results,
    missed_labels: list[MissedLabel],
    device: Device,
) -> None:
    """The setup that made `validation` must still be open."""
    scenes = camera_frames(validation, device.frame)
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
        layer_headings=network_use.HEADINGS,
        rows=outline(description),
        source=counted(len(frames), "held-out scene" if scenes else "generated frame"),
        device=device,
        cost=cost,
        why_not=why_not,
    )


def camera_frames(validation: Validation, size: tuple[int, int]) -> list[NDArray[np.uint8]]:
    """Some of the held-out scenes, as a camera of this size would deliver them."""
    scenes = [image for image in validation.images if not image.synthetic]
    scenes = sorted(scenes, key=lambda image: image.kind != "fitted")[:_FRAMES]
    return [_fitted(image.load(), size) for image in scenes]


def _fitted(image: NDArray[np.uint8], size: tuple[int, int]) -> NDArray[np.uint8]:
    """A large image is shrunk. A small one is repeated, since a blurred one would be too cheap."""
    wanted = (size[1], size[0], 0)
    short = [(0, max(0, least - side)) for side, least in zip(image.shape, wanted, strict=False)]
    return np.array(ImageOps.fit(Image.fromarray(np.pad(image, short, "symmetric")), size))
