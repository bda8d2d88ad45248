"""A text as the blocks that people move: sections, paragraphs, entries, tables and code."""

from bisect import bisect_left
from typing import NamedTuple

from notedesk.core.base.strings import split_lines
from notedesk.core.text.markdown.outline import Trails
from notedesk.core.text.merge.layout import SideLayout
from notedesk.core.text.merge.units import Unit, UnitKind, is_gap, units


class MovableBlock(NamedTuple):
    unit: Unit
    lines: range


class Blocks:
    def __init__(self, lines: list[str]) -> None:
        self.layout = SideLayout.of_all(lines)
        self.lines = self.layout.lines(slice(None))
        self.all: list[MovableBlock] = []
        start = 0
        for unit in units(self.lines):
            stop = start + len(split_lines(unit.text))
            if unit.kind is not UnitKind.BLANK:
                self.all.append(MovableBlock(unit, range(start, stop)))
            start = stop
        self._levels = {h.start: h.level for h in self.layout.document.headings}
        self._headings = list(self._levels)
        self._trails = Trails(self.layout.document)

    def with_contents(self, index: int) -> range:
        """A heading with its section, an item with what is nested in it, a head with its table."""
        stop = index + 1
        while stop < len(self.all) and self._holds(index, stop):
            stop += 1
        return range(index, stop)

    def lines_of(self, blocks: range) -> range:
        return range(self.all[blocks[0]].lines.start, self.all[blocks[-1]].lines.stop)

    def text(self, lines: range) -> str:
        return "".join(line.text for line in self.lines[lines.start : lines.stop])

    def place(self, line: int) -> str:
        """Words for where a block starts, to follow "moved to" or "moved from"."""
        trail = self._trails.above(line - 1)
        if not trail:
            return "the top"
        if line in self._levels:
            previous = self._headings[bisect_left(self._headings, line) - 1]
            return f"below {self._trails.above(previous)[-1]}"
        return " > ".join(trail)

    def _holds(self, index: int, later: int) -> bool:
        head, block = self.all[index], self.all[later]
        if level := self._levels.get(head.lines.start):
            return self._levels.get(block.lines.start, level + 1) > level
        is_attached = self.all[later - 1].lines.stop == block.lines.start
        if head.unit.kind is UnitKind.ROW:
            opens = (
                not head.lines.start or self.lines[head.lines.start - 1].kind is not UnitKind.ROW
            )
            return opens and is_attached and block.unit.kind is UnitKind.ROW
        runs_on = is_attached and block.unit.kind is UnitKind.PROSE
        return head.unit.kind is UnitKind.ITEM and (runs_on or block.unit.indent > head.unit.indent)


class Padded(NamedTuple):
    """A block, apart from the gap that travels with it."""

    before: str
    text: str
    after: str

    @classmethod
    def of(cls, text: str) -> "Padded":
        lines = split_lines(text)
        filled = [number for number, line in enumerate(lines) if not is_gap(line)]
        start, stop = (filled[0], filled[-1] + 1) if filled else (0, 0)
        return cls("".join(lines[:start]), "".join(lines[start:stop]), "".join(lines[stop:]))

    def holding(self, text: str) -> str:
        """Another text in the block's place. It ends its last line only if the block did."""
        text = text if self.text.endswith("\n") else text.removesuffix("\n")
        return self.before + text + self.after
