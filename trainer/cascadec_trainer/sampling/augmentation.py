"""Which random changes a picture undergoes before it is painted."""

import numpy as np
from numpy.typing import NDArray

from cascadec_trainer.options.augmentation import Augmentation
from cascadec_trainer.sampling.warping import REFLECT, REPEAT, SHOW_THROUGH, WARP

Floats = NDArray[np.float64]


def random_turns(rng: np.random.Generator, count: int, augmentation: Augmentation) -> Floats:
    """In degrees."""
    turns = rng.normal(0, augmentation.roll, count)
    if augmentation.tilted:
        tilts = rng.uniform(-augmentation.most_tilt, augmentation.most_tilt, count)
        return np.where(rng.random(count) < augmentation.tilted, tilts, turns)
    return turns


def lit_warps(rng: np.random.Generator, count: int, augmentation: Augmentation) -> NDArray[np.void]:
    """Warps with random lighting, and as yet no place."""
    warps = np.zeros(count, WARP)
    faint = rng.random(count) < augmentation.faint
    warps["gamma"] = np.exp(rng.normal(0, 0.2 * augmentation.lighting, count))
    warps["gain"] = np.where(
        faint,
        np.exp(rng.uniform(np.log(0.2), np.log(0.6), count)),
        np.exp(rng.normal(0.05 * augmentation.lighting, 0.2 * augmentation.lighting, count)),
    )
    warps["pivot"] = rng.uniform(40, 140, count)
    warps["noise"] = augmentation.lighting * rng.exponential(1.5, count) * warps["gain"]
    warps["seed"] = rng.integers(1 << 32, size=count)
    return warps


def object_warps(
    rng: np.random.Generator,
    objects: NDArray[np.void],
    augmentation: Augmentation,
    tile: tuple[int, int],
    columns: int,
    poses: Floats,
    flips: NDArray[np.bool_],
) -> NDArray[np.void]:
    """Warps that paint each object on its own tile of a grid.

    A row of `poses` is the object's centre in its tile, its side, and its turn in degrees.
    """
    count = len(objects)
    warps = lit_warps(rng, count, augmentation)
    rows, places = np.divmod(np.arange(count), columns)
    warps["rect"][:, 0], warps["rect"][:, 1] = places * tile[0], rows * tile[1]
    warps["rect"][:, 2:] = tile

    stretch = np.exp(rng.normal(0, augmentation.stretch / 2, count))
    shape = np.zeros((count, 2, 2))
    shape[:, 0, 0], shape[:, 1, 1] = np.where(flips, -stretch, stretch), 1 / stretch
    shape[:, 0, 1], shape[:, 1, 0] = rng.normal(0, augmentation.shear, (2, count))
    zoom = objects["side"] / poses[:, 2]
    linear = zoom[:, None, None] * shape @ rotations(-poses[:, 3])
    centres = np.stack([objects["x"], objects["y"]], axis=1)
    warps["matrix"][:, :, :2] = linear
    warps["matrix"][:, :, 2] = centres - np.einsum("nij,nj->ni", linear, poses[:, :2])

    # From a camera's sharp pixels to the softness of the pyramid's upper octaves.
    warps["aperture"] = np.where(zoom > 1.2, rng.uniform(0.15, 0.45, count), 0)
    blurred = rng.random(count) < augmentation.blurred
    warps["aperture"][blurred] = rng.uniform(0.5, 1.0, np.count_nonzero(blurred))
    # A crop's edge must not become the cue, so what lies beyond it varies.
    invented = rng.choice([REPEAT, REFLECT, SHOW_THROUGH], count, p=[0.35, 0.35, 0.3])
    warps["beyond"] = np.where(objects["cropped"], invented, REPEAT)
    return warps


def rotations(degrees: Floats) -> Floats:
    """Matrices that turn clockwise, with y pointing down."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.stack([cos, -sin, sin, cos], axis=-1).reshape(-1, 2, 2)
