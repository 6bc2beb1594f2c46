"""Telling one version of the trainer from another, which would not learn the same model."""

import hashlib
from functools import cache
from pathlib import Path

import cascadec_core


@cache
def code_digest() -> bytes:
    """Of the core's and the trainer's source, whatever line ends they were checked out with."""
    packages = (Path(cascadec_core.__file__).parent, Path(__file__).parents[1])
    sources = [path for each in packages for path in sorted(each.rglob("*.py"), key=Path.as_posix)]
    return hashlib.blake2b("".join(path.read_text("utf-8") for path in sources).encode()).digest()
