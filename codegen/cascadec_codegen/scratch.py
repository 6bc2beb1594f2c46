"""A temporary folder to build in."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from cascadec_trainer.files import write_atomically


@contextmanager
def scratch(files: Mapping[str, str]) -> Iterator[Path]:
    """A temporary folder that holds these texts."""
    with TemporaryDirectory(prefix="cascadec-") as name:
        for file, text in files.items():
            write_atomically(Path(name, file), text.encode())
        yield Path(name)
