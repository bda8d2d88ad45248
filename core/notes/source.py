"""A note's bytes as lines that can be edited and written back in the same encoding."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from notedesk.core.base.decoding import STRAY_BYTE, SavedForm, decode
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import split_lines

NOT_UTF8 = "unknown"  # the encoding of a text with stray bytes, such as Latin-1's accents

_UTF8 = SavedForm()
_CONTROL = lazy("[\x01-\x08\x0e-\x1a\x1c-\x1f]")


class Splice(NamedTuple):
    start: int
    end: int
    lines: Sequence[str]


def _ending(lines: list[str], near: int) -> str:
    return "\r\n" if lines and lines[min(near, len(lines) - 1)].endswith("\r\n") else "\n"


@dataclass(frozen=True)
class EditableText:
    raw: str  # line endings as they are on disk
    form: SavedForm = _UTF8

    @classmethod
    def decode(cls, content: bytes, name: str = "The file") -> "EditableText":
        """Raises for what has no lines to edit."""
        source = cls._of(content, name)
        if "\0" in source.raw:
            raise NotedeskError(
                f"{name} holds NUL bytes: it is damaged, binary, or UTF-16 with no byte order mark.",
                "Save it as UTF-8 text, or move it out of the tree.",
            )
        if source._has_only_returns:
            raise NotedeskError(
                f"{name} ends its lines with a lone carriage return.", "Save it with LF or CRLF."
            )
        return source

    @classmethod
    def as_utf8(cls, content: bytes, name: str = "The file") -> "EditableText":
        """For a person to confirm: each stray byte is taken for a letter of Windows-1252."""
        if tail := utf8_tail(content):  # those bytes are right as they are
            return cls(cls.as_utf8(content.removesuffix(tail), name).raw + tail.decode())
        source = cls._of(content, name)
        if "\0" in source.raw and _CONTROL.search(source.raw):
            raise NotedeskError(f"{name} is no text that can be converted.", "Move it away.")
        raw = source.raw.replace("\r", "\n") if source._has_only_returns else source.raw
        letters = STRAY_BYTE.sub(lambda x: _UTF8.encode(x[0]).decode("cp1252", "replace"), raw)
        return cls(letters.replace("\0", ""))

    @classmethod
    def _of(cls, content: bytes, name: str) -> "EditableText":
        try:
            return cls(*decode(content))
        except UnicodeDecodeError:
            raise NotedeskError(
                f"{name} starts as UTF-16, and goes on as something else.", "Save it as UTF-8."
            ) from None

    def encode(self) -> bytes:
        try:
            return self.form.encode(self.raw)
        except UnicodeEncodeError:
            raise NotedeskError(
                "Bytes that are not UTF-8 cannot go into a UTF-16 note.",
                "`notedesk check` names the notes to convert.",
            ) from None

    @property
    def encoding(self) -> str:
        has_strays = not self.raw.isascii() and STRAY_BYTE.search(self.raw)
        return NOT_UTF8 if has_strays else self.form.encoding

    @property
    def _has_only_returns(self) -> bool:
        return "\n" not in self.raw and "\r" in self.raw.rstrip()

    @cached_property
    def text(self) -> str:
        return self.raw.replace("\r\n", "\n")

    @cached_property
    def lines(self) -> list[str]:
        """Without their endings."""
        return self.text.removesuffix("\n").split("\n") if self.raw else []

    def splice(self, start: int, end: int, lines: Sequence[str]) -> "EditableText":
        """Replace lines[start:end]. New lines end as their neighbour does."""
        return self.spliced([Splice(start, end, lines)])

    def spliced(self, splices: Iterable[Splice]) -> "EditableText":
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

    def rearranged(self, lines: Iterable[int | str]) -> "EditableText":
        """Of these lines. A number stands for the old one there, with its own ending."""
        old = split_lines(self.raw)
        ending = _ending(old, 0)
        new = (old[line] if isinstance(line, int) else line for line in lines)
        return replace(self, raw="".join(x if x.endswith("\n") else x + ending for x in new))

    def with_line(self, index: int, line: str) -> "EditableText":
        return self.splice(index, index + 1, [line])

    def appended(self, lines: Sequence[str]) -> "EditableText":
        """Add a block at the end, after a blank line."""
        gap = [""] if self.lines and self.lines[-1].strip() else []
        return self.splice(len(self.lines), len(self.lines), [*gap, *lines])


def utf8_tail(content: bytes, start: int = 0) -> bytes:
    """What was added in UTF-8 at the end of a UTF-16 file. Its own line ends all hold a NUL."""
    if not content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return b""
    start = start or max(content.rfind(b"\0") + 1, len(BOM_UTF16_LE))
    tail = content[start + start % 2 :]
    text = tail.decode(errors="surrogateescape")
    has_words = len(tail) % 2 or " " in text or text.endswith("\n")
    is_text = not ("\0" in text or STRAY_BYTE.search(text) or _CONTROL.search(text))
    return tail if has_words and is_text else b""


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
