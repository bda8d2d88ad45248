"""Edit scripts, and the stretches of the base where two of them meet."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from notedesk.core.git.diff import Edit, extend


class Region(NamedTuple):
    base: slice
    local: slice
    shared: slice


def edits(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Edit]:
    """A shortest edit script."""
    from rapidfuzz.distance import Indel  # slow to import

    # Numbered, because rapidfuzz would otherwise take two items with one hash for equal.
    numbers: dict[Hashable, int] = {}
    first, second = ([numbers.setdefault(x, len(numbers)) for x in side] for side in (old, new))
    found: list[Edit] = []
    for tag, start, end, new_start, new_end in Indel.opcodes(first, second).as_list():
        if tag != "equal":
            extend(found, Edit(start, end, new_start, new_end))
    return found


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
