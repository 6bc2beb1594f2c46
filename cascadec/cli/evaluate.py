from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

import cascadec
from cascadec.cli import shared
from cascadec.text.terminal import columns, counted

if TYPE_CHECKING:
    from cascadec.api.evaluate import Evaluation


@click.command("eval")
@click.argument("model")
@click.argument("data")
@shared.numbers("--at", "at", int, "N,...", "Counts of false positives to give recall at.")
@click.option("--label", metavar="NAME", help="The class of the data that is to be found.")
@click.option(
    "--split",
    type=click.Choice(["train", "val", "test", "all"]),
    help="Of data that has splits. By default test, or else val.",
)
@shared.search
@click.option("--report", metavar="FILE", help="Write an HTML page of the scores and mistakes.")
@click.option("--labelled-boxes", is_flag=True, help="Measure pose in the data's own boxes.")
@click.option("--pose-plot", metavar="FILE", help="Plot the pose errors.")
@click.option("--response-map", metavar="FILE", help="Plot a pose array's responses.")
@shared.engine
@shared.workers
@shared.force
@shared.as_json
def evaluate(as_json: bool, **options: Any) -> None:
    """Measure AP50, recall, false positives, pose and landmarks on labelled images."""
    result = cascadec.evaluate(**options)
    if as_json:
        shared.say_json(result)
    else:
        shared.say(*_lines(result))


def _lines(result: Evaluation) -> Iterator[str]:
    from cascadec.text.scores import confusion_table, diagnosis_lines, label_table, percent

    yield from result.preamble()
    if point := result.default:
        false = counted(point.false_positives, "false positive")
        yield f"At the threshold of {point.threshold}: recall {point.recall:.1%}, {false}\n"
        recalls = [(count, f"{recall:.1%}") for count, recall in result.recall_at.items()]
        yield from columns([("false positives", "recall"), *recalls])
        yield ""
        rows = [
            (p.threshold, f"{p.recall:.1%}", p.false_positives, f"{p.per_image:.3f}")
            for p in result.thresholds
        ]
        yield from columns([("threshold", "recall", "false positives", "an image"), *rows])
    if result.confusion:
        yield f"\nAP50 {percent(result.ap50)}, with boxes compared as they are, as in COCO"
        for table in label_table(result.labels), confusion_table(result.confusion):
            yield ""
            # A label must not be able to forge a line.
            yield from (line.replace("\n", "?") for line in columns(table, left=1))
    if result.pose:
        yield ""
        errors = [
            (axis, e.count, f"{e.absolute:.2f}", f"{e.mean:.2f}", f"{e.spread:.2f}")
            for axis, e in result.pose.items()
        ]
        headings = "degrees", "objects", "mean absolute error", "mean", "spread"
        yield from columns([headings, *errors], left=1)
    if result.landmarks:
        yield ""
        points = [(name, e.count, f"{e.distance:.1%}") for name, e in result.landmarks.items()]
        lines = columns([("landmark", "objects", "mean distance, of the size"), *points], left=1)
        yield from (line.replace("\n", "?") for line in lines)
    if result.diagnosis:
        yield from ("", *diagnosis_lines(result.ap50, result.diagnosis))
