"""Edit scripts, and the stretches of the base where two of them meet."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from notedesk.core.base.git.diff import Edit, extend
from notedesk.core.text.merge.units import says_something

_LARGEST_TABLE = 10**9  # bits; a shortest script needs one for each pair of items


class Region(NamedTuple):
    base: slice
    local: slice
    shared: slice


def edits(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Edit]:
    """A shortest edit script; or a short one, for texts too long for that."""
    from rapidfuzz.distance import Indel, Levenshtein  # slow to import

    # Numbered, because rapidfuzz would otherwise take two items with one hash for equal.
    numbers: dict[Hashable, int] = {}
    first, second = ([numbers.setdefault(x, len(numbers)) for x in side] for side in (old, new))
    found: list[Edit] = []
    opcodes = (
        Indel.opcodes(first, second)
        if len(first) * len(second) <= _LARGEST_TABLE
        else Levenshtein.opcodes(first, second, score_hint=64)
    )
    for tag, start, end, new_start, new_end in opcodes.as_list():
        if tag != "equal":
            extend(found, Edit(start, end, new_start, new_end))
    return found


def distance(old: Sequence[Hashable], new: Sequence[Hashable]) -> int:
    """How many units are removed or added."""
    return sum(e.end - e.start + e.new_end - e.new_start for e in edits(old, new))


def only_adds(old: Sequence[Hashable], new: Sequence[Hashable]) -> bool:
    return all(edit.start == edit.end for edit in edits(old, new))


def line_up(old: Sequence[str], new: Sequence[str]) -> list[Edit]:
    """An edit script for lines. Text is paired first, so that blank lines never outvote it."""
    here, there = (
        [-1, *(at for at, line in enumerate(side) if says_something(line)), len(side)]
        for side in (old, new)
    )
    coarse = edits([old[at] for at in here[1:-1]], [new[at] for at in there[1:-1]])
    found: list[Edit] = []
    i = j = 0
    for edit in (*coarse, Edit(len(here) - 2, len(here) - 2, len(there) - 2, len(there) - 2)):
        # Each stretch lies between two lines that are paired, or at an end.
        between = [(n, n + 1, n - i + j, n - i + j + 1) for n in range(i, edit.start)]
        last = edit.start, edit.end + 1, edit.new_start, edit.new_end + 1
        for start, end, new_start, new_end in (*between, last) if i <= edit.start else ():
            a, b = here[start] + 1, there[new_start] + 1
            was, now = old[a : here[end]], new[b : there[new_end]]
            if was != now:
                found += (Edit(e[0] + a, e[1] + a, e[2] + b, e[3] + b) for e in edits(was, now))
        i, j = edit.end + 1, edit.new_end + 1
    return found


def located(passage: list[str], lines: list[str]) -> dict[int, int]:
    """For each line of a passage that a longer text still has, where it stands there."""
    size = len(passage)
    for start, line in enumerate(lines):
        if passage[:1] == [line] and lines[start : start + size] == passage:
            return {at: start + at for at in range(size)}
    places: dict[int, int] = {}
    old = new = 0
    for edit in (*line_up(passage, lines), Edit(size, size, len(lines), len(lines))):
        places |= {at: at - old + new for at in range(old, edit.start)}
        old, new = edit.end, edit.new_end
    return places


def regions(local: list[Edit], shared: list[Edit], *, touching: bool = True) -> Iterator[Region]:
    """Each stretch that either side changed.

    Edits that overlap are one stretch, as are two insertions at one place. With `touching`, as in
    git, so are edits with nothing between them.
    """
    queue = sorted([(edit, 0) for edit in local] + [(edit, 1) for edit in shared])
    shifts, index = [0, 0], 0
    while index < len(queue):
        start, end = queue[index][0][:2]
        opening = list(shifts)
        while index < len(queue):
            edit, side = queue[index]
            if not (edit.start < end + touching or (edit.start, edit.end) == (start, end)):
                break
            end, shifts[side], index = max(end, edit.end), edit.new_end - edit.end, index + 1
        ours, theirs = (slice(start + opening[side], end + shifts[side]) for side in (0, 1))
        yield Region(slice(start, end), ours, theirs)
