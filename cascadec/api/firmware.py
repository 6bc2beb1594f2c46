"""Generating the C, checking it against the reference bit for bit, and measuring it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cascadec.detection.detector import ModelLike, opened
from cascadec.detection.inputs import Picture, checked_budget, make_search
from cascadec.outputs.checks import check_folder, optional_path
from cascadec.text.quantities import Amount, Pair, byte_count, pair
from cascadec.video.clips import clips_of
from cascadec_codegen import exporting
from cascadec_codegen.targets import Target
from cascadec_codegen.targets.dev_boards import find_dev_board
from cascadec_codegen.templates.rendering import DEFAULT_FRAME, DEFAULT_PREFIX
from cascadec_core.errors import CascadecError
from cascadec_core.image_files import find_images
from cascadec_core.images import as_pixels
from cascadec_core.model.file import AnyModel
from cascadec_core.model.reach import check_frame, check_sizes

if TYPE_CHECKING:
    from cascadec_codegen.verification.benchmarking import Bench
    from cascadec_codegen.verification.probe import Job
    from cascadec_codegen.verification.verifying import Verified

Pictures = Picture | Iterable[Picture]


def export(
    model: ModelLike,
    output: str | Path,
    *,
    target: str | None = None,
    board: str | None = None,
    frame: Pair = DEFAULT_FRAME,
    prefix: str = DEFAULT_PREFIX,
    project: str | None = None,
    flash_budget: Amount | None = None,
    ram_budget: Amount | None = None,
    force: bool = False,
) -> exporting.Export:
    """Writes the model as a folder of C. If `dropped_nodes` is not 0, its detections changed.

    With no `target` it suits any 32-bit board. A target leaves out other processors' vector code.
    A `board` sets the target, and puts the hottest code and tables in its RAM.
    Only an earlier export's files are replaced, unless `force` is set.
    """
    size, machine = pair(frame, "a frame"), target if board is None else find_dev_board(board)
    if isinstance(machine, Target) and target not in (None, machine.name):
        raise CascadecError(f"the board {board} has the target {machine.name}, not {target}")
    flash, ram = byte_count(flash_budget, "a flash budget"), byte_count(ram_budget, "a RAM budget")
    check_folder(Path(output))
    detector = opened(model)
    name = Path(detector.name).name  # the same export, wherever the file lies
    parsed, choices = detector.model, (machine, size, prefix, flash, ram, force, name)
    check_frame(parsed, size)
    if project is None:
        return exporting.export(parsed, Path(output), *choices)
    from cascadec_codegen.projects.exporting import export_project

    return export_project(parsed, Path(output), project, *choices, board)


def verify(
    model: ModelLike,
    images: Pictures = (),
    *,
    target: str = "host",
    folder: str | Path | None = None,
    prefix: str | None = None,
    track: bool = False,
    budget: int | None = None,
) -> Verified:
    """Raises CascadecError unless the C equals the reference, here and on generated hard images.

    `folder` is an export to check in place of a fresh one. With `track`, the trackers are compared.
    """
    parsed = opened(model).model
    found = _frames(parsed, images, track, budget)
    from cascadec_codegen.verification import verifying

    if track:
        return verifying.verify_tracking(
            parsed, found, target, folder=optional_path(folder), prefix=prefix
        )
    jobs = (verifying.thorough(parsed, job) for job in found)
    return verifying.verify(parsed, jobs, target, folder=optional_path(folder), prefix=prefix)


def bench(
    model: ModelLike,
    images: Pictures,
    *,
    target: str = "host",
    threshold: float | None = None,
    region: Sequence[int] | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    track: bool = False,
    budget: int | None = None,
    profile: bool = False,
) -> Bench:
    """The mean and worst cost of a frame, and flash and RAM. Each image is one frame, as it is."""
    search = make_search(threshold, region, min_size, max_size)
    parsed = opened(model).model
    found = _frames(parsed, images, track, budget)
    check_sizes(parsed, search.min_size, search.max_size)
    from cascadec_codegen.verification import benchmarking

    return benchmarking.bench(parsed, found, target, search, profile)


def _frames(model: AnyModel, images: Pictures, track: bool, budget: int | None) -> Iterator[Job]:
    """They are read one at a time. Arrays come last, and are one clip."""
    from cascadec_codegen.verification.probe import as_clip, load

    percent, found = checked_budget(budget, track), sources(images)
    clips = clips_of([each for each in found if isinstance(each, Path)], track)
    named = [((frame.name, frame.load()) for frame in clip.frames()) for clip in clips]
    named.append((f"image {i}", each) for i, each in enumerate(found) if not isinstance(each, Path))
    jobs = (
        (replace(load(0, each, model.colour), name=name) for name, each in some) for some in named
    )
    return chain.from_iterable(as_clip(each, percent) if track else each for each in jobs)


def sources(images: Pictures) -> list[Path | NDArray[np.uint8]]:
    """Arrays as grey or RGB, and files by name, with each folder replaced by its images."""
    several = [images] if isinstance(images, str | Path | np.ndarray | Image.Image) else images
    found: list[Path | NDArray[np.uint8]] = []
    for image in several:
        found += find_images([image]) if isinstance(image, str | Path) else [as_pixels(image)]
    return found
