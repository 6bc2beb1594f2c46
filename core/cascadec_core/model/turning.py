"""The turns at which a hybrid takes its patches, so that its networks see objects upright."""

import math
from typing import NamedTuple

from cascadec_core.model.parts import PER_DEGREE, Hybrid
from cascadec_core.networks.patch_network import ANGLE_UNIT

TURN_BITS = 5  # from one turn to the next, a roll has 2 to so many steps of an output
TURN_DEGREES = (ANGLE_UNIT << TURN_BITS) / PER_DEGREE
MOST_TURNS = 12  # that a screen may add to its branch's, either way


class Turn(NamedTuple):
    """In 256ths."""

    cos: int
    sin: int
    # The sine, where it takes an output in widths of the box to one in heights, and the reverse.
    sin_down: int
    sin_across: int


class Turns(NamedTuple):
    table: list[Turn]
    upright: int  # an index into the table, as the rest are
    of_branches: list[int]


def turns_of(model: Hybrid) -> Turns:
    """What a move makes of a window's roll is left to the screen."""
    window, own = model.window, []
    for branch in range(len(model.branches)):
        index = window.rolls.index(0) + sum(model.branches[i].turn for i in model.path(branch))
        own.append(round(window.rolls[min(max(index, 0), len(window.rolls) - 1)] / TURN_DEGREES))
    first, last = min(0, *own) - MOST_TURNS, max(0, *own) + MOST_TURNS
    aspect, table = window.width / window.height, []
    for turn in range(first, last + 1):
        cos, sin = (256 * wave(math.radians(turn * TURN_DEGREES)) for wave in (math.cos, math.sin))
        table.append(Turn._make(map(round, (cos, sin, sin * aspect, sin / aspect))))
    return Turns(table, -first, [turn - first for turn in own])
