"""What a model remembers of the photos that it learned from, so that it can know them again.

A fingerprint is 16 bytes: a checksum of the pixels, and a perceptual hash that stays nearly the
same when the photo is resized, relit or compressed. No picture can be made from one.
"""

import zlib
from typing import Literal

import numpy as np
from PIL import Image

from cascadec_core.images import Grey

BYTES = 16
MOST = 500_000  # in a model

_SIDE = 32
_FREQUENCIES = np.arange(1, 9), np.arange(1, 13)  # down and across, which make 96 bits
_DOWN, _ACROSS = (
    np.round(64 * np.cos(np.pi * np.outer(each, np.arange(_SIDE) + 0.5) / _SIDE))
    for each in _FREQUENCIES
)
_MOST_DIFFERENT_BITS = 8


def fingerprint(image: Grey) -> bytes:
    small = np.asarray(Image.fromarray(image).resize((_SIDE, _SIDE), Image.Resampling.BOX))
    signs = np.packbits(_DOWN @ small @ _ACROSS.T > 0)
    return zlib.crc32(np.ascontiguousarray(image).data).to_bytes(4, "little") + signs.tobytes()


def combined(*sets: bytes) -> bytes:
    """Each fingerprint once, in order. Past the limit, the checksums choose a fair share."""
    return np.unique(np.frombuffer(b"".join(sets), f"V{BYTES}"))[:MOST].tobytes()


def recognise(known: bytes, image: Grey) -> Literal["same", "alike"] | None:
    """How the photo compares with the nearest of those whose fingerprints are `known`."""
    if not known:
        return None
    words, own = (np.frombuffer(each, np.uint32) for each in (known, fingerprint(image)))
    checksums, *hashes = (words[i::4] ^ own[i] for i in range(4))
    distances = np.sum(np.bitwise_count(hashes), axis=0, dtype=np.uint8)
    if ((distances == 0) & (checksums == 0)).any():
        return "same"
    # The hash of a blank or symmetric picture is mostly zeros, and says little.
    telling = np.bitwise_count(own[1:]).sum() >= 24
    return "alike" if telling and distances.min() <= _MOST_DIFFERENT_BITS else None
