"""What a frame costs: instructions on an emulated board, or time on this machine."""

import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from statistics import fmean

from cascadec_codegen.engine import Engine
from cascadec_codegen.exporting.footprint import measure
from cascadec_codegen.targets import Target, find_compiler, find_emulator
from cascadec_codegen.targets import profile as profile_firmware
from cascadec_codegen.targets.host import tuned_target
from cascadec_codegen.targets.scratch import scratch
from cascadec_codegen.templates.rendering import DEFAULT_PREFIX, render
from cascadec_codegen.verification.probe import (
    Job,
    Source,
    batches,
    build_probe,
    encode,
    load,
    run_jobs,
)
from cascadec_core.errors import CascadecError
from cascadec_core.model.file import AnyModel
from cascadec_core.reference.search import Search

_TIMINGS = 5  # of each frame, of which the least is kept
_PROFILED_FRAMES = 4  # the emulator's log is large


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
    """`unroll` is as in `render`, for emulated targets."""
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
    functions = None
    with scratch(render(model, target=machine, unroll=unroll)) as folder:
        if counted:
            firmware = build_probe(folder, DEFAULT_PREFIX, machine, folder / "probe")
        else:
            engine = Engine.from_model(model, machine.name)
        for batch in batches(jobs):
            sizes |= {job.image.shape[1::-1] for job in batch}
            if not counted:
                costs += [_milliseconds(engine, job) for job in batch]
                continue
            for job, answer in zip(
                batch, run_jobs(machine, firmware, batch, len(model.landmarks)), strict=True
            ):
                if not answer.instructions:
                    raise CascadecError(f"{job.name} is too large for the board for {machine.name}")
                costs.append(answer.instructions)
            if profile and functions is None:
                some = batch[:_PROFILED_FRAMES]
                functions = _per_frame(profile_firmware(machine, firmware, encode(some)), len(some))
        if not costs:
            raise CascadecError("there are no images to measure")
        footprint = measure(folder, DEFAULT_PREFIX, machine, *sizes)
    common = Bench(
        machine.name, len(costs), footprint.flash_bytes, footprint.ram_bytes, footprint.stack_bytes
    )
    if counted:
        mean, worst = round(fmean(costs)), round(max(costs))
        return replace(
            common, instructions_per_frame=mean, worst_instructions=worst, profile=functions
        )
    return replace(common, ms_per_frame=fmean(costs), worst_ms=max(costs))


def _milliseconds(engine: Engine, job: Job) -> float:
    times = []
    for _ in range(_TIMINGS):
        start = time.perf_counter()
        engine.detect(job.image, job.search, job.format)
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


def _per_frame(totals: dict[str, int], frames: int) -> dict[str, int]:
    """The detector's functions and libgcc's, with the compiler's clones of one put together."""
    functions: Counter[str] = Counter()
    for name, count in totals.items():
        if name.startswith((f"{DEFAULT_PREFIX}_", "__")):
            functions[name.removeprefix(f"{DEFAULT_PREFIX}_").partition(".")[0]] += count
    return {name: count // frames for name, count in functions.most_common()}
