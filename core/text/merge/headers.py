"""Merges headers that differ in their stamps. Key by key, so that no stamp is in a conflict."""

from collections.abc import Iterable, Iterator
from textwrap import dedent, indent
from typing import NamedTuple

from notedesk.core.base.strings import split_lines
from notedesk.core.text.merge.layout import kind_in_header
from notedesk.core.text.merge.model import Hunk, MergeRule, Outcome, conflict, plain, same
from notedesk.core.text.merge.refine import refine
from notedesk.core.text.merge.stamps import (
    CLOSING,
    LONG_AGO,
    METADATA,
    NESTED,
    Parted,
    is_stamp,
    parted,
    time_of,
)
from notedesk.core.text.merge.units import ParsedLine, Surroundings, Unit, UnitKind, units


class Stamped(NamedTuple):
    """Three sides whose stamps differ. A base that is not known has nothing in it."""

    base: Parted
    local: Parted
    shared: Parted
    has_base: bool

    @classmethod
    def of(cls, local: str, base: str | None, shared: str) -> "Stamped | None":
        old, ours, theirs = map(parted, (base or "", local, shared))
        if not (old and ours and theirs):
            return None
        if ours.stamps == theirs.stamps and (base is None or old.stamps == ours.stamps):
            return None
        # Entries of one would not be valid among those of the other.
        if len({side.indent for side in (ours, theirs) if METADATA in side.entries}) > 1:
            return None
        return cls(old, ours, theirs, base is not None)

    @property
    def sides(self) -> tuple[Parted, Parted, Parted]:
        return self.base, self.local, self.shared

    @property
    def both_stamped(self) -> bool:
        return not self.has_base or self.base.stamps not in (self.local.stamps, self.shared.stamps)

    @property
    def newest_first(self) -> list[Parted]:
        """Every tie goes by this order, which is the same whichever side is local."""
        sides = self.local, self.shared
        return sorted(sides, key=lambda side: (side.written, *side.entries.values()), reverse=True)

    def texts(self, key: str) -> list[str]:
        return [side.entries.get(key, "") for side in self.sides]


def header_hunks(stamped: Stamped) -> list[Hunk]:
    """Where the sides order their keys differently, the hunks have each in the result's order."""
    if not (stamped.local.entries and stamped.shared.entries):
        return [_as_a_whole(stamped)]
    merged = {key: _entry(stamped, key) for key in _keys(stamped)}
    under = [hunk for key, hunks in merged.items() if key.startswith(NESTED) for hunk in hunks]
    if stamped.local.indent or stamped.shared.indent:
        merged[METADATA] = _parent(stamped, merged[METADATA], any(map(_stays, under)))
    return [hunk for hunks in merged.values() for hunk in hunks]


def _as_a_whole(stamped: Stamped) -> Hunk:
    """One side has no header."""
    base, local, shared = ("".join(side.entries.values()) for side in stamped.sides)
    hunk = plain(base, local, shared) if stamped.has_base else conflict("", local, shared)
    if hunk.is_open and stamped.local.said + stamped.shared.said == stamped.base.said:
        return Outcome(MergeRule.STAMP, "" if base else local + shared).applied_to(hunk)
    return hunk


def _keys(stamped: Stamped) -> Iterator[str]:
    def order(side: Parted, other: Parted) -> list[str]:
        return [key for key in side.entries if key in other.entries]

    # A side that reordered the keys leads.
    base = stamped.base
    sides = [*sorted(stamped.newest_first, key=lambda s: order(s, base) == order(base, s)), base]
    every = [[key for key in side.entries if key != CLOSING] for side in sides]
    for key in _woven([key for key in keys if not key.startswith(NESTED)] for keys in every):
        yield key
        if key == METADATA:
            yield from _woven([key for key in keys if key.startswith(NESTED)] for keys in every)
    yield CLOSING


def _woven(orders: Iterable[list[str]]) -> list[str]:
    """The first order, with each key that it lacks after the one that it follows in another."""
    woven: list[str] = []
    for keys in orders:
        known, at = set(woven), 0
        for key in keys:
            if key in known:
                at = woven.index(key) + 1
            else:
                woven.insert(at, key)
                at += 1
    return woven


def _entry(stamped: Stamped, key: str) -> list[Hunk]:
    base, local, shared = stamped.texts(key)
    if local == shared and (local == base or not stamped.has_base):
        return [same(local)]
    hunk = plain(base, local, shared) if stamped.has_base else conflict("", local, shared)
    if (result := _settled(stamped, key)) is not None:
        is_plain = not hunk.is_open and hunk.result == result
        return [hunk if is_plain else Outcome(MergeRule.STAMP, result).applied_to(hunk)]
    if not (hunk.is_open and stamped.has_base):
        return [hunk]
    return refine((_units(base), _units(local), _units(shared)), Surroundings(False, [], []))


def _settled(stamped: Stamped, key: str) -> str | None:
    """What stands at `key`, if it is a stamp or a side has moved it into or out of `metadata`."""
    name = key.removeprefix(NESTED)
    spellings = [name, NESTED + name]
    if any(side.entries.keys() >= set(spellings) for side in stamped.sides):
        spellings = [key]
    sides = [stamped.base, *stamped.newest_first]
    places = [next((k for k in spellings if k in side.entries), "") for side in sides]
    old, new, other = (dedent(s.entries.get(k, "")) for s, k in zip(sides, places, strict=True))
    is_stamped = all(map(is_stamp, filter(None, (new, other))))
    if not (is_stamped or len(set(filter(None, places))) > 1):
        return None
    if old in (new, other) or new == other:
        value = other if new == old else new
    elif is_stamped:
        value = max(filter(None, (new, other)), key=lambda text: time_of(text) or LONG_AGO)
    else:
        return None
    had = [place for place in places[1:] if place]
    if not value or key != next((place for place in had if place != places[0]), had[0]):
        return ""
    return indent(value, (stamped.local.indent or stamped.shared.indent) * (key != name))


def _parent(stamped: Stamped, hunks: list[Hunk], is_needed: bool) -> list[Hunk]:
    """`metadata:` stays for as long as anything is under it."""
    lines = [side.entries[METADATA] for side in stamped.newest_first if METADATA in side.entries]
    is_right = any(map(_stays, hunks)) == is_needed
    is_bare = all(line.strip() == f"{METADATA}:" for line in lines)
    if is_right and not (is_bare and any(hunk.is_open for hunk in hunks)):
        return hunks
    outcome = Outcome(MergeRule.STAMP, lines[0] if is_needed or not is_bare else "")
    return [outcome.applied_to(conflict(*stamped.texts(METADATA)))]


def _stays(hunk: Hunk) -> bool:
    return hunk.is_open or bool(hunk.result)


def _units(entry: str) -> list[Unit]:
    lines = enumerate(split_lines(entry))
    return units(
        ParsedLine(kind_in_header(line) if at else UnitKind.KEY, line) for at, line in lines
    )
