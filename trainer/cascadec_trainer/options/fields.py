"""What an option is declared with: its range, and its entry in the manual."""

from typing import Annotated, Any

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=1, le=10_000_000)]
Share = Annotated[float, Meta(ge=0, le=1)]
Rate = Annotated[float, Meta(gt=0, le=1)]
Depth = Annotated[int, Meta(ge=1, le=8)]
Span = Annotated[float, Meta(ge=0.3, le=2)]

Table = dict[str, Any]
"""Some of the keys of a table whose defaults are chosen from the data."""


class Options(Struct, frozen=True, forbid_unknown_fields=True):
    pass


def table_of(kind: type[Struct]) -> Meta:
    return Meta(extra={"table": kind})


def about(meaning: str, *, change: str, default: str = "", values: str = "") -> Meta:
    """An option's entry in docs/options.md, in Markdown. `change` says when to change it.

    `default` is for a default that training chooses, and `values` for a type that says too little.
    """
    return Meta(description=meaning, extra={"change": change, "default": default, "values": values})
