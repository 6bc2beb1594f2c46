"""A contact sheet, on which wrong boxes and wrong labels show at a glance."""

from collections import defaultdict
from contextlib import suppress
from itertools import zip_longest
from math import ceil, sqrt
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from cascadec_core.errors import CascadecError
from cascadec_core.marks import write_png
from cascadec_trainer.datasets.records import Box, Dataset, Item

_TILE = 128  # pixels a side
_CAPTION = 28  # pixels below a tile, for two lines
_GAP = 4
_CONTEXT = 1.4  # a tile's side over its box's longer side
_PAPER, _INK, _KEPT, _IGNORED = "#202020", "#f0f0f0", "#30e060", "#ffb020"


def write_sheet(dataset: Dataset, path: Path, most: int = 96) -> None:
    """A PNG of up to `most` boxes with their surroundings, spread over labels and images."""
    chosen = _choose(dataset, most)
    if not chosen:
        raise CascadecError("there are no images to draw on a contact sheet")
    columns = min(len(chosen), ceil(sqrt(1.5 * len(chosen))))
    across, down = _TILE + _GAP, _TILE + _CAPTION + _GAP
    size = columns * across + _GAP, ceil(len(chosen) / columns) * down + _GAP
    sheet = Image.new("RGB", size, _PAPER)
    for index, (item, box) in enumerate(chosen):
        row, column = divmod(index, columns)
        sheet.paste(_tile(item, box), (_GAP + column * across, _GAP + row * down))
    write_png(sheet, path, "contact sheet")


def _choose(dataset: Dataset, most: int) -> list[tuple[Item, Box | None]]:
    """Each label gets an equal share, taken evenly from its boxes."""
    groups: dict[tuple[bool, str], list[tuple[Item, Box | None]]] = defaultdict(list)
    for item in dataset.items:
        for box in item.boxes:
            groups[box.ignore, box.label].append((item, box))
    pools = [groups[key] for key in sorted(groups)] or [[(item, None) for item in dataset.items]]
    turns = zip_longest(*([n] * min(most, len(pool)) for n, pool in enumerate(pools)))
    picks = [n for turn in turns for n in turn if n is not None][:most]
    shares = [(pool, picks.count(n)) for n, pool in enumerate(pools)]
    return [pool[i * len(pool) // share] for pool, share in shares for i in range(share)]


def _tile(item: Item, box: Box | None) -> Image.Image:
    tile = Image.new("RGB", (_TILE, _TILE + _CAPTION), _PAPER)
    label = "unreadable"
    with suppress(CascadecError):  # the summary says what is wrong with it
        tile.paste(view_of(Image.fromarray(item.load()), box))
        label = "" if box is None else box.label + " (ignored)" * box.ignore
    caption = f"{item.name[:40]}\n{label[:40]}"
    ImageDraw.Draw(tile).text((0, _TILE), caption, _INK, ImageFont.load_default(11), spacing=2)
    return tile


def view_of(image: Image.Image, box: Box | None) -> Image.Image:
    shown = box or Box(0, 0, *image.size)
    side = max(shown.w, shown.h) * _CONTEXT
    left, top = shown.x + (shown.w - side) / 2, shown.y + (shown.h - side) / 2
    step = max(1, int(side / _TILE))  # `transform` does not smooth what it shrinks
    extent = [edge / step for edge in (left, top, left + side, top + side)]
    view = image.reduce(step).transform(
        (_TILE, _TILE), Image.Transform.EXTENT, extent, Image.Resampling.BILINEAR
    )
    view = view.convert("RGB")
    if box:
        corners = box.x - left, box.y - top, box.x + box.w - left, box.y + box.h - top
        colour = _IGNORED if box.ignore else _KEPT
        ImageDraw.Draw(view).rectangle([c * _TILE / side for c in corners], outline=colour)
    return view
