"""Finds lines that a merge would have twice, or would bring back after one side deleted them."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from notedesk.core.merge.model import Grade, Hunk, Merge, conflict
from notedesk.core.merge.units import ENTRIES, Kind, Setting, units
from notedesk.core.regexes import lazy
from notedesk.core.text import one_line

_SHORTEST = 12  # a few characters, like `- none`, may rightly stand in many lists
_MOST_NAMED = 200
_STATEMENT = lazy(r"[^\W_]{2}")


Name = tuple[int, str]  # the section in which it must be unique, or 0 for the whole text


def without_doubling(hunks: list[Hunk]) -> Merge:
    """No rule of ours may double an entry. Where git's clean merge does, it is only reported."""
    sections = accumulate((("\n" + hunk.base).count("\n#") for hunk in hunks), initial=1)
    changed = [
        (s, hunk) for s, hunk in zip(sections, hunks, strict=False) if hunk.grade is not Grade.SAME
    ]
    local, shared = _gained(changed, "local"), _gained(changed, "shared")

    # Not the net gain: two sides that each move a line gain nothing, and the merge doubles it.
    by_both = _added(changed, "local") & _added(changed, "shared")

    def doubled_by(placed: list[tuple[int, Hunk]]) -> set[Name]:
        merged = _gained(placed, "result") if by_both else Counter[Name]()
        return {name for name in by_both if merged[name] > max(local[name], shared[name])}

    doubled = doubled_by([(s, hunk) for s, hunk in changed if hunk.grade is not Grade.CONFLICT])
    if not doubled:
        return Merge(tuple(hunks))
    guilty = {h for s, h in changed if h.rules and doubled & _gained([(s, h)], "result").keys()}
    left = doubled_by([(s, hunk) for s, hunk in changed if hunk.grade is Grade.CLEAN])
    checked = (conflict(h.base, h.local, h.shared) if h in guilty else h for h in hunks)
    return Merge(tuple(checked), doubled=_outermost({name for _, name in left}))


def without_reviving(hunks: list[Hunk]) -> list[Hunk]:
    """One side deleted a line, and the other moved it, or git's diff takes it for moved.

    What git merges cleanly stays as git has it.
    """
    changed = [(0, hunk) for hunk in hunks if hunk.grade is not Grade.SAME]
    if all(hunk.grade is Grade.CLEAN for _, hunk in changed):
        return hunks
    local, shared = _net(changed, "local"), _net(changed, "shared")
    moved = {name for name in -local if not shared[name]} & _added(changed, "shared")
    moved |= {name for name in -shared if not local[name]} & _added(changed, "local")
    return [
        conflict(hunk.base, hunk.local, hunk.shared)
        if moved and hunk.grade is Grade.CLEAN and moved & _added([(0, hunk)], "result")
        else hunk
        for hunk in hunks
    ]


def _outermost(names: set[str]) -> tuple[str, ...]:
    """A paragraph stands for its lines."""
    longest = sorted(names, key=len, reverse=True)[:_MOST_NAMED]
    return tuple(
        sorted(n for n in longest if not any(n in other for other in longest if other != n))
    )


def _added(placed: list[tuple[int, Hunk]], side: str) -> set[Name]:
    return {name for one in placed for name in _gained([one], side)}


def _gained(placed: list[tuple[int, Hunk]], side: str) -> Counter[Name]:
    return +_net(placed, side)


def _net(placed: list[tuple[int, Hunk]], side: str) -> Counter[Name]:
    total: Counter[Name] = Counter()
    for section, hunk in placed:
        if (text := getattr(hunk, side)) != hunk.base:
            total.update(_names(text, section))
            total.subtract(_names(hunk.base, section))
    return total


def _names(text: str, section: int) -> Iterator[Name]:
    # Read as a header, so that a `Status:` line counts wherever it stands.
    for unit in units(text, Setting(in_header=True)):
        if unit.kind is Kind.HEADING:
            section = -1  # what follows is in a section of its own
            if unit.text.startswith("## "):
                yield 0, unit.gist
        elif unit.kind is Kind.PROSE:
            # A label such as "Example:" may rightly stand in many places.
            lines = {unit.gist, *map(one_line, unit.text.split("\n"))}
            yield from ((0, line) for line in lines if _STATEMENT.search(line) and line[-1] != ":")
        elif unit.kind is Kind.CODE and unit.text.count("\n") > 2:
            yield 0, unit.gist
        elif unit.kind in ENTRIES and any(map(str.isalnum, unit.content)):
            if unit.target:
                yield 0, unit.target
            elif unit.kind is not Kind.KEY and (unit.indent == 0 or len(unit.content) >= _SHORTEST):
                yield 0, unit.content
            is_labelled = unit.subject != unit.content.lower().strip(" .")
            if is_labelled and not unit.target and not unit.indent and section > 0:
                yield section, unit.subject
