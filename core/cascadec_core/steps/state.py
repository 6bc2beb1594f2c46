"""A window's state, which is all that steps change."""

from collections.abc import Iterable
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

PLAIN_NORM = 256


class State(Protocol):
    """One record of `States`, as a kernel sees it. Positions are pixels of the window's octave."""

    octave: int
    anchor_x: int  # where the scan put the window
    anchor_y: int
    x: int  # its centre
    y: int
    size: int  # index into Window.sizes
    roll: int  # index into Window.rolls
    mirror: int
    norm: int  # scales the thresholds of tests
    score: int
    origin: int  # for the caller: the index of what the window started from
    branch: int
    depth: int  # how many steps of the branch's chain it has passed
    alive: int  # whether those were all


def record_type(*protocols: type, number: type = np.int32) -> np.dtype[np.void]:
    """Records with a number for each of the protocols' fields."""
    names = dict.fromkeys(name for each in protocols for name in each.__annotations__)
    return np.dtype([(name, number) for name in names])


STATE = record_type(State, number=np.int64)
States = NDArray[np.void]


def joined_states(parts: Iterable[States]) -> States:
    return np.concatenate([np.empty(0, np.int64), *(p.view(np.int64) for p in parts)]).view(STATE)


def centres_of(states: States) -> NDArray[np.int64]:
    """[window, (x, y)]"""
    return np.column_stack([states["x"], states["y"]])
