"""Work on many images at once, with only a few of them in memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from cascadec_core.errors import CascadecError

A = TypeVar("A")
R = TypeVar("R")

_MOST_BY_DEFAULT = 8  # each thread holds a decoded photo


def in_order(work: Callable[[A], R], parts: Iterable[A], workers: int | None) -> Iterator[R]:
    """Like `map`, and never far ahead of the caller. Pillow and the C both release the GIL."""
    check_workers(workers)
    count = workers or min(os.cpu_count() or 1, _MOST_BY_DEFAULT)
    pool, waiting = ThreadPoolExecutor(count), deque[Future[R]]()
    try:
        for part in parts:
            waiting.append(pool.submit(work, part))
            if len(waiting) > 2 * count:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def check_workers(workers: int | None) -> None:
    if workers is not None and not 1 <= workers <= 1024:
        raise CascadecError(f"workers is from 1 to 1024, not {workers}")
