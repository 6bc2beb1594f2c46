"""The memory that networks take to learn, beyond what any training takes."""

from collections.abc import Sequence

from cascadec_core.networks.model import NetworkModel
from cascadec_trainer.networks import lot
from cascadec_trainer.networks.photos import Photo
from cascadec_trainer.training.resources import MemoryNeed

LEAST_NEED = MemoryNeed(450 << 20, "train with --kind trees")  # JAX, while it compiles

_BYTES_A_BOX = 200_000  # of the fullest photo; each example is compared with so many boxes
_PICTURE_BYTES = 4  # for a pixel of a photo that is being scanned
_SCAN_BYTES, _CHANNEL_BYTES = 12, 0.3  # for a pixel of its first octave, as mining enlarges it


def need_of(photos: Sequence[Photo], skeleton: NetworkModel, threads: int) -> MemoryNeed:
    """A lot is held throughout, while either photos are scanned or examples are made."""
    areas, root = sorted(photo.scene.area for photo in photos), skeleton.root
    in_lot = min(1, (lot.MOST_PIXELS + areas[-1]) / sum(areas))
    fullest = max(photos, key=lambda photo: len(photo.angles))
    table_bytes = len(photos) * sum(
        each.nbytes for each in (fullest.scene.boxes, fullest.angles, fullest.landmarks)
    )
    held = in_lot * (lot.BYTES_A_PIXEL * sum(areas) + table_bytes)
    activations = (_SCAN_BYTES + _CHANNEL_BYTES * root.layers[1].outputs) / 4**root.first_octave
    scanning = (_PICTURE_BYTES + activations) * sum(areas[-threads:])
    examples = _BYTES_A_BOX * len(fullest.angles)
    remedy = "use fewer --workers" if threads > 1 and scanning > examples else LEAST_NEED.remedy
    return MemoryNeed(LEAST_NEED.size + round(held + max(scanning, examples)), remedy)
