"""Where the handwritten C lies, and how it takes on a user's prefix."""

import re
from pathlib import Path

import cascadec_runtime
from cascadec_core.errors import CascadecError

RUNTIME = Path(cascadec_runtime.__file__).parent
API_CALL = re.compile(r"\bcc_(\w+)\(")  # finds the names of the calls in `api_text`

# PREFIX.h would hide these headers from any file that is compiled with the export on its path.
_TAKEN = re.compile(
    "assert|board|complex|ctype|errno|features|float|immintrin|inttypes|limits|locale|math|signal|"
    "std(arg|bool|def|int|io|lib)|strings?|time|unistd|wchar|arm_(acle|mve|neon)|arduino|core"
)


def api_text() -> str:
    return (RUNTIME / "core" / "api.h").read_text(encoding="utf-8")


def check_prefix(prefix: str) -> None:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*", prefix) or len(prefix) > 32:
        raise CascadecError(
            f"the prefix {prefix[:40]!r} must start with a letter, and have at most 32 letters and "
            "digits, with single underscores between them"
        )
    if _TAKEN.fullmatch(prefix.lower()):
        raise CascadecError(f"the prefix {prefix!r} is the name of a common header; choose another")


def with_prefix(text: str, prefix: str) -> str:
    """C in which cc_name, CC_NAME and cc.h have the prefix in place of cc."""
    return re.sub(
        r"\b(cc(?=_|\.[ch]\b)|CC(?=_))", lambda m: prefix if m[1] == "cc" else prefix.upper(), text
    )


def with_includes(text: str, folder: Path = RUNTIME) -> str:
    """C with the runtime's files in place of the lines that include them."""

    def contents(include: re.Match[str]) -> str:
        path = folder / include[1]
        if not path.is_file():
            return include[0]
        included = with_includes(path.read_text(encoding="utf-8"), path.parent)
        return f"\n{included}"

    joined = re.sub(r'^#include "([\w/.]+)"\n', contents, text, flags=re.MULTILINE)
    return re.sub(r"\n{3,}", "\n\n", joined)
