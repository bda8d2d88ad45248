"""Merges texts whose lines end in a line feed."""

from collections.abc import Iterator

from notedesk.core.merge.edits import Edit, edits, git_edits, regions
from notedesk.core.merge.model import Grade, Hunk, Merge, plain, same
from notedesk.core.text import split_lines


def merge_texts(local: str, base: str | None, shared: str) -> Merge:
    """Without a base nothing says which side changed, so every difference is a conflict."""
    if base is None:
        hunks = [
            Hunk(Grade.CONFLICT, "", hunk.base, hunk.shared) if hunk.grade is Grade.CLEAN else hunk
            for hunk in compare(local, shared).hunks
        ]
        return Merge(tuple(hunks), has_base=False)
    if base in (local, shared):  # nothing can conflict, so git need not be asked
        old = split_lines(base)
        scripts = [edits(old, split_lines(side)) for side in (local, shared)]
    else:
        scripts = [git_edits(base, side) for side in (local, shared)]
    return Merge(tuple(_hunks(local, base, shared, scripts)))


def compare(old: str, new: str) -> Merge:
    """A plain difference, as the merge in which only one side changed."""
    return merge_texts(old, old, new)


def _hunks(local: str, base: str, shared: str, scripts: list[list[Edit]]) -> Iterator[Hunk]:
    ours, old, theirs = map(split_lines, (local, base, shared))
    position = 0
    for region in regions(*scripts):
        if position < region.base.start:
            yield same("".join(old[position : region.base.start]))
        yield plain(
            "".join(old[region.base]), "".join(ours[region.local]), "".join(theirs[region.shared])
        )
        position = region.base.stop
    if position < len(old):
        yield same("".join(old[position:]))
