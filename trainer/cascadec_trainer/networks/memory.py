"""The memory that networks take to learn, beyond what any training takes."""

from collections.abc import Sequence

from cascadec_core.networks.judging import WithLastNode
from cascadec_core.networks.model import NetworkModel
from cascadec_trainer.networks import lot
from cascadec_trainer.networks.photos import Photo
from cascadec_trainer.training.resources import MemoryNeed

LEAST_NEED = MemoryNeed(450 << 20, "train with --kind trees")  # JAX, while it compiles

_EXAMPLE_BYTES = 16 << 20
_PICTURE_BYTES = 4  # for a pixel of a photo that is being scanned
_SCAN_BYTES, _CHANNEL_BYTES = 12, 0.3  # for a pixel of its first octave, as mining enlarges it


def need_of(
    photos: Sequence[Photo], skeleton: WithLastNode, megapixels: int, threads: int
) -> MemoryNeed:
    """A lot is held throughout, while either photos are scanned or examples are made."""
    areas = sorted(photo.scene.area for photo in photos)
    in_lot = min(1, (1e6 * megapixels + areas[-1]) / sum(areas))
    tables = (each for p in photos for each in (p.scene.boxes, p.angles, p.landmarks))
    held = in_lot * (lot.BYTES_A_PIXEL * sum(areas) + sum(each.nbytes for each in tables))
    activations: float = _SCAN_BYTES
    if isinstance(skeleton, NetworkModel):
        root = skeleton.root
        activations = (_SCAN_BYTES + _CHANNEL_BYTES * root.layers[1].outputs) / 4**root.first_octave
    scanning = (_PICTURE_BYTES + activations) * sum(areas[-threads:])
    remedy = (
        "use fewer --workers" if threads > 1 and scanning > _EXAMPLE_BYTES else LEAST_NEED.remedy
    )
    return MemoryNeed(LEAST_NEED.size + round(held + max(scanning, _EXAMPLE_BYTES)), remedy)
