"""The colour pyramid. Each picture is [row, column, channel], in blocks of 2x2 pixels.

A block's channels are its four pixels' luma, row by row, and then its Cb and Cr if it has colour.
"""

import numpy as np
from numpy.typing import NDArray

from cascadec_core.kernels import kernel
from cascadec_core.networks.patch_network import LUMAS

Picture = NDArray[np.uint8]
NO_COLOUR = 128  # as Cb or Cr


def first_picture(image: NDArray[np.uint8], colour: bool) -> Picture:
    """Of a grey or YCbCr image. A block takes the chroma of its first pixel."""
    luma = image if image.ndim == 2 else image[..., 0]
    luma = np.pad(luma, ((0, luma.shape[0] % 2), (0, luma.shape[1] % 2)), "edge")
    channels = [luma[y::2, x::2] for y in (0, 1) for x in (0, 1)]
    if colour:
        grey = image.ndim == 2
        channels += [np.full_like(channels[0], NO_COLOUR)] * 2 if grey else [image[::2, ::2, 1:]]
    return np.dstack(channels)


def lumas_of(picture: Picture) -> NDArray[np.uint8]:
    """As a grey image."""
    pixels = picture[..., :LUMAS].reshape(*picture.shape[:2], 2, 2).swapaxes(1, 2)
    return pixels.reshape(2 * len(picture), -1)


def build_pictures(first: Picture, count: int) -> list[Picture]:
    pictures = [first]
    while len(pictures) < count:
        pictures.append(_halved(pictures[-1]))
    return pictures


def evened(picture: Picture) -> Picture:
    """With its last row and column of blocks repeated, where their number is odd."""
    return np.pad(picture, ((0, picture.shape[0] % 2), (0, picture.shape[1] % 2), (0, 0)), "edge")


@kernel
def _halved(picture: Picture) -> Picture:
    """Four blocks become one, by rounded means. An odd last row or column counts twice."""
    rows, columns, channels = picture.shape
    out = np.empty(((rows + 1) // 2, (columns + 1) // 2, channels), np.uint8)
    for y, x in np.ndindex(out.shape[:2]):
        cb = cr = 2
        for corner in range(LUMAS):
            v, u = min(2 * y + corner // 2, rows - 1), min(2 * x + corner % 2, columns - 1)
            luma = picture[v, u, 0] + picture[v, u, 1] + picture[v, u, 2] + picture[v, u, 3]
            out[y, x, corner] = (luma + 2) >> 2
            if channels > LUMAS:
                cb += picture[v, u, LUMAS]
                cr += picture[v, u, LUMAS + 1]
        if channels > LUMAS:
            out[y, x, LUMAS], out[y, x, LUMAS + 1] = cb >> 2, cr >> 2
    return out
