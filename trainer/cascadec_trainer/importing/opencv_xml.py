"""Reading the XML that `opencv_traincascade` writes for Haar features. It need not be trusted."""

from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from cascadec_trainer.datasets.parsing import Malformed, number, quoted, read_bytes

MAX_BYTES = 8 << 20  # OpenCV's own largest is 2.6 MiB
SIDES = range(4, 129)  # pixels of the window


@dataclass(frozen=True)
class Rectangle:
    x: int
    y: int
    width: int
    height: int
    weight: int


@dataclass(frozen=True)
class Split:
    """A child above 0 is another split. Any other is a leaf, negated."""

    left: int  # for a feature below the threshold
    right: int
    feature: int
    threshold: float


@dataclass(frozen=True)
class Weak:
    splits: tuple[Split, ...]
    leaves: tuple[float, ...]


@dataclass(frozen=True)
class Stage:
    threshold: float
    weaks: tuple[Weak, ...]


@dataclass(frozen=True)
class Cascade:
    """Every index in it is in range, and every rectangle lies inside the window."""

    width: int
    height: int
    features: tuple[tuple[Rectangle, ...], ...]
    stages: tuple[Stage, ...]


def read_cascade(path: Path) -> Cascade:
    """Raises Malformed."""
    root = _cascade_element(path)
    for tag, known, what in (("featureType", "HAAR", "features"), ("stageType", "BOOST", "stages")):
        if (kind := _text(root, tag).strip()) != known:
            raise Malformed(f"{quoted(kind)} {what} are not supported, only {known}")
    width, height = (_whole(_numbers(root, side, 1)[0], side) for side in ("width", "height"))
    if width not in SIDES or height not in SIDES:
        raise Malformed(f"the window is {width}x{height}; a side must be {SIDES[0]} to {SIDES[-1]}")
    features = tuple(_feature(each, width, height) for each in _items(root, "features"))
    stages = tuple(
        Stage(
            _numbers(stage, "stageThreshold", 1)[0],
            tuple(_weak(each, len(features)) for each in _items(stage, "weakClassifiers")),
        )
        for stage in _items(root, "stages")
    )
    return Cascade(width, height, features, stages)


def _cascade_element(path: Path) -> Element:
    if path.exists() and not path.is_file():
        raise Malformed("not a file")
    data = read_bytes(path, MAX_BYTES)
    try:
        storage = ElementTree.fromstring(data, forbid_dtd=True)
    except DefusedXmlException as error:
        raise Malformed("XML with a document type or entities is not read") from error
    except (ParseError, LookupError, ValueError) as error:
        raise Malformed(f"not valid XML: {error}") from error
    if storage.tag != "opencv_storage" or not len(storage):
        raise Malformed("not an OpenCV cascade, which lies inside <opencv_storage>")
    if storage[0].get("type_id") == "opencv-haar-classifier":
        raise Malformed(
            "the old format of opencv_haartraining is not supported; "
            "convert it with cv2.CascadeClassifier.convert(old, new)"
        )
    return storage[0]


def _feature(element: Element, width: int, height: int) -> tuple[Rectangle, ...]:
    if element.find("tilted") is not None and _numbers(element, "tilted", 1)[0]:
        raise Malformed("tilted (45°) Haar features are not supported")
    rectangles = []
    for item in _items(element, "rects"):
        box = Rectangle(
            *(_whole(n, "a rectangle's place or weight") for n in _numbers(item, ".", 5))
        )
        across, down = box.x + box.width, box.y + box.height
        if not (0 <= box.x <= across <= width and 0 <= box.y <= down <= height):
            raise Malformed(f"the rectangle {quoted(_text(item, '.').strip())} leaves the window")
        rectangles.append(box)
    if len(rectangles) > 3:
        raise Malformed(f"a feature has {len(rectangles)} rectangles, and OpenCV allows 3")
    return tuple(rectangles)


def _weak(element: Element, features: int) -> Weak:
    fields, leaves = _numbers(element, "internalNodes"), _numbers(element, "leafValues")
    count = len(leaves) - 1
    if count < 1 or len(fields) != 4 * count:
        raise Malformed(f"a tree has {len(fields)} numbers for its nodes and {len(leaves)} leaves")
    splits = []
    for start in range(0, len(fields), 4):
        left, right, feature = (_whole(n, "an index") for n in fields[start : start + 3])
        if not all(-count <= child < count for child in (left, right)):
            raise Malformed("a tree's node has a child that does not exist")
        if not 0 <= feature < features:
            raise Malformed(f"a tree uses feature {feature}, and there are {features}")
        splits.append(Split(left, right, feature, fields[start + 3]))
    return Weak(tuple(splits), tuple(leaves))


def _items(parent: Element, tag: str) -> list[Element]:
    if not (items := parent.findall(f"{tag}/_")):
        raise Malformed(f"<{tag}> is missing or empty")
    return items


def _text(parent: Element, tag: str) -> str:
    if (text := parent.findtext(tag)) is None:
        raise Malformed(f"<{tag}> is missing")
    return text


def _numbers(parent: Element, tag: str, count: int | None = None) -> list[float]:
    what = "a rectangle" if tag == "." else f"<{tag}>"
    words = _text(parent, tag).split()
    if count not in (None, len(words)):
        raise Malformed(f"{what} has {len(words)} numbers, not {count}")
    return [number(word, f"a value in {what}") for word in words]


def _whole(value: float, what: str) -> int:
    if not value.is_integer():
        raise Malformed(f"{what} is {value:g}; only whole numbers are supported")
    return int(value)
