"""Checkpoints: a folder with the latest state of each piece of work, for one data and recipe."""

import hashlib
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from cascadec_core.files import DRAFTS, replacing
from cascadec_trainer.parallel.version import code_digest
from cascadec_trainer.sampling.store import PictureStore

Arrays = Mapping[str, NDArray[Any]]
T = TypeVar("T")

_VALUE = "value"
_DIGITS = 32
_SUFFIX = ".state"


@dataclass(frozen=True)
class Checkpoint:
    """With no folder it keeps nothing."""

    folder: Path | None
    fingerprint: bytes

    @classmethod
    def of(cls, folder: Path | None, store: PictureStore, *options: object) -> "Checkpoint":
        """It never reads what was saved for other pixels, boxes or options, or by other code."""
        inputs = store.digest.digest() + msgspec.msgpack.encode(options)
        return cls(folder, hashlib.blake2b(inputs + code_digest()).digest())

    def name_for(self, *work: object) -> str:
        """The name under which to keep the piece of work that these values describe."""
        digest = hashlib.blake2b(self.fingerprint + msgspec.msgpack.encode(work))
        return digest.hexdigest()[:_DIGITS] + _SUFFIX

    def load(self, name: str, kind: type[T]) -> tuple[T, Arrays] | None:
        if self.folder is None:
            return None
        try:
            with np.load(self.folder / name) as archive:
                arrays = dict(archive)
        except (OSError, ValueError, EOFError, zipfile.BadZipFile):
            return None  # missing or damaged: doing the work again gives the same result
        return msgspec.msgpack.decode(arrays.pop(_VALUE).tobytes(), type=kind), arrays

    def save(self, name: str, value: object, arrays: Arrays | None = None) -> None:
        """`value` is made of a model's parts and the like. Large `arrays` are not copied."""
        if self.folder is not None:
            packed = {_VALUE: np.frombuffer(msgspec.msgpack.encode(value), np.uint8)}
            with replacing(self.folder / name) as file:
                np.savez(file, allow_pickle=False, **packed, **arrays or {})


def discard_checkpoints(folder: Path) -> None:
    """Removes what training wrote there, and the folder if nothing else is in it."""
    for path in [*folder.glob("[0-9a-f]" * _DIGITS + _SUFFIX), *folder.glob(DRAFTS)]:
        path.unlink(missing_ok=True)
    with suppress(OSError):
        folder.rmdir()
