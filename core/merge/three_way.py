"""Merges texts whose lines end in a line feed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from notedesk.core.git.diff import Edit, line_edits
from notedesk.core.merge.doubles import checked_for_doubles
from notedesk.core.merge.edits import Region, edits, regions
from notedesk.core.merge.layout import Layout, Layouts
from notedesk.core.merge.markers import ended
from notedesk.core.merge.model import Grade, Hunk, Merge, conflict, plain, same
from notedesk.core.merge.refine import refine
from notedesk.core.merge.units import Surroundings, units
from notedesk.core.text import split_lines

_LONGEST_REFINED = 200_000  # characters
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
    sides = [split_lines(text or "") for text in (texts.base, texts.local, texts.shared)]
    placed = list(_plain_hunks(sides, scripts))
    changed = [(hunk, region) for hunk, region in placed if region]
    wanted = [_widened(r) if hunk.grade is Grade.CONFLICT else r for hunk, r in changed]
    base, local, shared = (
        Layout(lines, (region[side] for region in wanted)) for side, lines in enumerate(sides)
    )
    layouts = Layouts(base, local, shared)
    hunks = [
        piece
        for hunk, region in placed
        for piece in (_refined(hunk, region, layouts) if region and hunk.is_open else [hunk])
    ]
    return checked_for_doubles(hunks, layouts)


def _simple(texts: Texts) -> Merge:
    local, base, shared = texts
    if base is None:  # nothing says which side changed, so every difference is a conflict
        hunks = [
            conflict("", hunk.base, hunk.shared) if hunk.grade is Grade.CLEAN else hunk
            for hunk in compare(local, shared).hunks
        ]
        return Merge(tuple(hunks), has_base=False)
    sides = [split_lines(text) for text in (base, local, shared)]
    scripts = [edits(sides[0], side) for side in sides[1:]]
    return Merge(tuple(hunk for hunk, _ in _plain_hunks(sides, scripts)))


def compare(old: str, new: str) -> Merge:
    """A plain difference, as the merge in which only one side changed."""
    return merge_texts(old, old, new)


def _plain_hunks(
    sides: list[list[str]], scripts: list[list[Edit]]
) -> Iterator[tuple[Hunk, Region | None]]:
    """As git has them. Each that is a change comes with its place."""
    base, position = sides[0], 0
    for region in regions(*scripts):
        if position < region.base.start:
            yield same("".join(base[position : region.base.start])), None
        texts = ("".join(lines[part]) for lines, part in zip(sides, region, strict=True))
        yield plain(*texts), region
        position = region.base.stop
    if position < len(base):
        yield same("".join(base[position:])), None


def _widened(region: Region) -> Region:
    base = slice(max(region.base.start - _CONTEXT, 0), region.base.stop + _CONTEXT)
    return region._replace(base=base)


def _refined(hunk: Hunk, region: Region, layouts: Layouts) -> list[Hunk]:
    texts = hunk.base, hunk.local, hunk.shared
    if sum(map(len, texts)) > _LONGEST_REFINED:
        return [hunk._replace(in_code=True)]
    passages = [layout.lines(part) for layout, part in zip(layouts, region, strict=True)]
    around = _widened(region).base
    surroundings = Surroundings(
        in_code=any(lines[0].continues_code for lines in passages if lines),
        before=units(layouts.base.lines(slice(around.start, region.base.start))),
        after=units(layouts.base.lines(slice(region.base.stop, around.stop))),
    )
    # The rules see whole lines, so a missing final newline is set aside and put back.
    base, local, shared = (
        units(line._replace(text=ended(line.text)) for line in lines) for lines in passages
    )
    found = refine((base, local, shared), surroundings)
    return found if all(text == ended(text) for text in texts) else [_unended(hunk, found)]


def _unended(hunk: Hunk, found: list[Hunk]) -> Hunk:
    """The hunk, of which a side lacks its final newline, with the answer found for whole lines."""
    if len(found) > 1 or found[0].grade is Grade.CONFLICT:
        return hunk._replace(in_code=any(piece.in_code for piece in found))
    base, local, shared = (side != ended(side) for side in (hunk.base, hunk.local, hunk.shared))
    unfinished = shared if local == base else local
    result = found[0].result.removesuffix("\n") if unfinished else found[0].result
    return hunk._replace(grade=found[0].grade, result=result, rules=found[0].rules)
