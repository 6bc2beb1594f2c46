"""Writing a model as C that fits a target's flash and RAM."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from cascadec_codegen.folder import write_folder
from cascadec_codegen.footprint import Footprint, measure
from cascadec_codegen.host import tuned_target
from cascadec_codegen.rendering import DEFAULT_FRAME, DEFAULT_PREFIX, default_unroll, render
from cascadec_codegen.scratch import scratch
from cascadec_codegen.shortening import most_droppable, shorten
from cascadec_codegen.targets import Target, find_compiler
from cascadec_trainer.errors import CascadecError
from cascadec_trainer.model.parts import Model


@dataclass(frozen=True)
class Export:
    files: dict[str, str]  # by name
    model: Model  # what the C computes: the given model, unless nodes were dropped
    unroll: int  # the most trees of a root that have constant offsets
    dropped_nodes: int  # from the end of each leaf's chain; if any, detections change
    footprint: Footprint | None  # None if the target's compiler is missing


def export(
    model: Model,
    directory: Path,
    target: str | Target = "host",
    frame: tuple[int, int] = DEFAULT_FRAME,
    prefix: str = DEFAULT_PREFIX,
    flash_budget: int | None = None,
    ram_budget: int | None = None,
) -> Export:
    """Writes a valid model's C into a folder. Budgets are in bytes."""
    made = fit(model, target, frame, prefix, flash_budget, ram_budget)
    write_folder(directory, made.files, prefix, made.dropped_nodes)
    return made


def fit(
    model: Model,
    target: str | Target = "host",
    frame: tuple[int, int] = DEFAULT_FRAME,
    prefix: str = DEFAULT_PREFIX,
    flash_budget: int | None = None,
    ram_budget: int | None = None,
) -> Export:
    """What `export` would write. Unrolling is given up first, since that changes no result."""
    machine = tuned_target(target)
    unroll = default_unroll(model, machine)
    try:
        find_compiler(machine)
    except CascadecError as error:
        if flash_budget is not None or ram_budget is not None:
            raise CascadecError(f"a budget is checked by compiling, and {error}") from error
        return Export(render(model, frame, prefix, machine), model, unroll, 0, None)

    @cache
    def attempt(sacrifice: int) -> tuple[Export, Footprint]:
        trees, dropped = max(unroll - sacrifice, 0), max(sacrifice - unroll, 0)
        shorter = shorten(model, dropped)
        files = render(shorter, frame, prefix, machine, trees)
        with scratch(files) as folder:
            footprint = measure(folder, prefix, machine, frame)
        return Export(files, shorter, trees, dropped, footprint), footprint

    def fits(sacrifice: int) -> bool:
        return flash_budget is None or attempt(sacrifice)[1].flash_bytes <= flash_budget

    most = unroll + most_droppable(model)
    if fits(0):
        chosen = 0
    elif fits(unroll):
        chosen = bisect_left(range(unroll), True, 1, key=fits)
    elif fits(most):
        chosen = bisect_left(range(most), True, unroll + 1, key=fits)
    else:
        raise CascadecError(
            f"the model does not fit {flash_budget} bytes of flash on {machine.name}: the least is "
            f"{attempt(most)[1].flash_bytes}, or {attempt(unroll)[1].flash_bytes} with every node"
        )
    made, footprint = attempt(chosen)
    if ram_budget is not None and footprint.ram_bytes > ram_budget:
        raise CascadecError(
            f"the model does not fit {ram_budget} bytes of RAM on {machine.name}: the least for "
            f"{frame[0]}x{frame[1]} is {footprint.ram_bytes}; a narrower frame takes less"
        )
    return made
