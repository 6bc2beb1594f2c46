"""Python values as the text of C."""

import re
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

from cascadec_core.errors import CascadecError

_WIDTH = 92  # of a table's text, before it is indented


def _flat(value: int | Sequence[Any]) -> str:
    return str(int(value)) if isinstance(value, int) else f"{{{', '.join(map(_flat, value))}}}"


def initialiser(values: Sequence[Any]) -> str:
    """Nested integers in braces, on one line if they are few."""
    if len(values) < 32 and len(line := _flat(values)) < _WIDTH // 2:
        return line
    return _in_lines([f"{_flat(value)}," for value in values])


def words(values: Sequence[int]) -> str:
    """An initialiser of 32-bit words, in hexadecimal."""
    return _in_lines([f"0x{value:08X}," for value in values])


def _in_lines(items: list[str]) -> str:
    longest = max(map(len, items))
    if longest > _WIDTH:
        lines = [
            line for item in items for line in textwrap.wrap(item, _WIDTH, subsequent_indent=" ")
        ]
    else:
        count = (_WIDTH + 1) // (longest + 1)
        lines = [" ".join(items[i : i + count]) for i in range(0, len(items), count)]
    return "{\n" + "".join(f"    {line}\n" for line in lines) + "}"


def string_literal(text: str) -> str:
    """Safe in a comment too: escapes keep out quotes, trigraphs, line ends and a comment's end."""
    if "\0" in text:
        raise CascadecError(f"the name {text!r} has a NUL, which would end it in C; rename it")
    data = text.encode(errors="backslashreplace")  # a file's name need not be Unicode
    escaped = re.sub(rb"[^\w ,.+()-]", lambda found: b"\\%03o" % found[0][0], data)
    return f'"{escaped.decode()}"'


FILTERS: dict[str, Callable[..., object]] = {
    "initialiser": initialiser,
    "words": words,
    "string_literal": string_literal,
    "flag": lambda value: int(bool(value)),
}
