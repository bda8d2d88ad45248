"""Which block of a side is which block of the base, wherever it stands."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from notedesk.core.base.git.diff import Edit
from notedesk.core.base.regexes import lazy
from notedesk.core.text.merge.align import align, likeness
from notedesk.core.text.merge.blocks import Blocks
from notedesk.core.text.merge.units import ENTRIES, Unit, UnitKind

_WORD = lazy(r"[^\W_]{2}")
_TOKEN = lazy(r"[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]+")
_LIGHTLY_EDITED = 0.7  # of its words stay
_FEWEST_WORDS = 4  # fewer are alike by chance
_MAX_COMPARISONS = 100_000
_HEADING_WEIGHT = 20  # lines: entries move between headings more often than headings among entries


class _Unpaired(NamedTuple):
    number: int
    kind: UnitKind
    words: list[str]


class Pairing:
    """Blocks go by their numbers. One whose text stands twice is never taken for moved."""

    def __init__(self, base: Blocks, side: Blocks, script: list[Edit]) -> None:
        self._base, self._side = base, side
        self.partner: dict[int, int] = {}  # in the side, of a block of the base
        self.origin: dict[int, int] = {}  # the reverse
        self._pair_by(_wording)
        self._pair_by(_target)
        self._pair_alike()
        staying = self._staying(script)
        self.moved = self.partner.keys() - set(staying)
        self._rewritten = dict(self._rewrites(staying))

    def counterpart(self, index: int) -> int | None:
        """Its partner, or else what the side wrote in its place."""
        return self.partner.get(index, self._rewritten.get(index))

    def are_one(self, old: range, new: range) -> bool:
        """Whether no block has left or joined these for a place outside them."""
        return all(self.partner[i] in new for i in old if i in self.partner) and all(
            self.origin[j] in old for j in new if j in self.origin
        )

    def _pair(self, old: int, new: int) -> None:
        self.partner[old], self.origin[new] = new, old

    def _pair_by(self, name: Callable[[Unit], str]) -> None:
        old, new = _unique(self._base, name), _unique(self._side, name)
        for key in old.keys() & new.keys():
            if old[key] not in self.partner and new[key] not in self.origin:
                self._pair(old[key], new[key])

    def _pair_alike(self) -> None:
        old, new = _unpaired(self._base, self.partner), _unpaired(self._side, self.origin)
        for i, j in align(old, new, _likeness, in_order=False, most=_MAX_COMPARISONS):
            self._pair(old[i].number, new[j].number)

    def _staying(self, script: list[Edit]) -> list[int]:
        """The most text that kept its order. Between equals, what the line diff kept."""
        order = sorted(self.partner)
        places = [self.partner[index] for index in order]
        if places == sorted(places):
            return order
        changed = {line for edit in script for line in range(edit.start, edit.end)}
        weights = [
            2 * (_HEADING_WEIGHT if unit.kind is UnitKind.HEADING else len(lines))
            + (lines.start not in changed)
            for unit, lines in (self._base.all[index] for index in order)
        ]
        return [order[at] for at in _heaviest_rising(places, weights)]

    def _rewrites(self, staying: list[int]) -> Iterator[tuple[int, int]]:
        """Between two blocks that stayed, as many others of the same kinds."""
        last = len(self._base.all), len(self._side.all)
        anchors = [(-1, -1), *((index, self.partner[index]) for index in staying), last]
        for (i, j), (next_i, next_j) in pairwise(anchors):
            old = [n for n in range(i + 1, next_i) if n not in self.partner]
            new = [n for n in range(j + 1, next_j) if n not in self.origin]
            kinds = [self._base.all[n].unit.kind for n in old]
            if kinds == [self._side.all[n].unit.kind for n in new]:
                yield from zip(old, new, strict=True)


def _wording(unit: Unit) -> str:
    return unit.content if unit.kind is not UnitKind.KEY and _WORD.search(unit.content) else ""


def _target(unit: Unit) -> str:
    """An index's entry is the same entry however its summary is reworded."""
    return unit.target if unit.kind in ENTRIES else ""


def _unique(blocks: Blocks, name: Callable[[Unit], str]) -> dict[tuple[UnitKind, str], int]:
    keys = [(block.unit.kind, name(block.unit)) for block in blocks.all]
    amounts = Counter(keys)
    return {key: index for index, key in enumerate(keys) if key[1] and amounts[key] == 1}


def _unpaired(blocks: Blocks, paired: dict[int, int]) -> list[_Unpaired]:
    found = (
        _Unpaired(index, kind, _TOKEN.findall(wording.lower()))
        for (kind, wording), index in _unique(blocks, _wording).items()
        if index not in paired
    )
    return [block for block in found if len(block.words) >= _FEWEST_WORDS]


def _likeness(old: _Unpaired, new: _Unpaired) -> float:
    return likeness(old.words, new.words, _LIGHTLY_EDITED) if old.kind is new.kind else 0


def _heaviest_rising(places: list[int], weights: list[int]) -> list[int]:
    """The positions of the rising run of `places` that weighs most."""
    best = [(0, -1)] * (max(places) + 2)  # a Fenwick tree of (weight, last position), by place
    previous = []
    for position, place in enumerate(places):
        lower, node = (0, -1), place
        while node:
            lower, node = max(lower, best[node]), node & (node - 1)
        previous.append(lower[1])
        node = place + 1
        while node < len(best):
            best[node] = max(best[node], (lower[0] + weights[position], position))
            node += node & -node
    run, position = [], max(best)[1]
    while position >= 0:
        run.append(position)
        position = previous[position]
    return run[::-1]
