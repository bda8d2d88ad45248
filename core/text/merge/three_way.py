"""Merges texts whose lines end in a line feed."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from notedesk.core.base.git.diff import Edit, line_edits
from notedesk.core.base.strings import split_lines
from notedesk.core.text.merge.blocks import Blocks
from notedesk.core.text.merge.doubles import checked_for_doubles
from notedesk.core.text.merge.edits import Region, line_up, regions
from notedesk.core.text.merge.ends import stretches
from notedesk.core.text.merge.following import (
    at_two_places,
    beside_moves,
    graded,
    plain_ends,
    with_lines_ended,
)
from notedesk.core.text.merge.headers import Stamped, header_hunks
from notedesk.core.text.merge.layout import Layouts, SideLayout
from notedesk.core.text.merge.markers import ended
from notedesk.core.text.merge.model import (
    Grade,
    Hunk,
    Merge,
    MergeRule,
    Outcome,
    Side,
    Texts,
    conflict,
    plain,
    same,
)
from notedesk.core.text.merge.moves import find_moves
from notedesk.core.text.merge.refine import refine
from notedesk.core.text.merge.units import Surroundings, units

_LONGEST_REFINED = 200_000  # characters
_LONGEST_FOLLOWED = 10_000  # lines; to find moves, all of each side is parsed
_CONTEXT = 6  # lines on either side of a conflict that tell how its list is ordered

Differ = Callable[[Sequence[tuple[str, str]]], list[list[Edit]]]


def merge_texts(local: str, base: str | None, shared: str) -> Merge:
    return merge_many([Texts(local, base, shared)])[0]


def merge_many(merges: Sequence[Texts], follow_moves: bool = True) -> list[Merge]:
    """Git is started once for all of them, and not at all where nothing can conflict.

    It is started again for each in which both sides changed and something moved.
    """
    stamped = {t: s for t in merges if (t.both_changed or t.base is None) and (s := Stamped.of(*t))}
    bodies = {
        texts: Texts(s.local.body, s.base.body if s.has_base else None, s.shared.body)
        for texts, s in stamped.items()
    }
    whole = [texts for texts in merges if texts not in stamped or not stamped[texts].both_stamped]
    wanted = [*whole, *bodies.values()]
    done = dict(zip(wanted, _by_lines(wanted, follow_moves), strict=True))

    def merged(texts: Texts) -> Merge:
        if texts not in stamped or not (stamped[texts].both_stamped or done[texts].open_count):
            return done[texts]
        body = done[bodies[texts]]
        return body._replace(hunks=_compacted([*header_hunks(stamped[texts]), *body.hunks]))

    return [merged(texts) for texts in merges]


def _compacted(hunks: list[Hunk]) -> tuple[Hunk, ...]:
    found: list[Hunk] = []
    for is_same, group in groupby(hunks, lambda hunk: hunk.grade is Grade.SAME and not hunk.move):
        run = list(group)
        found += [same("".join(hunk.base for hunk in run))] if is_same else run
    return tuple(found)


def _by_lines(merges: Sequence[Texts], follow_moves: bool) -> list[Merge]:
    contested = [texts for texts in merges if texts.both_changed]
    pairs = [(t.base or "", side) for t in contested for side in (t.local, t.shared)]
    scripts = iter(line_edits(pairs))
    return [
        _merged(texts, [next(scripts), next(scripts)], line_edits if follow_moves else None)
        if texts.both_changed
        else _simple(texts, follow_moves)
        for texts in merges
    ]


def as_git_favours(texts: Texts) -> list[str]:
    """What git alone makes of them, with every conflict given to each side in turn."""
    local, base, shared = (text or "" for text in texts)
    sides = [split_lines(text) for text in (base, local, shared)]
    hunks = [hunk for hunk, _ in _plain_hunks(sides, line_edits([(base, local), (base, shared)]))]
    return ["".join(h.text_of(side) if h.is_open else h.result for h in hunks) for side in Side]


def merge_block(block: Hunk) -> Merge:
    """The three versions of a block that moved. It starts no process."""
    scripts = _own_edits([(block.base, block.local), (block.base, block.shared)])
    return _merged(Texts(block.local, block.base, block.shared), scripts, _own_edits)


def compare(old: str, new: str) -> Merge:
    """A plain difference, as the merge in which only one side changed."""
    return merge_texts(old, old, new)


def _own_edits(pairs: Sequence[tuple[str, str]]) -> list[list[Edit]]:
    return [line_up(split_lines(old), split_lines(new)) for old, new in pairs]


def _merged(texts: Texts, scripts: list[list[Edit]], differ: Differ | None) -> Merge:
    """Moves are followed if there is a `differ` for the stretches between them."""
    sides = [split_lines(text or "") for text in (texts.base, texts.local, texts.shared)]
    placed = list(_plain_hunks(sides, scripts))
    if texts.both_changed:
        changed = [(hunk, region) for hunk, region in placed if region]
        wanted = [_widened(r) if hunk.grade is Grade.CONFLICT else r for hunk, r in changed]
        layouts = Layouts(
            *(SideLayout(lines, (r[s] for r in wanted)) for s, lines in enumerate(sides))
        )
        merge = checked_for_doubles(_all_refined(placed, layouts), layouts)
    else:
        merge = Merge(tuple(hunk for hunk, _ in placed))
    if differ and max(map(len, sides)) <= _LONGEST_FOLLOWED and any(map(_may_move, scripts)):
        return _following_moves(merge, sides, scripts, differ)
    return merge


def _may_move(script: list[Edit]) -> bool:
    if len(script) == 1:  # within one stretch, it takes two lines to change places
        [edit] = script
        return min(edit.end - edit.start, edit.new_end - edit.new_start) > 1
    return any(e.start < e.end for e in script) and any(e.new_start < e.new_end for e in script)


def _following_moves(
    merge: Merge, sides: list[list[str]], scripts: list[list[Edit]], differ: Differ
) -> Merge:
    """The merge again, with each move's ends as hunks. What git settled keeps its bytes."""
    base = Blocks(sides[0])
    texts = [base if lines == sides[0] else Blocks(lines) for lines in sides]
    moves = find_moves(texts, scripts)
    if not moves or not (laid_out := stretches(texts, moves)):
        return merge
    places = defaultdict(list)
    for region, number in laid_out:
        places[number].append(region)
    ends = [plain_ends(n, move, places[n], texts) for n, move in enumerate(moves)]
    layouts = Layouts(*(text.layout for text in texts))
    between = list(_stretches_merged(places[None], sides, layouts, differ))

    def joined(ends: list[list[Hunk]]) -> list[Hunk]:
        rest, each = iter(between), [iter(found) for found in ends]
        runs = (next(rest) if n is None else [next(each[n])] for _, n in laid_out)
        return with_lines_ended([hunk for run in runs for hunk in run])

    if (text := merge.text) is not None:
        twice = at_two_places(ends)
        merge = merge._replace(doubled=merge.doubled or twice)
        followed = merge._replace(hunks=tuple(joined(ends)))
        # Where git's clean merge doubles a block, that is only reported. No rule of ours may.
        if not any(hunk.rules for hunk in merge.hunks):
            return followed if followed.text == text else merge
        if followed.text == text and not twice:
            return followed
    hunks = joined([graded(found, merge_block) for found in ends])
    followed = checked_for_doubles(beside_moves(hunks, merge), layouts)
    if any(hunk.is_open or hunk.rules for hunk in followed.hunks):
        return followed
    # Git saw a conflict, and it may not vanish unread.
    suggested = (
        Outcome(MergeRule.REORDERED, hunk.result).applied_to(hunk) if hunk.move else hunk
        for hunk in followed.hunks
    )
    return followed._replace(hunks=tuple(suggested))


def _stretches_merged(
    places: list[Region], sides: list[list[str]], layouts: Layouts, differ: Differ
) -> Iterator[list[Hunk]]:
    parts = [[lines[at] for lines, at in zip(sides, place, strict=True)] for place in places]
    pairs = [("".join(base), "".join(side)) for base, *changed in parts for side in changed]
    scripts = iter(differ(pairs))
    for place, part in zip(places, parts, strict=True):
        placed = _plain_hunks(part, [next(scripts), next(scripts)])
        yield _all_refined([(hunk, r and _within(place, r)) for hunk, r in placed], layouts)


def _within(outer: Region, inner: Region) -> Region:
    pairs = zip(outer, inner, strict=True)
    return Region(*(slice(at.start + part.start, at.start + part.stop) for at, part in pairs))


def _all_refined(placed: list[tuple[Hunk, Region | None]], layouts: Layouts) -> list[Hunk]:
    return [
        piece
        for hunk, region in placed
        for piece in (_refined(hunk, region, layouts) if region and hunk.is_open else [hunk])
    ]


def _simple(texts: Texts, follow_moves: bool) -> Merge:
    local, base, shared = texts
    if base is None:  # nothing says which side changed, so every difference is a conflict
        hunks = [
            conflict("", hunk.base, hunk.shared) if hunk.grade is Grade.CLEAN else hunk
            for hunk in _simple(Texts(local, local, shared), follow_moves=False).hunks
        ]
        return Merge(tuple(hunks), has_base=False)
    scripts = _own_edits([(base, local), (base, shared)])
    return _merged(texts, scripts, _own_edits if follow_moves else None)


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
