from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

import cascadec
from cascadec.cli import shared
from cascadec.quantities import kibibytes
from cascadec.text import columns

if TYPE_CHECKING:
    from cascadec.description import Description


@click.command()
@click.argument("subject", metavar="DATA_OR_MODEL")
@shared.images(required=False)
@click.option("--draw", metavar="FILE.png", help="A contact sheet, or the tree and its features.")
@shared.as_json
def inspect(subject: str, images: tuple[str, ...], draw: str | None, as_json: bool) -> None:
    """Describe a dataset or a model.

    A model's costs and rejection rates are measured on the images, or else on generated noise.
    """
    from cascadec_trainer.datasets.summary import Summary, render

    result = cascadec.inspect(subject, images, draw=draw)
    if as_json:
        shared.say_json(result)
    elif isinstance(result, Summary):
        shared.say(render(result))
    else:
        shared.say(*_lines(result, "your images" if images else "generated noise"))


def _lines(model: Description, source: str) -> Iterator[str]:
    from cascadec.outline import HEADINGS, outline

    facts = {
        "labels": ", ".join(model.labels),
        "views": "; ".join(model.views),
        "smallest window": "{}x{} px".format(*model.smallest_box) if model.smallest_box else "none",
        "depth": f"{model.depth} nodes",
        "threshold": model.threshold,
        "pose": model.pose or "none",
        "file": kibibytes(model.file_bytes),
    }
    yield from columns(facts.items(), left=2)
    if model.notes:
        yield "\nnotes"
        yield from (f"  {note}" for note in model.notes)
    if model.branches:
        cost = f"{model.features_a_window:.2f} features a window"
        yield f"\n{cost}, over {model.windows:,} windows of {source}\n"
        rows = [(row.lines + row.title, *row.cells) for row in outline(model)]
        yield from columns([("", *HEADINGS), *rows], left=1)
