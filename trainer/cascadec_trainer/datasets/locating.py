"""Finding the images that annotations name, after a dataset has moved between machines."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

from cascadec_core.image_files import files_under, image_names
from cascadec_trainer.datasets.parsing import Malformed, quoted
from cascadec_trainer.datasets.splits import split_named

ANNOTATION_FOLDERS = ("annotations", "annotation", "labels", "label", "xmls", "ann", "labeltxt")
IMAGE_FOLDERS = ("images", "jpegimages", "imgs", "img", "image")
_ABSOLUTE = re.compile(r"/|[A-Za-z]\w*:")  # a drive or a URL too
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}(-|__)")  # which Label Studio puts before a name


class Locator:
    """Remembers what folders hold, so that a dataset costs a listing a folder and no more."""

    def __init__(self) -> None:
        self._names: dict[Path, dict[str, str]] = {}
        self._stems: dict[Path, dict[str, str]] = {}
        self._holders: dict[Path, dict[str, list[Path]]] = {}
        self._spellings: dict[tuple[Path, Callable[[str], str]], dict[str, set[str]]] = {}
        self._twin_folders: dict[tuple[Path, Collection[str]], list[Path]] = {}

    def locate(self, file: Path, names: Iterable[str]) -> dict[str, Path]:
        """Where each image that `file` names is. Missing ones are left out."""
        paths = {name: _as_path(name) for name in names}
        found = self._find(file, paths)
        if len(found) == len(paths):
            return found
        respelled = {n: self._respelled(file, p) for n, p in paths.items() if n not in found}
        owners = {path: name for name, path in found.items()}
        changed = {n: p for n, p in respelled.items() if p and _folded(p) != _folded(paths[n])}
        for name, path in self._find(file, changed).items():
            if owners.setdefault(path, name) != name:
                raise _one_missing(owners[path], name, path)
            found[name] = path
        return found

    def _find(self, file: Path, paths: dict[str, str]) -> dict[str, Path]:
        """Names with the same folder are looked for together, in one folder.

        So a missing image is never replaced by a namesake from elsewhere.
        """
        groups: dict[str, dict[str, str]] = defaultdict(dict)
        for name, whole in paths.items():
            written, _, base = whole.rpartition("/")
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
                        raise _one_missing(claim[1], name, path)
        return found

    def _respelled(self, file: Path, path: str) -> str | None:
        """The path with an image's real name, for a URL, an upload or a name with no suffix."""
        if _ABSOLUTE.match(path):
            path = unquote(path.partition("?")[0])
        written, slash, base = path.rpartition("/")
        spell, bases = _folded, [base]
        # Eight digits alone may be a date, and so part of the name.
        prefixed = _UPLOAD_PREFIX.match(base) and not base[:8].isdigit()
        if prefixed or "upload" in written.split("/"):
            spell, bases = _as_uploaded, [base, re.sub(r"^[0-9a-f]+(-|__)", "", base)]
        for root in self._roots(file):
            if (root, spell) not in self._spellings:
                index = self._spellings[root, spell] = defaultdict(set)
                for name in image_names(list(self._holders_under(root))):
                    index[spell(name)].add(name)
                    index[spell(name.rpartition(".")[0])].add(name)
            for name in bases:
                if len(real := self._spellings[root, spell].get(spell(name), ())) == 1:
                    return written + slash + min(real)
        return None

    def names_in(self, folder: Path) -> list[str]:
        return sorted({name for name in self._listing(folder).values() if name[0] != "."})

    def images_in(self, folder: Path) -> list[str]:
        return image_names(self.names_in(folder))

    def entry(self, folder: Path, name: str) -> Path | None:
        """The file or folder of that name, in whichever case it is spelled."""
        listing = self._listing(folder)
        real = listing.get(name) or listing.get(_folded(name))
        return folder / real if real else None

    def partner(self, file: Path) -> Path | None:
        """The image with an annotation file's stem, beside it or in the matching image folder."""
        folders = (file.parent, *self._twins(file.parent, ANNOTATION_FOLDERS, IMAGE_FOLDERS))
        for stem in (file.stem, _UPLOAD_PREFIX.sub("", file.stem)):
            for folder in folders:
                if folder not in self._stems:
                    stems = {name.rpartition(".")[0]: name for name in self.images_in(folder)}
                    self._stems[folder] = {_folded(s): name for s, name in stems.items()} | stems
                known = self._stems[folder]
                if name := known.get(stem) or known.get(_folded(stem)):
                    return folder / name
        return None

    def annotation_of(self, image: Path, suffix: str) -> Path | None:
        """The file with an image's stem, in the matching folder of annotations or beside it."""
        folders = (*self.annotation_folders(image.parent), image.parent)
        return next(filter(None, (self.entry(f, image.stem + suffix) for f in folders)), None)

    def annotation_folders(self, images: Path) -> list[Path]:
        """labels/train for images/train, or Annotations for JPEGImages, where they exist."""
        return self._twins(images, IMAGE_FOLDERS, ANNOTATION_FOLDERS)

    def _twins(self, folder: Path, old: Collection[str], new: Collection[str]) -> list[Path]:
        """The folders whose paths have a new word for an old one, as label_2 for image_2."""
        if (folder, old) not in self._twin_folders:
            twins: list[Path] = []
            for level in (folder, folder.parent, folder.parent.parent):
                words = re.split(r"([ _-])", level.name.lower())
                if not twins and any(word in old for word in words):
                    names = ("".join(name if w in old else w for w in words) for name in new)
                    others = filter(None, (self.entry(level.parent, name) for name in names))
                    twins = [other / folder.relative_to(level) for other in others]
            self._twin_folders[folder, old] = [twin for twin in twins if self._listing(twin)]
        return self._twin_folders[folder, old]

    def _roots(self, file: Path) -> list[Path]:
        """The folders to search: the file's own, and then any folder of images beside that."""
        if file.parent.name.lower() in ANNOTATION_FOLDERS:
            return [file.parent.parent]
        beside = filter(None, (self.entry(file.parent.parent, name) for name in IMAGE_FOLDERS))
        return [file.parent, *filter(Path.is_dir, beside)]

    def _folder_of(self, file: Path, written: str, bases: Collection[str]) -> Path | None:
        def holding(start: Path) -> Path | None:
            folder = Path(os.path.normpath(start / written))
            return folder if any(self.entry(folder, base) for base in bases) else None

        if direct := holding(file.parent):
            return direct
        searches = (self._search(root, file, written, bases) for root in self._roots(file))
        return next(filter(None, searches), holding(file.parent.parent) if written else None)

    def _search(self, root: Path, file: Path, written: str, bases: Collection[str]) -> Path | None:
        holders = self._holders_under(root)
        votes = Counter(f for base in set(bases) for f in holders.get(_folded(base), ()))
        parts = [part for part in _folded(written).split("/") if part not in ("", ".", "..")]
        ranks = {}
        unsplit = not any(map(split_named, parts))
        for folder, count in votes.items():
            below = [_folded(part) for part in folder.relative_to(root).parts]
            shared = sum(takewhile(bool, map(str.__eq__, parts[::-1], below[::-1])))
            # A relative path may lack leading folders or have extra ones, but train/ is not val/.
            fits = shared in (len(parts), len(below))
            # An export gathers its images in one folder, but may keep the paths that they had.
            gathered = unsplit and folder.name.lower() in IMAGE_FOLDERS
            if fits or gathered or _ABSOLUTE.match(written):
                # instances_val2017.json goes with val2017/.
                named = folder.name.lower() in (
                    *re.split(r"[_.-]", file.stem.lower()),
                    file.parent.name.lower(),
                )
                ranks[folder] = (shared, named, count, folder.name.lower() in IMAGE_FOLDERS)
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


def _as_path(name: str) -> str:
    if "/local-files/?d=" in name:  # Label Studio's, below a root that the export leaves out
        name = "/" + unquote(name.partition("?d=")[2])
    return name.replace("\\", "/")


def _as_uploaded(name: str) -> str:
    """Label Studio's server turns spaces into underscores, and drops other punctuation."""
    return re.sub(r"[^-\w.]", "", _folded(name).replace(" ", "_"))


def _one_missing(first: str, second: str, path: Path) -> Malformed:
    return Malformed(
        f"one of {quoted(first)} and {quoted(second)} is missing: there is only {path}"
    )
