"""Reading files up to a limit, and writing them so that a failure leaves the old ones whole."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from cascadec_core.errors import CascadecError

DRAFTS = ".cascadec-*.tmp"  # which only a killed process leaves behind


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes `path`'s place only once it is complete and on disk."""
    draft = path.parent / DRAFTS.replace("*", secrets.token_hex(6))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise CascadecError(f"cannot write {path}: {error.strerror}") from error


def read_small(path: Path, limit: int, what: str) -> bytes:
    """A file of at most `limit` bytes. `what` is its kind, such as "a model"."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise CascadecError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > limit:
        raise CascadecError(f"{path} is larger than {limit >> 20} MiB, the limit for {what}")
    return data


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)
