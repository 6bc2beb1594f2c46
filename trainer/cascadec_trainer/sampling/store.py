"""Decoded pictures in a scratch file, so that memory does not grow with the data."""

import hashlib
import threading
from array import array
from typing import BinaryIO

import numpy as np

from cascadec_trainer.errors import CascadecError
from cascadec_trainer.images import Grey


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
        except OSError as error:
            raise CascadecError(
                f"cannot write decoded images to the temporary folder (TMPDIR): {error.strerror}"
            ) from error
        self.digest.update(repr(picture.shape).encode() + data)
        self._index.extend((self._end, *picture.shape))
        self._end += len(data)
        return len(self._index) // 3 - 1

    def __getitem__(self, index: int) -> Grey:
        start, height, width = self._index[3 * index : 3 * index + 3]
        with self._lock:
            self._file.seek(start)
            data = self._file.read(height * width)
        return np.frombuffer(data, np.uint8).reshape(height, width)
