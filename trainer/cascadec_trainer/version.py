"""Telling one version of the trainer from another, which would not learn the same model."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def code_digest() -> bytes:
    """Of the trainer's source, whatever line ends it was checked out with."""
    sources = sorted(Path(__file__).parent.rglob("*.py"), key=Path.as_posix)
    return hashlib.blake2b("".join(path.read_text("utf-8") for path in sources).encode()).digest()
