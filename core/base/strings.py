"""Small text helpers, and the sanitiser that all outside text passes before it is shown."""

import re
from collections.abc import Iterator

from notedesk.core.base.regexes import lazy

# Controls, direction overrides, invisible characters and the surrogates of undecodable names.
_UNPRINTABLE = lazy(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)


def printable(text: str) -> str:
    """Spell out whatever could act on a terminal or hide from a reader."""
    return text if text.isprintable() else _UNPRINTABLE.sub(_spell, text)


def _spell(match: re.Match[str]) -> str:
    code = ord(match[0])
    if 0xDC80 <= code <= 0xDCFF:  # a byte that is not UTF-8
        return f"\\x{code & 0xFF:02x}"
    return f"^{chr(code + 64)}" if code < 32 else f"<U+{code:04X}>"


def one_name(name: str) -> str:
    """A file's name may hold a line feed or a tab, and must not pass for more rows or columns."""
    return name.replace("\n", "^J").replace("\t", "^I")


def one_line(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rsplit(" ", 1)[0] + "…"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(names: list[str], limit: int = 5) -> str:
    rest = len(names) - limit
    return ", ".join(map(one_name, names[:limit])) + (f" and {rest} more" if rest > 0 else "")


def split_lines(text: str) -> list[str]:
    """Lines with their endings. Unlike str.splitlines, only a line feed ends a line."""
    *whole, last = text.split("\n")
    return [line + "\n" for line in whole] + ([last] if last else [])


def each_line(text: str) -> Iterator[str]:
    """As `split_lines`, but one at a time: the list for a large index takes megabytes."""
    start = 0
    while start < len(text):
        end = text.find("\n", start) + 1 or len(text)
        yield text[start:end]
        start = end
