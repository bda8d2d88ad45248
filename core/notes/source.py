"""A note's bytes as lines that can be edited and written back in the same encoding."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from notedesk.core.errors import NotedeskError
from notedesk.core.regexes import lazy, lines_with
from notedesk.core.text import split_lines

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_FENCE = lazy(r"^[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?(`{3,}|~{3,})(.*)$", re.M)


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
        old = split_lines(self.raw)
        ended = [line for line in old[: start + 1] if line.endswith("\n")]
        newline = "\r\n" if ended and ended[-1].endswith("\r\n") else "\n"
        unfinished = bool(old) and not old[-1].endswith("\n")
        if unfinished:
            old[-1] += newline
        raw = "".join([*old[:start], *(line + newline for line in lines), *old[end:]])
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


def without_fences(text: str) -> str:
    """The text with fenced code blanked, and every other line where it was."""
    if "```" not in text and "~~~" not in text:
        return text
    pieces, position, opener = [], 0, ""
    for start, _ in sorted({*lines_with(text, "```"), *lines_with(text, "~~~")}):
        if not (match := _FENCE.match(text, start)):
            continue
        fence, rest = match.groups()
        if not opener and not (fence[0] == "`" and "`" in rest):
            pieces.append(text[position : match.start()])
            position, opener = match.start(), fence
        elif opener and fence.startswith(opener) and not rest.strip():
            pieces.append("\n" * text.count("\n", position, match.end()))
            position, opener = match.end(), ""
    pieces.append("\n" * text.count("\n", position) if opener else text[position:])
    return "".join(pieces)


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
