"""train and train-pose."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

import cascadec
from cascadec.cli import shared
from cascadec_core.errors import CascadecError, OptionError

_data = shared.together(
    click.argument("data"),
    shared.output("MODEL", "The model file to write."),
    click.option("--label", "labels", multiple=True, metavar="NAME", help="A class; repeatable."),
    click.option(
        "--backgrounds",
        multiple=True,
        metavar="PATH",
        help="Images without the object; repeatable.",
    ),
    click.option("--config", metavar="FILE", help="Options in TOML. Those given here come first."),
    click.option("--seed", type=int, metavar="N", help="The same seed gives the same model."),
    shared.force,
)
_resources = shared.together(
    shared.workers,
    click.option("--cluster", metavar="ADDRESS", help="A Dask scheduler to spread the work over."),
    click.option("--memory", metavar="SIZE", help="A cap, such as 4G."),
    click.option("-q", "--quiet", is_flag=True, help="Show no progress."),
)


@click.command()
@_data
@click.option("--kind", type=click.Choice(["networks", "trees", "hybrid"]), help="Of the model.")
@click.option("--grey", is_flag=True, default=None, help="Leave colour out.")
@click.option("--min-size", type=float, metavar="PX", help="The least object, as sqrt(w * h).")
@click.option("--max-size", type=float, metavar="PX", help="The greatest.")
@click.option("--mirror/--no-mirror", default=None, help="Learn mirror images too.")
@click.option("--features", type=click.Choice(["jet", "full-jet", "haar"]))
@click.option("--learner", type=click.Choice(["boost", "adaboost", "direct"]))
@click.option("--nodes", type=int, metavar="N", help="The most from the root to a leaf.")
@click.option("--views", type=int, metavar="N", help="Split the class into branches, by yaw.")
@shared.numbers("--lambda", "merging", float, "X,...", "How readily views share nodes: 0 to inf.")
@shared.target(default=None)
@click.option("--frame", metavar="WxH", help="The camera's, which sets the least size; 320x240.")
@click.option("--flash-budget", metavar="SIZE", help="Such as 48K.")
@click.option("--instruction-budget", metavar="COUNT", help="For a frame, such as 3.6M.")
@click.option("--report", metavar="FILE", help="The HTML report; by default MODEL.html.")
@click.option("--no-report", is_flag=True, help="Write no report.")
@_resources
def train(report: str | None, no_report: bool, quiet: bool, **options: Any) -> None:
    """Train a detector on labelled images or a folder of crops.

    Options that are left out are chosen from the data. Repeat a command that was cut short, and it
    resumes from MODEL.checkpoint.
    """
    if report and no_report:
        raise click.UsageError("--report and --no-report exclude each other")
    with _named_by_flag():
        made = cascadec.train(report=report or not no_report, progress=not quiet, **_given(options))
    shared.say(f"Wrote {options['output']}:", *(f"  {note}" for note in made.model.notes))


@click.command("train-pose")
@_data
@click.option("--detector", metavar="MODEL", help="Learn from its boxes, and add pose to it.")
@click.option("--method", type=click.Choice(["trees", "array"]), help="By default trees.")
@click.option("--grid", metavar="YAWSxPITCHES", help="The array's cells; by default 8x6.")
@_resources
def train_pose(quiet: bool, **options: Any) -> None:
    """Train pose on boxes labelled with yaw and pitch."""
    with _named_by_flag():
        made = cascadec.train_pose(progress=not quiet, **_given(options))
    shared.say(made.model.notes[-1], f"Wrote {options['output']}")


@contextmanager
def _named_by_flag() -> Iterator[None]:
    """A bad option is called what the user called it."""
    try:
        yield
    except OptionError as error:
        for option in click.get_current_context().command.params:
            flag = option.opts[0]
            if error.file is None and error.key in (option.name, flag[2:]):
                raise CascadecError(f"{flag} {error.complaint}") from error
        raise


def _given(options: dict[str, Any]) -> dict[str, Any]:
    """Without the repeatable options that were not used, which would hide the file's."""
    return {name: value for name, value in options.items() if value != ()}
