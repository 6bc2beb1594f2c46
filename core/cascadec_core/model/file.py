"""The model file: a line that names the format and its version, then the model as MessagePack."""

import re
from pathlib import Path
from typing import Any

import msgspec

from cascadec_core.errors import CascadecError
from cascadec_core.files import read_small, write_atomically
from cascadec_core.model.parts import Hybrid, Model
from cascadec_core.model.validation import validate
from cascadec_core.networks.model import NetworkModel, validate_networks

AnyModel = Model | NetworkModel

MAGIC = b"cascadec model "
VERSION = 2
MAX_BYTES = 16 << 20
# What follows the version, in the first line of each kind of model.
_KINDS: dict[type[AnyModel], bytes] = {Model: b"", NetworkModel: b" networks", Hybrid: b" hybrid"}
FIRST_LINE = re.compile(MAGIC + rb"\d+(%b)\n" % b"|".join(_KINDS.values()))  # of any version
# Version 1 has only trees, and lacks only `learned_from`.
_HEADERS: dict[bytes, Any] = {MAGIC + b"1": Model} | {
    MAGIC + b"%d" % VERSION + _KINDS[k]: k for k in _KINDS
}


def to_bytes(model: AnyModel) -> bytes:
    return MAGIC + b"%d%b\n" % (VERSION, _KINDS[type(model)]) + msgspec.msgpack.encode(model)


def from_bytes(data: bytes, name: str = "the model") -> AnyModel:
    """The model in `data`, which need not be trusted."""
    header, _, body = data.partition(b"\n")
    if not header.startswith(MAGIC):
        raise CascadecError(f"{name} is not a cascadec model")
    if len(data) > MAX_BYTES:
        raise CascadecError(f"{name} is larger than {MAX_BYTES >> 20} MiB, the limit for a model")
    if header not in _HEADERS:
        version = header[len(MAGIC) :][:10].decode(errors="replace")
        raise CascadecError(
            f"{name} has format {version!r}, and this cascadec reads up to {VERSION}; "
            "upgrade cascadec"
        )
    try:
        model: AnyModel = msgspec.msgpack.decode(body, type=_HEADERS[header])
        validate_any(model)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError, CascadecError) as error:
        raise CascadecError(f"{name} is damaged: {error}") from error
    return model


def read_bytes(path: Path) -> bytes:
    return read_small(path, MAX_BYTES, "a model")


def validate_any(model: AnyModel) -> None:
    if isinstance(model, NetworkModel):
        validate_networks(model)
    else:
        validate(model)


def of_trees(model: AnyModel, work: str) -> Model:
    """The model, for `work` that only trees allow."""
    if isinstance(model, NetworkModel):
        raise CascadecError(
            f"{work} needs a model of trees, and this one is of networks; "
            "train it with --kind trees"
        )
    return model


def load_model(path: Path) -> AnyModel:
    return from_bytes(read_bytes(path), str(path))


def save_model(model: AnyModel, path: Path) -> None:
    data = to_bytes(model)
    from_bytes(data)  # never write what could not be opened again
    write_atomically(path, data)
