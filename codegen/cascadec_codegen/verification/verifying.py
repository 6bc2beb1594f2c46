"""Running the C and the reference side by side."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from cascadec_codegen.engine import Engine
from cascadec_codegen.engine.requests import Result
from cascadec_codegen.exporting.folder import find_manifest
from cascadec_codegen.targets import Target, find_compiler, find_emulator
from cascadec_codegen.targets.host import tuned_target
from cascadec_codegen.targets.scratch import scratch
from cascadec_codegen.templates.rendering import DEFAULT_PREFIX, render
from cascadec_codegen.verification.cases import ALL_BOXES, hard_clips, hard_jobs, some_boxes
from cascadec_codegen.verification.expected import Expected, first_in_boxes
from cascadec_codegen.verification.expected_of_networks import ExpectedOfNetworks
from cascadec_codegen.verification.expected_of_trees import ExpectedOfTrees
from cascadec_codegen.verification.probe import (
    Answer,
    Job,
    Mode,
    Refusal,
    Source,
    Trace,
    batches,
    build_probe,
    load,
    run_batches,
    run_jobs,
)
from cascadec_core.errors import CascadecError
from cascadec_core.model.file import AnyModel
from cascadec_core.model.parts import Model
from cascadec_core.model.truncation import depth_of, truncate
from cascadec_core.reference.choosing import AnyReference, reference_for
from cascadec_core.reference.detector import Reference
from cascadec_core.reference.formats import as_seen
from cascadec_core.threads import in_order
from cascadec_core.tracking.tracker import ReferenceTracker

_LITTLE_RAM = 64 << 10


class Mismatch(CascadecError):
    """The C and the reference differ. The message names the image and the first difference."""


@dataclass(frozen=True)
class Verified:
    """How much was compared, and found equal."""

    target: str
    images: int = 0
    plane_pixels: int = 0
    window_exits: int = 0
    boxes: int = 0
    poses: int = 0  # of supplied boxes


def verify(
    model: AnyModel,
    images: Iterable[Source] = (),
    target: str | Target = "host",
    *,
    folder: Path | None = None,
    prefix: str | None = None,
    flags: Sequence[str] = (),
    library: Path | None = None,
    hard: bool = True,
) -> Verified:
    """Raises Mismatch unless the C equals the reference on the images, and on generated hard ones.

    Two builds run: one with the trace hooks, and the one that ships. `folder` is an export to
    check in place of a fresh one, and `flags` go to the compiler. `library` is a shared library
    built from `folder`, to stand for the build that ships.
    """
    machine = tuned_target(target)
    find_compiler(machine), find_emulator(machine)
    if library is not None and folder is None:
        raise CascadecError("a library is verified with the export's folder that it was built from")
    model, name, files = _subject(model, machine, folder, prefix)
    jobs = chain(
        hard_jobs(model, machine.ram_bytes < _LITTLE_RAM) if hard else (),
        (_job(model, index, source) for index, source in enumerate(images)),
    )
    with scratch(files) as out, ThreadPoolExecutor(2) as pool:

        def build(kind: str, *more: str) -> Path:
            return build_probe(folder or out, name, machine, out / kind, [*flags, *more])

        tracing = pool.submit(build, "traced", "-DCASCADEC_TRACE")
        if library is not None:
            ship = _through(Engine(library, name))
        elif target in ("host", "portable") and folder is None and not flags:
            ship = _through(Engine.from_model(model, machine.name))
        else:
            ship = _on(machine, build("shipping"), len(model.landmarks))
        checker = _Checker(reference_for(model), machine, tracing.result(), ship, pool)
        counts = [each for batch in batches(jobs) for each in checker.check(batch)]
    return Verified(machine.name, len(counts), *map(sum, zip(*counts, strict=True)))


def verify_tracking(
    model: AnyModel,
    frames: Iterable[Job] = (),
    target: str | Target = "host",
    *,
    folder: Path | None = None,
    prefix: str | None = None,
    flags: Sequence[str] = (),
) -> Verified:
    """`verify` for the tracker's boxes. `frames` are clips, as `as_clip` makes them."""
    machine = tuned_target(target)
    find_compiler(machine), find_emulator(machine)
    model, name, files = _subject(model, machine, folder, prefix)
    jobs = chain(hard_clips(model, machine.ram_bytes < _LITTLE_RAM), frames)
    reference, counts = reference_for(model), []
    with scratch(files) as out:
        firmware = build_probe(folder or out, name, machine, out / "shipping", flags)
        for job, answer in run_batches(machine, firmware, jobs, len(model.landmarks)):
            if job.tracker == b"":
                tracker = ReferenceTracker(reference, job.budget or 0)
            found, crowded = tracker.track(as_seen(job.image, job.format, model.colour), job.search)
            difference = first_in_boxes(
                answer.result.detections, found, bool(answer.result.flags), crowded
            )
            if difference:
                raise Mismatch(f"{job.name}, on {machine.name}: {difference}")
            counts.append(len(found))
    return Verified(machine.name, len(counts), boxes=sum(counts))


def _subject(
    model: AnyModel, target: Target, folder: Path | None, prefix: str | None
) -> tuple[AnyModel, str, dict[str, str]]:
    """The model that the C should equal, its prefix, and its files unless they are in `folder`."""
    if folder is None:
        name = prefix or DEFAULT_PREFIX
        return model, name, render(model, prefix=name, target=target)
    manifest = find_manifest(folder, prefix)
    if isinstance(model, Model):
        model = truncate(model, depth_of(model) - manifest.dropped_nodes)
    _check_default_threshold(model, folder / f"{manifest.prefix}.h")
    return model, manifest.prefix, {}


@dataclass(frozen=True)
class _Checker:
    reference: AnyReference
    target: Target
    traced: Path  # the firmware with the trace hooks
    ship: Callable[[list[Job]], list[Result]]
    pool: ThreadPoolExecutor  # runs the two builds, while other threads run the reference

    def check(self, batch: list[Job]) -> Iterator[tuple[int, int, int, int]]:
        """For each job, the counts of `Verified` from the pixels on."""
        answers = self.pool.submit(self._run_traced, batch)
        shipped = self.pool.submit(self.ship, batch)

        def one(index: int) -> tuple[int, int, int, int]:
            job, expected = batch[index], self._expected(batch[index])
            try:
                result, _, _, trace = answers.result()[index]
            except Refusal as refusal:
                raise Mismatch(str(refusal)) from refusal
            difference = (
                self._in_trace(expected, trace)
                or expected.first_in_result(result)
                or _in_shipping(expected, shipped.result()[index], result)
            )
            if difference:
                raise Mismatch(f"{job.name}, on {self.target.name}: {difference}")
            pixels = sum(p.columns * (p.bottom + 1 - p.top) for p in trace.bands.values())
            return pixels, expected.exit_count, len(result.detections), len(result.poses)

        return in_order(one, range(len(batch)), None)

    def _run_traced(self, jobs: list[Job]) -> list[Answer]:
        return run_jobs(self.target, self.traced, jobs, len(self.reference.model.landmarks))

    def _expected(self, job: Job) -> Expected:
        if isinstance(self.reference, Reference):
            return ExpectedOfTrees(self.reference, job)
        return ExpectedOfNetworks(self.reference, job)

    def _in_trace(self, expected: Expected, trace: Trace) -> str | None:
        if expected.digests_agree(trace):
            return None
        (listed,) = self._run_traced([replace(expected.job, mode=Mode.LIST)])
        return expected.first_in_trace(listed.trace) or "a digest differs"


def _check_default_threshold(model: AnyModel, header: Path) -> None:
    """Images are compared with every box kept, so they would not show this one."""
    definition = rb"^#define \w+_DEFAULT_THRESHOLD \(%d\)" % model.threshold
    if not re.search(definition, header.read_bytes(), re.MULTILINE):
        raise Mismatch(f"the default threshold in {header} is not the model's {model.threshold}")


def thorough(model: AnyModel, job: Job) -> Job:
    """With every box kept, and some supplied for their pose."""
    return replace(job, search=ALL_BOXES, boxes=some_boxes(model, *job.image.shape[:2]))


def _job(model: AnyModel, index: int, source: Source) -> Job:
    return source if isinstance(source, Job) else thorough(model, load(index, source, model.colour))


def _through(engine: Engine) -> Callable[[list[Job]], list[Result]]:
    return lambda jobs: [engine.scan(j.image, j.search, j.format, boxes=j.boxes) for j in jobs]


def _on(target: Target, firmware: Path, landmarks: int) -> Callable[[list[Job]], list[Result]]:
    return lambda jobs: [answer.result for answer in run_jobs(target, firmware, jobs, landmarks)]


def _in_shipping(expected: Expected, result: Result, traced: Result) -> str | None:
    """Work counts every window and every later tree, so it shows a wrong exit that left no box."""
    difference = expected.first_in_result(result)
    if difference is None and (result.work, result.flags) != (traced.work, traced.flags):
        difference = (
            f"work and flags are {result.work} and {result.flags:d}, "
            f"against {traced.work} and {traced.flags:d} with them"
        )
    return difference and f"built without the trace hooks, {difference}"
