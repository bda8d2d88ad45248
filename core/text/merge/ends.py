"""Lays the ends of moves out in one order for all three texts, with the stretches between them."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from notedesk.core.base.git.diff import Edit
from notedesk.core.text.merge.blocks import Blocks
from notedesk.core.text.merge.edits import Region
from notedesk.core.text.merge.moves import BASE, LOCAL, SHARED, Moved
from notedesk.core.text.merge.unit_edits import unit_edits
from notedesk.core.text.merge.units import Unit, UnitKind

_SIDES = BASE, LOCAL, SHARED


class Stretch(NamedTuple):
    region: Region
    move: int | None = None  # the number of the move that it is an end of


class _Cut(NamedTuple):
    """A moved block's lines in one text."""

    move: int
    lines: range
    at: int  # where it stood among the lines that remain


def stretches(texts: Sequence[Blocks], moves: list[Moved]) -> list[Stretch] | None:
    """They cover each text in order. None where the texts allow no such order."""
    walk, found = _Walk(texts, moves), list[Stretch]()
    while any(walk.cuts):
        if not (ready := list(walk.ready())):
            return None
        # What leaves a place goes before what arrives there.
        _, _, move, sides = min(ready)
        found += walk.past(move, sides)
    ends = (len(text.lines) for text in texts)
    return [*found, Stretch(Region(*map(slice, walk.lines, ends)))]


class _Walk:
    """Goes down the three texts together. Without what moved, they line up as any texts do."""

    def __init__(self, texts: Sequence[Blocks], moves: list[Moved]) -> None:
        self._texts, self._moves = texts, moves
        self.cuts = [deque(_cuts(moves, side)) for side in _SIDES]
        self._rest = [_rest(text, cuts) for text, cuts in zip(texts, self.cuts, strict=True)]
        self._from_base = [unit_edits(self._rest[BASE], rest) for rest in self._rest]
        self._to_base = [[Edit(*e[2:], *e[:2]) for e in script] for script in self._from_base]
        self.lines = [0, 0, 0]  # how far it has come
        self._passed = [0, 0, 0]  # the same, among the lines that remain

    def ready(self) -> Iterator[tuple[int, bool, int, tuple[int, ...]]]:
        """Each end that could come next: its place in the base, if it arrives, its move and sides."""
        next_up = {side: cuts[0].move for side, cuts in enumerate(self.cuts) if cuts}
        for side, number in next_up.items():
            move = self._moves[number]
            if side == BASE:
                sides = tuple(s for s in _SIDES if move.places[s] and s not in move.movers)
                if all(next_up.get(s) == number for s in sides):
                    yield self._in_base(side), False, number, sides
            elif side in move.movers:
                at = self._in_base(side)
                sides = tuple(
                    s for s in move.movers if next_up.get(s) == number and self._in_base(s) == at
                )
                yield at, True, number, sides

    def past(self, move: int, sides: tuple[int, ...]) -> tuple[Stretch, Stretch]:
        """The stretch up to an end, and the end."""
        in_base, before, end = self._in_base(sides[0]), [], []
        for side, cuts in enumerate(self.cuts):
            limit = cuts[0].at if cuts else len(self._rest[side])
            at = limit if side in sides else self._opposite(side, in_base, move, BASE not in sides)
            at = max(self._passed[side], min(at, limit))
            start = self.lines[side] + at - self._passed[side]
            stop = cuts.popleft().lines.stop if side in sides else start
            before.append(slice(self.lines[side], start))
            end.append(slice(start, stop))
            self.lines[side], self._passed[side] = stop, at
        return Stretch(Region(*before)), Stretch(Region(*end), move)

    def _in_base(self, side: int) -> int:
        return _across(self._to_base[side], self.cuts[side][0].at).start

    def _opposite(self, side: int, in_base: int, move: int, arrives: bool) -> int:
        """A block arrives after what the other side added there, but not in a section it added."""
        added = _across(self._from_base[side], in_base)
        if not arrives:
            return added.start
        kinds = (self._texts[BASE].lines[line].kind for line in self._moves[move].places[BASE])
        if next(kind for kind in kinds if kind is not UnitKind.BLANK) is UnitKind.HEADING:
            return added.stop
        rest = self._rest[side]
        at = next((line for line in added if rest[line].kind is UnitKind.HEADING), added.stop)
        while added.start < at < added.stop and rest[at - 1].kind is UnitKind.BLANK:
            at -= 1
        return at


def _cuts(moves: list[Moved], side: int) -> Iterator[_Cut]:
    places = ((move.places[side], number) for number, move in enumerate(moves))
    removed = 0
    for lines, number in sorted((p for p in places if p[0]), key=lambda p: p[0].start):
        yield _Cut(number, lines, lines.start - removed)
        removed += len(lines)


def _rest(text: Blocks, cuts: Sequence[_Cut]) -> list[Unit]:
    gone = {line for cut in cuts for line in cut.lines}
    return [Unit(line.kind, line.text) for n, line in enumerate(text.lines) if n not in gone]


def _across(script: list[Edit], position: int) -> range:
    """What a place between two old lines became: a place, or the lines that were added there."""
    shift = 0
    for start, end, new_start, new_end in script:
        if position < start:
            break
        if position == start:
            return range(new_start, new_end if start == end else new_start)
        if position < end:
            return range(new_end, new_end)
        shift = new_end - end
    return range(position + shift, position + shift)
