from __future__ import annotations

import math
import sys
from pathlib import Path
from typing import Any

import click

import cascadec
from cascadec.cli import shared
from cascadec.text.terminal import counted


@click.command()
@click.argument("model")
@shared.images(required=True)
@click.option("--csv", metavar="FILE", help="Write the boxes here, and do not print them.")
@click.option("--draw", metavar="DIR", help="Write each image here as a PNG with its boxes.")
@click.option("--all", "everything", is_flag=True, help="Keep boxes of any score, for curves.")
@shared.search
@shared.region
@shared.engine
@shared.workers
@click.option("--keep-going", is_flag=True, help="Pass over bad images, and fail at the end.")
@shared.force
def detect(everything: bool, keep_going: bool, region: tuple[int, ...], **options: Any) -> None:
    """Find objects in images."""
    if everything:
        if options["threshold"] is not None:
            raise click.UsageError("--all and --threshold exclude each other")
        options["threshold"] = -math.inf
    errors = []

    def pass_over(error: Exception) -> None:
        errors.append(str(error))
        shared.warn(f"Error: {error}")

    found = cascadec.detect(
        region=region or None,
        on_image=None if options["csv"] else _print_boxes,
        on_error=pass_over if keep_going else None,
        **options,
    )
    boxes = counted(sum(map(len, found.values())), "box", "boxes")
    failed = f"; {len(errors):,} more failed" if errors else ""
    shared.warn(f"{boxes} in {counted(len(found), 'image')}{failed}")
    if errors:
        sys.exit(1)


def _print_boxes(image: Path, boxes: list[cascadec.Box]) -> None:
    for box in boxes:
        line = f"{image}: {box.label} at {box.x},{box.y} {box.w}x{box.h}, score {box.score}"
        if box.view != "any":
            line += f", view {box.view}"
        for axis in ("yaw", "pitch", "roll"):
            if (angle := getattr(box, axis)) is not None:
                line += f", {axis} {angle:.1f}"
        shared.say(line + "".join(f", {name} at {x},{y}" for name, x, y in box.landmarks))
