"""Measuring a model against labelled images."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from cascadec.detection.detector import Detector, ModelLike, file_of, load, opened, warn_of_crowd
from cascadec.detection.inputs import make_search
from cascadec.outputs.checks import Output, check_outputs, files_of, optional_path
from cascadec_core.errors import CascadecError
from cascadec_core.model.fingerprints import recognise
from cascadec_core.reference.boxes import Detection
from cascadec_core.threads import in_order
from cascadec_trainer import evaluation
from cascadec_trainer.datasets import Dataset, Item, read_dataset
from cascadec_trainer.evaluation import Curve, Found, Point

if TYPE_CHECKING:
    from cascadec_trainer.pose.evaluation import AxisError


@dataclass(frozen=True)
class Evaluation:
    """A model that only estimates pose has no `default`, `recall_at` or `thresholds`."""

    images: int
    objects: int
    default: Point | None  # at the model's threshold, or the one given
    recall_at: dict[int, float]  # by false positives in all the images
    thresholds: list[Point]
    pose: dict[str, AxisError]  # the angles that both sides have, of the objects found by default
    problems: list[str]  # of the data
    split: str | None = None  # of the data, that was measured; None if all of it was
    learned_from: list[str] = field(default_factory=list)  # images that the model was trained on
    near_duplicates: list[str] = field(default_factory=list)  # of those


def evaluate(
    model: ModelLike,
    data: str | Path,
    *,
    at: Iterable[int] = (),
    label: str | None = None,
    split: str | None = None,
    threshold: float | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    labelled_boxes: bool = False,
    pose_plot: str | Path | None = None,
    response_map: str | Path | None = None,
    engine: str | None = None,
    workers: int | None = None,
    force: bool = False,
) -> Evaluation:
    """Recall at the counts of false positives in `at`, a table of thresholds, and pose errors.

    Of data that has splits it takes `split`: by default test, or else val.
    `labelled_boxes` measures pose in the data's boxes, and not in the model's own.
    """
    search = make_search(threshold, None, min_size, max_size)
    detector, dataset, counts = opened(model, engine), read_dataset(data), sorted(set(at))
    if counts and counts[0] < 0:
        raise CascadecError(f"a count of false positives cannot be {counts[0]}")
    plot, responses = optional_path(pose_plot), optional_path(response_map)
    plots = [Output(plot, "plot"), Output(responses, "plot")]
    check_outputs(plots, [file_of(model), *files_of(dataset)], force)
    parsed = detector.model
    split, items = _of_split(_wanted(dataset, parsed.labels, label), split)
    objects = [box for item in items for box in item.boxes if not box.ignore]
    posed = parsed.pose is not None and any(box.yaw is not None for box in objects)
    if not posed and (plot or responses or labelled_boxes or not parsed.branches):
        raise CascadecError("pose is measured with a model that has it, on boxes that have a yaw")

    least = parsed.threshold if search.threshold is None else search.threshold
    everything = make_search(-math.inf, None, min_size, max_size)
    load(detector)

    def work(item: Item) -> tuple[list[Detection], str | None]:
        image = item.load()
        some, crowded = detector.scan(image, everything) if parsed.branches else ([], False)
        if crowded:
            warn_of_crowd(item.path)
        if label is not None and len(parsed.labels) > 1:
            some = [each for each in some if parsed.labels[each.label] == label]
        return some, recognise(parsed.learned_from, image)

    found, known = map(list, zip(*in_order(work, items, workers), strict=True))
    same, alike = (
        [str(item.path) for item, each in zip(items, known, strict=True) if each == verdict]
        for verdict in ("same", "alike")
    )
    problems = list(map(str, dataset.problems))
    result = Evaluation(len(items), len(objects), None, {}, [], {}, problems, split, same, alike)
    if parsed.branches:
        curve = _curve(parsed.labels, items, found)
        recall, false = curve.at_threshold(least)
        counts = counts or [len(items) // 100, len(items) // 10, len(items) // 2]
        result = replace(
            result,
            default=Point(least, recall, false, false / len(items)),
            recall_at={count: curve.recall_at(count) for count in counts},
            thresholds=[replace(p, threshold=int(p.threshold)) for p in curve.table()],
        )
    if not posed:
        return result
    own_boxes = parsed.branches and not labelled_boxes
    kept = [[d for d in some if d.score >= least] for some in found] if own_boxes else []
    return replace(result, pose=_pose(detector, items, kept, plot, responses))


def _of_split(items: list[Item], chosen: str | None) -> tuple[str | None, list[Item]]:
    present = {item.split for item in items}
    if chosen is None:
        chosen = next((split for split in ("test", "val") if split in present), "all")
    if chosen == "all":
        return None, items
    if chosen not in present:
        names = ", ".join([*sorted(filter(None, present)), "all"])
        raise CascadecError(f"the data has no split {chosen!r}; choose with --split from {names}")
    return chosen, [item for item in items if item.split == chosen]


def _wanted(dataset: Dataset, labels: tuple[str, ...], chosen: str | None) -> list[Item]:
    """The items with only the boxes to be found. With one label a side, its name is no matter."""
    known = dataset.labels
    if chosen is not None:
        if len(labels) > 1 and chosen not in labels:
            listed = ", ".join(map(repr, labels[:20]))
            raise CascadecError(f"the model has no label {chosen!r}; it has {listed}")
        names = {chosen}
    elif len(labels) == 1 and len(known) <= 1:
        names = set(known)
    else:
        names = {*labels, ""}
    if known and names.isdisjoint(known):
        raise CascadecError(
            f"the data has no label {chosen or labels[0]!r}; "
            f"choose with --label from {', '.join(map(repr, known[:20]))}"
        )
    return [
        replace(item, boxes=tuple(b for b in item.boxes if b.ignore or b.label in names))
        for item in dataset.items
    ]


def _curve(labels: Sequence[str], items: list[Item], found: list[list[Detection]]) -> Curve:
    names = labels if len(labels) > 1 else ("",)
    boxes = [[Found.of(d, names[d.label]) for d in some] for some in found]
    return evaluation.evaluate([item.boxes for item in items], boxes)


def _pose(
    detector: Detector,
    items: list[Item],
    found: list[list[Detection]],
    plot: Path | None,
    responses: Path | None,
) -> dict[str, AxisError]:
    """In the labelled boxes if `found` is empty."""
    from cascadec_trainer.pose.evaluation import evaluate_pose, score_detections

    if found:
        errors = score_detections(detector.model, [item.boxes for item in items], found)
    else:
        errors = evaluate_pose(detector.model, items)
    if plot or responses:
        from cascadec_trainer.pose import pictures

        if plot:
            pictures.draw_errors({Path(detector.name).name: errors}, plot)
        if responses:
            pictures.draw_response_map(detector.model, items, responses)
    return errors.axes()
