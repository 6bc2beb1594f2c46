"""How numba compiles this package's inner loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

F = TypeVar("F", bound=Callable[..., Any])

# In a kernel, a narrow integer as a signed one of 64 bits; `int` would keep it unsigned.
widen = cast(Callable[[Any], int], np.int64)


def kernel(function: F) -> F:
    """Compiled once, cached on disk, and free of the GIL."""
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def lean_kernel(function: F) -> F:
    """A kernel that allocates nothing, and so need not count references to its arrays."""
    compiler = numba.njit(cache=True, nogil=True, error_model="numpy", _nrt=False)
    return cast(F, compiler(function))


def inline_kernel(function: F) -> F:
    """A lean kernel that costs its callers no call."""
    compiler = numba.njit(cache=True, error_model="numpy", _nrt=False, forceinline=True)
    return cast(F, compiler(function))
