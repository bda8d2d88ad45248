"""Conflict markers: one way to write a conflict down, for editors and for git."""

import re
from enum import StrEnum
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import split_lines
from notedesk.core.text.merge.model import Grade, Hunk, Merge

_MARKER = lazy(r"(?m)^(?:<{7,}|>{7,}|\|{7,})(?: .*)?$")


class ConflictStyle(StrEnum):
    """The values of git's `merge.conflictStyle`."""

    MERGE = "merge"
    DIFF3 = "diff3"  # with the base
    ZDIFF3 = "zdiff3"  # likewise, and with what both sides share moved out


class Markers(NamedTuple):
    local: str = "Local"
    base: str = "Last reviewed"
    shared: str = "Shared"
    size: int = 7
    style: ConflictStyle = ConflictStyle.MERGE

    def around(self, hunk: Hunk) -> str:
        has_base = self.style is not ConflictStyle.MERGE
        base = f"{'|' * self.size} {self.base}\n{ended(hunk.base)}" if has_base else ""
        return (
            f"{'<' * self.size} {self.local}\n{ended(hunk.local)}{base}{'=' * self.size}\n"
            f"{ended(hunk.shared)}{'>' * self.size} {self.shared}\n"
        )


def ended(text: str) -> str:
    return text if not text or text.endswith("\n") else text + "\n"


def marker_lines(text: str) -> list[re.Match[str]]:
    """A row of equals signs alone underlines a heading, so it does not count."""
    cued = "<<<<<<<" in text or ">>>>>>>" in text or "|||||||" in text
    return list(_MARKER.finditer(text)) if cued else []


def render(
    merge: Merge, markers: Markers, suggest: bool = False, favour: str = ""
) -> tuple[str, int]:
    """The text with markers around what is open, and how many such places there are.

    `favour` is ours, theirs or union, and settles them as it does in git.
    """
    pieces, conflicts = [], 0
    for hunk in merge.hunks:
        # The union of a move's ends would have the block twice.
        is_accepted = suggest or (favour == "union" and hunk.move)
        if not hunk.is_open or (is_accepted and hunk.grade is Grade.SUGGESTED):
            pieces.append(hunk.result)
            continue
        is_whole = markers.style is ConflictStyle.DIFF3
        opening, hunk, closing = ("", hunk, "") if is_whole else _trimmed(hunk)
        sides = {
            "ours": hunk.local,
            "theirs": hunk.shared,
            "union": ended(hunk.local) + hunk.shared,
        }
        pieces += [opening, sides[favour] if favour else markers.around(hunk), closing]
        conflicts += not favour
    return "".join(pieces), conflicts


def _trimmed(hunk: Hunk) -> tuple[str, Hunk, str]:
    """Lines that both sides open or close with are no part of the conflict."""
    local, shared = split_lines(hunk.local), split_lines(hunk.shared)
    head = _common_start(local, shared)
    tail = _common_start(local[head:][::-1], shared[head:][::-1])
    ours, theirs = ("".join(side[head : len(side) - tail]) for side in (local, shared))
    return (
        "".join(local[:head]),
        hunk._replace(local=ours, shared=theirs),
        "".join(local[len(local) - tail :]),
    )


def _common_start(one: list[str], other: list[str]) -> int:
    return sum(1 for _ in takewhile(bool, map(eq, one, other)))
