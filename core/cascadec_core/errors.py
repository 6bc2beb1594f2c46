"""The exceptions and the warning that users are meant to see."""

from pathlib import Path


class CascadecError(Exception):
    """Bad input or a missing tool. The message names the cause, and needs no traceback."""


class CascadecWarning(UserWarning):
    """A limit was reached, so the result may be incomplete."""


class OptionError(CascadecError):
    """One option is wrong. `file` is None unless it came from a file."""

    def __init__(self, key: str, complaint: str, file: Path | None = None) -> None:
        super().__init__(key, complaint, file)
        self.key, self.complaint, self.file = key, complaint, file

    def __str__(self) -> str:
        return f"{f'{self.file}: ' if self.file else ''}{self.key} {self.complaint}"
