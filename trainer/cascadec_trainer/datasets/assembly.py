"""From what annotation files say to items: the rules that are the same for every form."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from operator import attrgetter, mul
from pathlib import Path

from cascadec_core.errors import CascadecError
from cascadec_core.images import Header, read_header
from cascadec_trainer.datasets.locating import Locator
from cascadec_trainer.datasets.parsing import (
    Findings,
    Malformed,
    Mention,
    in_all,
    quoted,
    snap,
    snapped,
)
from cascadec_trainer.datasets.records import Box, Item, Problem
from cascadec_trainer.datasets.splits import Splits

Reader = Callable[[Path, Locator], Findings]

_BOX_ORDER = attrgetter("y", "x", "h", "w", "label", "ignore")


def assemble(
    files: Sequence[Path], read: Reader, locator: Locator, splits: Splits
) -> tuple[list[Item], list[Problem]]:
    items: dict[Path, Item] = {}
    problems: list[Problem] = []
    missing: dict[str, tuple[Path, int | None]] = {}
    unread: list[tuple[Path, Mention]] = []
    for file in files:
        try:
            mentions = _collect(read(file, locator), problems)
            paths = locator.locate(file, dict.fromkeys(mention.image for mention in mentions))
        except Malformed as error:
            problems.append(Problem(file, error.line, str(error), fatal=True))
            continue
        by_image = defaultdict(list)
        for mention in mentions:
            if mention.image in paths:
                by_image[paths[mention.image]].append(mention)
            else:
                missing.setdefault(mention.image, (file, mention.line))
        unread += ((file, mention) for mention in mentions if mention.unread)
        # A file for one image is named after the image, whatever its split.
        alone = len(by_image) == 1 and locator.partner(file) is not None
        splits.imply(by_image, file.parent if alone else file)
        for path, group in by_image.items():
            for name in {mention.split for mention in group if mention.split}:
                splits.state([path], name)
            item = _item(path, file, group, problems)
            if item and (first := items.setdefault(path, item)).boxes != item.boxes:
                message = f"{path.name} has other boxes in {first.source}; name one of the files"
                problems.append(Problem(file, group[0].line, message, fatal=True))
    if unread:
        file, mention = unread[0]
        message = f"a {quoted(mention.unread)} shape gives no box, so it is left out"
        message += f"{in_all(len(unread), 'such shapes')}, as is an image that has no other"
        problems.append(Problem(file, mention.line, message))
    if missing:
        name, (file, line) = next(iter(missing.items()))
        message = f"the image {quoted(name)} is missing{in_all(len(missing), 'missing images')}"
        problems.append(Problem(file, line, message, fatal=True))
    return list(items.values()), problems


def _collect(findings: Iterable[Mention | Problem], problems: list[Problem]) -> list[Mention]:
    mentions = []
    for finding in findings:
        if isinstance(finding, Problem):
            problems.append(finding)
        else:
            mentions.append(finding)
    boxes = [(m.box, m.line) for m in mentions if m.box and m.box.w > 0 and not m.shares]
    if boxes and all(max(b.x, b.y) < 1 and max(b.w, b.h) <= 1 for b, _ in boxes):
        raise Malformed("the boxes seem to be shares of the image; write pixels", boxes[0][1])
    return mentions


def _item(path: Path, file: Path, mentions: list[Mention], problems: list[Problem]) -> Item | None:
    first = mentions[0]
    drawn = [(mention.box, mention) for mention in mentions if mention.box]
    if not drawn and any(mention.unread for mention in mentions):
        return None
    # Some tools write 0 for a size that they do not know.
    size = next((m.size for m in mentions if m.size and all(m.size)), None)
    shares = any(mention.shares for mention in mentions)
    if size or shares:
        try:
            header = read_header(path)
            if not size or (shares and _same_shape(header, size)):
                size = header.width, header.height
            upright = _frame_change(header, size, path.name)
            drawn = [(upright(_in_pixels(box, size) if m.shares else box), m) for box, m in drawn]
        except CascadecError as error:
            problems.append(Problem(file, first.line, str(error), fatal=True))
            return None
    placed: list[tuple[Box, int | None]] = []
    for box, mention in drawn:
        if box.w > 0 and box.h > 0:
            placed.append((box, mention.line))
        else:
            message = f"a box on {path.name} has no size ({box.w:g} by {box.h:g}); left out"
            problems.append(Problem(file, mention.line, message))
    placed.sort(key=lambda pair: _BOX_ORDER(pair[0]))
    boxes, lines = zip(*placed, strict=True) if placed else ((), ())
    return Item(path, boxes, first.tags, source=file, lines=lines)


def _same_shape(header: Header, size: tuple[float, float]) -> bool:
    """Whether the image is a scaled copy, on which shares still mean the same."""
    return math.isclose(header.width * size[1], header.height * size[0], rel_tol=0.02)


def _in_pixels(box: Box, size: tuple[float, float]) -> Box:
    x, y, w, h = map(snap, map(mul, (box.x, box.y, box.w, box.h), size * 2))
    landmarks = snapped((name, u * size[0], v * size[1]) for name, u, v in box.landmarks)
    return replace(box, x=x, y=y, w=w, h=h, landmarks=landmarks)


def _frame_change(header: Header, size: tuple[float, float], name: str) -> Callable[[Box], Box]:
    """What takes boxes drawn on an image of `size` onto the upright image."""
    if size == (header.width, header.height):
        return lambda box: box
    if header.orientation > 4 and size == (header.height, header.width):
        return lambda box: _turned(box, header)
    raise CascadecError(
        f"{name} is {header.width}x{header.height}, but its boxes were drawn on "
        f"{size[0]:g}x{size[1]:g}; it was resized or rotated after it was labelled"
    )


def _turned(box: Box, header: Header) -> Box:
    """A box from a tool that ignored EXIF. Orientations 5 to 8 transpose, and then may mirror."""

    def corner(x: float, y: float, w: float = 0, h: float = 0) -> tuple[float, float]:
        return (
            snap(header.width - y - h) if header.orientation in (6, 7) else y,
            snap(header.height - x - w) if header.orientation in (7, 8) else x,
        )

    x, y = corner(box.x, box.y, box.w, box.h)
    landmarks = tuple((name, *corner(u, v)) for name, u, v in box.landmarks)
    return replace(box, x=x, y=y, w=box.h, h=box.w, landmarks=landmarks)
