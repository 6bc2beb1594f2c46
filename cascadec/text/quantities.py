"""Numbers as people write them: 48K, 3.6M, 320x240."""

import re
from collections.abc import Sequence

from cascadec_core.errors import CascadecError
from cascadec_core.limits import MAX_SIDE

Amount = int | str
Pair = Sequence[int] | str

_AMOUNT = re.compile(r"(\d{1,15}(?:\.\d{1,9})?) ?(?:([KMG])i?)?B?", re.IGNORECASE)
_PAIR = re.compile(r"(\d{1,9}) ?[x×] ?(\d{1,9})", re.IGNORECASE)


def byte_count(amount: Amount | None, what: str) -> int | None:
    """K is 1024."""
    return _scaled(amount, 1024, f"{what} is a size such as 49152, 48K or 2M")


def plain_count(amount: Amount | None, what: str) -> int | None:
    """K is 1000."""
    return _scaled(amount, 1000, f"{what} is a count such as 500000, 500K or 3.6M")


def pair(value: Pair, what: str) -> tuple[int, int]:
    text = value if isinstance(value, str) else "x".join(map(str, value))
    match = _PAIR.fullmatch(text)
    if not match or not all(1 <= int(side) <= MAX_SIDE for side in match.groups()):
        raise CascadecError(f"{what} is WxH, each from 1 to {MAX_SIDE}, not {text[:40]!r}")
    return int(match[1]), int(match[2])


def kibibytes(count: int) -> str:
    return f"{count / 1024:,.1f} KiB"


def _scaled(amount: Amount | None, kilo: int, rule: str) -> int | None:
    if amount is None:
        return None
    match = _AMOUNT.fullmatch(str(amount))
    count = round(float(match[1]) * kilo ** " KMG".index((match[2] or " ").upper())) if match else 0
    if count < 1:
        raise CascadecError(f"{rule}, not {str(amount)[:40]!r}")
    return count
