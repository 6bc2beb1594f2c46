"""Finding the images that annotations name, after a dataset has moved between machines."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import takewhile
from pathlib import Path

from cascadec_trainer.datasets.parsing import Malformed, quoted
from cascadec_trainer.image_files import files_under, is_image_name

_ANNOTATION_FOLDERS = ("annotations", "annotation", "labels", "xmls")
_IMAGE_FOLDERS = ("images", "jpegimages", "imgs", "img")
_ABSOLUTE = re.compile(r"/|[A-Za-z]:")


class Locator:
    """Remembers what folders hold, so that a dataset costs a listing a folder and no more."""

    def __init__(self) -> None:
        self._names: dict[Path, dict[str, str]] = {}
        self._stems: dict[Path, dict[str, str]] = {}
        self._holders: dict[Path, dict[str, list[Path]]] = {}
        self.class_names: dict[Path, dict[int, str]] = {}  # YOLO's, by folder of label files

    def locate(self, file: Path, names: Iterable[str]) -> dict[str, Path]:
        """Where each image that `file` names is. Missing ones are left out.

        Names with the same folder are looked for together, in one folder, so that a missing
        image is never replaced by a namesake from elsewhere.
        """
        groups: dict[str, dict[str, str]] = defaultdict(dict)
        for name in names:
            written, _, base = name.replace("\\", "/").rpartition("/")
            groups[written][name] = base
        found = {}
        claims: dict[Path, tuple[str, str]] = {}  # the last folder in a name, and the name
        for written, bases in groups.items():
            folder = self._folder_of(file, written, bases.values())
            last = _folded(written.rpartition("/")[2]).strip(".")
            for name, base in bases.items():
                if folder and (path := self.entry(folder, base)):
                    found[name] = path
                    if last and (claim := claims.setdefault(path, (last, name)))[0] != last:
                        both = f"{quoted(claim[1])} and {quoted(name)}"
                        raise Malformed(f"one of {both} is missing: there is only {path}")
        return found

    def names_in(self, folder: Path) -> list[str]:
        return sorted({name for name in self._listing(folder).values() if name[0] != "."})

    def images_in(self, folder: Path) -> list[str]:
        return list(filter(is_image_name, self.names_in(folder)))

    def entry(self, folder: Path, name: str) -> Path | None:
        """The file or folder of that name, in whichever case it is spelled."""
        listing = self._listing(folder)
        real = listing.get(name) or listing.get(_folded(name))
        return folder / real if real else None

    def partner(self, file: Path) -> Path | None:
        """The image with an annotation file's stem, beside it or in the matching image folder."""
        for folder in (file.parent, *self._twins(file.parent, _ANNOTATION_FOLDERS, _IMAGE_FOLDERS)):
            if folder not in self._stems:
                names = self.images_in(folder)
                stems = {name.rpartition(".")[0]: name for name in names}
                self._stems[folder] = {_folded(s): name for s, name in stems.items()} | stems
            known = self._stems[folder]
            if name := known.get(file.stem) or known.get(_folded(file.stem)):
                return folder / name
        return None

    def annotation_folders(self, images: Path) -> list[Path]:
        """labels/train for images/train, or Annotations for JPEGImages, where they exist."""
        return self._twins(images, _IMAGE_FOLDERS, _ANNOTATION_FOLDERS)

    def _twins(self, folder: Path, old: Collection[str], new: Iterable[str]) -> list[Path]:
        for level in (folder, folder.parent, folder.parent.parent):
            if level.name.lower() in old:
                others = filter(None, (self.entry(level.parent, name) for name in new))
                twins = [other / folder.relative_to(level) for other in others]
                return [twin for twin in twins if self._listing(twin)]
        return []

    def _folder_of(self, file: Path, written: str, bases: Collection[str]) -> Path | None:
        direct = Path(os.path.normpath(file.parent / written))
        if any(self.entry(direct, base) for base in bases):
            return direct
        apart = file.parent.name.lower() in _ANNOTATION_FOLDERS
        root = file.parent.parent if apart else file.parent
        holders = self._holders_under(root)
        votes = Counter(f for base in set(bases) for f in holders.get(_folded(base), ()))
        parts = [part for part in _folded(written).split("/") if part not in ("", ".", "..")]
        ranks = {}
        for folder, count in votes.items():
            below = [_folded(part) for part in folder.relative_to(root).parts]
            shared = sum(takewhile(bool, map(str.__eq__, parts[::-1], below[::-1])))
            # A relative path may lack leading folders or have extra ones, but train/ is not val/.
            if _ABSOLUTE.match(written) or shared in (len(parts), len(below)):
                # instances_val2017.json goes with val2017/.
                named = folder.name.lower() in re.split(r"[_.-]", file.stem.lower())
                ranks[folder] = (shared, named, count, folder.name.lower() in _IMAGE_FOLDERS)
        top = max(ranks.values(), default=None)
        best = sorted(folder for folder, rank in ranks.items() if rank == top)
        if len(best) > 1:
            raise Malformed(
                f"{quoted(next(iter(bases)))} could be in {best[0]} or in {best[1]}; "
                "write the folder in the images' names"
            )
        return best[0] if best else None

    def _holders_under(self, root: Path) -> dict[str, list[Path]]:
        if root not in self._holders:
            self._holders[root] = defaultdict(list)
            for file in files_under(root):
                self._holders[root][_folded(file.name)].append(file.parent)
        return self._holders[root]

    def _listing(self, folder: Path) -> dict[str, str]:
        """The folder's entries, under their own names and their folded ones."""
        if folder not in self._names:
            try:
                names = sorted(entry.name for entry in os.scandir(folder))
            except (OSError, ValueError):
                names = []
            self._names[folder] = {_folded(n): n for n in names} | {n: n for n in names}
        return self._names[folder]


def _folded(name: str) -> str:
    """Windows and macOS ignore case, and macOS splits accents from their letters."""
    return unicodedata.normalize("NFC", name).lower()
