"""Functions that kernels call. Marking one does not import numba, which takes a while."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])

# In a kernel, a narrow integer as a signed one of 64 bits; `int` would keep it unsigned.
widen = cast(Callable[[Any], int], np.int64)
# An unsigned index spares numba its test for counting from the end.
index = cast(Callable[[Any], int], np.uint64)

Registrar = Callable[[Callable[..., Any], bool], None]  # of a function, and whether to inline it

_marked: list[tuple[Callable[..., Any], bool]] = []
_registrars: list[Registrar] = []


def jitable(function: F) -> F:
    """It is compiled with the kernels that call it, and must allocate nothing."""
    return _mark(function, inline=False)


def inlined(function: F) -> F:
    """`jitable`, and it costs its callers no call."""
    return _mark(function, inline=True)


def register_with(registrar: Registrar) -> None:
    """Hands over the functions that have been marked, and those that will be."""
    _registrars.append(registrar)
    for each in _marked:
        registrar(*each)


def _mark(function: F, inline: bool) -> F:
    _marked.append((function, inline))
    for registrar in _registrars:
        registrar(function, inline)
    return function
