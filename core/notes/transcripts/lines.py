"""Finds the few lines of a very large file that hold a mark, in little memory."""

import json
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

import msgspec

from notedesk.core.notes.transcripts.marks import Marks, line_ends

_FIRST_BLOCK, _BLOCK = 2**14, 2**20  # bytes; a look-up is often over within the first
_LONGEST_LINE = 2**22

T = TypeVar("T")


class RecordLine(NamedTuple):
    at: int
    content: bytes
    following: bytes = b""  # the next line, if that was at hand

    @property
    def end(self) -> int:
        return self.at + len(self.content)

    def record(self) -> Any:
        """None where it is not JSON."""
        return self.record_of(object)

    def record_of(self, shape: type[T]) -> T | None:
        """None too where it has another shape."""
        try:
            return msgspec.json.decode(self.content, type=shape)
        except msgspec.ValidationError:
            return None
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            # Slower, but it takes the half of an emoji at which a reply was cut.
            with suppress(msgspec.ValidationError, ValueError, RecursionError):
                return msgspec.convert(json.loads(self.content.decode(errors="replace")), shape)
        return None


class _Block(NamedTuple):
    at: int
    content: bytearray  # the next block is read into it, which saves a tenth of the time
    length: int  # of its whole lines


class Transcript:
    """Lines of JSON that another program appends to, as far as it had come when this was opened."""

    def __init__(self, file: str) -> None:
        self.file = file
        self._descriptor = os.open(file, os.O_RDONLY | os.O_NONBLOCK)
        status = os.fstat(self._descriptor)
        self.size = status.st_size if stat.S_ISREG(status.st_mode) else 0

    def __enter__(self) -> "Transcript":
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._descriptor)

    def lines(
        self, marks: Marks, start: int = 0, stop: int | None = None, words: Marks = ()
    ) -> Iterator[RecordLine]:
        """Those that begin in that stretch, and hold one of the marks and one of any words.

        A torn line, or one of megabytes, is passed over.
        """
        stop = self.size if stop is None else min(stop, self.size)
        # With words few lines are found, so the reader will want all of the stretch.
        size = min(max(stop - start, 0) + _FIRST_BLOCK, _BLOCK) if words else _FIRST_BLOCK
        for at, content, length in self._blocks(self._line_from(start), stop, size):
            view = memoryview(content)
            wanted = content.find(b"\n", stop - at - 1, length) + 1 or length
            for end in line_ends(content, wanted, marks, words):
                first = content.rfind(b"\n", 0, end - 1) + 1
                following = view[end : content.find(b"\n", end, length) + 1]
                yield RecordLine(at + first, bytes(view[first:end]), bytes(following))

    def every_line(self) -> Iterator[RecordLine]:
        for at, content, length in self._blocks(0, self.size, _FIRST_BLOCK):
            first = 0
            while first < length:
                end = content.index(b"\n", first) + 1
                yield RecordLine(at + first, bytes(content[first:end]))
                first = end

    def end_of_whole_lines(self) -> int:
        for stop in range(self.size, max(self.size - _LONGEST_LINE, 0), -_FIRST_BLOCK):
            start = max(stop - _FIRST_BLOCK, 0)
            if end := self._read(start, stop - start).rfind(b"\n") + 1:
                return start + end
        return self.size if self.size > _LONGEST_LINE else 0

    def _blocks(self, at: int, stop: int, size: int) -> Iterator[_Block]:
        content = bytearray()
        while at < stop:
            content = content if len(content) == size else bytearray(size)
            filled = os.preadv(self._descriptor, [content], at)
            block = _Block(at, content, content.rfind(b"\n", 0, filled) + 1)
            if block.length:
                yield block
                at, size = at + block.length, min(size * 4, _BLOCK)
            elif filled < size:
                return
            elif size < _LONGEST_LINE:
                size = min(size * 4, _LONGEST_LINE)
            else:
                at, size = self._line_from(at + size), _BLOCK

    def _line_from(self, at: int) -> int:
        """Where the first line begins that does so here or later."""
        size = 1
        while at and (block := self._read(at - 1, size)):
            if (found := block.find(b"\n")) >= 0:
                return at + found
            at, size = at + len(block), _BLOCK
        return at

    def _read(self, at: int, size: int) -> bytes:
        return os.pread(self._descriptor, size, at) if at < self.size else b""
