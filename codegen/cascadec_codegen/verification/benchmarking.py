"""What a frame costs: instructions on an emulated board, or time on this machine."""

import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from statistics import fmean

from cascadec_codegen.engine import Engine, EngineTracker
from cascadec_codegen.exporting.footprint import measure
from cascadec_codegen.targets import Target, find_compiler, find_emulator
from cascadec_codegen.targets import profile as profile_firmware
from cascadec_codegen.targets.host import tuned_target
from cascadec_codegen.targets.scratch import scratch
from cascadec_codegen.templates.rendering import DEFAULT_PREFIX, render
from cascadec_codegen.verification.probe import (
    Answer,
    Job,
    Source,
    build_probe,
    encode,
    load,
    run_batches,
)
from cascadec_core.errors import CascadecError
from cascadec_core.model.file import AnyModel
from cascadec_core.reference.search import Search

_TIMINGS = 5  # of each frame, of which the least is kept
_PROFILED_FRAMES = 4  # the emulator's log is large
_PROFILED_CLIP = 14  # frames, in which a tracker searches everywhere twice


@dataclass(frozen=True)
class Bench:
    """From the frame, which is RGB888 for a model of colour and else grey, to boxes and pose.

    What a target cannot measure is None.
    """

    target: str
    frames: int
    flash_bytes: int
    ram_bytes: int  # workspace, statics and stack, for the frame that needs most
    stack_bytes: int
    instructions_per_frame: int | None = None
    worst_instructions: int | None = None
    ms_per_frame: float | None = None
    worst_ms: float | None = None
    profile: dict[str, int] | None = None  # mean instructions by function, over the first frames


def bench(
    model: AnyModel,
    images: Iterable[Source],
    target: str | Target = "host",
    search: Search = Search(),
    profile: bool = False,
    unroll: int | None = None,
) -> Bench:
    """`unroll` is as in `render`, for emulated targets. The jobs of `as_clip` are tracked."""
    machine = tuned_target(target)
    find_compiler(machine), find_emulator(machine)
    counted = machine.counts_instructions
    if not counted and (profile or unroll is not None or machine.emulator):
        raise CascadecError(f"target {machine.name} cannot count instructions; try cortex-m4")
    jobs = (
        replace(load(index, source, model.colour), search=search)
        for index, source in enumerate(images)
    )
    costs: list[float] = []
    sizes: set[tuple[int, ...]] = set()
    first: list[Job] = []
    functions = None
    with scratch(render(model, target=machine, unroll=unroll)) as folder:
        if counted:
            firmware = build_probe(folder, DEFAULT_PREFIX, machine, folder / "probe")
            measured = _counted(run_batches(machine, firmware, jobs, len(model.landmarks)), machine)
        else:
            measured = _timed(Engine.from_model(model, machine.name), jobs)
        for job, cost in measured:
            sizes.add(job.image.shape[1::-1])
            costs.append(cost)
            if profile and len(first) < (
                _PROFILED_FRAMES if job.budget is None else _PROFILED_CLIP
            ):
                first.append(job)
        if not costs:
            raise CascadecError("there are no images to measure")
        if profile:
            functions = _per_frame(profile_firmware(machine, firmware, encode(first)), len(first))
        footprint = measure(
            folder, DEFAULT_PREFIX, machine, *sizes, tracking=job.budget is not None
        )
    common = Bench(
        machine.name, len(costs), footprint.flash_bytes, footprint.ram_bytes, footprint.stack_bytes
    )
    if counted:
        mean, worst = round(fmean(costs)), round(max(costs))
        return replace(
            common, instructions_per_frame=mean, worst_instructions=worst, profile=functions
        )
    return replace(common, ms_per_frame=fmean(costs), worst_ms=max(costs))


def _counted(answers: Iterable[tuple[Job, Answer]], target: Target) -> Iterator[tuple[Job, float]]:
    for job, answer in answers:
        if not answer.instructions:
            raise CascadecError(f"{job.name} is too large for the board for {target.name}")
        yield job, answer.instructions


def _timed(engine: Engine, jobs: Iterable[Job]) -> Iterator[tuple[Job, float]]:
    """In milliseconds. A tracked frame is timed once in each of several trackers."""
    searches = [engine.find] * _TIMINGS
    for job in jobs:
        if job.budget is not None and job.tracker is not None:
            searches = [EngineTracker(engine, job.budget).track for _ in range(_TIMINGS)]
        times = []
        for search in searches:
            start = time.perf_counter()
            search(job.image, job.search, job.format)
            times.append(time.perf_counter() - start)
        yield job, 1000 * min(times)


def _per_frame(totals: dict[str, int], frames: int) -> dict[str, int]:
    """The detector's functions and libgcc's, with the compiler's clones of one put together."""
    functions: Counter[str] = Counter()
    for name, count in totals.items():
        if name.startswith((f"{DEFAULT_PREFIX}_", "__")):
            functions[re.split("[.$]", name.removeprefix(f"{DEFAULT_PREFIX}_"))[0]] += count
    return {name: count // frames for name, count in functions.most_common()}
