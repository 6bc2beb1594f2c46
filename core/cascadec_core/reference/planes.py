"""Building the planes that a model reads, from a frame."""

import numpy as np

from cascadec_core.images import Grey
from cascadec_core.kernels import lean_kernel
from cascadec_core.model.geometry import octave_count, octave_side
from cascadec_core.reference.integral import integrate
from cascadec_core.reference.program import Program
from cascadec_core.reference.pyramid import build_levels
from cascadec_core.steps.cells import Planes


def build_planes(program: Program, image: Grey) -> Planes:
    pyramid, pad = program.model.pyramid, program.padding
    height, width = image.shape
    octaves = octave_count(program.model.window, width, height)
    levels = build_levels(pyramid, image, octaves + max(p.octave for p in pyramid.planes))
    keys = [[(k + p.octave, p.blurs, p.kind) for p in pyramid.planes] for k in range(octaves)]
    pitch = width + 2 * pad

    tops, rows = {}, [0, 0]
    for key in dict.fromkeys(key for row in keys for key in row):
        wide = key[2] != "pixels"
        tops[key] = rows[wide]
        rows[wide] += octave_side(height, key[0]) + 2 * pad
    pixels, sums = np.empty((rows[0], pitch), np.uint8), np.empty((rows[1], pitch), np.uint32)
    for (level, blurs, kind), top in tops.items():
        source = levels[level][blurs]
        if kind == "pixels":
            _pad(source, pad, pixels[top:])
        else:
            padded = np.empty(np.add(source.shape, 2 * pad), np.uint8)
            _pad(source, pad, padded)
            integrate(padded, kind == "squares", sums[top:])

    origins = [[(tops[key] + pad) * pitch + pad for key in row] for row in keys]
    sides = [(octave_side(width, k), octave_side(height, k)) for k in range(octaves)]
    return Planes(
        pixels.reshape(-1),
        sums.reshape(-1),
        np.array(origins, np.int64).reshape(octaves, len(pyramid.planes)),
        np.array(sides, np.int64).reshape(octaves, 2),
        program.offsets[1] * np.int32(pitch) + program.offsets[0],
        pitch,
        program.window,
    )


@lean_kernel
def _pad(image: Grey, pad: int, out: Grey) -> None:
    """Copies `image` with its edges repeated `pad` times."""
    height, width = image.shape
    for y in range(height + 2 * pad):
        source, line = image[min(max(y - pad, 0), height - 1)], out[y]
        middle = line[pad:]
        for x in range(width):
            middle[x] = source[x]
        for x in range(pad):
            line[x], line[pad + width + x] = source[0], source[width - 1]
