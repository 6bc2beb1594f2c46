"""Measuring a model against labelled images."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

from cascadec.detection.detector import Detector, ModelLike, file_of, load, opened, warn_of_crowds
from cascadec.detection.inputs import make_search
from cascadec.outputs.checks import Output, check_outputs, files_of, optional_path
from cascadec.report.results import Picture, Results, least_size
from cascadec.text.terminal import counted
from cascadec_core.errors import CascadecError
from cascadec_core.images import as_grey
from cascadec_core.model.file import of_trees
from cascadec_core.model.fingerprints import recognise
from cascadec_core.reference.boxes import Detection
from cascadec_core.threads import in_order
from cascadec_trainer import evaluation
from cascadec_trainer.datasets import Box, Dataset, Item, read_dataset
from cascadec_trainer.evaluation import (
    Confusion,
    Curve,
    Finding,
    Found,
    LabelledImage,
    LabelScore,
    Mistake,
    Point,
)
from cascadec_trainer.evaluation.landmarks import LandmarkError, landmark_errors

if TYPE_CHECKING:
    from cascadec_trainer.pose.evaluation import AxisError


@dataclass(frozen=True)
class Evaluation:
    """A model that only estimates pose has no figures of detection.

    `default`, `recall_at` and `thresholds` forgive a box's shape. From `ap50` on, boxes are
    compared as they are, as in COCO.
    """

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
    unknown_labels: list[str] = field(default_factory=list)  # of the data; the model lacks them
    ap50: float | None = None  # the mean over the labels that have objects
    labels: dict[str, LabelScore] = field(default_factory=dict)
    confusion: Confusion | None = None
    diagnosis: list[Finding] = field(default_factory=list)  # empty unless the model is weak
    misses: list[Mistake] = field(default_factory=list)
    false_hits: list[Mistake] = field(default_factory=list)
    landmarks: dict[str, LandmarkError] = field(default_factory=dict)  # as for `pose`

    def preamble(self) -> Iterator[str]:
        """What was measured, and what to bear in mind when reading the figures."""
        split = f" of the data's {self.split} split" if self.split else ""
        yield f"{counted(self.objects, 'object')} in {counted(self.images, 'image')}{split}"
        if seen := self.learned_from:
            yield (
                f"The model learned from {len(seen):,} of these images, such as {seen[0]}, "
                "so it will do worse on new ones"
            )
        if alike := self.near_duplicates:
            some = counted(len(alike), "image is a near-duplicate", "images are near-duplicates")
            yield (
                f"{some} of "
                f"what the model learned from, such as {alike[0]}, so it may do worse on new ones"
            )
        if self.problems:
            yield f"The data has {counted(len(self.problems), 'problem')}; see `cascadec inspect`"
        if unknown := self.unknown_labels:
            yield (
                f"The model lacks {len(unknown):,} of the data's labels, such as {unknown[0]!r}, "
                "so their objects are not counted"
            )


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
    report: str | Path | None = None,
    labelled_boxes: bool = False,
    pose_plot: str | Path | None = None,
    response_map: str | Path | None = None,
    engine: str | None = None,
    workers: int | None = None,
    force: bool = False,
) -> Evaluation:
    """AP50, each mistake, recall at the counts of false positives in `at`, and errors of detail.

    Of data that has splits it takes `split`: by default test, or else val.
    `report` names an HTML page to write.
    `labelled_boxes` measures pose in the data's boxes, and not in the model's own.
    """
    search = make_search(threshold, None, min_size, max_size)
    detector, dataset, counts = opened(model, engine), read_dataset(data), sorted(set(at))
    if counts and counts[0] < 0:
        raise CascadecError(f"a count of false positives cannot be {counts[0]}")
    plot, responses, page = map(optional_path, (pose_plot, response_map, report))
    outputs = [Output(plot, "plot"), Output(responses, "plot"), Output(page, "report")]
    check_outputs(outputs, [file_of(model), *files_of(dataset)], force)
    parsed = detector.model
    if page and not parsed.finds_objects:
        raise CascadecError(f"{detector.name} only estimates pose, so it has no report")
    if responses:
        of_trees(parsed, "a response map")  # before any work
    names = _wanted(dataset, parsed.labels, label)
    split, whole = _of_split(list(dataset.items), split)
    items = [
        replace(item, boxes=tuple(b for b in item.boxes if b.ignore or b.label in names))
        for item in whole
    ]
    objects = [box for item in items for box in item.boxes if not box.ignore]
    posed = bool(parsed.axes) and any(box.yaw is not None for box in objects)
    if not posed and (plot or responses or labelled_boxes or not parsed.finds_objects):
        raise CascadecError("pose is measured with a model that has it, on boxes that have a yaw")

    least = parsed.threshold if search.threshold is None else search.threshold
    everything = make_search(-math.inf, None, min_size, max_size)
    load(detector)

    def work(item: Item) -> tuple[list[Detection], str | None, bool]:
        image = item.load_pixels()
        some, crowded = detector.scan(image, everything) if parsed.finds_objects else ([], False)
        if label is not None and len(parsed.labels) > 1:
            some = [each for each in some if parsed.labels[each.label] == label]
        return some, recognise(parsed.learned_from, as_grey(image)), crowded

    found, known, crowded = map(list, zip(*in_order(work, items, workers), strict=True))
    warn_of_crowds([item.path for item in compress(items, crowded)])
    same, alike = (
        [str(item.path) for item, each in zip(items, known, strict=True) if each == verdict]
        for verdict in ("same", "alike")
    )
    problems = list(map(str, dataset.problems))
    result = Evaluation(len(items), len(objects), None, {}, [], {}, problems, split, same, alike)
    if parsed.finds_objects:
        curve = _curve(parsed.labels, items, found)
        recall, false = curve.at_threshold(least)
        counts = counts or [len(items) // 100, len(items) // 10, len(items) // 2]
        scored, images = _as_scored(parsed.labels, label, dataset.labels, whole, found)
        scores = evaluation.score(images, scored, least, least_size(parsed))
        others = {b.label for image in images for b in image.truth if not b.ignore} - {*scored}
        result = replace(
            result,
            default=Point(least, recall, false, false / len(items)),
            recall_at={count: curve.recall_at(count) for count in counts},
            thresholds=[replace(p, threshold=int(p.threshold)) for p in curve.table()],
            unknown_labels=sorted(others) if label is None else [],
            ap50=scores.ap50,
            labels=scores.labels,
            confusion=scores.confusion,
            diagnosis=evaluation.diagnose(scores),
            misses=scores.misses,
            false_hits=scores.false_hits,
        )
        if page:
            from cascadec.report.rendering import write_page

            pictures = [Picture(item.load_pixels if parsed.colour else item.load) for item in items]
            results = Results(pictures, scores, result.diagnosis, curve, len(items))
            title = f"{Path(detector.name).name} on {Path(data).name}"
            write_page(page, "evaluation.html.j2", title, results, preamble=result.preamble())
    kept = [[d for d in some if d.score >= least] for some in found]
    if parsed.landmarks:
        from cascadec_trainer.pose.evaluation import paired

        pairs = paired(parsed, [item.boxes for item in items], kept)
        result = replace(result, landmarks=landmark_errors(parsed.landmarks, pairs))
    if not posed:
        return result
    own_boxes = parsed.finds_objects and not labelled_boxes
    return replace(result, pose=_pose(detector, items, kept if own_boxes else [], plot, responses))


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


def _wanted(dataset: Dataset, labels: tuple[str, ...], chosen: str | None) -> set[str]:
    """The labels of the boxes to be found. With one label a side, its name is no matter."""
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
    return names


def _as_scored(
    labels: tuple[str, ...],
    chosen: str | None,
    known: tuple[str, ...],
    items: list[Item],
    found: list[list[Detection]],
) -> tuple[tuple[str, ...], list[LabelledImage]]:
    """The labels to score, and the images with both sides' boxes under those names."""
    unlabelled = known == ("",)
    if chosen is not None:
        scored: tuple[str, ...] = (chosen,)
    elif unlabelled:
        scored = labels if len(labels) == 1 else ("any",)
    else:
        scored = known if len(labels) == len(known) == 1 else labels

    def named(box: Box) -> Box:
        if len(scored) > 1:  # an object with no label can count for none of them
            return box if box.label else replace(box, ignore=True)
        ours = len(known) <= 1 or (not box.label and chosen is None)
        return replace(box, label=scored[0]) if ours else box

    names = scored if len(scored) > 1 else scored * len(labels)
    return scored, [
        LabelledImage(
            str(item.path.with_name(item.name)),
            [named(box) for box in item.boxes],
            [Found.of(each, names[each.label]) for each in some],
        )
        for item, some in zip(items, found, strict=True)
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
            pictures.draw_response_map(of_trees(detector.model, "a response map"), items, responses)
    return errors.axes()
