"""Detecting in files and folders, into a CSV and drawings."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from cascadec.detection.detector import ModelLike, file_of, load, opened, warn_of_crowds
from cascadec.detection.inputs import make_search
from cascadec.outputs.box_table import box_table
from cascadec.outputs.checks import Output, check_outputs, is_earlier_output, optional_path
from cascadec_core.errors import CascadecError
from cascadec_core.files import write_atomically
from cascadec_core.image_files import find_images
from cascadec_core.images import read_pixels
from cascadec_core.model.reach import check_sizes
from cascadec_core.reference.boxes import Box
from cascadec_core.threads import in_order

Paths = str | Path | Iterable[str | Path]


def detect(
    model: ModelLike,
    images: Paths,
    *,
    csv: str | Path | None = None,
    draw: str | Path | None = None,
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
    """The boxes in each image. `on_image` is told them in order, as they are found.

    An image that cannot be read or searched stops the work, unless `on_error` takes it.
    """
    search = make_search(threshold, region, min_size, max_size)
    detector, files = opened(model, engine), find_images(listed(images))
    drawings = {}
    if draw is not None:
        files = _without_drawings(files, Path(draw))
        drawings = _drawing_names(files, Path(draw))
    outputs = [Output(drawing, "drawing") for drawing in drawings.values()]
    outputs.append(Output(optional_path(csv), "table of detections"))
    check_outputs(outputs, [file_of(model), *files], force)
    load(detector)
    if min_size or max_size:
        check_sizes(detector.model, search.min_size, search.max_size)
    crowds: set[Path] = set()

    def work(file: Path) -> list[Box] | CascadecError:
        try:
            pixels = read_pixels(file)
        except CascadecError as error:
            return error
        try:
            detections, crowded = detector.scan(pixels, search)
        except CascadecError as error:
            return CascadecError(f"{file}: {error}")
        if crowded:
            crowds.add(file)
        boxes = detector.boxes(detections)
        if drawings:
            from cascadec.outputs.drawing import draw_boxes

            draw_boxes(file, boxes, detector.labels, drawings[file])
        return boxes

    found = {}
    for result, file in zip(in_order(work, files, workers), files, strict=True):
        if isinstance(result, list):
            found[file] = result
            if on_image:
                on_image(file, result)
        elif on_error:
            on_error(result)
        else:
            raise result
    warn_of_crowds([file for file in files if file in crowds])
    if csv is not None:
        write_atomically(Path(csv), box_table(detector.vocabulary, found))
    return found


def listed(paths: Paths) -> list[str | Path]:
    return [paths] if isinstance(paths, str | Path) else list(paths)


def _without_drawings(files: list[Path], folder: Path) -> list[Path]:
    """`folder` may lie among the images, where a repeated command finds its own drawings."""
    place = os.path.realpath(folder)
    same = {each for each in {file.parent for file in files} if os.path.realpath(each) == place}
    return [f for f in files if not (f.parent in same and is_earlier_output(f, "drawing"))] or files


def _drawing_names(files: list[Path], folder: Path) -> dict[Path, Path]:
    """NAME.png for each image, and NAME-2.png and so on where names repeat."""
    if os.path.realpath(folder) in map(os.path.realpath, {file.parent for file in files}):
        raise CascadecError(f"{folder} holds the images themselves; draw into another folder")
    # Names that differ only in case are one file on macOS and Windows.
    taken = {file.stem.casefold() for file in files}
    numbers: dict[str, int] = {}
    names = {}
    for file in files:
        key, name = file.stem.casefold(), file.stem
        if key in numbers:
            while name.casefold() in taken:
                numbers[key] += 1
                name = f"{file.stem}-{numbers[key]}"
            taken.add(name.casefold())
        numbers.setdefault(key, 1)
        names[file] = folder / f"{name}.png"
    return names
