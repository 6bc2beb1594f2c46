"""Measuring pose against labelled angles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cascadec_core.errors import CascadecError
from cascadec_core.model.file import AnyModel
from cascadec_core.model.parts import AXES, PER_DEGREE
from cascadec_core.reference.boxes import Detection
from cascadec_core.reference.choosing import reference_for
from cascadec_core.reference.formats import as_seen, format_of
from cascadec_trainer.datasets import Box, Item
from cascadec_trainer.evaluation import Found, evaluate
from cascadec_trainer.evaluation.alignment import as_squares, overlap
from cascadec_trainer.pose.angles import Angles, box_angles


@dataclass(frozen=True)
class AxisError:
    """Of estimate less label, in degrees."""

    count: int
    absolute: float  # the mean of its size
    mean: float
    spread: float  # its standard deviation


@dataclass(frozen=True)
class PoseErrors:
    """A row for each labelled box that has a yaw."""

    truth: Angles
    estimates: Angles  # NaN for an object that was not found, and for an angle the model lacks

    @property
    def errors(self) -> Angles:
        return (self.estimates - self.truth + 180) % 360 - 180

    @property
    def found(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.estimates[:, 0])

    def axes(self) -> dict[str, AxisError]:
        """Those of yaw, pitch and roll that were both labelled and estimated."""
        columns = (column[~np.isnan(column)] for column in self.errors.T)
        return {
            axis: AxisError(len(e), float(np.abs(e).mean()), float(e.mean()), float(e.std()))
            for axis, e in zip(AXES, columns, strict=True)
            if len(e)
        }


def posed_boxes(boxes: Sequence[Box]) -> list[Box]:
    return [box for box in boxes if not box.ignore and box.yaw is not None]


def pixel_boxes(boxes: Sequence[Box]) -> NDArray[np.int64]:
    """Rows of x, y, width and height, as a caller would pass them."""
    rows = np.array([(box.x, box.y, box.w, box.h) for box in boxes]).reshape(-1, 4)
    return np.maximum(np.round(rows), (-np.inf, -np.inf, 1, 1)).astype(np.int64)


def evaluate_pose(model: AnyModel, items: Sequence[Item]) -> PoseErrors:
    """In the labelled boxes."""
    if not model.axes:
        raise CascadecError("the model has no pose")
    items = [item for item in items if posed_boxes(item.boxes)]
    if not items:
        raise CascadecError("no box has a yaw to measure pose against")
    reference = reference_for(model)

    def estimate(item: Item) -> NDArray[np.int64]:
        try:
            pixels = item.load_pixels()
            return reference.pose(
                as_seen(pixels, format_of(pixels), model.colour),
                pixel_boxes(posed_boxes(item.boxes)),
            )
        except CascadecError as error:
            raise CascadecError(f"{item.name}: {error}") from error

    truth = box_angles(box for item in items for box in posed_boxes(item.boxes))
    return PoseErrors(truth, _degrees(model, np.vstack(list(map(estimate, items)))))


def score_detections(
    model: AnyModel, truth: Sequence[Sequence[Box]], detections: Sequence[Sequence[Detection]]
) -> PoseErrors:
    """For detections already made, one entry an image. They are matched as `evaluate` does."""
    pairs = [pair for pair in paired(model, truth, detections) if pair[0].yaw is not None]
    estimates = [(d.yaw, d.pitch, d.roll) if d else (np.nan,) * 3 for _, d in pairs]
    truths = box_angles(box for box, _ in pairs)
    return PoseErrors(truths, _degrees(model, np.array(estimates).reshape(-1, 3)))


def paired(
    model: AnyModel, truth: Sequence[Sequence[Box]], detections: Sequence[Sequence[Detection]]
) -> Iterator[tuple[Box, Detection | None]]:
    """Each object, and the detection that found it."""
    several = len(model.labels) > 1
    found = [
        [Found.of(d, model.labels[d.label] if several else "") for d in some] for some in detections
    ]
    for outcome in evaluate(truth, found).outcomes:
        box = truth[outcome.image][outcome.index]
        tied = [d for d in detections[outcome.image] if d.score == outcome.score]
        yield box, _nearest(box, tied) if tied else None


def _nearest(box: Box, detections: list[Detection]) -> Detection:
    squares = as_squares(
        np.array([(box.x, box.y, box.w, box.h), *(d.rectangle for d in detections)])
    )
    return detections[int(overlap(squares[:1], squares[1:]).argmax())]


def _degrees(model: AnyModel, hundredths: NDArray[np.number]) -> Angles:
    degrees = hundredths.astype(np.float64) / PER_DEGREE
    degrees[:, len(model.axes) :] = np.nan
    return degrees
