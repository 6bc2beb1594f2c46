"""Spreading work over threads or a Dask cluster. No result depends on how it was spread."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any, TypeVar

import joblib

from cascadec_trainer.parallel.cluster import Cluster, connect
from cascadec_trainer.parallel.memory import Memory

A = TypeVar("A")
R = TypeVar("R")


class Workers:
    """Kernels release the GIL, so threads fill the cores without copying any data.

    Once any work that was spread has failed, all the rest fails in the same way at its next step.
    """

    def __init__(
        self,
        count: int = 1,
        pool: ThreadPoolExecutor | None = None,
        cluster: Cluster | None = None,
        memory: Memory | None = None,
    ) -> None:
        self.count, self.cluster, self.memory = count, cluster, memory or Memory()
        self._pool = pool
        self._failure: BaseException | None = None
        self._turns = threading.Semaphore(count) if cluster is None else nullcontext()
        self._taking_turns: list[None] = []

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """A job that is sent to another machine works alone there."""
        return Workers, ()

    def jobs(self, function: Callable[..., R], arguments: Iterable[tuple[Any, ...]]) -> list[R]:
        """Results in order, of jobs that carry all they need and so can run on any machine."""
        calls = (partial(function, *each) for each in arguments)
        if self.cluster:
            return self.cluster.run(calls, self._check)
        return self._spread(calls, -(-self.count // max(1, len(self._taking_turns))))

    def threads(self, function: Callable[[A], R], parts: Iterable[A]) -> list[R]:
        """Results in order, of steps that share memory and are too short to be jobs."""
        self._check()
        return list(self._pool.map(function, parts) if self._pool else map(function, parts))

    def slices(self, length: int) -> list[slice]:
        """One share of an array for each thread."""
        share = max(1024, -(-length // self.count))
        return [slice(start, start + share) for start in range(0, length, share)]

    def side_by_side(self, function: Callable[[A], R], parts: Sequence[A]) -> list[R]:
        """Results in order, of long pieces of work that do their heavy part in a `turn`."""
        threads = len(parts) if self.cluster or self.count > 1 else 1
        return self._spread((partial(function, part) for part in parts), threads)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Waits until there is a thread to spare. Those whose turn it is share the threads."""
        with self._turns:
            self._check()
            self._taking_turns.append(None)
            try:
                yield
            finally:
                self._taking_turns.pop()

    def _check(self) -> None:
        if self._failure is not None:
            raise self._failure

    def _spread(self, calls: Iterable[Callable[[], R]], threads: int) -> list[R]:
        idle = threading.Semaphore(threads)

        def run(call: Callable[[], R]) -> R:
            with idle:
                self._check()
                return call()

        if threads <= 1:
            return list(map(run, calls))
        try:
            parallel = joblib.Parallel(threads, backend="threading", batch_size=1)
            return list(parallel(map(joblib.delayed(run), calls)))
        except BaseException as error:
            self._failure = self._failure or error
            # joblib leaves its threads running, on files that our caller is about to close.
            for _ in range(threads):
                idle.acquire()
            idle.release(threads)
            raise


ALONE = Workers()


@contextmanager
def start_workers(
    count: int | None = None, cluster: str | None = None, memory: Memory | None = None
) -> Iterator[Workers]:
    """`count` threads (by default one a core), and the Dask scheduler at `cluster` if named."""
    count = count or joblib.cpu_count()
    with (
        ThreadPoolExecutor(count) as pool,
        nullcontext() if cluster is None else connect(cluster) as connected,
    ):
        yield Workers(count, pool, connected, memory)
