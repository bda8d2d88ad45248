"""Grades a move. Its ends are one decision, and the other side's edit goes with the block."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from notedesk.core.base.strings import one_line
from notedesk.core.text.merge.blocks import Blocks, Padded
from notedesk.core.text.merge.edits import Region
from notedesk.core.text.merge.markers import ended
from notedesk.core.text.merge.model import (
    End,
    Grade,
    Hunk,
    Merge,
    MergeRule,
    Move,
    Outcome,
    Side,
    plain,
)
from notedesk.core.text.merge.moves import BASE, LOCAL, SHARED, Moved

MergeBlock = Callable[[Hunk], Merge]

_BY: dict[tuple[int, ...], Side] = {(LOCAL,): Side.LOCAL, (SHARED,): Side.SHARED}


def plain_ends(
    number: int, move: Moved, places: list[Region], texts: Sequence[Blocks]
) -> list[Hunk]:
    """A move's ends in the text's order, each merged by itself as git would."""
    hunks = [
        plain(*(text.text(range(at.start, at.stop)) for text, at in zip(texts, place, strict=True)))
        for place in places
    ]
    words = [_place(place, texts) for place in places]
    left = next(at for at, hunk in enumerate(hunks) if hunk.base)
    arrival = next(at for at, hunk in enumerate(hunks) if not hunk.base)
    for at, hunk in enumerate(hunks):
        other = arrival if at == left else left
        place = words[other]
        if place == words[at]:
            place = "further down" if other > at else "further up"
        movers = tuple(s for s in move.movers if at == left or (hunk.local, hunk.shared)[s - 1])
        end = End.LEFT if at == left else End.ARRIVED
        hunks[at] = hunk._replace(move=Move(end, _BY.get(movers), number, place))
    return hunks


def _place(place: Region, texts: Sequence[Blocks]) -> str:
    side = next(side for side in (BASE, LOCAL, SHARED) if place[side].start < place[side].stop)
    gap = Padded.of(texts[side].text(range(place[side].start, place[side].stop))).before
    return texts[side].place(place[side].start + gap.count("\n"))


def as_one(ends: Sequence[Hunk]) -> Hunk:
    """The block itself as each side has it, wherever that is."""
    base, local, shared, result = (
        ended(Padded.of(next(filter(None, texts), "")).text)
        for texts in zip(*((e.base, e.local, e.shared, e.result) for e in ends), strict=True)
    )
    return ends[0]._replace(base=base, local=local, shared=shared, result=result, move=None)


def at_two_places(moves: Iterable[Sequence[Hunk]]) -> tuple[str, ...]:
    """The first line of each block that the results of its ends hold twice, however reworded."""
    twice = (ends for ends in moves if sum(bool(end.result.strip()) for end in ends) > 1)
    return tuple(one_line(as_one(ends).result.partition("\n")[0]) for ends in twice)


def placed(ends: Sequence[Hunk], block: str, side: Side = Side.LOCAL) -> list[str]:
    """The text of each end, with the block at its new place: `side`'s, if there are two."""
    arrivals = [at for at, end in enumerate(ends) if not end.base]
    home = next((at for at in arrivals if ends[at].text_of(side)), arrivals[0])
    text = Padded.of(ends[home].text_of(side) or ends[home].local or ends[home].shared)
    return [text.holding(block) if at == home and block else "" for at in range(len(ends))]


def graded(ends: list[Hunk], merge_block: MergeBlock) -> list[Hunk]:
    block = as_one(ends)
    both_moved = any(end.move and end.move.by is None for end in ends)
    mover = next(end.move.by for end in ends if end.move)
    unmoved = block.shared if mover is Side.LOCAL else block.local
    if len(ends) > 2 or not (block.local and block.shared):  # two places, or one and none
        return [end._replace(grade=Grade.CONFLICT, result="") for end in ends]
    if block.local == block.shared if both_moved else unmoved == block.base:
        text = block.local if mover is Side.LOCAL else block.shared
        return _with(ends, Grade.CLEAN, placed(ends, text))
    merged = merge_block(block).hunks
    if any(hunk.grade is Grade.CONFLICT for hunk in merged):
        in_code = any(hunk.in_code for hunk in merged)
        return [end._replace(grade=Grade.CONFLICT, result="", in_code=in_code) for end in ends]
    rule = MergeRule.BOTH_MOVED if both_moved else MergeRule.MOVED
    rules = (rule, *dict.fromkeys(r for hunk in merged for r in hunk.rules if not r.is_safe))
    results = placed(ends, "".join(hunk.result for hunk in merged))
    return [end._replace(rules=rules) for end in _with(ends, Grade.SUGGESTED, results)]


def _with(ends: list[Hunk], grade: Grade, results: list[str]) -> list[Hunk]:
    return [end._replace(grade=grade, result=r) for end, r in zip(ends, results, strict=True)]


def beside_moves(hunks: list[Hunk], unfollowed: Merge) -> list[Hunk]:
    """Regrades each change that is clean only since a move of the other side's was taken out.

    An entry that was added to a list while the other side regrouped it may belong in any group.
    """
    located, regraded = list(_located(hunks)), list(hunks)
    for contested in (lines for hunk, lines in _located(unfollowed.hunks) if hunk.is_open):
        near = [
            (at, hunk)
            for at, (hunk, lines) in enumerate(located)
            if lines.start <= contested.stop and contested.start <= lines.stop
        ]
        movers = {hunk.move.by for _, hunk in near if hunk.move}
        for at, hunk in near:
            side = Side.SHARED if hunk.local == hunk.base else Side.LOCAL
            is_alone = hunk.grade is Grade.CLEAN and not hunk.move and hunk.local != hunk.shared
            if is_alone and movers - {side} and hunk.base.split() != hunk.result.split():
                if hunk.base.count("\n") == hunk.result.count("\n"):
                    regraded[at] = Outcome(MergeRule.NEIGHBOURS, hunk.result).applied_to(hunk)
                else:
                    regraded[at] = Outcome(MergeRule.BESIDE_A_MOVE, hunk.result).applied_to(hunk)
    return regraded


def _located(hunks: Sequence[Hunk]) -> Iterator[tuple[Hunk, range]]:
    """Each with its lines in the base."""
    start = 0
    for hunk in hunks:
        stop = start + ended(hunk.base).count("\n")
        yield hunk, range(start, stop)
        start = stop


def with_lines_ended(hunks: list[Hunk]) -> list[Hunk]:
    """A last line that had no newline may no longer be the last."""
    last = max((at for at, hunk in enumerate(hunks) if hunk.result or hunk.is_open), default=0)
    return [h._replace(result=ended(h.result)) if at < last else h for at, h in enumerate(hunks)]
