"""Both sides added something at the same place."""

import re
from collections.abc import Callable

from notedesk.core.base.regexes import lazy
from notedesk.core.text.merge.edits import edits
from notedesk.core.text.merge.model import MergeRule, Outcome
from notedesk.core.text.merge.unit_edits import unit_likeness
from notedesk.core.text.merge.units import BULLET, ENTRIES, Surroundings, Unit, UnitKind, joined

Subtree = list[Unit]  # a unit, with the items nested under it

_LONG = 40
_TWINS = 0.92
_MAX_COMPARISONS = 2500
_VALUE = lazy(r"(?i)\d+|`[^`]*`|\b(?:true|false|yes|no|on|off|(?:do )?not|don['’]t|never|always)\b")
_RECORD_NUMBER = lazy(r"\|?\[([A-Z]{2,6}-\d+|\d+(?=[\]:]))\b")  # [012], [ADR-12: Queues]
_POLARITY = lazy(r"(?i)\b(?:en|dis)(?=abl)|\bdis(?=allow)|\b(?:in|ex)(?=clud)|\bun(?=[lbimp])")


def both_added(local: list[Unit], shared: list[Unit], surroundings: Surroundings) -> Outcome | None:
    ours, theirs = ([u for u in side if u.kind is not UnitKind.BLANK] for side in (local, shared))
    if _clash(ours, theirs):
        return None
    kinds = {unit.kind for unit in (*ours, *theirs)}
    if len(kinds) == 1 and kinds <= set(ENTRIES) and _are_peers(local, shared, surroundings):
        return _entries(local, shared, surroundings)
    if all(map(_is_parted_entry, (local, shared))) and local[0].kind is shared[0].kind:
        known = {unit.gist for unit in ours}
        if not any(unit.gist in known for unit in theirs):
            return Outcome(MergeRule.BOTH_ADD_ENTRIES, joined([*local, *shared]))
    if UnitKind.CODE in kinds and surroundings.in_code:
        return None
    # Whatever continues the text above must stay next to it.
    first, second = sorted(
        (local, shared), key=lambda s: (not _continues(s, surroundings), -s[0].indent)
    )
    return Outcome(MergeRule.BOTH_ADD_TEXT, joined(_interleaved(first, second)))


def _is_parted_entry(added: list[Unit]) -> bool:
    """Whole entries, which bring the sign that parts them from their neighbours."""
    marks = [unit.kind is UnitKind.BLANK for unit in added if unit.gist]
    return bool(marks) and marks[0] != marks[-1]


def _clash(ours: list[Unit], theirs: list[Unit]) -> bool:
    """Whether the sides say different things about one thing."""
    common = {unit.gist for unit in ours} & {unit.gist for unit in theirs}
    one, other = ([unit for unit in side if unit.gist not in common] for side in (ours, theirs))
    level = min((unit.indent for unit in (*ours, *theirs)), default=0)
    names = [
        {name for u in side if u.indent == level for name in _names(u)} for side in (one, other)
    ]
    if names[0] & names[1]:
        return True
    if len(one) * len(other) < _MAX_COMPARISONS and any(
        _are_twins(a, b) for a in one for b in other
    ):
        return True
    openings = [
        [unit.gist for unit in side[:1] if unit.kind is UnitKind.HEADING] for side in (ours, theirs)
    ]
    return (
        bool(openings[0])
        and openings[0] == openings[1]
        and UnitKind.PROSE in {u.kind for u in one + other}
    )


def _are_twins(one: Unit, other: Unit) -> bool:
    """The same long entry, a typo or a word apart."""
    linked = one.target and other.target
    return not linked and len(one.content) > _LONG and unit_likeness(one, other) >= _TWINS


def _names(unit: Unit) -> list[str]:
    """Its subject, its wording with the values left out (`Keep # days`), and its record's number."""
    if unit.kind is UnitKind.CODE:
        return []
    shape = " ".join(
        _VALUE.sub(" ", _POLARITY.sub("", unit.content.lower().split("; ")[0])).split()
    ).strip(" .")
    is_sentence = (
        unit.kind in (UnitKind.ITEM, UnitKind.PROSE)
        and len(shape.split()) > 1
        and shape[0].isalpha()
    )
    number = _RECORD_NUMBER.match(unit.content) if unit.kind in ENTRIES else None
    return [
        unit.subject,
        *([f"\0{shape}"] if is_sentence else []),
        *([f"\0{number[1].lower()}"] if number else []),
    ]


def _are_peers(local: list[Unit], shared: list[Unit], surroundings: Surroundings) -> bool:
    """Whole entries of one list, so that either may come first."""
    firsts = [next(u for u in side if u.kind is not UnitKind.BLANK) for side in (local, shared)]
    level = firsts[0].indent
    if any(u.indent < level for u in (*local, *shared) if u.kind is not UnitKind.BLANK):
        return False
    bullets = (BULLET.match(u.text) for u in (*local, *shared) if u.indent == level)
    if len({bullet[2][0].isdigit() for bullet in bullets if bullet}) > 1:
        return False
    adopts_next = bool(surroundings.after) and surroundings.after[0].indent > level
    blanks = [[u.kind is UnitKind.BLANK for u in (side[0], side[-1])] for side in (local, shared)]
    return firsts[1].indent == level and not adopts_next and blanks[0] == blanks[1]


def _entries(local: list[Unit], shared: list[Unit], surroundings: Surroundings) -> Outcome:
    ours, theirs = _grouped(local), _grouped(shared)
    known = {_gist(entry) for entry in ours}
    merged = ours + [entry for entry in theirs if _gist(entry) not in known]
    first = _head(merged[0])
    if key := _sort_key(ours, theirs, surroundings):
        merged.sort(key=lambda entry: key(_head(entry)))
    text = "".join(map(joined, merged))
    numbers = [
        bullet[2] for entry in (*ours, *theirs) if (bullet := BULLET.match(_head(entry).text))
    ]
    above = {b[2] for u in _neighbours(surroundings.before, first) if (b := BULLET.match(u.text))}
    if numbers and numbers[0][0].isdigit() and len({*numbers, *above}) > 1:
        return Outcome(MergeRule.BOTH_ADD_STEPS, _renumbered(merged, int(numbers[0][:-1])))
    if numbers and numbers[0][0].isdigit():  # all numbered alike, and still in an order
        return Outcome(MergeRule.BOTH_ADD_STEPS, text)
    rules = {UnitKind.ITEM: MergeRule.BOTH_ADD_ITEMS, UnitKind.ROW: MergeRule.BOTH_ADD_ROWS}
    return Outcome(rules.get(first.kind, MergeRule.BOTH_ADD_KEYS), text)


def _grouped(side: list[Unit]) -> list[Subtree]:
    """Blank lines go with the entry after them if the side opens with one, else the one before."""
    level, leading = _head(side).indent, side[0].kind is UnitKind.BLANK
    entries: list[Subtree] = []
    for unit in side:
        starts = unit.kind is not UnitKind.BLANK and unit.indent == level
        spaced = leading and bool(entries) and entries[-1][-1].kind is UnitKind.BLANK
        if not entries or (starts and not spaced):
            entries.append([unit])
        elif (
            starts
            and len(entries[-1]) > 1
            and any(u.kind is not UnitKind.BLANK for u in entries[-1])
        ):
            entries.append([entries[-1].pop(), unit])
        else:
            entries[-1].append(unit)
    return entries


def _head(entry: Subtree) -> Unit:
    return next(unit for unit in entry if unit.kind is not UnitKind.BLANK)


def _gist(entry: Subtree) -> tuple[str, ...]:
    return tuple(unit.content for unit in entry if unit.kind is not UnitKind.BLANK)


def _neighbours(found: list[Unit], like: Unit, backwards: bool = True) -> list[Unit]:
    """The entries of the same list that stand right before, or right after."""
    run = []
    for unit in reversed(found) if backwards else found:
        if (
            unit.kind is not like.kind
            or unit.indent < like.indent
            or re.fullmatch(r"[|:\- ]+", unit.gist)
        ):
            break
        if unit.indent == like.indent:
            run.append(unit)
    return run[::-1] if backwards else run


def _by_letters(unit: Unit) -> str:
    return re.sub(r"^\W+", "", unit.content).casefold()


def _sort_key(
    ours: list[Subtree], theirs: list[Subtree], surroundings: Surroundings
) -> Callable[[Unit], str] | None:
    """The order that the list is in on both sides, if it is in one."""
    like = _head(ours[0])
    before, after = (
        _neighbours(surroundings.before, like),
        _neighbours(surroundings.after, like, backwards=False),
    )
    lists = [[*before, *map(_head, side), *after] for side in (ours, theirs)]
    for key in (_by_letters, lambda unit: unit.subject, _descending):
        if len(before + after) > 1 and all(run == sorted(run, key=key) for run in lists):
            return key
    return None


def _descending(unit: Unit) -> str:
    return "".join(chr(0x10FFFF - ord(letter)) for letter in _by_letters(unit))


def _renumbered(entries: list[Subtree], first: int) -> str:
    return "".join(
        re.sub(r"\d+", str(number), joined(entry), count=1)
        for number, entry in enumerate(entries, first)
    )


def _continues(side: list[Unit], surroundings: Surroundings) -> bool:
    attached = bool(surroundings.before and surroundings.before[-1].kind is not UnitKind.BLANK)
    return attached and side[0].kind not in (UnitKind.BLANK, UnitKind.HEADING)


def _interleaved(first: list[Unit], second: list[Unit]) -> list[Unit]:
    """One after the other, with what they open or close with in common written once."""
    script = edits([unit.gist for unit in first], [unit.gist for unit in second])
    if not script:
        return first
    start, end, new_end = script[0].start, script[-1].end, script[-1].new_end
    ours, theirs = first[start:end], second[start:new_end]
    if ours and theirs and UnitKind.BLANK not in (ours[-1].kind, theirs[0].kind):
        spaced = any(unit.kind is UnitKind.BLANK for unit in (*first, *second))
        are_one_list = ours[-1].kind is theirs[0].kind and ours[-1].kind in ENTRIES
        if spaced and not are_one_list:
            ours.append(Unit(UnitKind.BLANK, "\n"))
    return [*first[:start], *ours, *theirs, *first[end:]]
