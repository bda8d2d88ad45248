"""Searches lines for several marks at once, at about the speed at which they can be read."""

import re
from contextlib import suppress
from functools import cache, lru_cache

from pyperscan import BlockDatabase, Pattern, Scan

Marks = tuple[bytes, ...]

_FEW = 2  # marks and words; these are found sooner than a pattern is compiled


def line_ends(content: bytearray, length: int, marks: Marks, words: Marks) -> list[int]:
    """Of each line up to there that holds one of the marks, and one of any words."""
    if len(marks + words) <= _FEW or _lacks_vectors():
        found = _one_by_one(content, length, marks)
        return sorted(found & _one_by_one(content, length, words) if words else found)
    ends: list[int] = []
    # A scanner may not pass between threads.
    _compiled(marks, words).build(ends, _note_end).scan(memoryview(content)[:length])
    return sorted(ends)


def _one_by_one(content: bytearray, length: int, marks: Marks) -> set[int]:
    ends = set()
    for mark in marks:
        end = 0
        while (at := content.find(mark, end, length)) >= 0:
            ends.add(end := content.index(b"\n", at) + 1)
    return ends


@lru_cache(64)
def _compiled(marks: Marks, words: Marks) -> BlockDatabase:
    """With more than eight marks and words in all, a search takes twice as long."""
    alone = [mark for mark in marks if not words or mark in words]
    patterns = list(map(re.escape, alone))
    if paired := [mark for mark in marks if mark not in alone]:
        mark, word = (b"(?:%s)" % b"|".join(map(re.escape, each)) for each in (paired, words))
        patterns += mark + b".*" + word, word + b".*" + mark
    return BlockDatabase(Pattern(b"(?:%s).*\n" % b"|".join(patterns)))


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
