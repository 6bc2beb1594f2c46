"""Detecting in files and folders, into a CSV and drawings."""

import csv as csv_module
import io
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from cascadec.detector import Box, Detector, ModelLike, file_of, load, opened
from cascadec.outputs import check_outputs, optional_path
from cascadec.searching import make_search
from cascadec_trainer.errors import CascadecError
from cascadec_trainer.files import write_atomically
from cascadec_trainer.image_files import find_images
from cascadec_trainer.images import read_grey
from cascadec_trainer.threads import in_order

Paths = str | Path | Iterable[str | Path]

_FORMULA = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet runs a cell that starts so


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
    on_image: Callable[[Path, list[Box]], None] | None = None,
    on_error: Callable[[CascadecError], None] | None = None,
) -> dict[Path, list[Box]]:
    """The boxes in each image. `on_image` is told them in order, as they are found.

    An image that cannot be read or searched stops the work, unless `on_error` takes it.
    """
    choices = make_search(threshold, region, min_size, max_size)._asdict()
    detector, files = opened(model, engine), find_images(listed(images))
    drawings = {} if draw is None else _drawing_names(files, Path(draw))
    check_outputs([optional_path(csv), *drawings.values()], [file_of(model), *files])
    load(detector)

    def work(file: Path) -> list[Box] | CascadecError:
        try:
            grey = read_grey(file)
        except CascadecError as error:
            return error
        try:
            boxes = detector.detect(grey, **choices)
        except CascadecError as error:
            return CascadecError(f"{file}: {error}")
        if drawings:
            from cascadec.pictures.boxes import draw_boxes

            draw_boxes(file, boxes, drawings[file])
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
    if csv is not None:
        write_atomically(Path(csv), _table(detector, found))
    return found


def listed(paths: Paths) -> list[str | Path]:
    return [paths] if isinstance(paths, str | Path) else list(paths)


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


def _table(detector: Detector, found: Mapping[Path, list[Box]]) -> bytes:
    fields = ["x", "y", "w", "h", "score"]
    fields += ["label"] * (detector.labels != ("object",)) + ["view"] * (len(detector.views) > 1)
    fields += detector.angles
    text = io.StringIO()
    # Only this line end makes the writer quote both of its characters.
    writer = csv_module.writer(text, lineterminator="\r\n")
    writer.writerow(["image", *fields])
    for file, boxes in found.items():
        name = _inert(str(file), f".{os.sep}")  # still the same file
        for box in boxes:
            box = box._replace(label=_inert(box.label, "'"), view=_inert(box.view, "'"))
            writer.writerow([name, *(getattr(box, field) for field in fields)])
    return text.getvalue().encode(errors="backslashreplace")


def _inert(text: str, guard: str) -> str:
    return guard + text if text.startswith(_FORMULA) else text
