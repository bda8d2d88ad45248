"""Works out, unit by unit, what one side did to the base."""

from collections.abc import Iterator

from notedesk.core.base.git.diff import Edit
from notedesk.core.text.merge.align import align, likeness
from notedesk.core.text.merge.edits import edits
from notedesk.core.text.merge.units import ENTRIES, Unit, UnitKind

_ALIKE = 0.6
_LETTERS_COMPARED = 2000


def unit_edits(base: list[Unit], side: list[Unit]) -> list[Edit]:
    """An edited unit is one edit by itself, apart from what was added or removed around it."""
    found: list[Edit] = []
    old = new = 0
    coarse = edits([unit.gist for unit in base], [unit.gist for unit in side])
    for edit in (*coarse, Edit(len(base), len(base), len(side), len(side))):
        respaced = (i for i in range(edit.start - old) if base[old + i] != side[new + i])
        found += [Edit(old + i, old + i + 1, new + i, new + i + 1) for i in respaced]
        found += _paired(base, side, edit)
        old, new = edit.end, edit.new_end
    return found


def _paired(base: list[Unit], side: list[Unit], edit: Edit) -> Iterator[Edit]:
    start, end, new_start, new_end = edit
    found = align(base[start:end], side[new_start:new_end], unit_likeness, in_order=True)
    pairs = [(start + i, new_start + j) for i, j in found]
    for i, j in (*pairs, (end, new_end)):
        if (start, new_start) != (i, j):
            yield Edit(start, i, new_start, j)
        if i < end:
            yield Edit(i, i + 1, j, j + 1)
        start, new_start = i + 1, j + 1


def unit_likeness(one: Unit, other: Unit) -> float:
    """0 unless one may be the other, edited. Entries with one subject come before all others."""
    if one.kind is not other.kind or one.kind is UnitKind.BLANK:
        return 0
    score = likeness(one.content[:_LETTERS_COMPARED], other.content[:_LETTERS_COMPARED])
    if one.kind in ENTRIES and one.subject == other.subject:
        return score + 1
    return score if score >= _ALIKE else 0
