"""Where files go that the user did not ask for: temporary folders, and the cache."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs

from cascadec_core.files import write_atomically


@contextmanager
def scratch(files: Mapping[str, str]) -> Iterator[Path]:
    """A temporary folder that holds these texts."""
    # Windows cannot delete a library that is loaded.
    with TemporaryDirectory(prefix="cascadec-", ignore_cleanup_errors=True) as name:
        for file, text in files.items():
            write_atomically(Path(name, file), text.encode())
        yield Path(name)


def cache_root() -> Path | None:
    """It may not exist yet. None for a user who has no home folder."""
    try:
        root = os.environ.get("CASCADEC_CACHE") or platformdirs.user_cache_dir("cascadec")
        return Path(root).expanduser().absolute()
    except RuntimeError:
        return None
