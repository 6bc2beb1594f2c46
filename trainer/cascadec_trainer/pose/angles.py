"""What yaw, pitch and roll mean, and what becomes of them when the image is flipped or turned."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from cascadec_core.model.parts import MIRRORED_SIGNS

if TYPE_CHECKING:  # drawing needs this file, and the readers take a while to import
    from cascadec_trainer.datasets import Box

Angles = NDArray[np.float64]  # [object, (yaw, pitch, roll)] in degrees, NaN where unknown


def box_angles(boxes: Iterable["Box"]) -> Angles:
    return np.array([(box.yaw, box.pitch, box.roll) for box in boxes], np.float64).reshape(-1, 3)


def flipped(angles: Angles, flips: NDArray[np.bool_]) -> Angles:
    return np.where(flips[:, None], angles * MIRRORED_SIGNS, angles)


def head_axes(angles: Angles) -> NDArray[np.float64]:
    """[object, axis, (x, y, z)]: the head's own x, y and z as the camera sees them.

    x runs to the image's right, y down and z away from the camera, so the nose points along -z.
    """
    yaw, pitch, roll = np.radians(angles).T
    return (_rotation(-pitch, 1, 2) @ _rotation(yaw, 2, 0) @ _rotation(roll, 0, 1)).swapaxes(1, 2)


def turned(angles: Angles, degrees: NDArray[np.floating]) -> Angles:
    """The angles once the image is turned clockwise.

    Roll is about the head's own axis, so turning a head that looks aside changes its pitch too.
    That takes all three angles to work out; with fewer, only roll changes.
    """
    matrix = _rotation(np.radians(degrees), 0, 1) @ head_axes(angles).swapaxes(1, 2)
    yaw = np.arcsin(np.clip(matrix[:, 0, 2], -1, 1))
    pitch = np.arctan2(matrix[:, 1, 2], matrix[:, 2, 2])
    roll = np.arctan2(-matrix[:, 0, 1], matrix[:, 0, 0])
    # Near profile, pitch and roll turn about one axis and cannot be told apart.
    sound = ~np.isnan(angles).any(axis=1) & (np.abs(angles[:, 0]) < 75)
    plain = angles + np.outer(degrees, (0, 0, 1))
    return np.where(sound[:, None], np.degrees(np.column_stack([yaw, pitch, roll])), plain)


def _rotation(radians: NDArray[np.floating], start: int, end: int) -> NDArray[np.float64]:
    """Matrices that turn axis `start` towards axis `end`."""
    matrices = np.tile(np.eye(3), (len(radians), 1, 1))
    matrices[:, start, start] = matrices[:, end, end] = np.cos(radians)
    matrices[:, end, start], matrices[:, start, end] = np.sin(radians), -np.sin(radians)
    return matrices
