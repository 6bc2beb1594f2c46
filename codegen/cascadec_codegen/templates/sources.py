"""The names in our C, and how its source takes on a user's prefix. None of this needs Jinja."""

import re

from cascadec_core.errors import CascadecError
from cascadec_runtime import RUNTIME

# PREFIX.h would hide these headers from any file that is compiled with the export on its path.
_TAKEN = re.compile(
    "assert|board|complex|ctype|errno|features|float|immintrin|inttypes|limits|locale|math|signal|"
    "std(arg|bool|def|int|io|lib)|strings?|time|unistd|wchar|arm_(acle|mve|neon)|arduino|core"
)


def api_source(last_node: bool = False, tracking: bool = True) -> str:
    """The public declarations, but for two structs. It has no directive, so cffi reads it."""
    folders = ["core", *["tracking"] * tracking, *["last_node"] * last_node]
    return "".join((RUNTIME / name / "api.h").read_text(encoding="utf-8") for name in folders)


def api_calls(last_node: bool = False, tracking: bool = True) -> list[str]:
    """The public functions' names, without a prefix."""
    return re.findall(r"\bcc_(\w+)\(", api_source(last_node, tracking))


def check_prefix(prefix: str) -> None:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*", prefix) or len(prefix) > 32:
        raise CascadecError(
            f"the prefix {prefix[:40]!r} must start with a letter, and have at most 32 letters and "
            "digits, with single underscores between them"
        )
    if _TAKEN.fullmatch(prefix.lower()):
        raise CascadecError(f"the prefix {prefix!r} is the name of a common header; choose another")


def with_prefix(source: str, prefix: str) -> str:
    """Source in which cc_name, CC_NAME and cc.h have the prefix in place of cc.

    It is for our own source only. What a template has put in may be a user's text.
    """
    names = {"cc": prefix, "CC": prefix.upper()}
    return re.sub(r"\b(cc(?=_|\.[ch]\b)|CC(?=_))", lambda found: names[found[1]], source)
