"""Keeping training under a cap on memory: large pieces of work wait for room, or are refused."""

import ctypes
import platform
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

from cascadec_core.errors import CascadecError

_UNCAPPED_ROOM = 4 << 30  # for work that runs side by side; one piece alone may take more
_LARGE = 16 << 20


class Memory:
    def __init__(self, cap: int | None = None) -> None:
        self.cap = cap
        self._fixed = self._taken = 0
        self._freed = threading.Condition()

    def measure(self, reserve: int = 0) -> None:
        """Sets aside what the process holds now, and `reserve` bytes for work that never asks."""
        if self.cap is None:
            return
        _hand_back()
        self._fixed = psutil.Process().memory_info().rss + reserve

    def require(self, total: int, what: str, remedy: str = "") -> None:
        """`remedy` is what the user can do, besides raising the cap."""
        if self.cap is not None and total > self.cap:
            raise CascadecError(
                f"{what} needs about {-(-total >> 20):,} MiB, over the cap of "
                f"{self.cap >> 20:,} MiB; raise the cap{remedy and ', or '}{remedy}"
            )

    @contextmanager
    def taken(self, size: int, what: str, remedy: str = "") -> Iterator[None]:
        """Waits until `size` bytes are free. Nothing inside may wait for memory again."""
        self.require(self._fixed + size, what, remedy)
        room = _UNCAPPED_ROOM if self.cap is None else self.cap - self._fixed
        with self._freed:
            self._freed.wait_for(lambda: not self._taken or self._taken + size <= room)
            self._taken += size
        try:
            yield
        finally:
            if self.cap is not None and size >= _LARGE:
                _hand_back()
            with self._freed:
                self._taken -= size
                self._freed.notify_all()


def _hand_back() -> None:
    """glibc would keep what each thread has freed, for that thread alone."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
