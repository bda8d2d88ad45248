"""Finds what a side moved, and where the other side has it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from notedesk.core.base.git.diff import Edit
from notedesk.core.text.merge.blocks import Blocks
from notedesk.core.text.merge.pairing import Pairing
from notedesk.core.text.merge.units import ENTRIES, UnitKind

BASE, LOCAL, SHARED = range(3)  # as `Region` and `Layouts` order them

_DELETED = range(0)


class Moved(NamedTuple):
    movers: tuple[int, ...]
    places: tuple[range, ...]  # in the base, local and shared; empty where a side deleted it


def find_moves(texts: Sequence[Blocks], scripts: Sequence[list[Edit]]) -> list[Moved]:
    """In the base's order. Their places are lines, and overlap nowhere."""
    pairings = {s: Pairing(texts[BASE], texts[s], scripts[s - 1]) for s in (LOCAL, SHARED)}
    runs: list[Moved] = []
    for move in _moved_blocks(texts, pairings):
        if runs and (run := _as_one_run(runs[-1], move, pairings)):
            runs[-1] = run
        else:
            runs.append(move)
    runs = [
        _with_appended(run, texts, pairings)
        for run in runs
        if not _is_within_a_deletion(run, pairings)
    ]
    by_side = [_padded(text, [run.places[s] for run in runs]) for s, text in enumerate(texts)]
    return [Moved(run.movers, tuple(places)) for run, *places in zip(runs, *by_side, strict=True)]


def _moved_blocks(texts: Sequence[Blocks], pairings: dict[int, Pairing]) -> Iterator[Moved]:
    """Each with its contents, unless a side has dealt those out to other places."""
    taken: list[set[int]] = [set() for _ in texts]
    for index in sorted(pairings[LOCAL].moved | pairings[SHARED].moved):
        if index in taken[BASE]:
            continue
        movers = tuple(side for side, pairing in pairings.items() if index in pairing.moved)
        whole = texts[BASE].with_contents(index)
        places = [whole, *(_with_contents(whole, texts[s], pairings[s]) for s in pairings)]
        found = [place for place in places if place is not None]
        if len(found) < len(places):
            heads = (index, *(pairing.counterpart(index) for pairing in pairings.values()))
            found = [_DELETED if head is None else range(head, head + 1) for head in heads]
        if all(map(set.isdisjoint, taken, found)):
            for side, place in enumerate(found):
                taken[side].update(place)
            yield Moved(movers, tuple(found))


def _with_contents(old: range, side: Blocks, pairing: Pairing) -> range | None:
    head = pairing.counterpart(old.start)
    new = _DELETED if head is None else side.with_contents(head)
    return new if pairing.are_one(old, new) else None


def _as_one_run(first: Moved, second: Moved, pairings: dict[int, Pairing]) -> Moved | None:
    """Neighbours that went to one place together are one move."""
    if first.movers != second.movers:
        return None
    pairs = list(zip(first.places, second.places, strict=True))
    gaps = [range(one.stop, other.start) for one, other in pairs]
    for side, pairing in pairings.items():
        one, other = pairs[side]
        if bool(one) != bool(other) or other.start < one.stop:
            return None
        if not pairing.are_one(gaps[BASE], gaps[side]):
            return None
        if side in first.movers and any(index in pairing.partner for index in gaps[BASE]):
            return None
    return Moved(first.movers, tuple(range(one.start, other.stop) for one, other in pairs))


def _is_within_a_deletion(move: Moved, pairings: dict[int, Pairing]) -> bool:
    """The other side deleted both it and its new neighbour: one conflict, and not many."""
    if all(move.places):
        return False
    [mover] = move.movers
    neighbour = pairings[mover].origin.get(move.places[mover].start - 1)
    other = pairings[LOCAL + SHARED - mover]
    return neighbour is not None and other.counterpart(neighbour) is None


def _with_appended(move: Moved, texts: Sequence[Blocks], pairings: dict[int, Pairing]) -> Moved:
    """Entries that were added to the end of a list go where the whole list went."""
    old, blocks = move.places[BASE], texts[BASE].all
    kind = blocks[old[-1]].unit.kind
    beside = (blocks[n].unit.kind for n in (old.start - 1, old.stop) if 0 <= n < len(blocks))
    if kind not in ENTRIES or kind in beside:
        return move
    places = list(move.places)
    for side in (side for side in pairings if side not in move.movers and places[side]):
        stop, own = places[side].stop, texts[side].all
        while stop < len(own) and own[stop].unit.kind is kind and stop not in pairings[side].origin:
            stop += 1
        places[side] = range(places[side].start, stop)
    return Moved(move.movers, tuple(places))


def _padded(text: Blocks, places: list[range]) -> list[range]:
    """As lines. A block that stands between two gaps takes one of them along."""
    found, taken, length = [_DELETED] * len(places), 0, len(text.lines)

    def is_gap(line: int) -> bool:
        return not 0 <= line < length or text.lines[line].kind is UnitKind.BLANK

    for number in sorted((n for n, p in enumerate(places) if p), key=lambda n: places[n].start):
        lines = text.lines_of(places[number])
        start, stop = lines.start, lines.stop
        if is_gap(start - 1) and is_gap(stop):
            while start > taken and is_gap(start - 1):
                start -= 1
            while start == lines.start and stop < length and is_gap(stop):
                stop += 1
        found[number], taken = range(start, stop), stop
    return found
