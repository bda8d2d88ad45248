"""Finds lines that a merge would have twice, or would bring back after one side deleted them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import one_line, split_lines
from notedesk.core.text.merge.layout import KEY, Layouts, SideLayout
from notedesk.core.text.merge.markers import ended
from notedesk.core.text.merge.model import Grade, Hunk, Merge, conflict
from notedesk.core.text.merge.units import ENTRIES, ParsedLine, UnitKind, units

_ANYWHERE = 0
_SHORTEST = 12  # a few characters, like `- none`, may rightly stand in many lists
_MOST_NAMED = 200
_STATEMENT = lazy(r"[^\W_]{2}")


Name = tuple[int, str]  # the section in which it must be unique, or _ANYWHERE


class _Change(NamedTuple):
    """A hunk, with how many more of each name a side has there than the base."""

    position: int  # among the hunks
    hunk: Hunk
    local: Counter[Name]
    shared: Counter[Name]
    result: Counter[Name]


def checked_for_doubles(hunks: list[Hunk], layouts: Layouts) -> Merge:
    """The merge, with a conflict in place of each hunk that would revive or double a line."""
    changes = list(_changes(hunks, layouts))
    refused = _reviving(changes)
    settled = [
        c for c in changes if c.hunk.grade is not Grade.CONFLICT and c.position not in refused
    ]
    # Not the net gain: two sides that each move a line gain nothing, and the merge doubles it.
    by_both = _added(c.local for c in changes) & _added(c.shared for c in changes)
    local, shared = _total(c.local for c in changes), _total(c.shared for c in changes)

    def doubled_by(some: Iterable[_Change]) -> set[Name]:
        merged = _total(change.result for change in some if by_both)
        return {name for name in by_both if merged[name] > max(local[name], shared[name], 0)}

    left: set[Name] = set()
    if doubled := doubled_by(settled):
        # No rule of ours may double an entry. Where git's clean merge does, it is only reported.
        refused |= {c.position for c in settled if c.hunk.rules and doubled & _added([c.result])}
        left = doubled_by(change for change in settled if change.hunk.grade is Grade.CLEAN)
    moves = {hunk.move.id for at, hunk in enumerate(hunks) if hunk.move and at in refused}
    checked = (
        conflict(hunk.base, hunk.local, hunk.shared)._replace(move=hunk.move)
        if position in refused or (hunk.move and hunk.move.id in moves)
        else hunk
        for position, hunk in enumerate(hunks)
    )
    return Merge(tuple(checked), doubled=_outermost({name for _, name in left}))


def doubled_in(result: str, local: str, shared: str) -> tuple[str, ...]:
    """What stands twice in a result, and in neither side."""
    if result in (local, shared):
        return ()
    twice = _repeated(result)
    return _outermost(twice - _repeated(local) - _repeated(shared)) if twice else ()


def _repeated(text: str) -> set[str]:
    names = Counter(_names(SideLayout.of_all(split_lines(text)).lines(slice(None)), section=-1))
    return {name for (_, name), amount in names.items() if amount > 1}


def _reviving(changes: list[_Change]) -> set[int]:
    """One side deleted a line, and the other moved it, or git's diff takes it for moved.

    What git merges cleanly stays as git has it.
    """
    if all(change.hunk.grade is Grade.CLEAN for change in changes):
        return set()
    local, shared = _total(c.local for c in changes), _total(c.shared for c in changes)
    moved = {name for name in -local if not shared[name]} & _added(c.shared for c in changes)
    moved |= {name for name in -shared if not local[name]} & _added(c.local for c in changes)
    moved = {(section, name) for section, name in moved if section == _ANYWHERE}
    return {change.position for change in changes if moved & _added([change.result])}


def _outermost(names: set[str]) -> tuple[str, ...]:
    """A paragraph stands for its lines."""
    longest = sorted(names, key=len, reverse=True)[:_MOST_NAMED]
    return tuple(
        sorted(n for n in longest if not any(n in other for other in longest if other != n))
    )


def _added(gains: Iterable[Counter[Name]]) -> set[Name]:
    return {name for gain in gains for name, amount in gain.items() if amount > 0}


def _total(gains: Iterable[Counter[Name]]) -> Counter[Name]:
    total: Counter[Name] = Counter()
    for gain in gains:
        total.update(gain)
    return total


def _changes(hunks: list[Hunk], layouts: Layouts) -> Iterator[_Change]:
    starts = [0, 0, 0]
    for position, hunk in enumerate(hunks):
        lengths = map(_line_count, (hunk.base, hunk.local, hunk.shared))
        places = [slice(at, at + length) for at, length in zip(starts, lengths, strict=True)]
        starts = [place.stop for place in places]
        if hunk.grade is not Grade.SAME:
            base, local, shared = map(SideLayout.lines, layouts, places)
            result = _like(hunk.result, (base, local, shared))
            section = layouts.base.headings_above(places[0].start) + 1
            gains = (_gain(base, side, section) for side in (local, shared, result))
            yield _Change(position, hunk, *gains)


def _line_count(text: str) -> int:
    return ended(text).count("\n")


def _like(text: str, sides: tuple[list[ParsedLine], ...]) -> list[ParsedLine]:
    """A result was never parsed. Its lines are the sides', or are reworded and open as they do."""
    for side in sides:
        if "".join(line.text for line in side) == text:
            return side
    known = [line for side in sides for line in side]
    kinds = {line.text: line.kind for line in known}
    openings = {line.text.lstrip()[:1]: line.kind for line in known}
    in_code = any(side[0].continues_code for side in sides if side)
    lines = []
    for line in split_lines(text):
        kind = kinds.get(line) or openings.get(line.lstrip()[:1], UnitKind.PROSE)
        lines.append(ParsedLine(kind, line, continues_code=in_code and kind is UnitKind.CODE))
        in_code = kind is UnitKind.CODE
    return lines


def _gain(base: list[ParsedLine], side: list[ParsedLine], section: int) -> Counter[Name]:
    gain: Counter[Name] = Counter()
    if [line.text for line in side] != [line.text for line in base]:
        gain.update(_names(side, section))
        gain.subtract(_names(base, section))
    return gain


def _as_statements(lines: list[ParsedLine]) -> Iterator[ParsedLine]:
    """A `Status:` line or a row counts wherever it stands, as does a line put into existing code."""
    in_older_code = True
    for line in lines:
        in_older_code = in_older_code and line.continues_code
        if in_older_code or line.kind is UnitKind.PROSE:
            line = ParsedLine(_kind_by_itself(line.text), line.text)
        yield line


def _kind_by_itself(line: str) -> UnitKind:
    if line.startswith("|"):
        return UnitKind.ROW
    return UnitKind.KEY if KEY.match(line) else UnitKind.PROSE


def _names(lines: list[ParsedLine], section: int) -> Iterator[Name]:
    for unit in units(_as_statements(lines)):
        if unit.kind is UnitKind.HEADING:
            section = -1  # what follows is in a section of its own
            if unit.text.startswith("## "):
                yield _ANYWHERE, unit.gist
        elif unit.kind is UnitKind.PROSE:
            # A label such as "Example:" may rightly stand in many places.
            texts = {unit.gist, *map(one_line, unit.text.split("\n"))}
            yield from (
                (_ANYWHERE, line) for line in texts if _STATEMENT.search(line) and line[-1] != ":"
            )
        elif unit.kind is UnitKind.CODE and unit.text.count("\n") > 2:
            yield _ANYWHERE, unit.gist
        elif unit.kind in ENTRIES and any(map(str.isalnum, unit.content)):
            if unit.target:
                yield _ANYWHERE, unit.target
            elif unit.kind is not UnitKind.KEY and (
                unit.indent == 0 or len(unit.content) >= _SHORTEST
            ):
                yield _ANYWHERE, unit.content
            is_labelled = unit.subject != unit.content.lower().strip(" .")
            if is_labelled and not unit.target and not unit.indent and section > 0:
                yield section, unit.subject
