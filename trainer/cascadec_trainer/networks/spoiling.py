"""What befalls a network's example once it is cut: other light, noise, a cover, a frame's edge."""

import numpy as np
from numpy.typing import NDArray

from cascadec_core.jitable import widen
from cascadec_core.kernels import lean_kernel
from cascadec_core.networks.patch_network import LUMAS
from cascadec_trainer.networks.lot import Floats, Indices
from cascadec_trainer.options.augmentation import Augmentation

Examples = NDArray[np.uint8]  # [example, row, column, channel]

_GREY_SHARE = 0.08


def relight(rng: np.random.Generator, inputs: Examples, augmentation: Augmentation) -> None:
    count, strength = len(inputs), augmentation.lighting
    faint = rng.random(count) < augmentation.faint
    dimming = np.where(faint, np.exp(rng.uniform(np.log(0.2), np.log(0.6), count)), 1)
    gains = np.exp(rng.uniform(-0.5, 0.35, count) * strength)
    coloured = rng.random(count) >= _GREY_SHARE * bool(strength)
    saturations = gains * dimming * np.exp(rng.uniform(-0.4, 0.4, count) * strength)
    hues = rng.normal(0, 0.15 * strength, count)
    offsets = rng.normal(0, strength, (count, 3)) * (22, 5, 5)
    darkening = (1 - dimming) * rng.uniform(-115, 20, count)
    noise = faint * rng.uniform(0, 1.5, count)
    luma = np.column_stack(
        [np.where(faint, 1, gains) * dimming, dimming * offsets[:, 0] + darkening]
    )
    turn = saturations[:, None] * np.column_stack([np.cos(hues), np.sin(hues)])
    chroma = np.hstack([turn, offsets[:, 1:]]) * coloured[:, None]
    whole = np.round(256 * np.column_stack([luma, noise, chroma])).astype(np.int64)
    _relight(inputs.reshape(count, -1, inputs.shape[3]), whole, int(rng.integers(1 << 32)))


@lean_kernel
def _relight(inputs: Examples, lights: Indices, state: int) -> None:
    """A light is in 256ths: luma's gain, offset and noise, and then chroma's gain, as a complex
    number, and its offsets."""
    for example in range(len(inputs)):
        blocks, light = inputs[example], lights[example]
        gain, offset, noise = light[0], light[1] + 128 * (257 - light[0]), light[2]
        for block in range(len(blocks)):
            for corner in range(LUMAS):
                value = widen(blocks[block, corner]) * gain + offset
                if noise:  # two random bytes add up to nearly normal noise, of deviation 104.5
                    state = (state * 1664525 + 1013904223) & 0xFFFFFFFF
                    value += ((state >> 24) + (state >> 16 & 255) - 255) * noise * 5 >> 9
                blocks[block, corner] = min(max(value >> 8, 0), 255)
        for block in range(len(blocks) if blocks.shape[1] > LUMAS else 0):
            cb, cr = widen(blocks[block, LUMAS]) - 128, widen(blocks[block, LUMAS + 1]) - 128
            cb, cr = cb * light[3] - cr * light[4], cb * light[4] + cr * light[3]
            blocks[block, LUMAS] = min(max(128 + (cb + light[5] + 128 >> 8), 0), 255)
            blocks[block, LUMAS + 1] = min(max(128 + (cr + light[6] + 128 >> 8), 0), 255)


def cover(rng: np.random.Generator, inputs: Examples, extents: Floats, share: float) -> None:
    """Hides a part of some boxes behind a piece of another example.

    `extents` is [example, box, 4], in pixels from the example's centre.
    """
    blocks = inputs.shape[1]
    examples, boxes = np.nonzero(rng.random(extents.shape[:2]) < share)
    own = extents[examples, boxes]
    centres = own[:, :2] + own[:, 2:] * rng.uniform(-0.5, 0.5, (len(own), 2))
    halves = own[:, 2:] * rng.uniform(0.12, 0.35, (len(own), 2))
    rects = np.round((np.hstack([centres - halves, centres + halves]) + blocks) / 2)
    for example, (left, top, right, bottom) in zip(
        examples.tolist(), rects.clip(0, blocks).astype(np.int64).tolist(), strict=True
    ):
        piece = inputs[example - 1, : bottom - top, : right - left]
        inputs[example, top:bottom, left:right] = piece


def end_frames(rng: np.random.Generator, inputs: Examples, side: float, share: float) -> None:
    """Ends some examples at a frame's edge, which may cut a box of this side in their middle."""
    chosen, blocks = np.flatnonzero(rng.random(len(inputs)) < share), inputs.shape[1]
    margins = np.round((blocks - side * rng.uniform(0.2, 0.55, len(chosen))) / 2).clip(1, None)
    # For each edge, a view in which it is the top, and the lumas that lie nearest to it.
    edges = (
        (inputs, [0, 1, 0, 1]),
        (inputs[:, ::-1], [2, 3, 2, 3]),
        (inputs.swapaxes(1, 2), [0, 0, 2, 2]),
        (inputs.swapaxes(1, 2)[:, ::-1], [1, 1, 3, 3]),
    )
    for example, margin in zip(chosen.tolist(), margins.astype(np.int64).tolist(), strict=True):
        view, lumas = edges[example % 4]
        view[example, :margin] = view[example, margin][:, [*lumas, *range(LUMAS, inputs.shape[3])]]
