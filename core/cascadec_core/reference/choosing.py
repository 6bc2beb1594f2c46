"""The reference for any kind of model."""

from cascadec_core.model.file import AnyModel
from cascadec_core.model.parts import Hybrid
from cascadec_core.networks.model import NetworkModel
from cascadec_core.networks.reference import NetworkReference
from cascadec_core.reference.detector import Reference
from cascadec_core.reference.hybrid import HybridReference

AnyReference = Reference | NetworkReference


def reference_for(model: AnyModel) -> AnyReference:
    if isinstance(model, NetworkModel):
        return NetworkReference(model)
    return HybridReference(model) if isinstance(model, Hybrid) else Reference(model)
