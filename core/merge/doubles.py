"""Finds entries that both sides added in different places, which a merge would then have twice."""

from collections import Counter

from notedesk.core.merge.model import Grade, Hunk, Merge
from notedesk.core.merge.units import Kind, Setting, Unit, units

_SHORTEST = 12  # a few characters, like `- none`, may rightly stand in many lists


def without_doubling(hunks: list[Hunk]) -> Merge:
    """No rule of ours may double an entry. Where git's clean merge does, it is only reported."""
    changed = [hunk for hunk in hunks if hunk.grade is not Grade.SAME]
    gained = [_gained(changed, side) for side in ("local", "shared")]
    both = gained[0].keys() & gained[1].keys()
    merged = _gained(changed, "result") if both else Counter()
    doubled = {name for name in both if merged[name] > max(gained[0][name], gained[1][name])}
    if not doubled:
        return Merge(tuple(hunks))
    hunks = [
        Hunk(Grade.CONFLICT, *hunk[1:4])
        if hunk.rules and doubled & _gained([hunk], "result").keys()
        else hunk
        for hunk in hunks
    ]
    merged = _gained([hunk for hunk in hunks if hunk.grade is Grade.CLEAN], "result")
    left = sorted(name for name in doubled if merged[name] > max(gained[0][name], gained[1][name]))
    return Merge(tuple(hunks), doubled=tuple(left))


def _gained(hunks: list[Hunk], side: str) -> Counter[str]:
    total: Counter[str] = Counter()
    for hunk in hunks:
        text = getattr(hunk, side)
        if text != hunk.base and not (side == "result" and hunk.grade is Grade.CONFLICT):
            total.update(_entries(text))
            total.subtract(_entries(hunk.base))
    return +total


def _entries(text: str) -> list[str]:
    return [name for unit in units(text, Setting()) if (name := _name(unit))]


def _name(unit: Unit) -> str:
    if unit.kind is Kind.HEADING:
        return unit.gist if unit.text.startswith("## ") else ""
    if unit.kind not in (Kind.ITEM, Kind.ROW) or not any(map(str.isalnum, unit.content)):
        return ""
    # A link names its entry. Without one, only the same words do.
    return unit.target or (
        unit.content if unit.indent == 0 or len(unit.content) >= _SHORTEST else ""
    )
