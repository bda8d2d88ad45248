"""Searches lines for several marks at once, at about the speed at which they can be read."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, lru_cache, partial

from pyperscan import BlockDatabase, Pattern, Scan

Marks = tuple[bytes, ...]
_Search = Callable[[memoryview], list[int]]


@lru_cache(64)
def search_for(marks: Marks, words: Marks) -> _Search:
    """It gives the end of each line that holds one of the marks and one of any words.

    With more than eight marks and words in all, it takes twice as long.
    """
    if _lacks_vectors():
        return lambda lines: list(_line_by_line(marks, words, lines))
    alone = [mark for mark in marks if not words or mark in words]
    patterns = list(map(re.escape, alone))
    if paired := [mark for mark in marks if mark not in alone]:
        mark, word = (b"(?:%s)" % b"|".join(map(re.escape, each)) for each in (paired, words))
        patterns += mark + b".*" + word, word + b".*" + mark
    return partial(_all_at_once, BlockDatabase(Pattern(b"(?:%s).*\n" % b"|".join(patterns))))


def _all_at_once(patterns: BlockDatabase, lines: memoryview) -> list[int]:
    ends: list[int] = []
    patterns.build(ends, _note_end).scan(lines)  # a scanner may not pass between threads
    return sorted(ends)


def _note_end(ends: list[int], _tag: object, _start: int, end: int) -> Scan:
    ends.append(end)
    return Scan.Continue


@cache
def _lacks_vectors() -> bool:
    """As QEMU's default processor does, on which pyperscan would kill the program."""
    with suppress(OSError), open("/proc/cpuinfo", "rb") as facts:
        flags = next((line.split() for line in facts if line.startswith(b"flags")), None)
        return bool(flags and not {b"sse4_2", b"popcnt"}.issubset(flags))
    return False


def _line_by_line(marks: Marks, words: Marks, lines: memoryview) -> Iterator[int]:
    for line in re.finditer(rb".*\n", lines):
        holds = line[0].__contains__
        if any(map(holds, marks)) and (not words or any(map(holds, words))):
            yield line.end()
