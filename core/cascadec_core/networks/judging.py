"""What the outputs of a last node say of its proposals, and the boxes that come of that."""

from typing import NamedTuple

import numpy as np

from cascadec_core.model.parts import AXES, Hybrid
from cascadec_core.model.validation import MAX_ANGLE
from cascadec_core.networks import extents
from cascadec_core.networks.extents import Integers
from cascadec_core.networks.model import NetworkModel
from cascadec_core.networks.patch_network import ANGLE_UNIT, BOX_OUTPUTS
from cascadec_core.networks.proposals import Proposals, suppress
from cascadec_core.reference.boxes import Detection

WithLastNode = NetworkModel | Hybrid


class Judged(NamedTuple):
    """Proposals after the last node."""

    proposals: Proposals
    angles: Integers  # [proposal, (yaw, pitch, roll)]
    landmarks: Integers  # [proposal, landmark, (x, y)], in pixels

    def some(self, which: np.ndarray) -> "Judged":
        return Judged._make(each[which] for each in self)


def verdicts(
    model: WithLastNode, proposals: Proposals, outputs: Integers, width: int, height: int
) -> Judged:
    """After one more pass, which replaces all that the one before it said."""
    judged, before = proposals.copy(), proposals["extent"]
    by_label = outputs[:, BOX_OUTPUTS : BOX_OUTPUTS + len(model.labels)]
    judged["extent"] = extents.adjusted(before, outputs, width, height)
    judged["score"] = judged["first_score"] + by_label.max(axis=1)
    judged["label"] = by_label.argmax(axis=1)
    judged["passes"] += 1
    offsets = outputs[:, BOX_OUTPUTS + len(model.labels) + model.angles :]
    offsets = offsets.reshape(len(outputs), len(model.landmarks), 2)
    points = extents.whole_pixels(extents.moved(before[:, None, :2], before[:, None, 2:], offsets))
    return Judged(judged, angles_in(model, outputs), points.clip(-(1 << 15), (1 << 15) - 1))


def angles_in(model: WithLastNode, outputs: Integers) -> Integers:
    first, angles = BOX_OUTPUTS + len(model.labels), np.zeros((len(outputs), len(AXES)), np.int64)
    angles[:, : model.angles] = outputs[:, first : first + model.angles] * ANGLE_UNIT
    return angles.clip(-MAX_ANGLE, MAX_ANGLE)


def detections(
    model: WithLastNode, judged: Judged, width: int, height: int, corner: tuple[int, int] = (0, 0)
) -> list[Detection]:
    """The boxes in a region of this size, the best first."""
    found = []
    for leader, members, extent in suppress(judged.proposals, model.overlap):
        box = extents.rectangles(extent, width, height) + np.array([*corner, 0, 0])
        score, label, leaf = (int(judged.proposals[n][leader]) for n in ("score", "label", "leaf"))
        view = model.branches[leaf].view if isinstance(model, Hybrid) else 0
        angles = judged.angles[leader].tolist()
        points = tuple((judged.landmarks[leader] + corner).ravel().tolist())
        found.append(
            Detection._make([*box.tolist(), score, members, leaf, label, view, *angles, 0, points])
        )
    return found
