"""What lies at the path that the user gave: annotation files, images, and lists of splits."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cascadec_core.errors import CascadecError
from cascadec_core.image_files import files_under, images_among, is_image_name
from cascadec_trainer.datasets.assembly import assemble
from cascadec_trainer.datasets.forms import (
    BY_SUFFIX,
    DETECTIONS,
    FOREIGN,
    KNOWN_FORMS,
    form_of,
    readers,
    sort_by_form,
)
from cascadec_trainer.datasets.locating import ANNOTATION_FOLDERS, IMAGE_FOLDERS, Locator
from cascadec_trainer.datasets.opencv import read_list
from cascadec_trainer.datasets.parsing import Malformed, in_all, quoted, read_head, read_lines
from cascadec_trainer.datasets.records import Item, Problem
from cascadec_trainer.datasets.splits import Splits, split_named
from cascadec_trainer.datasets.yolo_settings import (
    SETTINGS,
    Classes,
    Settings,
    read_settings,
    settings_in,
)

_SIDECARS = (".txt", ".json", ".xml", ".csv", ".yaml", ".yml", ".npy", ".pkl")
_NAME_EDGE = re.compile(r'[/\\",;\t\n<>]| (?=\d)')


@dataclass
class Survey:
    path: Path
    locator: Locator
    splits: Splits
    forms: dict[str, list[Path]] = field(default_factory=dict)
    images: list[Path] = field(default_factory=list)
    others: list[Path] = field(default_factory=list)  # files that are neither
    classes: Classes | None = None
    empty: list[Path] = field(default_factory=list)  # images that YOLO takes to hold no object
    listed: bool = False  # a list chose the images, so those beside them are left out on purpose
    problems: list[Problem] = field(default_factory=list)


def survey(path: Path) -> Survey:
    found = Survey(path, Locator(), Splits(path if path.is_dir() else path.parent))
    if path.is_dir():
        _add_folders(found, [path])
        if "yolo" in found.forms and (file := settings_in(path, found.locator)):
            _apply_settings(found, read_settings(file), choose=False)
    elif path.suffix.lower() in SETTINGS:
        _apply_settings(found, read_settings(path), choose=True)
        if "yolo" not in found.forms:
            raise CascadecError(f"{path}: no YOLO label files are in its folders, or below it")
        found.forms = {"yolo": list(dict.fromkeys(found.forms["yolo"]))}
    elif voc := _voc_root(path):
        _add_image_set(found, voc)
    else:
        _add_file(found)
    return found


def state_listed_splits(found: Survey, items: Sequence[Item]) -> None:
    """Takes in the lists that are named after splits: VOC's ImageSets, and Darknet's train.txt."""
    lists = []
    for file in (*found.forms.get("list", ()), *found.others):
        if file.suffix.lower() == ".txt" and split_named(file.stem):
            if _voc_root(file) or file not in found.forms.get("list", ()):
                lists.append(file)
            else:
                found.splits.state(_listed_images(found, file)[0], file.stem)
    main = [file for file in lists if file.parent.name.lower() == "main"]
    by_stem = defaultdict(list)
    for item in items if lists else ():
        by_stem[item.path.stem].append(item.path)
    for file in main or lists:  # VOC's other tasks divide the same images differently
        root = _voc_root(file) or file.parent
        images = (i for _, name in _image_set(file) for i in by_stem.get(Path(name).name, ()))
        found.splits.state((i for i in images if i.is_relative_to(root)), file.stem)


def unread_annotations(found: Survey) -> Path | None:
    """A file that seems to label the images, and so shows that they are not crops."""
    if FOREIGN in found.forms:
        return found.forms[FOREIGN][0]
    names = {name for image in found.images for name in (image.stem, image.name)}
    sidecars = (file for file in found.others if file.suffix.lower() in _SIDECARS)
    sidecar = next((file for file in sidecars if file.stem in names), None)
    return sidecar or settings_in(found.path, found.locator)


def annotations_above(found: Survey) -> dict[str, list[Path]]:
    """The annotation files round a folder of images that name some of them, by form."""
    locator, above = found.locator, found.path.parent
    folders = [above, above.parent] if above.name.lower() in IMAGE_FOLDERS else [above]
    folders += [f for name in ANNOTATION_FOLDERS if (f := locator.entry(folders[-1], name))]
    files = (folder / name for folder in folders for name in locator.names_in(folder))
    texts = (file for file in files if file.suffix.lower() in (*BY_SUFFIX, ".txt"))
    readable = (file for file in texts if os.access(file, os.R_OK) and file.is_file())
    names = {image.name for image in found.images}
    naming = (file for file in readable if names.intersection(_NAME_EDGE.split(read_head(file))))
    return sort_by_form(naming, locator)


def _add_file(found: Survey) -> None:
    path, suffix = found.path, found.path.suffix.lower()
    form = form_of(path, found.locator)
    if form in (None, FOREIGN, DETECTIONS) and suffix in BY_SUFFIX:
        form = BY_SUFFIX[suffix]
    elif form == FOREIGN or (suffix == ".txt" and form not in (*readers(), "list")):
        raise CascadecError(f"{path} is not {KNOWN_FORMS}, nor a list of images, in UTF-8")
    if form is None:
        found.images = [path]
        return
    found.forms = {form: [path]}
    if form == "list":  # perhaps one of YOLO's splits
        images, problems = _listed_images(found, path)
        if labels := _labels_of(found, images):
            found.forms, found.problems, found.listed = {"yolo": labels}, problems, True
            found.empty = _unlabelled(found, images)


def _add_folders(found: Survey, folders: Iterable[Path]) -> None:
    # Given images/, the labels/ beside it still count: whole photos must not pass for crops.
    folders = [f for one in folders for f in (one, *found.locator.annotation_folders(one))]
    files = list(dict.fromkeys(file for folder in folders for file in files_under(folder)))
    found.forms, found.images = sort_by_form(files, found.locator), images_among(files)
    known = {*found.images, *(file for group in found.forms.values() for file in group)}
    found.others = [file for file in files if file not in known]


def _apply_settings(found: Survey, settings: Settings, choose: bool) -> None:
    """Takes the classes and splits of a data.yaml. With `choose`, it also says what is read."""
    found.classes = settings.classes
    places = [(entry.split, entry.place) for entry in settings.entries if entry.place]
    if not places or not settings.entries[0].place:  # train comes first
        if choose:
            _add_folders(found, [settings.file.parent])
        return
    if choose:
        _add_folders(found, [place for _, place in places if place.is_dir()])
    for split, place in places:
        if place.is_dir():
            images = images_among(files_under(place))
        else:
            images, problems = _listed_images(found, place)
            found.problems += problems if choose else ()
            found.listed = choose
            # The split is the one that the settings give, whatever the list is called.
            found.forms["list"] = [file for file in found.forms.get("list", ()) if file != place]
        found.splits.state(images, split)
        # A split with no label files at all was published without its labels.
        if labels := _labels_of(found, images):
            found.empty += _unlabelled(found, images)
            if choose and not place.is_dir():
                found.forms.setdefault("yolo", []).extend(labels)
        elif choose:
            found.images += images
    for entry in settings.entries:
        if entry.place is None:
            message = f"{quoted(entry.written)}, its {entry.split} split, is not there"
            found.problems.append(Problem(settings.file, None, message))


def _listed_images(found: Survey, file: Path) -> tuple[list[Path], list[Problem]]:
    items, problems = assemble([file], read_list, found.locator, Splits(file))
    return [item.path for item in items], problems


def _labels_of(found: Survey, images: Iterable[Path]) -> list[Path]:
    labels = (found.locator.annotation_of(image, ".txt") for image in images)
    return [file for file in labels if file and file != found.path]


def _unlabelled(found: Survey, images: Iterable[Path]) -> list[Path]:
    suffixes = (".txt", ".xml", ".json")
    return [i for i in images if not any(found.locator.annotation_of(i, s) for s in suffixes)]


def _voc_root(file: Path) -> Path | None:
    """The dataset's folder, for a list in its ImageSets."""
    sets = (folder for folder in file.parents[:2] if folder.name.lower() == "imagesets")
    return next((folder.parent for folder in sets), None) if file.suffix.lower() == ".txt" else None


def _image_set(file: Path) -> list[tuple[int, str]]:
    """The images' names, without suffixes. In the list for one class, each has a flag after it."""
    try:
        names = [(line, re.sub(r"\s+(-1|0|1)$", "", text)) for line, text in read_lines(file)]
    except Malformed as error:
        raise error.within(file) from error
    return [
        (line, name.rpartition(".")[0] if is_image_name(name) else name) for line, name in names
    ]


def _add_image_set(found: Survey, root: Path) -> None:
    folder = found.locator.entry(root, "Annotations") or root / "Annotations"
    files, missing = [], []
    for line, name in _image_set(found.path):
        wanted = folder / f"{name}.xml"
        if file := found.locator.entry(wanted.parent, wanted.name):
            files.append(file)
        else:
            missing.append((line, name))
    found.forms, found.listed = {"voc": files}, True
    for line, name in missing[:1]:
        message = f"{folder} has no file for {quoted(name)}{in_all(len(missing), 'such images')}"
        found.problems.append(Problem(found.path, line, message, fatal=True))
