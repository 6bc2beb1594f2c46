"""How many hits a scan has room for, and the bins in which it pools them when there are more."""

import math
from typing import NamedTuple

from cascadec_core.model.geometry import MAX_OCTAVES, box_sides
from cascadec_core.model.parts import Model

# A position times its axis's scale is in 4096ths of the smallest box. The grain is how many bits
# are dropped from x and y together, so each step doubles the bins.
FINEST_GRAIN = 16
BOX_GRAIN = 24  # a bin is the smallest box, so larger ones may hold two objects

_SPARE_HITS = 48
_LEAST_PIXELS_A_HIT, _MOST_PIXELS_A_HIT = 256, 1024


class HitBuffer(NamedTuple):
    least_hits: int
    pixels_a_hit: int
    bin_scales: tuple[int, ...]  # of x and y

    def capacity(self, width: int, height: int) -> int:
        return self.least_hits + width * height // self.pixels_a_hit


def hit_buffer_for(model: Model) -> HitBuffer:
    """A hit for each of the smallest objects that would fill the frame, within bounds."""
    window = model.window
    areas = (math.prod(box_sides(window, s.size)) << 2 * s.first_octave >> 8 for s in model.sweeps)
    pixels = max(_LEAST_PIXELS_A_HIT, min([_MOST_PIXELS_A_HIT, *areas]))
    scales = tuple(math.ceil((16 << BOX_GRAIN // 2) / side) for side in box_sides(window, 0))
    return HitBuffer(_least_hits(len(model.labels)), pixels, scales)


def most_boxes(labels: int, width: int, height: int) -> int:
    """No model with so many labels finds more in a frame, since each box has a hit of its own."""
    return _least_hits(labels) + width * height // _LEAST_PIXELS_A_HIT


def _least_hits(labels: int) -> int:
    """The largest bins leave a hit for each label and octave, and those must fit."""
    return _SPARE_HITS + MAX_OCTAVES * labels
