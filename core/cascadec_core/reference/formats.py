"""The pixel formats that cameras deliver, and the grey that the detector sees in each."""

from enum import IntEnum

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


def to_grey(pixels: NDArray[np.uint8], format: Format) -> Grey:
    """`pixels` is height x width for grey, and else height x width x bytes of a pixel."""
    if format == Format.GREY:
        return pixels
    channels = list(np.moveaxis(pixels, 2, 0))
    if format in (Format.UYVY, Format.RGB565_BE, Format.BGR888):
        channels.reverse()
    if format in (Format.YUYV, Format.UYVY):
        return channels[0]
    if format in (Format.RGB888, Format.BGR888):
        return luma(*channels)
    word = channels[0] | channels[1].astype(np.uint16) << 8
    red, green, blue = word >> 11, word >> 5 & 63, word & 31
    # Each field widens to 8 bits by repeating its top bits.
    return luma(red << 3 | red >> 2, green << 2 | green >> 4, blue << 3 | blue >> 2)
