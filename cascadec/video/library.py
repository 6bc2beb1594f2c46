"""PyAV, which is an extra."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from cascadec_core.errors import CascadecError


def pyav() -> ModuleType:
    try:
        import av
    except ImportError as error:
        raise CascadecError("video needs PyAV: pip install 'cascadec[video]'") from error
    return av


@contextmanager
def blaming(subject: str) -> Iterator[None]:
    """Turns FFmpeg's errors into ours."""
    failure = pyav().FFmpegError
    try:
        yield
    except failure as error:
        raise CascadecError(f"{subject}: {error.strerror}") from error
