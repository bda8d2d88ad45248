"""Merges texts whose lines end in a line feed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from notedesk.core.git.diff import Edit, line_edits
from notedesk.core.merge.doubles import without_doubling, without_reviving
from notedesk.core.merge.edits import edits, regions
from notedesk.core.merge.markers import ended
from notedesk.core.merge.model import Grade, Hunk, Merge, conflict, plain, same
from notedesk.core.merge.refine import refine
from notedesk.core.merge.units import Setting, after_fence
from notedesk.core.text import split_lines

_CONTEXT = 6  # lines on either side of a conflict that tell how its list is ordered


class Texts(NamedTuple):
    local: str
    base: str | None
    shared: str

    @property
    def both_changed(self) -> bool:
        return self.base not in (None, self.local, self.shared)


def merge_texts(local: str, base: str | None, shared: str) -> Merge:
    return merge_many([Texts(local, base, shared)])[0]


def merge_many(merges: Sequence[Texts]) -> list[Merge]:
    """Git is started once for all of them, and not at all where nothing can conflict."""
    contested = [texts for texts in merges if texts.both_changed]
    pairs = [(t.base or "", side) for t in contested for side in (t.local, t.shared)]
    scripts = iter(line_edits(pairs))
    return [
        _both_changed(texts, [next(scripts), next(scripts)])
        if texts.both_changed
        else _simple(texts)
        for texts in merges
    ]


def _both_changed(texts: Texts, scripts: list[list[Edit]]) -> Merge:
    hunks = list(_hunks(texts.local, texts.base or "", texts.shared, scripts))
    return without_doubling(without_reviving(hunks))


def _simple(texts: Texts) -> Merge:
    local, base, shared = texts
    if base is None:  # nothing says which side changed, so every difference is a conflict
        hunks = [
            conflict("", hunk.base, hunk.shared) if hunk.grade is Grade.CLEAN else hunk
            for hunk in compare(local, shared).hunks
        ]
        return Merge(tuple(hunks), has_base=False)
    old = split_lines(base)
    scripts = [edits(old, split_lines(side)) for side in (local, shared)]
    return Merge(tuple(_hunks(local, base, shared, scripts)))


def compare(old: str, new: str) -> Merge:
    """A plain difference, as the merge in which only one side changed."""
    return merge_texts(old, old, new)


def _hunks(local: str, base: str, shared: str, scripts: list[list[Edit]]) -> Iterator[Hunk]:
    ours, old, theirs = map(split_lines, (local, base, shared))
    settings = _Settings(old)
    position = 0
    for region in regions(*scripts):
        if position < region.base.start:
            yield same("".join(old[position : region.base.start]))
        hunk = plain(
            "".join(old[region.base]), "".join(ours[region.local]), "".join(theirs[region.shared])
        )
        if hunk.grade is Grade.CONFLICT:
            yield from _refined(hunk, settings.of(region.base))
        else:
            yield hunk
        position = region.base.stop
    if position < len(old):
        yield same("".join(old[position:]))


def _refined(hunk: Hunk, setting: Setting) -> list[Hunk]:
    """The rules see whole lines, so a missing final newline is set aside and put back."""
    sides = hunk.base, hunk.local, hunk.shared
    if all(side == ended(side) for side in sides):
        return refine(hunk, setting)
    found = refine(conflict(*map(ended, sides)), setting)
    if len(found) > 1 or found[0].grade is Grade.CONFLICT:
        return [hunk._replace(in_code=any(piece.in_code for piece in found))]
    base, local, shared = (side != ended(side) for side in sides)
    unfinished = shared if local == base else local
    result = found[0].result.removesuffix("\n") if unfinished else found[0].result
    return [hunk._replace(grade=found[0].grade, result=result, rules=found[0].rules)]


class _Settings:
    """Reads the base from top to bottom, once, however many conflicts there are."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._read = 0
        self._fence = ""
        closing = (i for i, line in enumerate(lines[1:200], 1) if line.strip() == "---")
        self._header_end = next(closing, 0) if lines[:1] == ["---\n"] else 0

    def of(self, place: slice) -> Setting:
        for line in self._lines[self._read : place.start]:
            if "```" in line or "~~~" in line:
                self._fence = after_fence(self._fence, line)
        self._read = place.start
        return Setting(
            self._fence,
            0 < place.start <= self._header_end,
            tuple(self._lines[max(place.start - _CONTEXT, 0) : place.start]),
            tuple(self._lines[place.stop : place.stop + _CONTEXT]),
        )
