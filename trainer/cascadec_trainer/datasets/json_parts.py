"""Decoding JSON a part at a time, so that each fault has its line."""

import re
from collections.abc import Iterable, Iterator
from typing import TypeVar

import msgspec
from msgspec import Raw

from cascadec_trainer.datasets.parsing import Malformed

T = TypeVar("T")


def decode(data: bytes | Raw, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(data, type=kind, strict=False)
    except msgspec.DecodeError as error:
        byte = re.search(r"\(byte (\d+)\)$", str(error))
        line = bytes(data).count(b"\n", 0, int(byte[1])) + 1 if byte else None
        raise Malformed(str(error), line) from error
    except RecursionError as error:
        raise Malformed("the JSON is nested too deeply") from error


def convert(value: object, kind: type[T]) -> T:
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        raise Malformed(str(error)) from error


def numbered(data: bytes, parts: Iterable[Raw]) -> Iterator[tuple[int, Raw]]:
    """Parts of a document, in its order, each with the line on which it starts."""
    line, position = 1, 0
    for part in parts:
        if (start := data.find(bytes(part), position)) >= 0:
            line += data.count(b"\n", position, start)
            position = start
        yield line, part
