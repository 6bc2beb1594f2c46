"""Painting warped, relit copies of pictures onto a sheet. This is all of augmentation's drawing."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cascadec_core.images import Grey
from cascadec_core.jitable import inlined, widen
from cascadec_core.kernels import kernel

REPEAT, REFLECT, SHOW_THROUGH = range(3)  # what lies beyond a picture's edge

WARP = np.dtype(
    [
        ("rect", np.int64, 4),  # left, top, width and height on the sheet
        ("matrix", np.float64, (2, 3)),  # from the rect to the picture, both with corners at (0, 0)
        ("margins", np.int64, 4),  # left, top, right and bottom, which repeat their neighbours
        ("aperture", np.float64),  # 0 for one sample a pixel, or the half spacing of four
        ("beyond", np.int64),
        ("gamma", np.float64),
        ("gain", np.float64),
        ("pivot", np.float64),  # the grey level that gain leaves alone
        ("noise", np.float64),  # standard deviation, in grey levels
        ("seed", np.int64),
    ]
)


@dataclass(frozen=True)
class Sheet:
    """An image still to be painted: each picture by the warp with its index, in order."""

    width: int
    height: int
    pictures: tuple[Grey, ...]
    warps: NDArray[np.void]

    def over(self, backdrop: "Sheet") -> "Sheet":
        warps = np.concatenate([backdrop.warps, self.warps])
        return Sheet(self.width, self.height, backdrop.pictures + self.pictures, warps)


def paint(sheet: Sheet) -> Grey:
    canvas = np.full((sheet.height, sheet.width), 128, np.uint8)
    shapes = np.array([picture.shape for picture in sheet.pictures], np.int64).reshape(-1, 2)
    pixels = np.concatenate([np.empty(0, np.uint8), *(p.reshape(-1) for p in sheet.pictures)])
    _paint(canvas, pixels, shapes, sheet.warps)
    return canvas


@inlined
def _sample(picture: Grey, x: int, y: int, reflect: bool) -> int:
    """Bilinear, at a position with 16 fraction bits; the result has 16 too."""
    last_x, last_y = (picture.shape[1] - 1) << 16, (picture.shape[0] - 1) << 16
    if reflect:
        x, y = min(abs(x), 2 * last_x - x), min(abs(y), 2 * last_y - y)
    x, y = max(min(x, last_x - 1), 0), max(min(y, last_y - 1), 0)
    u = np.uint64
    left, top, right, down = u(x >> 16), u(y >> 16), (x >> 8) & 255, (y >> 8) & 255
    beside, below = left + u(last_x > 0), top + u(last_y > 0)
    upper = (256 - right) * picture[top, left] + right * picture[top, beside]
    lower = (256 - right) * picture[below, left] + right * picture[below, beside]
    return (256 - down) * upper + down * lower


@inlined
def _four_pixels(picture: Grey, x: int, y: int, reach: int) -> int:
    """Where a picture shrinks enough, its four samples need no interpolation."""
    u = np.uint64
    left, right = u((x - reach) >> 16), u((x + reach) >> 16)
    upper, lower = picture[u((y - reach) >> 16)], picture[u((y + reach) >> 16)]
    return widen(upper[left] + upper[right] + lower[left] + lower[right]) << 14


@kernel
def _paint(
    canvas: Grey, pixels: NDArray[np.uint8], shapes: NDArray[np.int64], warps: NDArray[np.void]
) -> None:
    start = 0
    tone = np.empty(256, np.int64)  # with 8 fraction bits
    for index in range(len(warps)):
        warp, (rows, columns) = warps[index], shapes[index]
        picture = pixels[start : start + rows * columns].reshape(rows, columns)
        start += rows * columns
        for level in range(256):
            bent = 255 * (level / 255) ** warp["gamma"]
            tone[level] = 256 * (warp["pivot"] + warp["gain"] * (bent - warp["pivot"])) + 128
        left, top, width, height = warp["rect"]
        matrix = warp["matrix"] * 65536
        step_x, step_y = int(matrix[0, 0]), int(matrix[1, 0])
        reach = int(warp["aperture"] * np.hypot(matrix[0, 0], matrix[1, 0]))
        reflect, through = warp["beyond"] == REFLECT, warp["beyond"] == SHOW_THROUGH
        coarse, wide, high = reach > 32768, (columns << 16) - reach, (rows << 16) - reach
        state, noise = warp["seed"], int(warp["noise"] * 256 * 256 / 104.5)
        for row in range(height):
            line = canvas[top + row, left:]
            x = int(matrix[0, 0] * 0.5 + matrix[0, 1] * (row + 0.5) + matrix[0, 2]) - 32768 - step_x
            y = int(matrix[1, 0] * 0.5 + matrix[1, 1] * (row + 0.5) + matrix[1, 2]) - 32768 - step_y
            for column in range(width):
                x, y = x + step_x, y + step_y
                if through and not (0 <= x + 32768 < columns << 16 and 0 <= y + 32768 < rows << 16):
                    value = widen(line[column]) << 16
                elif coarse and reach <= x + 32768 < wide and reach <= y + 32768 < high:
                    value = _four_pixels(picture, x + 32768, y + 32768, reach)
                elif reach:
                    value = (
                        _sample(picture, x - reach, y - reach, reflect)
                        + _sample(picture, x + reach, y - reach, reflect)
                        + _sample(picture, x - reach, y + reach, reflect)
                        + _sample(picture, x + reach, y + reach, reflect)
                    ) >> 2
                else:
                    value = _sample(picture, x, y, reflect)
                # Two random bytes add up to nearly normal noise, with a deviation of 104.5.
                state = (state * 1664525 + 1013904223) & 0xFFFFFFFF
                grain = ((state >> 24) + ((state >> 16) & 255) - 255) * noise >> 8
                lit = tone[np.uint64((value + 32768) >> 16)] + grain
                line[column] = min(max(lit >> 8, 0), 255)
        if warp["margins"].any():
            _repeat_edges(canvas[top : top + height, left : left + width], warp["margins"])


@inlined
def _repeat_edges(tile: Grey, margins: NDArray[np.int64]) -> None:
    """Makes a tile look as the scan sees it where the frame ends within it."""
    height, width = tile.shape
    for y in range(height):
        inside = min(max(y, margins[1]), height - 1 - margins[3])
        for x in range(width):
            tile[y, x] = tile[inside, min(max(x, margins[0]), width - 1 - margins[2])]
