"""The model file: a line that names the format and its version, then the model as MessagePack."""

from pathlib import Path

import msgspec

from cascadec_core.errors import CascadecError
from cascadec_core.files import read_small, write_atomically
from cascadec_core.model.parts import Model
from cascadec_core.model.validation import validate

MAGIC = b"cascadec model "
VERSION = 2
MAX_BYTES = 16 << 20


def to_bytes(model: Model) -> bytes:
    return MAGIC + b"%d\n" % VERSION + msgspec.msgpack.encode(model)


def from_bytes(data: bytes, name: str = "the model") -> Model:
    """The model in `data`, which need not be trusted."""
    header, _, body = data.partition(b"\n")
    if not header.startswith(MAGIC):
        raise CascadecError(f"{name} is not a cascadec model")
    if len(data) > MAX_BYTES:
        raise CascadecError(f"{name} is larger than {MAX_BYTES >> 20} MiB, the limit for a model")
    # Version 1 lacks only `learned_from`.
    if header not in (MAGIC + b"%d" % known for known in range(1, VERSION + 1)):
        version = header[len(MAGIC) :][:10].decode(errors="replace")
        raise CascadecError(
            f"{name} has format {version!r}, and this cascadec reads up to {VERSION}; "
            "upgrade cascadec"
        )
    try:
        model = msgspec.msgpack.decode(body, type=Model)
        validate(model)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError, CascadecError) as error:
        raise CascadecError(f"{name} is damaged: {error}") from error
    return model


def read_bytes(path: Path) -> bytes:
    return read_small(path, MAX_BYTES, "a model")


def load_model(path: Path) -> Model:
    return from_bytes(read_bytes(path), str(path))


def save_model(model: Model, path: Path) -> None:
    data = to_bytes(model)
    from_bytes(data)  # never write what could not be opened again
    write_atomically(path, data)
