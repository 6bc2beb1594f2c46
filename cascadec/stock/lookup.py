"""Finding the file that a model's name stands for."""

import os
from pathlib import Path

from cascadec_core.errors import CascadecError
from cascadec_core.model.file import MAGIC

STOCK = Path(__file__).parent
SUFFIX = ".cascadec"


def stock_names() -> list[str]:
    return sorted(file.stem for file in STOCK.glob(f"*{SUFFIX}"))


def find_model(name: str | Path) -> Path:
    """A file comes before the stock model of its name, and a folder does not."""
    if name in stock_names() and not os.path.isfile(name):  # noqa: PTH113
        return STOCK / f"{name}{SUFFIX}"
    if not os.path.exists(name):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        raise CascadecError(f"{name}: no such file, nor a stock model ({', '.join(stock_names())})")
    return Path(name)


def is_model(name: str | Path) -> bool:
    """Whether the name is meant as a model's, though the file may be damaged."""
    if name in stock_names() or Path(name).suffix == SUFFIX:
        return True
    try:
        with Path(name).open("rb") as file:
            return file.read(len(MAGIC)) == MAGIC
    except OSError:
        return False
