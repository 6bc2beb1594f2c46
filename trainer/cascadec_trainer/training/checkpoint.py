"""Checkpoints: a folder with the latest state of each piece of work, for one data and recipe."""

import hashlib
import time
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from cascadec_trainer.files import replacing
from cascadec_trainer.sampling.corpus import Corpus

Arrays = Mapping[str, NDArray[Any]]

_SUFFIX = ".state"


@dataclass
class Checkpoint:
    """With no folder it keeps nothing. State from another fingerprint is never read."""

    folder: Path | None = None
    fingerprint: str = ""
    interval: float = 30.0  # seconds between saves of unfinished work
    _saved: float = field(default_factory=time.monotonic)

    @property
    def due(self) -> bool:
        return self.folder is not None and time.monotonic() - self._saved >= self.interval

    def load(self, name: str) -> Arrays | None:
        if self.folder is None:
            return None
        try:
            with np.load(self._path(self.folder, name)) as archive:
                return dict(archive)
        except (OSError, ValueError, EOFError, zipfile.BadZipFile):
            return None  # missing or damaged: doing the work again gives the same result

    def save(self, name: str, arrays: Arrays) -> None:
        if self.folder is not None:
            with replacing(self._path(self.folder, name)) as file:
                np.savez(file, allow_pickle=False, **arrays)
            self._saved = time.monotonic()

    def _path(self, folder: Path, name: str) -> Path:
        return folder / f"{self.fingerprint}-{name}{_SUFFIX}"


def fingerprint(corpus: Corpus, options: object) -> str:
    """Covers the trainer's code too, since another version would not go on in the same way."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    code = hashlib.blake2b(b"".join(path.read_bytes() for path in sources)).digest()
    inputs = corpus.store.digest.digest() + msgspec.msgpack.encode(options)
    return hashlib.blake2b(inputs + code).hexdigest()[:24]


def discard_checkpoints(folder: Path) -> None:
    """Removes what training wrote there, and the folder if nothing else is in it."""
    for path in [*folder.glob(f"*{_SUFFIX}"), *folder.glob(".cascadec-*.tmp")]:
        path.unlink()
    with suppress(OSError):
        folder.rmdir()
