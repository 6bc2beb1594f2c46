from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

import cascadec
from cascadec.cli import shared
from cascadec.text.quantities import kibibytes
from cascadec.text.terminal import columns
from cascadec_core.errors import CascadecError

if TYPE_CHECKING:
    from cascadec.inspection.description import Description
    from cascadec_trainer.datasets.summary import Note, Summary

_MOST_LINES = 20  # of labels, of landmarks, and of problems


@click.command()
@click.argument("subject", metavar="DATA_OR_MODEL")
@shared.images(required=False, name="IMAGE_OR_FOLDER")
@click.option("--draw", metavar="FILE.png", help="A contact sheet, or the tree and its features.")
@shared.force
@shared.as_json
def inspect(
    subject: str, images: tuple[str, ...], draw: str | None, force: bool, as_json: bool
) -> None:
    """Describe a dataset or a model.

    A model's costs and rejection rates are measured on the images, or else on generated noise.
    """
    from cascadec_trainer.datasets.summary import Summary

    result = cascadec.inspect(subject, images, draw=draw, force=force)
    if as_json:
        shared.say_json(result)
    elif isinstance(result, Summary):
        # A label or a file's name must not be able to forge a line.
        shared.say(*(line.replace("\n", "?") for line in _data_lines(result)))
    else:
        shared.say(*_model_lines(result, "your images" if images else "generated noise"))
    if isinstance(result, Summary) and not result.images:
        raise CascadecError(_problem(result.problems[0]))


def _data_lines(data: Summary) -> Iterator[str]:
    from msgspec.structs import astuple

    yield f"form     {data.form}"
    yield f"images   {data.images} ({data.empty_images} with no box)"
    if data.splits:
        counts = data.splits | {"in none": data.images - sum(data.splits.values())}
        yield "splits   " + ", ".join(f"{count} {name}" for name, count in counts.items() if count)
    yield f"boxes    {data.boxes} ({data.ignored} ignored, {data.past_edge} past an edge)"
    if any(data.labels):
        labels = [f"{count:>7}  {label or '(none)'}" for label, count in data.labels.items()]
        yield from ("", "labels", *_shortened(labels))
    if data.landmarks:
        landmarks = [f"{count:>7}  {name}" for name, count in data.landmarks.items()]
        yield from ("", "landmarks", *_shortened(landmarks))
    spreads = {"width": data.width, "height": data.height, "aspect": data.aspect}
    spreads |= {f"{name} ({a.boxes} boxes)": a.degrees for name, a in data.pose.items()}
    rows = [(name, *(f"{v:g}" for v in astuple(s))) for name, s in spreads.items() if s]
    if rows:
        yield from ("", *columns([("", "min", "5%", "median", "95%", "max"), *rows], left=1))
    problems = [f"  {'error' if p.fatal else 'note'}: {_problem(p)}" for p in data.problems]
    yield from ("", f"problems {len(problems)}", *_shortened(problems))


def _problem(note: Note) -> str:
    from cascadec_trainer.datasets import Problem

    return str(Problem(Path(note.file), note.line, note.message))


def _shortened(lines: list[str]) -> list[str]:
    rest = len(lines) - _MOST_LINES
    return lines if rest <= 0 else [*lines[:_MOST_LINES], f"  and {rest} more, which --json lists"]


def _model_lines(model: Description, source: str) -> Iterator[str]:
    from cascadec.inspection import network_use
    from cascadec.inspection.outline import HEADINGS, outline

    facts = {
        "labels": ", ".join(model.labels),
        "views": "; ".join(model.views),
        "smallest window": "{}x{} px".format(*model.smallest_box) if model.smallest_box else "none",
        "depth": f"{model.depth} nodes",
        "threshold": model.threshold,
        "pose": model.pose or "none",
        "colour": "yes" if model.colour else "no",
        "landmarks": ", ".join(model.landmarks) or "none",
        "file": kibibytes(model.file_bytes),
    }
    yield from columns(facts.items(), left=2)
    if model.notes:
        yield "\nnotes"
        yield from (f"  {note}" for note in model.notes)
    if model.networks:
        yield f"\n{model.networks.summary}, over {source}\n"
        layers = [layer.cells for layer in model.networks.layers]
        yield from columns([network_use.HEADINGS, *layers], left=1)
    if model.branches:
        cost = f"{model.features_a_window:.2f} features a window"
        yield f"\n{cost}, over {model.windows:,} windows of {source}\n"
        rows = [(row.lines + row.title, *row.cells) for row in outline(model)]
        yield from columns([("", *HEADINGS), *rows], left=1)
