"""Spreading work over threads or a Dask cluster. No result depends on how it was spread."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import joblib

from cascadec_trainer.errors import CascadecError

CONNECT_SECONDS = 10.0

A = TypeVar("A")
R = TypeVar("R")


@dataclass(frozen=True)
class Workers:
    """Kernels release the GIL, so threads fill the cores without copying any data."""

    count: int = 1
    cluster: bool = False
    pool: ThreadPoolExecutor | None = None

    def jobs(self, function: Callable[..., R], arguments: Iterable[tuple[Any, ...]]) -> list[R]:
        """Results in order, of jobs that carry all they need and so can run on any machine."""
        backend, count = ("dask", -1) if self.cluster else ("threading", self.count)
        with joblib.parallel_config(backend, n_jobs=count):
            calls = (joblib.delayed(function)(*each) for each in arguments)
            return list(joblib.Parallel(batch_size=1)(calls))

    def threads(self, function: Callable[[A], R], parts: Iterable[A]) -> list[R]:
        """Results in order, of steps that share memory and are too short to be jobs."""
        return list(self.pool.map(function, parts) if self.pool else map(function, parts))

    def slices(self, length: int) -> list[slice]:
        """One share of an array for each thread."""
        share = max(1024, -(-length // self.count))
        return [slice(start, start + share) for start in range(0, length, share)]


ALONE = Workers()


@contextmanager
def start_workers(count: int | None = None, cluster: str | None = None) -> Iterator[Workers]:
    """`count` threads (by default one a core), and the Dask scheduler at `cluster` if named."""
    count = count or joblib.cpu_count()
    with ThreadPoolExecutor(count) as pool:
        if cluster is None:
            yield Workers(count, False, pool)
        else:
            with _connect(cluster):
                yield Workers(count, True, pool)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise CascadecError('a cluster needs Dask: pip install ".[cluster]"') from error
    try:
        return Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise CascadecError(f"no Dask scheduler answers at {address}: {error}") from error
