"""Detecting in photos, videos and a camera's frames, into a CSV and drawings."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from cascadec.detection.detector import ModelLike, file_of, load, opened, warn_of_crowds
from cascadec.detection.inputs import checked_budget, make_search
from cascadec.detection.searching import Searching
from cascadec.outputs.box_table import box_table
from cascadec.outputs.checks import Output, check_outputs, optional_path
from cascadec.outputs.drawing_names import drawing_names, without_drawings
from cascadec.video.clips import camera_clip, clips_of
from cascadec_core.errors import CascadecError
from cascadec_core.files import write_atomically
from cascadec_core.image_files import find_images
from cascadec_core.model.reach import check_sizes
from cascadec_core.reference.boxes import Box
from cascadec_core.threads import check_workers

Paths = str | Path | Iterable[str | Path]


def detect(
    model: ModelLike,
    images: Paths = (),
    *,
    csv: str | Path | None = None,
    draw: str | Path | None = None,
    track: bool = False,
    budget: int | None = None,
    camera: str | int | None = None,
    threshold: float | None = None,
    region: Sequence[int] | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    engine: str | None = None,
    workers: int | None = None,
    force: bool = False,
    on_image: Callable[[Path, list[Box]], None] | None = None,
    on_error: Callable[[CascadecError], None] | None = None,
) -> dict[Path, list[Box]]:
    """The boxes in each image or video. `on_image` is told each frame's, as they are found.

    An image that cannot be read or searched stops the work, unless `on_error` takes it. A `camera`
    is tracked and shown in a window, until that is closed or Ctrl-C is pressed.
    """
    search, live = make_search(threshold, region, min_size, max_size), camera is not None
    percent = checked_budget(budget, track or live)
    check_workers(workers)
    detector, files = opened(model, engine), find_images(listed(images))
    if live and files:
        raise CascadecError("give images or a camera, not both")
    files = files if draw is None else without_drawings(files, Path(draw))
    clips = [camera_clip(str(camera))] if live else clips_of(files, track)
    drawings = {} if draw is None else drawing_names(clips, Path(draw))
    outputs = [Output(drawing, "drawing") for drawing in drawings.values()]
    outputs.append(Output(optional_path(csv), "table of detections"))
    check_outputs(outputs, [file_of(model), *files, *(clip.path for clip in clips)], force)
    load(detector)
    if min_size or max_size:
        check_sizes(detector.model, search.min_size, search.max_size)

    run = Searching(detector, search, drawings, workers, on_image, on_error)
    for clip in clips:
        try:
            if clip.photos:
                run.search_photos(clip)
            else:
                run.search_clip(clip, percent if track or live else None, live)
        except CascadecError as error:
            run.fail(error)
    warn_of_crowds(run.crowds, track or live)
    if csv is not None:
        first = ["frame"] * any(clip.numbered for clip in clips) + ["id"] * (track or live)
        write_atomically(Path(csv), box_table(detector.vocabulary, run.found, first))
    return run.found


def listed(paths: Paths) -> list[str | Path]:
    return [paths] if isinstance(paths, str | Path) else list(paths)
