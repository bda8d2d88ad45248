"""A note's bytes as lines that can be edited and written back in the same encoding."""

import codecs
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from notedesk.core.errors import NotedeskError
from notedesk.core.text import split_lines

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class Splice(NamedTuple):
    start: int
    end: int
    lines: Sequence[str]


def _ending(lines: list[str], near: int) -> str:
    return "\r\n" if lines and lines[min(near, len(lines) - 1)].endswith("\r\n") else "\n"


@dataclass(frozen=True)
class Source:
    raw: str  # line endings as they are on disk
    encoding: str = "utf-8"
    mark: bytes = b""

    @classmethod
    def decode(cls, content: bytes, name: str = "The file") -> "Source":
        mark, encoding = next((m for m in _MARKS if content.startswith(m[0])), (b"", "utf-8"))
        for attempt in (encoding,) if mark else (encoding, "cp1252"):
            try:
                raw = content[len(mark) :].decode(attempt)
            except UnicodeDecodeError:
                continue
            if "\0" in raw:
                raise NotedeskError(
                    f"{name} holds NUL bytes: it is binary, or UTF-16 with no byte order mark.",
                    "Save it as UTF-8 text, or move it out of the tree.",
                )
            if "\n" not in raw and "\r" in raw.rstrip():
                raise NotedeskError(
                    f"{name} ends its lines with a lone carriage return.",
                    "Save it with LF or CRLF.",
                )
            return cls(raw, attempt, mark)
        raise NotedeskError(f"{name} is not valid UTF-8 or UTF-16.", "Save it as UTF-8 text.")

    def encode(self) -> bytes:
        try:
            return self.mark + self.raw.encode(self.encoding)
        except UnicodeEncodeError as error:
            raise NotedeskError(
                f"The note's encoding, {self.encoding}, has no {error.object[error.start]!r}.",
                "Save the note as UTF-8 first.",
            ) from None

    @cached_property
    def text(self) -> str:
        return self.raw.replace("\r\n", "\n")

    @cached_property
    def lines(self) -> list[str]:
        """Without their endings."""
        return self.text.removesuffix("\n").split("\n") if self.raw else []

    def splice(self, start: int, end: int, lines: Sequence[str]) -> "Source":
        """Replace lines[start:end]. New lines end as their neighbour does."""
        return self.spliced([Splice(start, end, lines)])

    def spliced(self, splices: Iterable[Splice]) -> "Source":
        """Many at once, each by the lines as they are now. None may overlap another."""
        old = split_lines(self.raw)
        unfinished = bool(old) and not old[-1].endswith("\n")
        if unfinished:
            old[-1] += _ending(old[:-1], len(old))
        new: list[str] = []
        position = 0
        for start, end, lines in sorted(splices, key=lambda splice: splice[:2]):
            new += [*old[position:start], *(line + _ending(old, start) for line in lines)]
            position = end
        raw = "".join([*new, *old[position:]])
        return replace(self, raw=re.sub(r"\r?\n\Z", "", raw) if unfinished else raw)

    def with_line(self, index: int, line: str) -> "Source":
        return self.splice(index, index + 1, [line])

    def appended(self, lines: Sequence[str]) -> "Source":
        """Add a block at the end, after a blank line."""
        gap = [""] if self.lines and self.lines[-1].strip() else []
        return self.splice(len(self.lines), len(self.lines), [*gap, *lines])


def text_of(content: bytes | None) -> str:
    """For showing: the text, or a line that says why there is none."""
    try:
        return Source.decode(content or b"").text
    except NotedeskError as error:
        return f"({error.message})\n"


def line_at(text: str, offset: int) -> int:
    """The 1-based line number of an offset."""
    return text.count("\n", 0, offset) + 1


class LineCounter:
    """`line_at` for many offsets: it counts from the last one, and not from the top."""

    def __init__(self, text: str) -> None:
        self._text, self._offset, self._line = text, 0, 1

    def at(self, offset: int) -> int:
        self._line += self._text.count("\n", self._offset, offset)
        self._line -= self._text.count("\n", offset, self._offset)
        self._offset = offset
        return self._line
