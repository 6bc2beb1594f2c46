"""Reading a dataset or backgrounds from a path."""

from pathlib import Path

from cascadec_trainer.datasets.assembly import assemble
from cascadec_trainer.datasets.crops import read_crops
from cascadec_trainer.datasets.locating import Locator
from cascadec_trainer.datasets.records import Dataset, Item
from cascadec_trainer.datasets.table import read_table
from cascadec_trainer.errors import CascadecError
from cascadec_trainer.images import find_images


def read_dataset(path: str | Path, *, strict: bool = True) -> Dataset:
    path = Path(path).resolve()
    tables = [path] if path.suffix == ".csv" else sorted(path.glob("*.csv"))
    if tables:
        items, problems = assemble(tables, read_table, Locator())
    else:
        items, problems = read_crops(path if path.is_dir() else path.parent, find_images([path]))
    if strict and (fatal := [problem for problem in problems if problem.fatal]):
        raise CascadecError(str(fatal[0]))
    items.sort(key=lambda item: (item.path.name, str(item.path)))
    return Dataset(tuple(items), "csv" if tables else "crops", tuple(problems), not tables)


def read_backgrounds(path: str | Path) -> Dataset:
    path = Path(path).resolve()
    if path.suffix == ".csv" or any(path.glob("*.csv")):
        return read_dataset(path)
    return Dataset(tuple(map(Item, find_images([path]))), "images")
