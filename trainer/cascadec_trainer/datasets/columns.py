"""What the columns of a CSV mean, under the names that tools and public datasets give them."""

import re
from dataclasses import dataclass
from functools import cached_property

ANGLES = ("yaw", "pitch", "roll")

_SIZED = ("x", "y", "w", "h")
_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_POLYGON = tuple(f"{axis}{corner}" for corner in "1234" for axis in "xy")
_W, _H = "w width", "h height"
# Each way to give a box: its layout, our names for its columns, and their spellings. The first
# that a header has is taken, so width is the box's only where no corner gives that.
_BOXES = (
    ("sized", _SIZED, ("x", "y", _W, _H)),
    ("corners", _CORNERS, ("xmin minx", "ymin miny", "xmax maxx", "ymax maxy")),
    ("polygon", _POLYGON, _POLYGON),
    ("corners", _CORNERS, ("x0", "y0", "x1", "y1")),
    ("corners", _CORNERS, ("x1", "y1", "x2", "y2")),
    ("corners", _CORNERS, ("left xtl", "top ytl", "right xbr", "bottom ybr")),
    ("corners", _CORNERS, ("startx xstart", "starty ystart", "endx xend", "endy yend")),
    ("sized", _SIZED, ("xmin minx left x0 x1", "ymin miny top y0 y1", _W, _H)),
    (
        "centre",
        _SIZED,
        ("cx xc xcenter xcentre centerx centrex", "cy yc ycenter ycentre centery centrey", _W, _H),
    ),
    ("list", ("bbox",), ("bbox",)),
    ("via", ("region",), ("regionshapeattributes",)),
)
_BOX_PREFIXES = ("bbox", "box", "bb", "roi", "")
_SPELLINGS = {
    "image": "image filename file path imagepath imagename filepath imagefile imagefilename "
    "img imgpath imgname fname imageid imgid imageurl url frame name id",
    "label": "label class classname category labelname categoryname labels name classid categoryid",
    "ignore": "ignore difficult iscrowd isgroupof",
    "image width": "imagewidth imgwidth imagew imgw width w",
    "image height": "imageheight imgheight imageh imgh height h",
} | {angle: angle for angle in ANGLES}
_SPLITS = ("split", "subset", "set", "partition", "usage")
_COORDINATE = re.compile(r"(.*[^\W_])[\W_]+([xy])(?: ?\(px\))?")
# Pairs of columns that tell of the box or of the image, and so are no landmark.
_NO_LANDMARK = re.compile(
    r"(bbox|box|bb|roi|image|img)(_.*)?|c|center|centre|min|max|start|end|size|scale|resolution"
)

KNOWN = {*_SPELLINGS, *_SIZED, *_CORNERS, "bbox"}  # any other column is a tag


@dataclass(frozen=True)
class Columns:
    names: list[str]  # ours where we have one, and otherwise the heading in lower case
    layout: str
    box: tuple[str, ...]
    image_heading: str
    split: str | None
    landmarks: tuple[str, ...]  # each may be one, and has the columns NAME_x and NAME_y

    @cached_property
    def tags(self) -> list[str]:
        taken = {"", *KNOWN, *self.coordinates}
        return [name for name in self.names if name not in taken]

    @cached_property
    def coordinates(self) -> list[str]:
        return [f"{name}_{axis}" for name in self.landmarks for axis in "xy"]


def columns_of(cells: list[str]) -> Columns | None:
    """None unless the cells name an image and a box."""
    headings = [cell.strip().lower() for cell in cells]
    keys = [re.sub(r"[\W_]|\((px|deg|°)\)", "", heading) for heading in headings]
    if len(keys) < 2 or (found := _box_columns(set(keys))) is None:
        return None
    layout, ours = found
    box = tuple(ours.values())
    for name, choices in _SPELLINGS.items():
        if key := _first(choices, set(keys) - set(ours)):
            ours[key] = name
    names = [ours.get(key, heading) for key, heading in zip(keys, headings, strict=True)]
    if "image" not in names:
        return None
    split = next((name for name in _SPLITS if name in names), None)
    landmarks, renamed = _landmark_columns(names)
    names = [renamed.get(name, name) for name in names]
    return Columns(names, layout, box, headings[names.index("image")], split, landmarks)


def _landmark_columns(headings: list[str]) -> tuple[tuple[str, ...], dict[str, str]]:
    """The names that have both an x and a y, and our name for each of their headings."""
    parts = {
        heading: (re.sub(r"[\W_]+", "_", match[1]), match[2])
        for heading in headings
        if (match := _COORDINATE.fullmatch(heading))
    }
    present = set(parts.values())
    paired = {
        heading: (name, axis)
        for heading, (name, axis) in parts.items()
        if {(name, "x"), (name, "y")} <= present and not _NO_LANDMARK.fullmatch(name)
    }
    landmarks = tuple(sorted({name for name, _ in paired.values()}))
    return landmarks, {heading: "_".join(part) for heading, part in paired.items()}


def _box_columns(keys: set[str]) -> tuple[str, dict[str, str]] | None:
    """The layout, and our name for each of its keys."""
    for layout, names, spellings in _BOXES:
        if all(used := [_first(choices, keys, _BOX_PREFIXES) for choices in spellings]):
            return layout, dict(zip(used, names, strict=True))
    return None


def _first(choices: str, keys: set[str], prefixes: tuple[str, ...] = ("",)) -> str:
    spelled = (prefix + choice for prefix in prefixes for choice in choices.split())
    return next((key for key in spelled if key in keys), "")
