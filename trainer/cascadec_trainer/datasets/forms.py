"""Telling which form of annotations a file is in, and which files a folder holds."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from cascadec_trainer.datasets.assembly import Reader
from cascadec_trainer.datasets.json_forms import read_coco, read_edge_impulse
from cascadec_trainer.datasets.locating import Locator
from cascadec_trainer.datasets.opencv import read_info, read_list, split_info
from cascadec_trainer.datasets.parsing import read_head
from cascadec_trainer.datasets.table import find_header, read_table
from cascadec_trainer.datasets.voc import read_voc
from cascadec_trainer.datasets.yolo import NAME_LISTS, read_yolo
from cascadec_trainer.image_files import is_image_name

# In order of preference, for a folder that holds the same boxes in several forms.
READERS: dict[str, Reader] = {
    "coco": read_coco,
    "edge-impulse": read_edge_impulse,
    "csv": read_table,
    "voc": read_voc,
    "yolo": read_yolo,
    "opencv": read_info,
    "list": read_list,
}
FOREIGN = "foreign"  # looks like annotations, but in no form of ours
DETECTIONS = "detections"  # a CSV with scores, which a folder's labels must not take in

# What a file must be when it is named outright and its contents do not say.
BY_SUFFIX = {".csv": "csv", ".tsv": "csv", ".xml": "voc", ".json": "coco", ".dat": "opencv"}
BY_SUFFIX |= {".labels": "edge-impulse", ".info": "opencv", ".lst": "opencv"}

_NAMES_AN_IMAGE = re.compile(r"\.(jpe?g|png|bmp|pgm|tiff?|webp)\b", re.IGNORECASE)
_COCO_KEY = re.compile(r'"(file_name|image_id|categories)"\s*:')
_TELLING_NAME = re.compile("annotation|label|coco", re.IGNORECASE)
_FOREIGN_SUFFIXES = (".xlsx", ".xls", ".ods", ".jsonl", ".parquet", ".record", ".tfrecord")
_ROW_OF_NUMBERS = re.compile(r"[-+\d.,eE]+(\s+[-+\d.,eE]+){4,}")


def form_of(file: Path, locator: Locator) -> str | None:
    suffix = file.suffix.lower()
    if suffix == ".vec":
        return "vec"
    if suffix in _FOREIGN_SUFFIXES:
        return FOREIGN
    if suffix not in (*BY_SUFFIX, ".txt") or file.name.lower() in NAME_LISTS:
        return None
    head = read_head(file)
    if suffix == ".xml":
        form = "voc" if re.search(r"<annotation[\s>]", head) or locator.partner(file) else None
    elif suffix in (".json", ".labels"):
        form = _json_form(head, suffix)
    else:
        form = _text_form(head, suffix == ".txt" and locator.partner(file) is not None)
    if form or suffix == ".txt":  # a read-me may well mention a picture
        return form
    suspect = not head or _NAMES_AN_IMAGE.search(head) or _TELLING_NAME.search(file.name)
    return FOREIGN if suspect else None


def sort_by_form(files: Iterable[Path], locator: Locator) -> dict[str, list[Path]]:
    forms = defaultdict(list)
    for file in files:
        if form := form_of(file, locator):
            forms[form].append(file)
    return dict(forms)


def _json_form(head: str, suffix: str) -> str | None:
    if suffix == ".labels" or '"boundingBoxes"' in head:
        return "edge-impulse"
    # A bare list with these keys is a detector's results, not labels.
    return "coco" if _COCO_KEY.search(head) and not head.lstrip().startswith("[") else None


def _text_form(head: str, has_image: bool) -> str | None:
    lines = (line.strip() for line in head.splitlines())
    first = next((line for line in lines if line and not line.startswith("#")), "")
    if _ROW_OF_NUMBERS.fullmatch(first) and (has_image or "." in first):
        return "yolo"
    if header := find_header(head):
        return DETECTIONS if "score" in header[2] else "csv"
    image, words = split_info(first)
    if image and words and words[0].isdigit():
        return "opencv"
    if is_image_name(first.strip('"')):
        return "list"
    return "yolo" if has_image else None
