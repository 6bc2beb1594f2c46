"""How training runs: its threads, its cluster and its memory. None of it changes the model."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import joblib

from cascadec_trainer.parallel.memory import Memory
from cascadec_trainer.parallel.progress import Progress
from cascadec_trainer.parallel.workers import Workers, start_workers
from cascadec_trainer.sampling.store import PictureStore, open_store

_PYTHON_BYTES = 160 << 20  # with our imports, and what reading images leaves
_ANNOTATION_BYTES = 1800  # of a record, until its image is stored
_RECORD_BYTES = 700  # in the corpus, with the heap that its annotation leaves in pieces
_NUMBA_BYTES = 230 << 20  # when it has to compile every kernel
_SHEET_BYTES = 50 << 20  # of what one thread paints and scans
_DECODING_BYTES = 100 << 20  # images that wait to be stored


@dataclass(frozen=True)
class Resources:
    workers: int | None = None
    cluster: str | None = None
    memory: int | None = None  # bytes, of the whole process
    checkpoints: Path | None = None
    show_progress: bool = False


@dataclass(frozen=True)
class MemoryNeed:
    """The memory of the largest piece of work, and how to ask for less."""

    size: int
    remedy: str
    a_thread: int = 0  # besides, if that is more than sheets take

    @property
    def thread_bytes(self) -> int:
        return max(self.a_thread, _SHEET_BYTES)


@dataclass(frozen=True)
class Context:
    """What a run works with, from its start to its end."""

    store: PictureStore
    workers: Workers
    progress: Progress
    need: MemoryNeed
    checkpoints: Path | None

    def make_room(self) -> None:
        """Call once the images are read: from here on, work is admitted by what is left."""
        self.workers.memory.measure(_NUMBA_BYTES + self.workers.count * self.need.thread_bytes)

    @contextmanager
    def admitted(self) -> Iterator[None]:
        """Waits for a thread, and for the memory of one piece of work."""
        workers, need = self.workers, self.need
        with workers.memory.taken(need.size, "training", need.remedy), workers.slot():
            yield


@contextmanager
def open_context(resources: Resources, need: MemoryNeed, records: int) -> Iterator[Context]:
    """Refuses at once a cap that cannot hold. Under one that can, it may start fewer threads.

    `records` counts the objects and the backgrounds.
    """
    memory, threads = Memory(resources.memory), resources.workers or joblib.cpu_count()
    least = _PYTHON_BYTES + _RECORD_BYTES * records + _NUMBA_BYTES + need.thread_bytes + need.size
    reading = _PYTHON_BYTES + _ANNOTATION_BYTES * records + _DECODING_BYTES
    memory.require(max(least, reading), "training", need.remedy if least > reading else "")
    if memory.cap is not None:  # half of what is spare; the rest is for more chains
        threads = min(threads, 1 + (memory.cap - least) // 2 // need.thread_bytes)
    memory.measure(_DECODING_BYTES)
    with open_store() as store, start_workers(threads, resources.cluster, memory) as workers:
        yield Context(
            store, workers, Progress(resources.show_progress), need, resources.checkpoints
        )
