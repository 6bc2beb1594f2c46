"""Plain text for a terminal."""

from collections.abc import Iterable, Sequence


def printable(text: str) -> str:
    """A label or a file's name must not be able to steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in text)


def columns(rows: Iterable[Sequence[object]], left: int = 0) -> list[str]:
    """The rows as aligned lines. The first `left` columns are text, and the rest numbers."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            cell.ljust(width) if index < left else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    ]


def counted(count: int, one: str, several: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else several or one + 's'}"
