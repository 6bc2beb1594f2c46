"""Integral images. They wrap at 32 bits, which the four corners of any box undo."""

import numpy as np
from numpy.typing import NDArray

from cascadec_core.images import Grey
from cascadec_core.jitable import widen
from cascadec_core.kernels import lean_kernel


@lean_kernel
def integrate(image: Grey, squares: bool, out: NDArray[np.uint32]) -> None:
    """Sets out[y, x] to the sum of the pixels, or of their squares, above and left of (x, y)."""
    height, width = image.shape
    for x in range(width):
        out[0, x] = 0
    for y in range(1, height):
        row = 0
        for x in range(width):
            out[y, x] = out[y - 1, x] + row
            pixel = widen(image[y - 1, x])
            row += pixel * pixel if squares else pixel
