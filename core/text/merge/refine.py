"""Takes a conflict of git's apart, and settles what is no disagreement."""

from collections.abc import Iterator
from itertools import groupby

from notedesk.core.text.merge.additions import both_added
from notedesk.core.text.merge.edits import regions
from notedesk.core.text.merge.model import Grade, Hunk, MergeRule, Outcome, conflict, same
from notedesk.core.text.merge.overlap import (
    OVERLAP_RULES,
    Sides,
    has_code,
    one_contains_the_other,
    same_but_for_spacing,
    spacing_rule,
    word_by_word,
)
from notedesk.core.text.merge.tables import with_tables_mended
from notedesk.core.text.merge.unit_edits import unit_edits
from notedesk.core.text.merge.units import Surroundings, Unit, UnitKind, is_gap, joined

_NEIGHBOURS = 20  # units on either side of a piece that tell how its list is ordered


def refine(sides: Sides, surroundings: Surroundings) -> list[Hunk]:
    """Hunks that join up to the same three sides."""
    hunk = conflict(*map(joined, sides))
    pieces = list(_pieces(sides, surroundings))
    if any(p.grade is Grade.CONFLICT and not p.base and not (p.local and p.shared) for p in pieces):
        return [hunk._replace(in_code=has_code(sides))]  # an orphan is decided with its parent
    answers = [_united(_as_entries(pieces, sides) or pieces)]
    if answers[0].is_open:  # taken whole, it may be simpler than in pieces
        outcomes = (
            rule(sides) for rule in (same_but_for_spacing, one_contains_the_other, word_by_word)
        )
        answers += [outcome.applied_to(hunk) for outcome in outcomes if outcome]
    surest = min(answers, key=_doubt)
    if surest.grade is Grade.SUGGESTED:
        mended = with_tables_mended(surest.result, sides, surroundings)
        return [hunk if mended is None else surest._replace(result=mended)]
    if surest.grade is not Grade.CONFLICT:
        return [surest]
    # Beside a real conflict, a mere suggestion is best decided with it.
    runs = [list(run) for _, run in groupby(pieces, lambda piece: piece.is_open)]
    in_code = has_code(sides)
    return [_united(run)._replace(in_code=in_code) for run in runs]


def _pieces(sides: Sides, surroundings: Surroundings) -> Iterator[Hunk]:
    base, local, shared = sides
    found = list(regions(unit_edits(base, local), unit_edits(base, shared), touching=False))
    position = 0
    previous: Sides | None = None
    for region in found:
        if position < region.base.start:
            previous = None
            yield same(joined(base[position : region.base.start]))
        part = base[region.base], local[region.local], shared[region.shared]
        around = surroundings._replace(
            before=[
                *surroundings.before,
                *base[max(region.base.start - _NEIGHBOURS, 0) : region.base.start],
            ],
            after=[*base[region.base.stop : region.base.stop + _NEIGHBOURS], *surroundings.after],
        )
        contested = conflict(*map(joined, part))
        orphaned = not part[0] and previous and _orphans(previous, part)
        outcome = None if orphaned else _outcome(part, around)
        previous = part
        yield outcome.applied_to(contested) if outcome else contested
        position = region.base.stop
    if position < len(base):
        yield same(joined(base[position:]))


def _as_entries(pieces: list[Hunk], sides: Sides) -> list[Hunk] | None:
    """In an index, a new entry does not depend on how its neighbours are worded.

    It may on where they lead: if their notes have moved, its own may have too.
    """
    base, local, shared = ([u for u in side if u.kind is not UnitKind.BLANK] for side in sides)
    entries = [*base, *local, *shared]
    still_listed = {unit.target for unit in local} & {unit.target for unit in shared}
    is_index = all(map(_leads_to_a_note, entries)) and all(u.target in still_listed for u in base)
    is_parted = any(unit.kind is UnitKind.BLANK and unit.gist for side in sides for unit in side)
    is_parted = is_parted and all(unit.kind is UnitKind.PROSE for unit in entries)
    if not (is_index or is_parted):
        return None
    return [
        Outcome(MergeRule.BESIDE_AN_ENTRY, piece.result).applied_to(piece)
        if piece.rules == (MergeRule.BESIDE_AN_ADDITION,)
        and not piece.base
        and (is_index or _brings_a_sign(piece.result))
        else piece
        for piece in pieces
    ]


def _leads_to_a_note(unit: Unit) -> bool:
    is_entry = unit.kind is UnitKind.ITEM and not unit.indent
    return is_entry and bool(unit.target) and "://" not in unit.target


def _brings_a_sign(text: str) -> bool:
    lines = text.strip().split("\n")
    return is_gap(lines[0]) != is_gap(lines[-1])


def _orphans(previous: Sides, insertion: Sides) -> bool:
    """Whether one side deleted the heading or the item under which the other added this."""
    added = [unit for side in insertion[1:] for unit in side if unit.gist]
    old = [unit for unit in previous[0] if unit.gist]
    deleted = any(not side for side in previous[1:])
    if not (deleted and added and old) or added[0].kind is UnitKind.HEADING:
        return False
    return any(unit.kind is UnitKind.HEADING or unit.indent < added[0].indent for unit in old)


def _outcome(part: Sides, surroundings: Surroundings) -> Outcome | None:
    base, local, shared = part
    if local == shared:
        return Outcome(MergeRule.SAME_CHANGE, joined(local))
    if base in (local, shared):
        changed = shared if local == base else local
        return Outcome(_beside(base, changed), joined(changed))
    for rule in OVERLAP_RULES:
        if outcome := rule(part):
            return outcome
    return None if base else both_added(local, shared, surroundings)


def _beside(old: list[Unit], new: list[Unit]) -> MergeRule:
    """One side alone changed this, right beside a change by the other."""
    if [u.gist for u in old if u.gist] == [u.gist for u in new if u.gist]:
        return spacing_rule(old)
    if any(unit.kind is UnitKind.CODE for unit in (*old, *new)) or (
        old and new and len(old) != len(new)
    ):
        return MergeRule.BESIDE_AN_ADDITION if len(new) >= len(old) else MergeRule.BESIDE_A_DELETION
    if old and new:
        return MergeRule.NEIGHBOURS
    return MergeRule.BESIDE_AN_ADDITION if new else MergeRule.BESIDE_A_DELETION


def _doubt(hunk: Hunk) -> int:
    return list(Grade).index(hunk.grade)


def _united(pieces: list[Hunk]) -> Hunk:
    """One hunk, as sure as the least sure of its pieces."""
    base, local, shared, result = (
        "".join(getattr(p, f) for p in pieces) for f in Hunk._fields[1:5]
    )
    grade = max(pieces, key=_doubt).grade
    if grade is Grade.CONFLICT:
        return Hunk(grade, base, local, shared)
    rules = tuple(dict.fromkeys(rule for piece in pieces for rule in piece.rules))
    return Hunk(grade, base, local, shared, result, rules)
