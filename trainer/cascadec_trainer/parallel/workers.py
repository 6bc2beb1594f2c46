"""Where training's work runs: threads, and a Dask cluster. No result depends on that."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import partial
from operator import call
from typing import Any, TypeVar

import joblib

from cascadec_core.threads import map_in_order
from cascadec_trainer.parallel.cluster import Cluster, connect
from cascadec_trainer.parallel.memory import Memory

A = TypeVar("A")
R = TypeVar("R")


class Workers:
    """Every way of spreading work is `map_in_order`, and they differ only in where it runs.

    Kernels release the GIL, so threads fill the cores without copying any data.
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
        self._slots = threading.Semaphore(count) if cluster is None else nullcontext()
        self._running: list[None] = []  # an entry for each task that holds a slot

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """A job that is sent to another machine works alone there."""
        return Workers, ()

    def stream(self, function: Callable[[A], R], parts: Iterable[A], ahead: int) -> Iterator[R]:
        """On this machine's threads. `function` must not spread work itself."""
        checked = partial(self._checked, function)
        if self._pool is None:
            return map(checked, parts)
        return map_in_order(self._pool, checked, parts, ahead)

    def map(self, function: Callable[[A], R], parts: Iterable[A]) -> list[R]:
        """`stream`, far enough ahead for this task's share of the threads."""
        share = -(-self.count // max(1, len(self._running)))
        return list(self.stream(function, parts, 2 * share + 1))

    def jobs(self, function: Callable[..., R], arguments: Iterable[tuple[Any, ...]]) -> list[R]:
        """`map` for jobs that carry all they need, and so go to the cluster if there is one."""
        calls = (partial(function, *each) for each in arguments)
        return self.cluster.run(calls, self.check) if self.cluster else self.map(call, calls)

    def tasks(self, function: Callable[[A], R], parts: Sequence[A]) -> list[R]:
        """Long tasks, each on a thread of its own, which hold a `slot` while they spread work.

        Once one has failed, all other work fails in the same way at its next step.
        """
        if len(parts) <= 1 or not (self._pool or self.cluster):
            return list(map(function, parts))

        def task(part: A) -> R:
            with self._noting_failure():
                return function(part)

        with ThreadPoolExecutor(len(parts)) as threads, self._noting_failure():
            return list(map_in_order(threads, task, parts, len(parts)))

    @contextmanager
    def slot(self) -> Iterator[None]:
        """Waits until fewer tasks are running than there are threads."""
        with self._slots:
            self.check()
            self._running.append(None)
            try:
                yield
            finally:
                self._running.pop()

    def slices(self, length: int) -> list[slice]:
        """One share of an array for each thread."""
        share = max(1024, -(-length // self.count))
        return [slice(start, start + share) for start in range(0, length, share)]

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self._failure = self._failure or error
            raise

    def _checked(self, function: Callable[[A], R], part: A) -> R:
        self.check()
        return function(part)

    def check(self) -> None:
        """Raises what another task has failed with, if any has."""
        if self._failure is not None:
            raise self._failure


ALONE = Workers()


@contextmanager
def start_workers(
    count: int | None = None, cluster: str | None = None, memory: Memory | None = None
) -> Iterator[Workers]:
    """`count` threads (by default one a core), and the Dask scheduler at `cluster` if named."""
    count = count or joblib.cpu_count()  # which knows a container's quota
    with (
        ThreadPoolExecutor(count) if count > 1 else nullcontext() as pool,
        nullcontext() if cluster is None else connect(cluster) as connected,
    ):
        yield Workers(count, pool, connected, memory)
