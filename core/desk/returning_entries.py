"""Where the entries that an undo brings back belong, among those that are there now.

A merge cannot tell: neighbours that left one by one are together only in an older text.
"""

from collections.abc import Callable, Iterable
from itertools import pairwise

from notedesk.core.base.regexes import lazy
from notedesk.core.curate.kept_entry import KeptEntry, indent_of, places_in
from notedesk.core.notes.source import EditableText
from notedesk.core.text.merge.edits import line_up
from notedesk.core.text.merge.style import is_text, normalise

_ENTRY = lazy(r"[ \t]*+(?:[-*+] |\d+[.)] |\|).*?(?:\.mdc?[)`]|\]\])")

Older = Callable[[], Iterable[bytes]]  # the newest first


def with_entries_back(now: bytes, left: bytes, earlier: bytes, older: Older) -> bytes | None:
    """None unless `earlier` is `left` and some entries, each of which still has its place."""
    if not all(map(is_text, (now, left, earlier))):
        return None
    result, without, then = (EditableText(normalise(text)) for text in (now, left, earlier))
    for start, end, first, last in line_up(without.lines, then.lines):
        if start != end or not _ENTRY.match(then.lines[first]):
            return None
        indent = indent_of(then.lines[first])
        starts = [n for n in range(first, last) if _is_within(then.lines[n], indent)]
        for top, bottom in pairwise([*starts, last]):
            if (at := _place(then.lines, top, result.lines, older)) is None:
                return None
            result = result.splice(at, at, then.lines[top:bottom])
    return result.encode()


def _place(then: list[str], top: int, now: list[str], older: Older) -> int | None:
    """Below the nearest of the lines that ever stood above it."""
    name, indent, present = _name(then[top]), indent_of(then[top]), set(map(_name, now))
    above = (x for x in reversed(then[:top]) if _is_within(x, indent))
    holder = next((x for x in above if indent_of(x) < indent or not _ENTRY.match(x)), "")
    if name in present or not _ENTRY.match(name) or (holder and _name(holder) not in present):
        return None
    at, known = _below(then[:top], then[top], now), set(map(_name, then))
    versions = (normalise(text).split("\n") for text in older())
    while _name(next(filter(str.strip, now[at:]), then[top])) not in known:
        if (version := next(versions, None)) is None:
            break
        if name in (names := list(map(_name, version))):
            further = _below(version[: names.index(name)], then[top], now)
            if known.isdisjoint(map(_name, filter(str.strip, now[at:further]))):
                at = max(at, further)
            known.update(names)
    return at


def _below(above: list[str], entry: str, now: list[str]) -> int:
    present = set(map(_name, now))
    stayed = [line for line in above if not line.strip() or _name(line) in present]
    kept = KeptEntry("", len(stayed) + 1, tuple(reversed(places_in(stayed))), [entry])
    return kept.position(now, places_in(now)) or 0


def _is_within(line: str, indent: int) -> bool:
    return bool(line.strip()) and indent_of(line) <= indent


def _name(line: str) -> str:
    """An entry's summary is often rewritten."""
    return found[0] if (found := _ENTRY.match(line)) else line
