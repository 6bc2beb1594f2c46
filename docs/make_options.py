"""Writes options.md from the options' own fields: python docs/make_options.py"""

import json
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import click
import msgspec
from msgspec import Struct
from msgspec import inspect as types
from msgspec.structs import FieldInfo

from cascadec.api.train import Settings
from cascadec.cli.train import train, train_pose
from cascadec_trainer.options.kinds import kind_asked_for
from cascadec_trainer.options.pose import PoseRecipe
from cascadec_trainer.options.reading import allowed_values, table_kind

PAGE = Path(__file__).with_name("options.md")
COMMANDS = {train: Settings, train_pose: PoseRecipe}
WIDTH = 110

OPENING = """\
<!-- Written by docs/make_options.py from the options' fields. Edit those, and run it again. -->

# Training options

This page lists every option of [`train`](#train) and [`train-pose`](#train-pose). None is required:
start with the defaults, many of which are chosen from your data. The [glossary](glossary.md)
explains the terms.

An option is a key in the TOML file that `--config` names, and a keyword of the
[Python call](python-api.md). Some also have a flag, which overrides the file. A name with a dot is
a key of a table: `scan.step` is `step` under `[scan]`. The keys that you leave out of a table keep
their defaults.

An option that is marked as only for [networks or trees](own-object.md#networks-or-trees) makes
`train` choose that kind of model.

The size of an object or a window is the square root of its box's area.
[examples/faces](../examples/faces) has the files that the stock models were trained with."""


@dataclass(frozen=True)
class Entry:
    key: str
    field: FieldInfo
    meaning: str
    change: str
    default: str
    values: str


def entries(kind: type[Struct], prefix: str = "") -> Iterator[Entry]:
    for field in msgspec.structs.fields(kind):
        key, info = prefix + field.encode_name, types.type_info(field.type)
        match info:
            case types.Metadata(
                extra_json_schema={"description": meaning},
                extra={"change": change, "default": default, "values": values},
            ) if meaning and change:
                if field.default is None and not default:
                    raise ValueError(f"{key} does not say how its default is chosen")
                yield Entry(key, field, meaning, change, default, values)
            case _:
                raise ValueError(f"{key} does not say what it means and when to change it")


def page() -> str:
    blocks = [OPENING]
    listed: set[type[Struct]] = set()
    for command, kind in COMMANDS.items():
        flags = {each.name: each for each in command.params if isinstance(each, click.Option)}
        blocks.append(f"## {command.name}")
        for entry in entries(kind):
            if table_kind(entry.field.type) is None:
                blocks += _option(entry, flags.pop(entry.field.name, None), _mark(kind, entry.key))
        for entry in entries(kind):
            if (table := table_kind(entry.field.type)) is None:
                continue
            blocks += [f"## {command.name}: {entry.key}", _prose(entry, _mark(kind, entry.key))]
            if table in listed:
                same = f"The keys are [those of `train`](#train-{entry.key}), with other defaults:"
                blocks.append(_wrapped(f"{same} {entry.default}."))
                continue
            listed.add(table)
            for inner in entries(table, f"{entry.key}."):
                mark = _mark(kind, entry.key, inner.key)
                blocks += _option(inner, flags.pop(inner.field.name, None), mark)
        blocks += [f"## {command.name}: other flags", *_other_flags(list(flags.values()))]
    return "\n\n".join(blocks) + "\n"


def _mark(options: type[Struct], *keys: str) -> str:
    """What opens the text of an option that only one kind of model has."""
    kind = kind_asked_for(dict.fromkeys(keys, ())) if options is Settings else None
    return f"**Only for {kind}.** " if kind else ""


def _option(entry: Entry, flag: click.Option | None, mark: str) -> list[str]:
    facts = [
        f"Values: {entry.values or allowed_values(entry.field.type)}",
        f"Default: {entry.default or _own_default(entry.field)}",
    ]
    if flag is not None:
        facts.append(f"Flag: {_spelled(flag)}")
    bullets = "\n".join(_wrapped(f"- {fact}.", indent="  ") for fact in facts)
    return [f"### `{entry.key}`", _prose(entry, mark), bullets]


def _other_flags(flags: list[click.Option]) -> list[str]:
    rows = (f"| {_spelled(flag)} | {flag.help} |" for flag in flags)
    return [
        "These have no key in the file. [Commands](commands.md) says more about them.",
        "\n".join(["| Flag | Meaning |", "|---|---|", *rows]),
    ]


def _own_default(field: FieldInfo) -> str:
    value = field.default_factory() if field.default is msgspec.NODEFAULT else field.default
    return f"`{json.dumps(value)}`"


def _spelled(flag: click.Option) -> str:
    argument = f" {flag.metavar}" if flag.metavar else ""
    return ", ".join(f"`{name}{argument}`" for name in (*flag.opts, *flag.secondary_opts))


def _prose(entry: Entry, mark: str) -> str:
    return f"{_wrapped(mark + entry.meaning)}\n\n{_wrapped(entry.change)}"


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
