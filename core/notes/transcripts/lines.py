"""Finds the few lines of a very large file that hold a mark, in little memory."""

import ctypes
import json
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import Any, NamedTuple

import msgspec

_FIRST_BLOCK, _BLOCK = 2**14, 2**19  # bytes; a look-up is often over within the first
_LONGEST_LINE = 2**22
_NEWLINE = ord("\n")
_HEAD = 600  # of a line, in which it says what it is

_Lines = dict[int, memoryview]  # by where each starts in its block

# Three times as fast as bytes.find.
_memmem = ctypes.PyDLL(None).memmem
_memmem.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_char_p, ctypes.c_size_t
_memmem.restype = ctypes.c_void_p


class RecordLine(NamedTuple):
    at: int
    content: bytes
    answer: bytes = b""  # the next line, if that was at hand and is one

    @property
    def end(self) -> int:
        return self.at + len(self.content)

    def record(self) -> Any:
        """None where it is not JSON."""
        with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
            return msgspec.json.decode(self.content)
        try:  # slower, but it takes the half of an emoji at which a reply was cut
            return json.loads(self.content.decode(errors="replace"))
        except (ValueError, RecursionError):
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
        self,
        marks: Sequence[bytes],
        start: int = 0,
        stop: int | None = None,
        words: Sequence[bytes] = (),
        answer_mark: bytes = b"",
    ) -> Iterator[RecordLine]:
        """Those that begin in that stretch, and hold one of the marks and one of any words.

        A torn line, or one of megabytes, is passed over. Answers are most of a transcript, so
        one that follows a marked line is not searched, and comes with that line.
        """
        stop = self.size if stop is None else min(stop, self.size)
        for block in self._blocks(self._line_from(start), stop):
            found, answers = _with_a_mark(block, marks, answer_mark)
            for first in sorted(_with_a_word(found, words) if words else found):
                if block.at + first < stop:
                    yield RecordLine(
                        block.at + first, bytes(found[first]), bytes(answers.get(first, b""))
                    )

    def every_line(self) -> Iterator[RecordLine]:
        for at, content, length in self._blocks(0, self.size):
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

    def _blocks(self, at: int, stop: int) -> Iterator[_Block]:
        content, size = bytearray(), _FIRST_BLOCK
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
                size *= 4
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


def _with_a_mark(
    block: _Block, marks: Sequence[bytes], answer_mark: bytes
) -> tuple[_Lines, _Lines]:
    """And their answers. The first mark is the common one: the others are sought in what it leaves."""
    _, content, length = block
    view, address, find = memoryview(content), _address_of(content), content.find
    found, answers, left, end = _Lines(), _Lines(), [], 0
    mark, size = marks[0], len(marks[0])
    while hit := _memmem(address + end, length - end, mark, size):
        first = content.rfind(_NEWLINE, 0, hit - address) + 1
        left.append(view[end:first])
        end = find(_NEWLINE, hit - address) + 1
        found[first] = view[first:end]
        after = find(_NEWLINE, end, length) + 1 if answer_mark else 0
        if 0 <= find(answer_mark, end, end + _HEAD) < after:
            answers[first], end = view[end:after], after
    rest = bytearray().join([*left, view[end:length]] if marks[1:] else ())
    for other in (other for other in marks[1:] if any(_hits(rest, [other]))):
        found = _with_a_mark(block, [other], b"")[0] | found
    return found, answers


def _with_a_word(lines: _Lines, words: Sequence[bytes]) -> set[int]:
    """One search of them all is much faster than one of each."""
    starts = dict(zip(accumulate(map(len, lines.values())), lines, strict=True))
    return {starts[end] for end in _hits(bytearray().join(lines.values()), words)}


def _hits(lines: bytearray, marks: Sequence[bytes]) -> Iterator[int]:
    """The end of each line, once for each mark that it holds."""
    address = _address_of(lines) if lines else 0
    for mark in marks if lines else ():
        end = 0
        while hit := _memmem(address + end, len(lines) - end, mark, len(mark)):
            yield (end := lines.index(b"\n", hit - address) + 1)


def _address_of(content: bytearray) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(content))
