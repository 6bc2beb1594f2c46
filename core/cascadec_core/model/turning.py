"""How a hybrid's last node reads the windows of a turned branch: upright, as it learned them."""

import math
from typing import NamedTuple

from cascadec_core.model.parts import PER_DEGREE, Hybrid
from cascadec_core.networks.patch_network import ANGLE_UNIT


class Turn(NamedTuple):
    """In 256ths."""

    cos: int
    sin: int
    # The sine, where it takes an output in widths of the box to one in heights, and the reverse.
    sin_down: int
    sin_across: int
    roll: int  # in steps of an output

    def steps(self, across: int, down: int) -> tuple[int, int, int, int]:
        """The matrix that a patch is sampled by."""
        cos, sin = self.cos, self.sin
        return cos * across >> 8, -sin * down >> 8, sin * across >> 8, cos * down >> 8


def turns_of(model: Hybrid) -> list[Turn]:
    """For each branch. What a move makes of a window's roll is left to the network."""
    window, turns = model.window, []
    for branch in range(len(model.branches)):
        index = window.rolls.index(0) + sum(model.branches[i].turn for i in model.path(branch))
        degrees = window.rolls[min(max(index, 0), len(window.rolls) - 1)]
        cos, sin = (256 * wave(math.radians(degrees)) for wave in (math.cos, math.sin))
        aspect = window.width / window.height
        numbers = (cos, sin, sin * aspect, sin / aspect, degrees * PER_DEGREE / ANGLE_UNIT)
        turns.append(Turn._make(map(round, numbers)))
    return turns
