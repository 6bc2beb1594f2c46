"""Running jobs on a Dask cluster."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, wait
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from cascadec_core.errors import CascadecError
from cascadec_core.threads import map_in_order
from cascadec_trainer.parallel.version import code_digest

R = TypeVar("R")

CONNECT_SECONDS = 10.0
IDLE_SECONDS = 60.0  # for which a scheduler may have no worker
_POLL_SECONDS = 0.5
_INSTALL = 'install this cascadec, with ".[cluster]", on the scheduler and on every worker'


class Cluster(Executor):
    """A worker that dies costs only time, since the scheduler holds each job's inputs."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._executor = client.get_executor(pure=False)

    @property
    def threads(self) -> int:
        with self._explained():
            return sum(self._client.nthreads().values())

    def run(self, jobs: Iterable[Callable[[], R]], check: Callable[[], None]) -> list[R]:
        """Results in order. `check` is called often, and ends the wait by raising."""
        ahead, result = 2 * max(1, self.threads), partial(self._result, check)
        return list(map_in_order(self, partial(_run, code_digest()), jobs, ahead, result))

    def submit(self, function: Callable[..., R], /, *arguments: Any, **options: Any) -> Future[R]:
        with self._explained():
            return self._executor.submit(function, *arguments, **options)

    def _result(self, check: Callable[[], None], future: Future[R]) -> R:
        staffed = time.monotonic()
        while not wait([future], _POLL_SECONDS).done:
            check()
            if self.threads:
                staffed = time.monotonic()
            elif time.monotonic() - staffed > IDLE_SECONDS:
                raise CascadecError(
                    f"the Dask scheduler at {self._address} has had no worker for "
                    f"{IDLE_SECONDS:g} s"
                )
        check()
        with self._explained():
            return future.result()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from distributed import KilledWorker

        try:
            yield
        except CascadecError:
            raise
        except (KilledWorker, MemoryError) as error:
            raise CascadecError(
                f"the workers at {self._address} keep failing on one job; give them more memory"
            ) from error
        except Exception as error:
            if isinstance(error, CancelledError | OSError) or self._client.status != "running":
                raise CascadecError(f"lost the Dask scheduler at {self._address}") from error
            cause = str(error).strip().partition("\n")[0][:200]
            raise CascadecError(f"a job failed at {self._address} ({cause}); {_INSTALL}") from error


def _run(digest: bytes, job: Callable[[], R]) -> R:
    if digest != code_digest():
        raise CascadecError(f"a Dask worker has another version of cascadec; {_INSTALL}")
    return job()


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    try:
        import dask
        from distributed import Client
        from distributed.utils import silence_logging_cmgr
    except ImportError as error:
        raise CascadecError('a cluster needs Dask: pip install ".[cluster]"') from error
    with (
        # Dask would log, with tracebacks, the faults that we report.
        silence_logging_cmgr(logging.CRITICAL),
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}),
    ):
        try:
            client = Client(address, timeout=CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise CascadecError(f"no Dask scheduler answers at {address}: {error}") from error
        with client:
            yield Cluster(client, address)
