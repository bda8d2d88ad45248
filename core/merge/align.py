"""Works out, unit by unit, what one side did to the base."""

from collections.abc import Iterator

from notedesk.core.git.diff import Edit
from notedesk.core.merge.edits import edits
from notedesk.core.merge.units import ENTRIES, Kind, Unit

_ALIKE = 0.6
_MAX_COMPARISONS = 10_000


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
    size = (end - start) * (new_end - new_start)
    candidates = (
        (likeness(base[i], side[j]), -i, -j)
        for i in range(start, end if size <= _MAX_COMPARISONS else start)
        for j in range(new_start, new_end)
    )
    pairs: list[tuple[int, int]] = []
    for _, i, j in sorted((c for c in candidates if c[0] >= _ALIKE), reverse=True):
        if all((-i - a) * (-j - b) > 0 for a, b in pairs):  # in order, and each unit once
            pairs.append((-i, -j))
    for i, j in (*sorted(pairs), (end, new_end)):
        if (start, new_start) != (i, j):
            yield Edit(start, i, new_start, j)
        if i < end:
            yield Edit(i, i + 1, j, j + 1)
        start, new_start = i + 1, j + 1


def likeness(one: Unit, other: Unit) -> float:
    from rapidfuzz.distance import Indel  # slow to import

    if one.kind is not other.kind or one.kind is Kind.BLANK:
        return 0
    score = Indel.normalized_similarity(one.content[:2000], other.content[:2000])
    return score + 1 if one.kind in ENTRIES and one.subject == other.subject else score
