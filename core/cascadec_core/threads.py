"""The one way in which work is spread: in order, and with only a few parts in memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TypeVar

from cascadec_core.errors import CascadecError

A = TypeVar("A")
R = TypeVar("R")

MOST_READERS = 8  # threads that each hold a decoded photo; more only wait for the GIL


def map_in_order(
    executor: Executor,
    work: Callable[[A], R],
    parts: Iterable[A],
    ahead: int,
    wait: Callable[[Future[R]], R] = Future.result,
) -> Iterator[R]:
    """Like `map`, with at most `ahead` parts handed out beyond the one that is waited for."""
    waiting = deque[Future[R]]()
    try:
        for part in parts:
            waiting.append(executor.submit(work, part))
            if len(waiting) > ahead:
                yield wait(waiting[0])
                waiting.popleft()
        while waiting:
            yield wait(waiting[0])
            waiting.popleft()
    finally:
        for future in waiting:
            future.cancel()


def in_order(work: Callable[[A], R], parts: Iterable[A], workers: int | None) -> Iterator[R]:
    """`map_in_order` on threads of its own. Pillow, the kernels and the C release the GIL."""
    check_workers(workers)
    count = workers or min(os.cpu_count() or 1, MOST_READERS)
    with ThreadPoolExecutor(count) as pool:
        yield from map_in_order(pool, work, parts, 2 * count)


def check_workers(workers: int | None) -> None:
    if workers is not None and not 1 <= workers <= 1024:
        raise CascadecError(f"workers is from 1 to 1024, not {workers}")
