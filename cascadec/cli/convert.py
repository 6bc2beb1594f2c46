"""import and derive."""

from typing import Any

import click

import cascadec
from cascadec.cli import shared


@click.command("import")
@click.argument("cascade", metavar="OPENCV.xml")
@shared.output("MODEL", "The model file to write.")
@shared.force
def import_opencv(cascade: str, output: str, force: bool) -> None:
    """Turn an OpenCV Haar cascade into a model."""
    shared.say(*cascadec.import_opencv(cascade, output, force=force).model.notes, f"Wrote {output}")


@click.command()
@click.argument("model")
@shared.output("MODEL", "The model file to write.")
@click.option("--crop", type=int, metavar="DEPTH", help="Keep this many nodes from the root.")
@click.option("--pose", metavar="MODEL", help="Attach this model's pose estimator.")
@shared.numbers("--rolls", "rolls", int, "DEGREES,...", "Add branches turned clockwise by these.")
@click.option("--threshold", type=int, metavar="SCORE", help="The new default threshold.")
@shared.force
def derive(**options: Any) -> None:
    """Crop or turn a model, or give it pose or a new threshold."""
    cascadec.derive(**options)
    shared.say(f"Wrote {options['output']}")
    if options["threshold"] is None and (options["crop"] or options["rolls"]):
        shared.warn("Expect more false hits. Choose a new --threshold with `cascadec eval`.")
