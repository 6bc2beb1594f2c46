"""The reference for any kind of model."""

from cascadec_core.model.file import AnyModel
from cascadec_core.networks.model import NetworkModel
from cascadec_core.networks.reference import NetworkReference
from cascadec_core.reference.detector import Reference

AnyReference = Reference | NetworkReference


def reference_for(model: AnyModel) -> AnyReference:
    return NetworkReference(model) if isinstance(model, NetworkModel) else Reference(model)
