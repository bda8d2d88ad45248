"""Finds the few lines of a very large file that hold a mark, in little memory."""

import ctypes
import json
import os
import stat
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

_FIRST_BLOCK, _BLOCK = 2**14, 2**18  # bytes; a look-up is often over within the first
_LONGEST_LINE = 2**22

# Three times as fast as bytes.find, and the keys go on meanwhile.
_memmem = ctypes.CDLL(None).memmem
_memmem.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_char_p, ctypes.c_size_t
_memmem.restype = ctypes.c_void_p


class RecordLine(NamedTuple):
    at: int
    content: bytes

    @property
    def end(self) -> int:
        return self.at + len(self.content)

    def record(self) -> Any:
        """None where it is not JSON."""
        try:
            return json.loads(self.content.decode(errors="replace"))
        except (ValueError, RecursionError):
            return None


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
    ) -> Iterator[RecordLine]:
        """Those that begin in that stretch, and hold one of the marks and one of any words.

        A torn line, or one of megabytes, is passed over.
        """
        stop = self.size if stop is None else min(stop, self.size)
        for at, block, length in self._blocks(self._line_from(start), stop):
            found = {first: block[first:end] for first, end in _marked(block, length, marks)}
            for first in sorted(_with_a_word(found, words) if words else found):
                if at + first < stop:
                    yield RecordLine(at + first, found[first])

    def every_line(self) -> Iterator[RecordLine]:
        for at, block, length in self._blocks(0, self.size):
            first = 0
            while first < length:
                end = block.index(b"\n", first) + 1
                yield RecordLine(at + first, block[first:end])
                first = end

    def end_of_whole_lines(self) -> int:
        for stop in range(self.size, max(self.size - _LONGEST_LINE, 0), -_FIRST_BLOCK):
            start = max(stop - _FIRST_BLOCK, 0)
            if end := self._read(start, stop - start).rfind(b"\n") + 1:
                return start + end
        return self.size if self.size > _LONGEST_LINE else 0

    def _blocks(self, at: int, stop: int) -> Iterator[tuple[int, bytes, int]]:
        """Each with its position, and the length of its whole lines."""
        size = _FIRST_BLOCK
        while at < stop:
            block = self._read(at, size)
            if length := block.rfind(b"\n") + 1:
                yield at, block, length
                at, size = at + length, min(size * 4, _BLOCK)
            elif len(block) < size:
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


def _marked(block: bytes, length: int, marks: Sequence[bytes]) -> Iterator[tuple[int, int]]:
    """The start and the end of each line, once for each mark that it holds."""
    address = ctypes.c_void_p.from_buffer(ctypes.c_char_p(block)).value or 0
    for mark in marks:
        end = 0
        while hit := _memmem(address + end, length - end, mark, len(mark)):
            end = block.index(b"\n", hit - address) + 1
            yield block.rfind(b"\n", 0, hit - address) + 1, end


def _with_a_word(lines: dict[int, bytes], words: Sequence[bytes]) -> set[int]:
    """One search of them all is much faster than one of each."""
    joined = b"".join(lines.values())
    keys = dict(zip(accumulate(map(len, lines.values()), initial=0), lines, strict=False))
    return {keys[first] for first, _ in _marked(joined, len(joined), words)}
