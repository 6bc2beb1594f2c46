"""How numba compiles this package's inner loops."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, cast

import numba
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

from cascadec_core.jitable import F, register_with


class _ForgivingCache(FunctionCache):
    """numba's own raises on a damaged file and on a full disk. Both should cost only time."""

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        """numba notices changes only in a kernel's own file, and not in those that it calls."""
        return super()._index_key(sig, codegen), _steps_digest()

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


@cache
def _steps_digest() -> str:
    core = Path(__file__).parent
    sources = [core / "model" / "geometry.py", core / "networks" / "patches.py"]
    sources += sorted(core.glob("steps/*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def _register(function: Callable[..., Any], inline: bool) -> None:
    register_jitable(error_model="numpy", _nrt=False, forceinline=inline)(function)


register_with(_register)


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
