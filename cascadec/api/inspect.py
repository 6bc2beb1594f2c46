"""Describing a dataset or a model."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from cascadec.detection.detector import Detector, ModelLike, file_of, opened
from cascadec.outputs.checks import Output, check_outputs, files_of, optional_path
from cascadec.stock.lookup import is_model
from cascadec_core.errors import CascadecError
from cascadec_core.images import read_pixels
from cascadec_core.model.file import of_trees
from cascadec_trainer.datasets import read_dataset
from cascadec_trainer.datasets.sheet import write_sheet
from cascadec_trainer.datasets.summary import Summary, summarise

if TYPE_CHECKING:
    from cascadec.api.firmware import Pictures
    from cascadec.inspection.description import Description


def inspect(
    subject: ModelLike,
    images: Pictures = (),
    *,
    draw: str | Path | None = None,
    force: bool = False,
) -> Summary | Description:
    """A dataset's counts and problems, or a model's tree with the use of each step on `images`.

    `draw` names a PNG: the data's contact sheet, or the model's tree and features.
    """
    from cascadec.api.firmware import sources

    picture, found = optional_path(draw), sources(images)
    if picture is not None and picture.suffix.lower() != ".png":
        raise CascadecError(f"{picture}: the picture is a PNG, so its name must end in .png")
    if not isinstance(subject, Detector) and not is_model(subject):
        if found:
            raise CascadecError(f"{subject} is not a model, so it cannot be run on images")
        dataset = read_dataset(subject, strict=False)
        check_outputs([Output(picture, "contact sheet")], files_of(dataset), force)
        if picture is not None:
            write_sheet(dataset, picture)
        return summarise(dataset)

    inputs = [file_of(subject), *(file for file in found if isinstance(file, Path))]
    check_outputs([Output(picture, "diagram")], inputs, force)
    model = opened(subject).model
    from cascadec.inspection.description import describe, generated_frames

    drawn = None if picture is None else of_trees(model, "a picture of the tree")
    frames = (read_pixels(each) if isinstance(each, Path) else each for each in found)
    description = describe(model, frames if found else generated_frames())
    if picture is not None and drawn is not None:
        from cascadec.inspection.diagram import draw_model
        from cascadec.inspection.outline import outline

        draw_model(drawn, outline(description), picture)
    return description
