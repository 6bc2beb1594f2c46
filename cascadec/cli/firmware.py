"""export, verify and bench."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

import cascadec
from cascadec.cli import shared
from cascadec.text.quantities import kibibytes
from cascadec.text.terminal import columns, counted

if TYPE_CHECKING:
    from cascadec_codegen.verification.verifying import Verified

_PROFILED = 15  # functions that are printed


@click.command()
@click.argument("model")
@shared.output("DIR", "The folder to write.")
@shared.target(default=None)
@click.option(
    "--board",
    metavar="B",
    help="rp2040, rp2350, esp32-cam or esp32-s3. Sets the target, and what goes in RAM.",
)
@click.option("--frame", default="320x240", show_default=True, metavar="WxH", help="The largest.")
@click.option("--prefix", default="detector", show_default=True, help="Of files and C names.")
@click.option(
    "--project",
    metavar="KIND",
    help="Add build files, an example and a self-test: cmake, arduino, platformio, esp-idf, "
    "pico, zephyr or micropython.",
)
@click.option("--flash-budget", metavar="SIZE", help="Such as 48K. Unrolls and keeps what fits.")
@click.option("--ram-budget", metavar="SIZE", help="Refuse if the frame needs more.")
@click.option("--force", is_flag=True, help="Replace files that cascadec did not write.")
def export(**options: Any) -> None:
    """Write a model as C99."""
    made = cascadec.export(**options)
    shared.say(f"Wrote {counted(len(made.files), 'file')} to {options['output']}")
    if size := made.footprint:
        parts = f"workspace {size.workspace_bytes:,}, statics {size.static_bytes:,}"
        rows = [
            _size("flash", size.flash_bytes),
            _size("RAM", size.ram_bytes, f"with {parts} and the stack"),
            _size("stack", size.stack_bytes, "at worst"),
        ]
        shared.say(f"On {made.target}, for {options['frame']}:", *columns(rows, left=4))
    if made.why_unmeasured:
        unknown = "These are a PC's sizes; a board's" if size else "Flash and RAM"
        shared.say(f"{unknown} are not known: {made.why_unmeasured}")
    if made.dropped_nodes:
        shared.warn(
            f"To fit, the last {counted(made.dropped_nodes, 'node')} of each cascade had to go, "
            "so there will be more false hits. `train --flash-budget` makes a model that fits."
        )


@click.command()
@click.argument("model")
@shared.images(required=False)
@shared.target()
@click.option("--folder", metavar="DIR", help="Check this export, and not a fresh one.")
@click.option("--prefix", help="Which export, if the folder holds several.")
@shared.tracking
def verify(**options: Any) -> None:
    """Check the compiled C against the Python reference, bit for bit."""
    result = cascadec.verify(**options)
    shared.say(_verdict_on_tracking(result) if options["track"] else verdict(result))


def _verdict_on_tracking(result: Verified) -> str:
    return (
        f"On {result.target}, the C's tracker equals the reference's: "
        f"{counted(result.images, 'frame')}, {counted(result.boxes, 'box', 'boxes')}, 0 differences"
    )


def verdict(result: Verified) -> str:
    poses = f", {counted(result.poses, 'pose')}" if result.poses else ""
    return (
        f"On {result.target}, the C equals the reference: {counted(result.images, 'image')}, "
        f"{result.plane_pixels:,} pixels of planes, {result.window_exits:,} window exits, "
        f"{counted(result.boxes, 'box', 'boxes')}{poses}, 0 differences"
    )


@click.command()
@click.argument("model")
@shared.images(required=True)
@shared.target()
@shared.search
@shared.region
@shared.tracking
@click.option("--profile", is_flag=True, help="Also count instructions by function.")
@shared.as_json
def bench(as_json: bool, region: tuple[int, ...], **options: Any) -> None:
    """Measure the cost of a frame, flash and RAM."""
    result = cascadec.bench(region=region or None, **options)
    if as_json:
        shared.say_json({name: value for name, value in vars(result).items() if value is not None})
        return
    if result.instructions_per_frame is None:
        cost = f"{result.ms_per_frame:.3f} ms a frame, {result.worst_ms:.3f}"
    else:
        cost = f"{result.instructions_per_frame:,} instructions a frame, "
        cost += f"{result.worst_instructions:,}"
    sizes = {"flash": result.flash_bytes, "RAM": result.ram_bytes, "stack": result.stack_bytes}
    shared.say(f"On {result.target}, over {counted(result.frames, 'frame')}: {cost} at worst")
    shared.say(*columns([_size(*each) for each in sizes.items()], left=4))
    if result.profile:
        rows = [(name, f"{count:,}") for name, count in result.profile.items()][:_PROFILED]
        shared.say("", *columns([("function", "instructions"), *rows], left=1))


def _size(name: str, count: int, remark: str = "") -> tuple[str, ...]:
    return f"  {name}", f"{count:>9,} bytes", f"{kibibytes(count):>10}", remark
