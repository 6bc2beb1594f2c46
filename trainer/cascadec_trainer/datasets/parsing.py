"""What the readers of all forms share: their result, their errors, and text and numbers."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from cascadec_core.errors import CascadecError
from cascadec_core.files import read_within
from cascadec_core.limits import MAX_ANNOTATION_BYTES, MAX_COORDINATE
from cascadec_trainer.datasets.records import Box, Landmark, Problem

Row = TypeVar("Row")

HEAD_CHARS = 1 << 16
_WHOLE = 1.5 * 2**52  # a float this large has no fraction, so adding it rounds, faster than round()
_FLAGS = {"": False, "0": False, "0.0": False, "false": False, "no": False, "n": False}
_FLAGS |= {"1": True, "1.0": True, "true": True, "yes": True, "y": True}


@dataclass(slots=True)
class Mention:
    """One thing that an annotation file says: that an image is labelled, perhaps with a box."""

    image: str  # as written
    line: int | None = None
    box: Box | None = None
    size: tuple[float, float] | None = None  # the width and height that the file gives the image
    tags: Mapping[str, str] = field(default_factory=dict)
    split: str = ""  # as written
    shares: bool = False  # the box is in shares of the image's sides, not in pixels
    group: int | str | None = None  # the same for all parts of one object
    unread: str = ""  # the kind of a shape that gives no box, such as a point


Findings = Iterator[Mention | Problem]


class Malformed(CascadecError):
    """A fault in an annotation file, whose name the caller adds."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line

    def within(self, file: Path) -> CascadecError:
        return CascadecError(str(Problem(file, self.line, str(self))))


def parse_rows(
    file: Path,
    rows: Iterable[tuple[int, Row]],
    parse: Callable[[int, Row], Iterable[Mention | Problem]],
) -> Findings:
    """Each numbered row's mentions, or its fault, so that one bad row does not hide the next."""
    for line, row in rows:
        try:
            yield from parse(line, row)
        except Malformed as error:
            yield Problem(file, line, str(error), fatal=True)


def read_bytes(file: Path, limit: int = MAX_ANNOTATION_BYTES) -> bytes:
    try:
        data = read_within(file, limit)
    except OSError as error:
        raise Malformed(str(error.strerror)) from error
    if data is None:
        raise Malformed(f"the file is larger than the limit of {limit >> 20} MiB")
    return data


def read_text(file: Path, limit: int = MAX_ANNOTATION_BYTES) -> str:
    try:
        return read_bytes(file, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Malformed("the text is not UTF-8; save it as UTF-8", line) from error


def read_head(file: Path) -> str:
    """Enough of a file to tell its form. Bad bytes are for its reader to report."""
    try:
        with file.open(encoding="utf-8-sig", errors="replace") as stream:
            return stream.read(HEAD_CHARS).replace("\0", "")
    except OSError as error:
        raise CascadecError(f"{file}: {error.strerror}") from error


def read_lines(file: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines that are neither blank nor comments, stripped."""
    for line, text in enumerate(read_text(file).splitlines(), 1):
        if (text := text.strip()) and not text.startswith("#"):
            yield line, text


def number(text: str, what: str) -> float:
    """A number with a decimal point or a decimal comma."""
    try:
        value = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        raise Malformed(f"{what} is {quoted(text)}, which is not a number") from None
    if not abs(value) <= MAX_COORDINATE:
        raise Malformed(f"{what} is {quoted(text)}, which is not within ±{MAX_COORDINATE}")
    return value


def flag(text: str, what: str) -> bool:
    if (value := _FLAGS.get(text.lower())) is None:
        raise Malformed(f"{what} is {quoted(text)}; write 0 or 1")
    return value


def sized_box(
    numbers: Iterable[float],
    label: str = "",
    ignore: bool = False,
    landmarks: tuple[Landmark, ...] = (),
) -> Box:
    """A box from x, y, w and h."""
    x, y, w, h = map(snap, numbers)
    return Box(x, y, w, h, label.strip(), ignore, landmarks=landmarks)


def snapped(landmarks: Iterable[Landmark]) -> tuple[Landmark, ...]:
    return tuple(sorted((name, snap(x), snap(y)) for name, x, y in landmarks))


def snap(pixels: float) -> float:
    """To a hundredth of a pixel, so that each form's own arithmetic leaves no trace."""
    if not abs(pixels) <= MAX_COORDINATE:
        raise Malformed(f"a box has the number {pixels:g}, which is not within ±{MAX_COORDINATE}")
    return (pixels * 100 + _WHOLE - _WHOLE) / 100


def quoted(text: str) -> str:
    """Text from a file, made short and printable for a message."""
    return repr(text if len(text) <= 120 else f"{text[:60]}...{text[-57:]}")


def in_all(count: int, things: str) -> str:
    """The end of a message that names only the first of several."""
    return f" ({count} {things} in all)" if count > 1 else ""
