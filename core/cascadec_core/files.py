"""Reading files up to a limit, and writing them so that a failure leaves the old ones whole."""

import os
import secrets
import stat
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


def read_within(path: Path, limit: int) -> bytes | None:
    """None for a file of more than `limit` bytes. A pipe's size is not known until it is read."""
    with path.open("rb") as file:
        status = os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode):
            return None if status.st_size > limit else file.read()
        data = file.read(limit + 1)
    return None if len(data) > limit else data


def read_small(path: Path, limit: int, what: str) -> bytes:
    """A file of at most `limit` bytes. `what` is its kind, such as "a model"."""
    try:
        data = read_within(path, limit)
    except OSError as error:
        raise CascadecError(f"cannot read {path}: {error.strerror}") from error
    if data is None:
        raise CascadecError(f"{path} is larger than {limit >> 20} MiB, the limit for {what}")
    return data


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)
