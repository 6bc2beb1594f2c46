"""Telling which form of annotations a file is in, and which files a folder holds."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from cascadec_core.image_files import is_image_name
from cascadec_trainer.datasets.assembly import Reader
from cascadec_trainer.datasets.coco import read_coco
from cascadec_trainer.datasets.cvat import read_cvat
from cascadec_trainer.datasets.edge_impulse import read_edge_impulse
from cascadec_trainer.datasets.label_studio import read_label_studio
from cascadec_trainer.datasets.labelme import read_labelme
from cascadec_trainer.datasets.locating import Locator
from cascadec_trainer.datasets.opencv import read_info, split_info
from cascadec_trainer.datasets.parsing import HEAD_CHARS, read_head
from cascadec_trainer.datasets.table import find_header, read_table
from cascadec_trainer.datasets.text_forms import KERAS_BOX, KITTI_ROW, read_keras, read_kitti
from cascadec_trainer.datasets.via import read_via
from cascadec_trainer.datasets.voc import read_voc
from cascadec_trainer.datasets.yolo import YoloReader
from cascadec_trainer.datasets.yolo_settings import NAME_LISTS, Classes

KNOWN_FORMS = (
    "COCO, Pascal VOC, YOLO, CVAT, Label Studio, labelme, VIA, Edge Impulse, KITTI, "
    "Keras text, OpenCV's info.dat or CSV"
)
FOREIGN = "foreign"  # looks like annotations, but in no form of ours
DETECTIONS = "detections"  # a CSV with scores, which a folder's labels must not take in

# What a file must be when it is named outright and its contents do not say.
BY_SUFFIX = {".csv": "csv", ".tsv": "csv", ".xml": "voc", ".json": "coco", ".dat": "opencv"}
BY_SUFFIX |= {".labels": "edge-impulse", ".info": "opencv", ".lst": "opencv"}

_NAMES_AN_IMAGE = re.compile(r"\.(jpe?g|png|bmp|pgm|ppm|tiff?|webp)\b", re.IGNORECASE)
_TELLING_NAME = re.compile("annotation|label|coco", re.IGNORECASE)
_TELLING_KEY = re.compile(r'["<](b?box(es)?|box2d|bndbox|points|polygon|regions|objects)\b')
_FOREIGN_SUFFIXES = {".xlsx", ".xls", ".ods", ".jsonl", ".ndjson", ".parquet", ".record"}
_FOREIGN_SUFFIXES |= {".tfrecord", ".mat", ".pts", ".idl", ".odgt", ".geojson", ".manifest"}
_PACKED = (".zip", ".tar", ".gz", ".pkl", ".npy", ".npz", ".h5", ".db")
_ROW_OF_NUMBERS = re.compile(r"[-+\d.,eE]+(\s+[-+\d.,eE]+){4,}")
_FOUR_NUMBERS = re.compile(r"(?<![\w.])(-?\d[\d.]*+[\s,;()\[\]-]++){3}-?\d")
# The files of COCO's own download that repeat the images of instances_*.json.
_COCO_EXTRAS = ("captions_", "person_keypoints_", "stuff_", "panoptic_", "image_info_")


def readers(classes: Classes | None = None) -> dict[str, Reader]:
    """In order of preference, for a folder that holds the same boxes in several forms."""
    return {
        "coco": read_coco,
        "edge-impulse": read_edge_impulse,
        "csv": read_table,
        "voc": read_voc,
        "yolo": YoloReader(classes),
        "opencv": read_info,
        "cvat": read_cvat,
        "label-studio": read_label_studio,
        "labelme": read_labelme,
        "via": read_via,
        "kitti": read_kitti,
        "keras": read_keras,
    }


def form_of(file: Path, locator: Locator) -> str | None:
    suffix = file.suffix.lower()
    if suffix == ".vec":
        return "vec"
    if suffix in _FOREIGN_SUFFIXES or (suffix in _PACKED and _TELLING_NAME.search(file.name)):
        return FOREIGN
    if suffix not in (*BY_SUFFIX, ".txt") or file.name.lower() in NAME_LISTS:
        return None
    head = read_head(file)
    if suffix == ".xml":
        form = _xml_form(head, locator.partner(file) is not None)
    elif suffix in (".json", ".labels"):
        form = _json_form(head, suffix)
    else:
        form = _text_form(head, suffix == ".txt" and locator.partner(file) is not None)
    if form or suffix == ".txt":  # a read-me may well mention a picture
        return form
    telling = _NAMES_AN_IMAGE.search(head) or _TELLING_KEY.search(head)
    return FOREIGN if not head or telling or _TELLING_NAME.search(file.name) else None


def sort_by_form(files: Iterable[Path], locator: Locator) -> dict[str, list[Path]]:
    forms = defaultdict(list)
    for file in files:
        if form := form_of(file, locator):
            forms[form].append(file)
    if any(file.name.startswith("instances_") for file in forms.get("coco", ())):
        forms["coco"] = [file for file in forms["coco"] if not file.name.startswith(_COCO_EXTRAS)]
    if "kitti" in forms:  # the empty file of an image with no object passes for YOLO's
        for file in forms.pop("yolo", ()):
            forms["yolo" if read_head(file).strip() else "kitti"].append(file)
    return dict(forms)


def _xml_form(head: str, has_image: bool) -> str | None:
    if re.search(r"<annotation[\s>]", head):
        return "voc"
    if re.search(r"<annotations[\s>]", head) and re.search(r"<(version|meta|image|track)\b", head):
        return "cvat"
    return "voc" if has_image else None


def _json_form(head: str, suffix: str) -> str | None:
    keys = set(re.findall(r'"(\w+)"\s*:', head))
    listed = head.lstrip().startswith("[")
    if suffix == ".labels" or "boundingBoxes" in keys:
        return "edge-impulse"
    if keys & {"imagePath", "imageData"} or {"shapes", "points"} <= keys:
        return "labelme"
    if keys & {"_via_img_metadata", "_via_settings"} or {"filename", "regions"} <= keys:
        return "via"
    if listed and keys & {"annotation_id", "original_width", "rectanglelabels"}:
        return "label-studio"
    if "data" in keys and keys & {"annotations", "completions"} and (listed or "result" in keys):
        return "label-studio"
    # A bare list with COCO's keys is a detector's results. Categories alone are a list of classes,
    # unless there are so many that the images come after the head.
    coco = keys & {"file_name", "image_id"} or {"categories", "images"} <= keys
    cut_short = "categories" in keys and len(head) > HEAD_CHARS // 2
    return "coco" if (coco or cut_short) and not listed else None


def _text_form(head: str, has_image: bool) -> str | None:
    lines = [line for line in map(str.strip, head.splitlines()) if line and line[0] != "#"]
    first = lines[0] if lines else ""
    if _ROW_OF_NUMBERS.fullmatch(first) and (has_image or "." in first):
        return "yolo"
    if KITTI_ROW.fullmatch(first):
        return "kitti"
    if header := find_header(head):
        return DETECTIONS if "score" in header[2].names else "csv"
    image, words = split_info(first)
    if image and words and words[0].isdigit():
        return "opencv"
    # In Keras text, the first images may have no boxes.
    if image and any(KERAS_BOX.fullmatch(line.split()[-1]) for line in lines):
        return "keras"
    if has_image:
        return "list" if is_image_name(first.strip('"')) else "yolo"
    numeric = sum(bool(_FOUR_NUMBERS.search(line)) and not is_image_name(line) for line in lines)
    if numeric and (numeric * 4 >= len(lines) or _NAMES_AN_IMAGE.search(head)):
        return FOREIGN
    return "list" if is_image_name(first.strip('"')) else None
