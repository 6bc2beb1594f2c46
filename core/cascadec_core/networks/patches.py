"""The patch that the last node reads round a box, and the octave that it comes from."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cascadec_core.images import Grey
from cascadec_core.jitable import index, inlined, widen
from cascadec_core.kernels import kernel, lean_kernel
from cascadec_core.networks.extents import Extents, Integers
from cascadec_core.networks.model import LastNode, blocks_of
from cascadec_core.networks.patch_network import LUMAS, steps_of
from cascadec_core.networks.pyramid import Picture

MOST_STEPS = 3 * 256  # across and down together; a patch with longer steps would alias
_CONTRAST = 32  # grey levels; the mean distance from the mean, in the middle of a normalised patch


def plan_patches(
    node: LastNode, extents: Extents, known: Integers, height: int, level_count: int
) -> tuple[Integers, Integers]:
    """The level of each box's patch, and how many rows of the frame have come when it is read.

    The C has seen `known` rows when it learns of the box, and keeps only the latest rows of each
    level. So the level is the finest that does not alias, and that then holds the whole patch.
    """
    levels, dues = np.zeros_like(known), np.zeros_like(known)
    for level in reversed(range(node.first_octave, level_count)):
        steps, rows = steps_of(node, extents, np.full_like(known, level)), blocks_of(height, level)
        centre, reach = extents[:, 1] << 3 >> level, (steps[:, 1] * node.blocks >> 1) + 128
        top, bottom = ((centre + side >> 8).clip(0, rows - 1) for side in (-reach, reach))
        due = np.maximum(known, bottom + 1 << level + 1).clip(None, height)
        held = np.where(due == height, rows, due >> level + 1) - top <= node.kept_rows
        good = (held & (steps.sum(axis=1) <= MOST_STEPS)) | (level == level_count - 1)
        levels[good], dues[good] = level, due[good]
    return levels, dues


def take_patches(
    node: LastNode, pictures: Sequence[Picture], extents: Extents, levels: Integers
) -> NDArray[np.uint8]:
    patches = np.empty((len(extents), node.blocks, node.blocks, pictures[0].shape[2]), np.uint8)
    centres, steps = extents[:, :2] << 4 >> levels[:, None], steps_of(node, extents, levels)
    for patch, level, (x, y), (across, down) in zip(
        patches, levels, centres.tolist(), steps.tolist(), strict=True
    ):
        sample(pictures[level], x, y, across, 0, 0, down, patch)
    normalise(patches, node.contrast_floor)
    return patches


@kernel
def sample(picture: Picture, x: int, y: int, a: int, b: int, c: int, d: int, out: Picture) -> None:
    """Fills `out` from round (x, y). A step across it is (a, c), and one down it (b, d).

    All are 256ths of a pixel. On the device b and c are 0, and training turns patches with them.
    """
    rows, columns, channels = picture.shape
    values, pitch = picture.ravel(), columns * channels
    for row in range(2 * out.shape[0]):
        down = 2 * row + 1 - 2 * out.shape[0]
        for column in range(2 * out.shape[1]):
            across = 2 * column + 1 - 2 * out.shape[1]
            u0, u1, du = _between(x + (across * a + down * b >> 1), 2 * columns)
            v0, v1, dv = _between(y + (across * c + down * d >> 1), 2 * rows)
            u0, u1 = (u0 >> 1) * channels + (u0 & 1), (u1 >> 1) * channels + (u1 & 1)
            v0, v1 = (v0 >> 1) * pitch + 2 * (v0 & 1), (v1 >> 1) * pitch + 2 * (v1 & 1)
            corner = 2 * (row & 1) + (column & 1)
            out[row >> 1, column >> 1, corner] = _blend(values, u0, u1, du, v0, v1, dv)
    for row in range(out.shape[0] if channels > LUMAS else 0):
        down = 2 * row + 1 - out.shape[0]
        for column in range(out.shape[1]):
            across = 2 * column + 1 - out.shape[1]
            u0, u1, du = _between((x >> 1) + (across * a + down * b >> 1), columns)
            v0, v1, dv = _between((y >> 1) + (across * c + down * d >> 1), rows)
            for channel in range(LUMAS, LUMAS + 2):
                left, right = u0 * channels + channel, u1 * channels + channel
                out[row, column, channel] = _blend(
                    values, left, right, du, v0 * pitch, v1 * pitch, dv
                )


@lean_kernel
def sample_grey(image: Grey, x: int, y: int, a: int, b: int, c: int, d: int, out: Picture) -> None:
    """As `sample`, from an image that is not in blocks."""
    rows, columns = image.shape
    height, width = 2 * out.shape[0], 2 * out.shape[1]
    for row in range(height):
        down = 2 * row + 1 - height
        u, v = x + ((1 - width) * a + down * b >> 1), y + ((1 - width) * c + down * d >> 1)
        inside = _inside(u, a, width, columns) and _inside(v, c, width, rows)
        line, first = out[index(row >> 1)], 2 * (row & 1)
        for column in range(width):
            if inside:  # the same, faster
                u0, v0, du, dv = u - 128 >> 8, v - 128 >> 8, u - 128 & 255, v - 128 & 255
                u1, v1 = u0 + 1, v0 + 1
            else:
                (u0, u1, du), (v0, v1, dv) = _between(u, columns), _between(v, rows)
            upper = _mixed(image[index(v0), index(u0)], image[index(v0), index(u1)], du)
            lower = _mixed(image[index(v1), index(u0)], image[index(v1), index(u1)], du)
            value = _mixed(upper, lower, dv) + 32768 >> 16
            line[index(column >> 1), index(first + (column & 1))] = value
            u, v = u + a, v + c


@lean_kernel
def normalise(patches: NDArray[np.uint8], floor: int) -> None:
    """Gives the luma of each patch one mean and one contrast, as measured in its middle.

    `floor` is added to the measured contrast. If it is 0, nothing is done.
    """
    blocks = patches.shape[1]
    first, end = blocks // 4, blocks - blocks // 4
    count = LUMAS * (end - first) ** 2
    for example in range(len(patches) if floor else 0):
        patch = patches[example]
        mean = _summed_distance(patch, first, end, 0) // count
        gain = (
            256 * _CONTRAST * count // (_summed_distance(patch, first, end, mean) + floor * count)
        )
        for y in range(blocks):
            for x in range(blocks):
                for corner in range(LUMAS):
                    value = 128 + ((widen(patch[y, x, corner]) - mean) * gain >> 8)
                    patch[y, x, corner] = min(max(value, 0), 255)


@inlined
def _summed_distance(patch: Picture, first: int, end: int, level: int) -> int:
    total = 0
    for y in range(first, end):
        for x in range(first, end):
            for corner in range(LUMAS):
                total += abs(widen(patch[index(y), index(x), corner]) - level)
    return total


@inlined
def _between(place: int, count: int) -> tuple[int, int, int]:
    """The samples on each side of a place, and the second one's weight. The edges repeat."""
    place = min(max(place - 128, 0), count - 1 << 8)
    return place >> 8, place + 255 >> 8, place & 255


@inlined
def _inside(first: int, step: int, steps: int, count: int) -> bool:
    """Whether all of a line's places lie between two of `count` samples."""
    last = first + (steps - 1) * step
    return min(first, last) >= 128 and max(first, last) < 256 * count - 128


@inlined
def _blend(values: Picture, u0: int, u1: int, du: int, v0: int, v1: int, dv: int) -> int:
    upper = _mixed(values[index(v0 + u0)], values[index(v0 + u1)], du)
    lower = _mixed(values[index(v1 + u0)], values[index(v1 + u1)], du)
    return _mixed(upper, lower, dv) + 32768 >> 16


@inlined
def _mixed(first: int, second: int, weight: int) -> int:
    return (widen(first) << 8) + (widen(second) - widen(first)) * weight
