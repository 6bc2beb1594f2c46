"""Models that are made from others, without training."""

from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from cascadec.detection.detector import Detector, ModelLike, file_of, opened
from cascadec.outputs.checks import Output, check_outputs, optional_path
from cascadec_core.errors import CascadecError
from cascadec_core.model import truncation
from cascadec_core.model.file import AnyModel, of_trees, save_model, validate_any
from cascadec_core.model.parts import Hybrid, Model
from cascadec_trainer.model.steering import with_rolls


def import_opencv(
    cascade: str | Path, output: str | Path | None = None, *, force: bool = False
) -> Detector:
    """An OpenCV Haar cascade's XML as a model."""
    from cascadec_trainer.importing.opencv import import_cascade

    check_outputs([Output(optional_path(output), "model")], [Path(cascade)], force)
    return saved(import_cascade(cascade), optional_path(output))


def derive(
    model: ModelLike,
    output: str | Path | None = None,
    *,
    crop: int | None = None,
    pose: ModelLike | None = None,
    rolls: Iterable[int] = (),
    threshold: int | None = None,
    force: bool = False,
) -> Detector:
    """The model cropped to a depth, given another's pose, turned, and given a default threshold."""
    check_outputs([Output(optional_path(output), "model")], [file_of(model), file_of(pose)], force)
    made = opened(model).model
    if crop is not None:
        made = _cropped(of_trees(made, "cropping"), crop)
    if pose is not None:
        from cascadec_core.model.attaching import attach_pose

        made = attach_pose(*(of_trees(m, "attaching pose") for m in (made, opened(pose).model)))
    if angles := list(rolls):
        made = with_rolls(of_trees(made, "turning"), angles)
    if threshold is not None:
        note = f"the default threshold was then set to {threshold}"
        made = replace(made, threshold=threshold, notes=(*made.notes, note))
    validate_any(made)
    return saved(made, optional_path(output))


def saved(model: AnyModel, output: Path | None) -> Detector:
    if output is None:
        return Detector.from_model(model)
    save_model(model, output)
    return opened(output)


def _cropped(model: Model, depth: int) -> Model:
    """Scores shrink with the tree, so the threshold keeps whatever the remaining nodes pass."""
    if depth < 1:
        raise CascadecError(f"a model is cropped to 1 node or more, not {depth}")
    if depth >= max(truncation.node_depths(model), default=0):
        return model
    short = truncation.truncate(model, depth)
    least = min(truncation.last_threshold(short, i) + short.branches[i].bias for i in short.leaves)
    unchanged = model.grouping.median or isinstance(model, Hybrid)
    threshold = model.threshold if unchanged else min(model.threshold, least)
    note = f"then cropped to {depth} nodes, with a threshold of {threshold} that is not calibrated"
    return replace(short, threshold=threshold, notes=(*model.notes, note))
