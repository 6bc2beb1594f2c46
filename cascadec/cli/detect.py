from __future__ import annotations

import math
import sys
from itertools import count
from pathlib import Path
from typing import Any

import click

import cascadec
from cascadec.cli import shared
from cascadec.text.terminal import counted


@click.command()
@click.argument("model")
@shared.images(required=False)
@click.option("--csv", metavar="FILE", help="Write the boxes here, and do not print them.")
@click.option(
    "--draw", metavar="DIR", help="Write each photo here as a PNG, and each clip as an MP4."
)
@shared.tracking
@click.option("--camera", metavar="N", help="Track in this webcam, such as 0, with a live view.")
@click.option("--all", "everything", is_flag=True, help="Keep boxes of any score, for curves.")
@shared.search
@shared.region
@shared.engine
@shared.workers
@click.option("--keep-going", is_flag=True, help="Pass over bad images, and fail at the end.")
@shared.force
def detect(everything: bool, keep_going: bool, region: tuple[int, ...], **options: Any) -> None:
    """Find objects in images, videos or a webcam."""
    if not options["images"] and options["camera"] is None:
        raise click.UsageError("Missing argument 'VIDEO_OR_IMAGES...'.")
    if everything:
        if options["threshold"] is not None:
            raise click.UsageError("--all and --threshold exclude each other")
        options["threshold"] = -math.inf
    errors, frames = [], count()

    def take(image: Path, boxes: list[cascadec.Box]) -> None:
        next(frames)
        if not options["csv"]:
            _print_boxes(image, boxes)

    def pass_over(error: Exception) -> None:
        errors.append(str(error))
        shared.warn(f"Error: {error}")

    found = cascadec.detect(
        region=region or None,
        on_image=take,
        on_error=pass_over if keep_going else None,
        **options,
    )
    boxes = counted(sum(map(len, found.values())), "box", "boxes")
    failed = f"; {len(errors):,} more failed" if errors else ""
    shared.warn(f"{boxes} in {counted(next(frames), 'image')}{failed}")
    if errors:
        sys.exit(1)


def _print_boxes(image: Path, boxes: list[cascadec.Box]) -> None:
    for box in boxes:
        line = str(image) if box.frame is None else f"{image}, frame {box.frame}"
        line += f": {box.label}" if box.id is None else f": {box.label} #{box.id}"
        line += f" at {box.x},{box.y} {box.w}x{box.h}, score {box.score}"
        if box.view != "any":
            line += f", view {box.view}"
        for axis in ("yaw", "pitch", "roll"):
            if (angle := getattr(box, axis)) is not None:
                line += f", {axis} {angle:.1f}"
        shared.say(line + "".join(f", {name} at {x},{y}" for name, x, y in box.landmarks))
