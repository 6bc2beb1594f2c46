"""Checkpoints: a folder with the latest state of each piece of work, for one data and recipe."""

import hashlib
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from cascadec_core.files import DRAFTS, replacing
from cascadec_trainer.parallel.version import code_digest
from cascadec_trainer.sampling.corpus import Corpus

Arrays = Mapping[str, NDArray[Any]]

_DIGITS = 32
_SUFFIX = ".state"


@dataclass(frozen=True)
class Checkpoint:
    """With no folder it keeps nothing."""

    folder: Path | None
    fingerprint: bytes

    @classmethod
    def of(cls, folder: Path | None, corpus: Corpus, *options: object) -> "Checkpoint":
        """It never reads what was saved for other pixels, boxes or options, or by other code."""
        inputs = corpus.store.digest.digest() + msgspec.msgpack.encode(options)
        return cls(folder, hashlib.blake2b(inputs + code_digest()).digest())

    def name_for(self, *work: object) -> str:
        """The name under which to keep the piece of work that these values describe."""
        digest = hashlib.blake2b(self.fingerprint + msgspec.msgpack.encode(work))
        return digest.hexdigest()[:_DIGITS] + _SUFFIX

    def load(self, name: str) -> Arrays | None:
        if self.folder is None:
            return None
        try:
            with np.load(self.folder / name) as archive:
                return dict(archive)
        except (OSError, ValueError, EOFError, zipfile.BadZipFile):
            return None  # missing or damaged: doing the work again gives the same result

    def save(self, name: str, arrays: Arrays) -> None:
        if self.folder is not None:
            with replacing(self.folder / name) as file:
                np.savez(file, **arrays)  # type: ignore[arg-type]


def discard_checkpoints(folder: Path) -> None:
    """Removes what training wrote there, and the folder if nothing else is in it."""
    for path in [*folder.glob("[0-9a-f]" * _DIGITS + _SUFFIX), *folder.glob(DRAFTS)]:
        path.unlink(missing_ok=True)
    with suppress(OSError):
        folder.rmdir()
