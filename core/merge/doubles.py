"""Finds entries that both sides added in different places, which a merge would then have twice."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from notedesk.core.merge.model import Grade, Hunk, Merge, conflict
from notedesk.core.merge.units import ENTRIES, Kind, Setting, units

_SHORTEST = 12  # a few characters, like `- none`, may rightly stand in many lists


Name = tuple[int, str]  # the section in which it must be unique, or 0 for the whole text


def without_doubling(hunks: list[Hunk]) -> Merge:
    """No rule of ours may double an entry. Where git's clean merge does, it is only reported."""
    sections = accumulate((("\n" + hunk.base).count("\n#") for hunk in hunks), initial=1)
    changed = [
        (s, hunk) for s, hunk in zip(sections, hunks, strict=False) if hunk.grade is not Grade.SAME
    ]
    local, shared = _gained(changed, "local"), _gained(changed, "shared")

    def doubled_by(placed: list[tuple[int, Hunk]]) -> set[Name]:
        merged = _gained(placed, "result") if local & shared else Counter[Name]()
        return {name for name in local & shared if merged[name] > max(local[name], shared[name])}

    doubled = doubled_by([(s, hunk) for s, hunk in changed if hunk.grade is not Grade.CONFLICT])
    if not doubled:
        return Merge(tuple(hunks))
    guilty = {h for s, h in changed if h.rules and doubled & _gained([(s, h)], "result").keys()}
    left = doubled_by([(s, hunk) for s, hunk in changed if hunk.grade is Grade.CLEAN])
    checked = (conflict(h.base, h.local, h.shared) if h in guilty else h for h in hunks)
    return Merge(tuple(checked), doubled=tuple(sorted({name for _, name in left})))


def _gained(placed: list[tuple[int, Hunk]], side: str) -> Counter[Name]:
    total: Counter[Name] = Counter()
    for section, hunk in placed:
        if (text := getattr(hunk, side)) != hunk.base:
            total.update(_names(text, section))
            total.subtract(_names(hunk.base, section))
    return +total


def _names(text: str, section: int) -> Iterator[Name]:
    # Read as a header, so that a `Status:` line counts wherever it stands.
    for unit in units(text, Setting(in_header=True)):
        if unit.kind is Kind.HEADING:
            section = -1  # what follows is in a section of its own
            if unit.text.startswith("## "):
                yield 0, unit.gist
        elif unit.kind in ENTRIES and any(map(str.isalnum, unit.content)):
            if unit.target:
                yield 0, unit.target
            elif unit.kind is not Kind.KEY and (unit.indent == 0 or len(unit.content) >= _SHORTEST):
                yield 0, unit.content
            is_labelled = unit.subject != unit.content.lower().strip(" .")
            if is_labelled and not unit.target and not unit.indent and section > 0:
                yield section, unit.subject
