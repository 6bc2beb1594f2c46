"""Fitting a model's C to a target's flash and RAM, and writing it."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from cascadec_codegen.exporting.folder import write_folder
from cascadec_codegen.exporting.footprint import Footprint, measure
from cascadec_codegen.plan.unrolling import default_unroll
from cascadec_codegen.targets import DEFAULT_BOARD, TARGETS, Target, find_compiler
from cascadec_codegen.targets.host import tuned_target
from cascadec_codegen.targets.scratch import scratch
from cascadec_codegen.templates.rendering import DEFAULT_FRAME, DEFAULT_PREFIX, Origin, render
from cascadec_core.errors import CascadecError
from cascadec_core.model.file import AnyModel
from cascadec_core.model.parts import Model
from cascadec_core.model.truncation import depth_of, truncate

_NEEDS_COMPILER = "a budget is checked by compiling, and"


@dataclass(frozen=True)
class Export:
    files: dict[str, str]  # by name
    model: AnyModel  # what the C computes: the given model, unless nodes were dropped
    unroll: int  # the most trees of a root that have constant offsets
    dropped_nodes: int  # from the end of the deepest cascade; if any, detections change
    footprint: Footprint | None  # None if no compiler could measure it
    target: str  # the one that the footprint is for
    why_unmeasured: str = ""  # if the footprint is missing, or is not that of the wanted target


def export(
    model: AnyModel,
    directory: Path,
    target: str | Target | None = None,
    frame: tuple[int, int] = DEFAULT_FRAME,
    prefix: str = DEFAULT_PREFIX,
    flash_budget: int | None = None,
    ram_budget: int | None = None,
    force: bool = False,
    name: str | None = None,
) -> Export:
    """Writes a valid model's C into a folder. Budgets are in bytes.

    With no target, the C is that for a 32-bit board, whatever machine this is. `name` is the
    model's, for the header.
    """
    made = fit(model, target, frame, prefix, flash_budget, ram_budget, name)
    write_folder(directory, made.files, prefix, made.dropped_nodes, force)
    return made


def fit(
    model: AnyModel,
    target: str | Target | None = None,
    frame: tuple[int, int] = DEFAULT_FRAME,
    prefix: str = DEFAULT_PREFIX,
    flash_budget: int | None = None,
    ram_budget: int | None = None,
    name: str | None = None,
) -> Export:
    """What `export` would write."""
    wanted = DEFAULT_BOARD if target is None else tuned_target(target)
    if wanted.fast_memory and ram_budget is not None:
        # The hot code and tables get what the budget leaves. Their sizes are only estimated.
        cold = fit(
            model, replace(wanted, fast_memory=None), frame, prefix, flash_budget, ram_budget, name
        )
        assert cold.footprint is not None
        for share in (1, 0.85, 0.5):
            size = int(share * (ram_budget - cold.footprint.ram_bytes))
            roomy = replace(wanted, fast_memory=replace(wanted.fast_memory, size=size))
            made = fit(model, roomy, frame, prefix, flash_budget, None, name)
            if made.footprint and made.footprint.ram_bytes <= ram_budget:
                return made
        return cold

    def files_of(kept: AnyModel, unroll: int, dropped_nodes: int) -> dict[str, str]:
        tuned_for = None if target is None else wanted
        return render(kept, frame, prefix, tuned_for, unroll, Origin(name, dropped_nodes))

    if flash_budget is not None and isinstance(model, Model):
        made = _within_flash(model, files_of, wanted, frame, prefix, flash_budget)
        return _within_ram(made, frame, ram_budget)
    unroll = default_unroll(model, wanted) if isinstance(model, Model) else 0
    files, footprint, fault = files_of(model, unroll, 0), None, ""
    # This machine's compiler may stand in for the default's, since the files do not depend on it.
    for machine in (wanted, TARGETS["portable"]) if target is None else (wanted,):
        try:
            footprint = _measured(files, prefix, machine, frame)
            break
        except CascadecError as error:
            fault = fault or str(error)
    measured_on = machine.name if footprint else wanted.name
    made = Export(files, model, unroll, 0, footprint, measured_on, fault)
    if flash_budget is not None:
        _check_network_flash(made, flash_budget)
    return _within_ram(made, frame, ram_budget)


def _check_network_flash(made: Export, flash_budget: int) -> None:
    """Networks have nothing that an export could leave out."""
    if made.footprint is None or made.why_unmeasured:
        raise CascadecError(f"{_NEEDS_COMPILER} {made.why_unmeasured}")
    if made.footprint.flash_bytes > flash_budget:
        raise CascadecError(
            f"the model does not fit {flash_budget} bytes of flash on {made.target}: it takes "
            f"{made.footprint.flash_bytes}; give the budget to `cascadec train`"
        )


def _measured(
    files: dict[str, str], prefix: str, target: Target, frame: tuple[int, int]
) -> Footprint:
    with scratch(files) as folder:
        return measure(folder, prefix, target, frame)


def _within_flash(
    model: Model,
    files_of: Callable[[Model, int, int], dict[str, str]],
    machine: Target,
    frame: tuple[int, int],
    prefix: str,
    flash_budget: int,
) -> Export:
    """A reduction counts trees that are not unrolled, which changes no result, and then nodes."""
    unroll, depth = default_unroll(model, machine), depth_of(model)
    try:
        find_compiler(machine)
    except CascadecError as error:
        raise CascadecError(f"{_NEEDS_COMPILER} {error}") from error

    @cache
    def attempt(reduction: int) -> tuple[Export, Footprint]:
        trees, dropped = max(unroll - reduction, 0), max(reduction - unroll, 0)
        shorter = truncate(model, depth - dropped)
        files = files_of(shorter, trees, dropped)
        footprint = _measured(files, prefix, machine, frame)
        return Export(files, shorter, trees, dropped, footprint, machine.name), footprint

    def fits(reduction: int) -> bool:
        return attempt(reduction)[1].flash_bytes <= flash_budget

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
