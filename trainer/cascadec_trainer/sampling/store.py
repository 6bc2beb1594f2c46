"""Decoded pictures in a scratch file, so that memory does not grow with the data."""

import hashlib
import tempfile
import threading
from array import array
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

import numpy as np

from cascadec_core.errors import CascadecError
from cascadec_core.images import Grey


class PictureStore:
    def __init__(self, scratch: BinaryIO) -> None:
        self._file = scratch
        self._lock = threading.Lock()
        self._index = array("q")  # start, height and width of each picture
        self._end = 0
        self.digest = hashlib.blake2b()

    def add(self, picture: Grey) -> int:
        data = picture.tobytes()
        try:
            self._file.seek(self._end)
            self._file.write(data)
            self._file.flush()
        except OSError as error:
            raise CascadecError(
                f"cannot write decoded images to the temporary folder (TMPDIR): {error.strerror}"
            ) from error
        self.digest.update(repr(picture.shape).encode() + data)
        self._index.extend((self._end, *picture.shape))
        self._end += len(data)
        return len(self._index) // 3 - 1

    def __getitem__(self, index: int) -> Grey:
        return self.rows(index, 0, self._index[3 * index + 1])

    def rows(self, index: int, top: int, bottom: int) -> Grey:
        start, _, width = self._index[3 * index : 3 * index + 3]
        with self._lock:
            self._file.seek(start + top * width)
            data = self._file.read((bottom - top) * width)
        return np.frombuffer(data, np.uint8).reshape(-1, width)


@contextmanager
def open_store() -> Iterator[PictureStore]:
    scratch = tempfile.TemporaryFile()  # noqa: SIM115
    try:
        yield PictureStore(scratch)
    finally:
        with suppress(OSError):  # on a full disk, closing tries the failed write again
            scratch.close()
