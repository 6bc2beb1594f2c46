"""How numba compiles this package's inner loops."""

from collections.abc import Callable
from contextlib import suppress
from pickle import UnpicklingError
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache

F = TypeVar("F", bound=Callable[..., Any])

# In a kernel, a narrow integer as a signed one of 64 bits; `int` would keep it unsigned.
widen = cast(Callable[[Any], int], np.int64)


class _ForgivingCache(FunctionCache):
    """numba's own raises on a damaged file and on a full disk. Both should cost only time."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # unpickling can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError, EOFError, UnpicklingError):
            super().save_overload(sig, data)


def _compiled(function: F, **options: bool) -> F:
    dispatcher = numba.njit(error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # no folder can be written, so each run compiles afresh
        dispatcher._cache = _ForgivingCache(function)  # as `cache=True` sets numba's own
    return cast(F, dispatcher)


def kernel(function: F) -> F:
    """Compiled once, cached on disk, and free of the GIL."""
    return _compiled(function, nogil=True)


def lean_kernel(function: F) -> F:
    """A kernel that allocates nothing, and so need not count references to its arrays."""
    return _compiled(function, nogil=True, _nrt=False)


def inline_kernel(function: F) -> F:
    """A lean kernel that costs its callers no call."""
    return _compiled(function, _nrt=False, forceinline=True)
