"""Choosing C's integer types."""

from collections.abc import Iterable

_TYPES = {
    "int8_t": (-(1 << 7), (1 << 7) - 1),
    "uint8_t": (0, (1 << 8) - 1),
    "int16_t": (-(1 << 15), (1 << 15) - 1),
    "uint16_t": (0, (1 << 16) - 1),
    "int32_t": (-(1 << 31), (1 << 31) - 1),
    "uint32_t": (0, (1 << 32) - 1),
    "int64_t": (-(1 << 63), (1 << 63) - 1),
}


def narrowest(values: Iterable[int], signed: bool = True, bits: int = 8) -> str:
    """The smallest type of at least `bits` bits that holds every value."""
    listed = [0, (1 << (bits - 1)) - 1, *values]
    low, high = min(listed), max(listed)
    return next(
        name
        for name, (least, most) in _TYPES.items()
        if (least < 0) == signed and least <= low and high <= most
    )
