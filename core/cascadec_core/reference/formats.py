"""The pixel formats that cameras deliver, and what the detector sees in each."""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cascadec_core.images import Grey, luma


class Format(IntEnum):
    """The values are those of the C."""

    GREY = 0
    YUYV = 1
    UYVY = 2
    RGB565_LE = 3
    RGB565_BE = 4
    RGB888 = 5
    BGR888 = 6

    @property
    def pixel_bytes(self) -> int:
        return (1, 2, 2, 2, 2, 3, 3)[self]


_YUV = (Format.YUYV, Format.UYVY)


def format_of(pixels: NDArray[np.uint8]) -> Format:
    """Of what `images.as_pixels` gives."""
    return Format.GREY if pixels.ndim == 2 else Format.RGB888


def to_grey(pixels: NDArray[np.uint8], format: Format) -> Grey:
    """`pixels` is height x width for grey, and else height x width x bytes of a pixel."""
    if format == Format.GREY:
        return pixels
    channels = _channels(pixels, format)
    return channels[0] if format in _YUV else luma(*channels)


def to_ycbcr(pixels: NDArray[np.uint8], format: Format) -> NDArray[np.uint8]:
    """Height x width x (Y, Cb, Cr), at JPEG's full range. Grey stays as it is."""
    if format == Format.GREY:
        return pixels
    channels = _channels(pixels, format)
    if format in _YUV:
        # Each two pixels share a U and a V. A last pixel that is alone has no V.
        width = pixels.shape[1]
        chroma = np.pad(channels[1], ((0, 0), (0, width % 2)), constant_values=128)
        cb, cr = (chroma[:, first::2].repeat(2, axis=1)[:, :width] for first in (0, 1))
        return np.dstack([channels[0], cb, cr])
    y = luma(*channels)
    cb, cr = (
        ((channel.astype(np.int16) - y) * weight + 128 >> 8) + 128
        for channel, weight in ((channels[2], 144), (channels[0], 183))
    )
    return np.dstack([y, cb.astype(np.uint8), cr.astype(np.uint8)])


def as_seen(pixels: NDArray[np.uint8], format: Format, colour: bool) -> NDArray[np.uint8]:
    """The image that the reference takes, for a model with or without colour."""
    return np.ascontiguousarray((to_ycbcr if colour else to_grey)(pixels, format))


def _channels(pixels: NDArray[np.uint8], format: Format) -> list[NDArray[Any]]:
    """Red, green and blue, or else Y and the alternating U and V."""
    channels = list(np.moveaxis(pixels, 2, 0))
    if format in (Format.UYVY, Format.RGB565_BE, Format.BGR888):
        channels.reverse()
    if format not in (Format.RGB565_LE, Format.RGB565_BE):
        return channels
    word = channels[0] | channels[1].astype(np.uint16) << 8
    red, green, blue = word >> 11, word >> 5 & 63, word & 31
    # Each field widens to 8 bits by repeating its top bits.
    return [red << 3 | red >> 2, green << 2 | green >> 4, blue << 3 | blue >> 2]
