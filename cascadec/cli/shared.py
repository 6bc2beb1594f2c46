"""The options and the printing that several commands share."""

import json
from collections.abc import Callable
from typing import Any

import click

from cascadec.text.terminal import printable

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def say(*lines: str) -> None:
    click.echo(printable("\n".join(lines)))


def warn(line: str) -> None:
    click.echo(printable(line), err=True)


def say_json(result: object) -> None:
    import msgspec

    click.echo(json.dumps(msgspec.to_builtins(result), indent=2))


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def numbers(flag: str, name: str, kind: type, metavar: str, help: str) -> Decorator:
    """An option that takes a list with commas, and may be repeated. Its default is ()."""

    def split(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> Any:
        try:
            return tuple(kind(part) for text in texts for part in text.split(","))
        except ValueError as error:
            raise click.BadParameter(f"expected {metavar}, not {' '.join(texts)!r}") from error

    return click.option(flag, name, multiple=True, callback=split, metavar=metavar, help=help)


def output(metavar: str, help: str) -> Decorator:
    return click.option("-o", "--output", required=True, metavar=metavar, help=help)


def target(default: str | None = "host") -> Decorator:
    return click.option(
        "--target",
        default=default,
        metavar="T",
        help="host, portable, cortex-m0, cortex-m4, cortex-m7, cortex-m33, cortex-m55, rv32imc, "
        f"xtensa or aarch64. By default {default or 'any 32-bit board, measured as cortex-m4'}.",
    )


def images(required: bool, name: str = "VIDEO_OR_IMAGES") -> Decorator:
    metavar = f"{name}..." if required else f"[{name}]..."
    return click.argument("images", nargs=-1, required=required, metavar=metavar)


force = click.option("--force", is_flag=True, help="Replace files that cascadec did not write.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
workers = click.option("--workers", type=int, metavar="N", help="Threads; by default one a core.")
engine = click.option(
    "--engine",
    type=click.Choice(["c", "reference"]),
    help="By default the generated C, if there is a compiler.",
)
search = together(
    click.option("--threshold", type=float, metavar="SCORE", help="In place of the model's own."),
    click.option("--min-size", type=int, metavar="PX", help="Of a box's longer side."),
    click.option("--max-size", type=int, metavar="PX", help="Of a box's longer side."),
)
tracking = together(
    click.option("--track", is_flag=True, help="Follow objects from frame to frame."),
    click.option(
        "--budget", type=int, metavar="PERCENT", help="Of a full search, for each tracked frame."
    ),
)
region = numbers("--region", "region", int, "X,Y,W,H", "Search only this part of each image.")
