"""The integer binomial pyramid."""

import numpy as np

from cascadec_core.images import Grey
from cascadec_core.kernels import kernel
from cascadec_core.model.window import Pyramid


@kernel
def blur(image: Grey, halve: bool = False) -> Grey:
    """One rounded pass of [1 2 1] x [1 2 1] / 16, with the edges repeated.

    It adds a variance of 1/2 on each axis. With `halve`, only the even rows and columns.
    """
    height, width = image.shape
    shift = 1 if halve else 0
    out = np.empty((((height - 1) >> shift) + 1, ((width - 1) >> shift) + 1), np.uint8)
    sums = np.empty(width + 2, np.uint16)
    for row in range(out.shape[0]):
        y = row << shift
        above, here, below = image[max(y - 1, 0)], image[y], image[min(y + 1, height - 1)]
        for x in range(width):
            sums[x + 1] = above[x] + 2 * here[x] + below[x]
        sums[0], sums[width + 1] = sums[1], sums[width]
        line = out[row]
        if halve:
            for x in range(len(line)):
                line[x] = (sums[2 * x] + 2 * sums[2 * x + 1] + sums[2 * x + 2] + 8) >> 4
        else:
            for x in range(width):
                line[x] = (sums[x] + 2 * sums[x + 1] + sums[x + 2] + 8) >> 4
    return out


def build_levels(pyramid: Pyramid, image: Grey, count: int) -> list[list[Grey]]:
    """[level][blurs]: the base of each of `count` octaves, and its blurs as far as any is used."""
    deepest = max(pyramid.passes - 1, *(plane.blurs for plane in pyramid.planes))
    base = np.ascontiguousarray(image)
    for _ in range(pyramid.prefilter):
        base = blur(base, False)
    levels = []
    for _ in range(count):
        level = [base]
        for _ in range(deepest):
            level.append(blur(level[-1], False))
        levels.append(level)
        base = blur(level[pyramid.passes - 1], True)
    return levels
