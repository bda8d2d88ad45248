"""A merge is a run of hunks. Joined, each side's parts give that side back exactly."""

from enum import Enum
from typing import NamedTuple


class Grade(Enum):
    SAME = "same"  # nobody changed it
    CLEAN = "clean"  # merged as git would
    CONFLICT = "conflict"


class Hunk(NamedTuple):
    grade: Grade
    base: str
    local: str
    shared: str
    result: str = ""  # nothing, for a conflict

    @property
    def is_open(self) -> bool:
        return self.grade is Grade.CONFLICT


def same(text: str) -> Hunk:
    return Hunk(Grade.SAME, text, text, text, text)


def plain(base: str, local: str, shared: str) -> Hunk:
    """The hunk that needs no understanding of the text."""
    if local in (base, shared):
        return (
            same(base)
            if base == shared == local
            else Hunk(Grade.CLEAN, base, local, shared, shared)
        )
    if shared == base:
        return Hunk(Grade.CLEAN, base, local, shared, local)
    return Hunk(Grade.CONFLICT, base, local, shared)


class Merge(NamedTuple):
    hunks: tuple[Hunk, ...]
    has_base: bool = True

    @property
    def open_count(self) -> int:
        return sum(hunk.is_open for hunk in self.hunks)

    @property
    def text(self) -> str | None:
        return None if self.open_count else "".join(hunk.result for hunk in self.hunks)
