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
from cascadec_codegen.targets import DEFAULT_BOARD, TARGETS, Target, find_compiler
from cascadec_core.errors import CascadecError
from cascadec_core.model.parts import Model
from cascadec_core.model.truncation import depth_of, truncate

_NEEDS_COMPILER = "a budget is checked by compiling, and"


@dataclass(frozen=True)
class Export:
    files: dict[str, str]  # by name
    model: Model  # what the C computes: the given model, unless nodes were dropped
    unroll: int  # the most trees of a root that have constant offsets
    dropped_nodes: int  # from the end of the deepest cascade; if any, detections change
    footprint: Footprint | None  # None if no compiler could measure it
    target: str  # the one that the footprint is for
    why_unmeasured: str = ""  # if the footprint is missing, or is not that of the wanted target


def export(
    model: Model,
    directory: Path,
    target: str | Target | None = None,
    frame: tuple[int, int] = DEFAULT_FRAME,
    prefix: str = DEFAULT_PREFIX,
    flash_budget: int | None = None,
    ram_budget: int | None = None,
    force: bool = False,
) -> Export:
    """Writes a valid model's C into a folder. Budgets are in bytes.

    With no target, the C is that for a 32-bit board, whatever machine this is.
    """
    made = fit(model, target, frame, prefix, flash_budget, ram_budget)
    write_folder(directory, made.files, prefix, made.dropped_nodes, force)
    return made


def fit(
    model: Model,
    target: str | Target | None = None,
    frame: tuple[int, int] = DEFAULT_FRAME,
    prefix: str = DEFAULT_PREFIX,
    flash_budget: int | None = None,
    ram_budget: int | None = None,
) -> Export:
    """What `export` would write."""
    wanted = DEFAULT_BOARD if target is None else tuned_target(target)
    if flash_budget is not None:
        return _within_ram(
            _within_flash(model, wanted, frame, prefix, flash_budget), frame, ram_budget
        )
    unroll = default_unroll(model, wanted)
    files, footprint, fault = render(model, frame, prefix, wanted, unroll), None, ""
    # This machine's compiler may stand in for the default's, since the files do not depend on it.
    for machine in (wanted, TARGETS["portable"]) if target is None else (wanted,):
        try:
            footprint = _measured(files, prefix, machine, frame)
            break
        except CascadecError as error:
            fault = fault or str(error)
    name = machine.name if footprint else wanted.name
    return _within_ram(Export(files, model, unroll, 0, footprint, name, fault), frame, ram_budget)


def _measured(
    files: dict[str, str], prefix: str, target: Target, frame: tuple[int, int]
) -> Footprint:
    with scratch(files) as folder:
        return measure(folder, prefix, target, frame)


def _within_flash(
    model: Model, machine: Target, frame: tuple[int, int], prefix: str, flash_budget: int
) -> Export:
    """Unrolling is given up first, since that changes no result."""
    unroll, depth = default_unroll(model, machine), depth_of(model)
    try:
        find_compiler(machine)
    except CascadecError as error:
        raise CascadecError(f"{_NEEDS_COMPILER} {error}") from error

    @cache
    def attempt(sacrifice: int) -> tuple[Export, Footprint]:
        trees, dropped = max(unroll - sacrifice, 0), max(sacrifice - unroll, 0)
        shorter = truncate(model, depth - dropped)
        files = render(shorter, frame, prefix, machine, trees)
        footprint = _measured(files, prefix, machine, frame)
        return Export(files, shorter, trees, dropped, footprint, machine.name), footprint

    def fits(sacrifice: int) -> bool:
        return attempt(sacrifice)[1].flash_bytes <= flash_budget

    most = unroll + depth * 3 // 4  # with fewer nodes, a cascade accepts nearly anything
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
    return attempt(chosen)[0]


def _within_ram(made: Export, frame: tuple[int, int], ram_budget: int | None) -> Export:
    if ram_budget is None:
        return made
    if made.footprint is None:
        raise CascadecError(f"{_NEEDS_COMPILER} {made.why_unmeasured}")
    if made.footprint.ram_bytes > ram_budget:
        raise CascadecError(
            f"the model does not fit {ram_budget} bytes of RAM on {made.target}: the least for "
            f"{frame[0]}x{frame[1]} is {made.footprint.ram_bytes}; a narrower frame takes less"
        )
    return made
