"""From what annotation files say to items: the rules that are the same for every form."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from operator import attrgetter
from pathlib import Path

from cascadec_trainer.datasets.locating import Locator
from cascadec_trainer.datasets.parsing import Findings, Malformed, Mention, in_all, quoted, snap
from cascadec_trainer.datasets.records import Box, Item, Problem
from cascadec_trainer.errors import CascadecError
from cascadec_trainer.images import Header, read_header

Reader = Callable[[Path, Locator], Findings]

_BOX_ORDER = attrgetter("y", "x", "h", "w", "label", "ignore")


def assemble(
    files: Sequence[Path], read: Reader, locator: Locator
) -> tuple[list[Item], list[Problem]]:
    items: dict[Path, Item] = {}
    problems: list[Problem] = []
    missing: dict[str, tuple[Path, int | None]] = {}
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
        for path, group in by_image.items():
            item = _item(path, file, group, problems)
            if item and (first := items.setdefault(path, item)).boxes != item.boxes:
                message = f"{path.name} has other boxes in {first.source}; name one of the files"
                problems.append(Problem(file, group[0].line, message, fatal=True))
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
    boxes = [(m.box, m.line) for m in mentions if m.box and m.box.w > 0]
    if boxes and all(max(b.x, b.y) < 1 and max(b.w, b.h) <= 1 for b, _ in boxes):
        raise Malformed("the boxes seem to be shares of the image; write pixels", boxes[0][1])
    return mentions


def _item(path: Path, file: Path, mentions: list[Mention], problems: list[Problem]) -> Item | None:
    first = mentions[0]
    placed: list[tuple[Box, int | None]] = []
    for mention in mentions:
        if (box := mention.box) and box.w > 0 and box.h > 0:
            placed.append((box, mention.line))
        elif box:
            message = f"a box on {path.name} has no size ({box.w:g} by {box.h:g}); left out"
            problems.append(Problem(file, mention.line, message))
    if first.size and all(first.size):  # some tools write 0 for a size that they do not know
        try:
            upright = _frame_change(read_header(path), first.size, path.name)
            placed = [(upright(box), line) for box, line in placed]
        except CascadecError as error:
            problems.append(Problem(file, first.line, str(error), fatal=True))
            return None
    placed.sort(key=lambda pair: _BOX_ORDER(pair[0]))
    boxes, lines = zip(*placed, strict=True) if placed else ((), ())
    return Item(path, boxes, first.tags, source=file, lines=lines)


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
    x, y, w, h = box.y, box.x, box.h, box.w
    if header.orientation in (6, 7):
        x = snap(header.width - x - w)
    if header.orientation in (7, 8):
        y = snap(header.height - y - h)
    return replace(box, x=x, y=y, w=w, h=h)
