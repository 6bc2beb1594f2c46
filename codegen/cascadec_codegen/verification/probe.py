"""Jobs for the firmware in cascadec_runtime/probe, and its answers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cascadec_codegen.engine.requests import (
    Flags,
    Result,
    box_records,
    checked,
    option_fields,
    with_packed_rows,
)
from cascadec_codegen.targets import Target, build_firmware, run_firmware
from cascadec_codegen.templates.environment import environment
from cascadec_core.errors import CascadecError
from cascadec_core.files import write_atomically
from cascadec_core.images import as_grey, as_pixels, read_pixels
from cascadec_core.reference.boxes import angles_of, detections_of, record_type
from cascadec_core.reference.formats import Format, format_of
from cascadec_core.reference.search import Search

_ROW, _EXIT, _DIGEST, _TRACKER, _RESULT = range(1, 6)
_NO_MEMORY = -100
_RESULT_WORDS = 6  # before a result's boxes
_BATCH_PIXELS = 4 << 20  # for one start of the emulator

Words = NDArray[np.int32]
BandKey = tuple[int, int, int]  # level, blurs, kind


class Mode(IntEnum):
    DIGEST = 0  # the whole-frame call, counted; streamed if the frame does not fit in RAM
    LIST = 1  # and a traced build lists every row and exit
    STREAM = 2
    STACK = 3  # measures the stack in place of counting


@dataclass(frozen=True)
class Job:
    name: str
    image: NDArray[np.uint8]
    format: Format = Format.GREY
    search: Search = Search()
    boxes: NDArray[np.int64] | None = None
    mode: Mode = Mode.DIGEST
    skew: int = 0  # bytes by which the frame and the workspace miss a word's boundary
    spare: int = 0  # bytes between rows
    budget: int | None = None  # a tracker's, where 0 is no limit; None for a full search
    # The tracker's bytes, or none to start a clip. None goes on from the job before.
    tracker: bytes | None = None


Source = Path | str | NDArray[np.uint8] | Job


class BandDigest(NamedTuple):
    """The part of a padded plane that a band has held."""

    left: int
    columns: int
    top: int
    bottom: int
    digest: int


@dataclass
class Trace:
    bands: dict[BandKey, BandDigest] = field(default_factory=dict)
    exit_digest: int = 0
    rows: dict[BandKey, list[Words]] = field(default_factory=dict)
    exits: list[Words] = field(default_factory=list)
    tracker: bytes = b""  # after a tracked frame


class Answer(NamedTuple):
    result: Result
    instructions: int
    stack_bytes: int
    trace: Trace


class Refusal(CascadecError):
    """The C answered a job with an error code."""


def build_probe(
    folder: Path, prefix: str, target: Target, out: Path, flags: Sequence[str] = ()
) -> Path:
    """Firmware round the export in `folder`. It is traced if `flags` define CASCADEC_TRACE."""
    source = environment(prefix).get_template("probe/probe.c").render()
    write_atomically(out / "probe.c", source.encode())
    sources = [out / "probe.c", folder / f"{prefix}.c"]
    return build_firmware(target, sources, [folder], {}, out, flags)


def load(index: int, source: Source, colour: bool = False) -> Job:
    if isinstance(source, Job):
        return source
    is_file = isinstance(source, Path | str)
    pixels = read_pixels(source) if isinstance(source, Path | str) else as_pixels(source)
    pixels = pixels if colour else as_grey(pixels)
    return Job(str(source) if is_file else f"image {index}", pixels, format_of(pixels))


def batches(jobs: Iterable[Job]) -> Iterator[list[Job]]:
    batch, pixels = [], 0
    for job in jobs:
        batch.append(job)
        pixels += job.image.size
        if pixels >= _BATCH_PIXELS:
            yield batch
            batch, pixels = [], 0
    if batch:
        yield batch


def encode(jobs: Sequence[Job], landmarks: int = 0) -> bytes:
    parts = []
    for job in jobs:
        image, boxes = (
            with_packed_rows(job.image, job.format),
            box_records(job.boxes, landmarks).astype(_box_type(landmarks)),
        )
        height, width = image.shape[:2]
        rows = np.pad(image.reshape(height, -1), ((0, 0), (0, job.spare)), constant_values=0xA5)
        frame = (width, height, rows.shape[1], job.format)
        options = option_fields(job.search, 0, False, len(boxes))
        tracking = (
            -1 if job.budget is None else job.budget,
            -1 if job.tracker is None else len(job.tracker),
        )
        parts += [np.array(tracking, "<i4").tobytes(), job.tracker or b""]
        header = [job.mode, job.skew, *frame, *options]
        parts += [np.array(header, "<i4").tobytes(), boxes.tobytes(), rows.tobytes()]
    return b"".join(parts)


def run_jobs(
    target: Target, firmware: Path, jobs: Sequence[Job], landmarks: int = 0
) -> list[Answer]:
    """`landmarks` is how many the firmware's model has."""
    pixels = sum(job.image.shape[0] * job.image.shape[1] for job in jobs)
    output = run_firmware(target, firmware, encode(jobs, landmarks), timeout=300 + pixels / 10_000)
    words = np.frombuffer(output, "<i4")
    answers: list[Answer] = []
    trace, at = Trace(), 0
    while at < len(words):
        tag, body = words[at], words[at + 2 : at + 2 + words[at + 1]]
        at += 2 + len(body)
        if tag == _ROW:
            trace.rows.setdefault(tuple(body[:3].tolist()), []).append(body[3:])
        elif tag == _EXIT:
            trace.exits.append(body)
        elif tag == _TRACKER:
            trace.tracker = body.tobytes()
        elif tag == _DIGEST:
            trace.exit_digest = int(body[0])
            for band in body[1:].reshape(-1, 8).tolist():
                trace.bands[tuple(band[:3])] = BandDigest(*band[3:])
        else:
            answers.append(_answer(target, jobs[len(answers)], body, trace, landmarks))
            trace = Trace()
    return answers


def run_batches(
    target: Target, firmware: Path, jobs: Iterable[Job], landmarks: int = 0
) -> Iterator[tuple[Job, Answer]]:
    """`run_jobs` for any number. A tracker is carried from each start of the board to the next."""
    tracker = b""
    for batch in batches(jobs):
        if batch[0].budget is not None and batch[0].tracker is None:
            batch[0] = replace(batch[0], tracker=tracker)
        answers = run_jobs(target, firmware, batch, landmarks)
        tracker = answers[-1].trace.tracker
        yield from zip(batch, answers, strict=True)


def as_clip(frames: Iterable[Job], budget: int) -> Iterator[Job]:
    """The jobs of tracking through the frames."""
    for index, job in enumerate(frames):
        yield replace(job, budget=budget, tracker=None if index else b"")


def _box_type(landmarks: int) -> np.dtype[np.void]:
    return record_type(landmarks).newbyteorder("<")


def _answer(target: Target, job: Job, body: Words, trace: Trace, landmarks: int) -> Answer:
    if body[0] == _NO_MEMORY:
        raise CascadecError(f"{job.name} is too large for the RAM of the board for {target.name}")
    boxes = body[_RESULT_WORDS:].view(_box_type(landmarks))
    try:
        supplied = len(boxes) - checked(int(body[0]))
    except CascadecError as error:
        raise Refusal(f"{job.name}, on {target.name}: the C refused it ({error})") from error
    flags, work, stack, low, high = body[1:_RESULT_WORDS].view("<u4").tolist()
    result = Result(
        detections_of(boxes[supplied:]), angles_of(boxes[:supplied]), Flags(flags), work
    )
    return Answer(result, high << 32 | low, stack, trace)
