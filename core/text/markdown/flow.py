"""Undoes hard wrapping, for display: a text as the paragraphs, rows and lines that a reader sees."""

from bisect import bisect_left
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import split_lines
from notedesk.core.text.markdown.blocks import BlockKind
from notedesk.core.text.markdown.document import Document, Role

_LABEL = lazy(
    r"(?:\*\*[^*]{1,40}:\*\*|[*_]{0,2}[A-Z][\w -]{0,24}[*_]{0,2}:|\[[^\]]{1,80}\]:) |[|@<]"
)
_NARROWEST_WRAP = 56  # a line that stops short of this was ended on purpose
_LONGEST_PARAGRAPH = 5000  # characters; more is a log, and is laid out in parts
_PROSE = (Role.PROSE, Role.ITEM)


class Form(Enum):
    PROSE = auto()  # a paragraph or a list item
    ROW = auto()  # of a table
    FIXED = auto()  # code, a header, a heading or a blank line


class FlowUnit(NamedTuple):
    """What is read as one line, or as much of that as a stretch of the source holds."""

    form: Form
    source: str
    text: str  # on one line
    runs_on: bool = False  # its paragraph or its table began earlier
    is_cut: bool = False  # its paragraph goes on
    head: str = ""  # the first row of its table


def fixed_units(text: str) -> list[FlowUnit]:
    return [FlowUnit(Form.FIXED, line, line.removesuffix("\n")) for line in split_lines(text)]


class Flow:
    def __init__(self, document: Document) -> None:
        self._lines = split_lines(document.text)
        self._roles = list(document.roles)
        self._heads: dict[int, int] = {}
        starts = set()
        for block in document.walk():
            starts.add(block.start)
            if block.kind is BlockKind.HTML:
                self._roles[block.start : block.end] = [Role.CODE] * (block.end - block.start)
            elif block.kind is BlockKind.TABLE:
                self._heads |= dict.fromkeys(range(block.start, block.end), block.start)
        self._joined = set(self._wrapped_lines(starts))
        self._block_starts = [0, *(block.start for block in document.blocks), len(self._lines)]

    def units(self, start: int, end: int) -> list[FlowUnit]:
        """Of lines[start:end]."""
        firsts = [at for at in range(start, end) if at == start or at not in self._joined]
        return list(map(self._unit, firsts, [*firsts[1:], end]))

    def surroundings(self, start: int, end: int) -> tuple[str, str, bool]:
        """Enough text around lines[start:end] to parse others in their place; is it the opening?"""
        starts = self._block_starts
        first = starts[max(bisect_left(starts, start) - 1, 0)]
        last = starts[min(bisect_left(starts, end + 1), len(starts) - 1)]
        return "".join(self._lines[first:start]), "".join(self._lines[end:last]), first == 0

    def _unit(self, start: int, end: int) -> FlowUnit:
        source, role = "".join(self._lines[start:end]), self._roles[start]
        if start in self._heads:
            head = self._heads[start]
            return FlowUnit(Form.ROW, source, source.strip(), head < start, head=self._lines[head])
        if role not in _PROSE:
            return FlowUnit(Form.FIXED, source, source.removesuffix("\n"))
        text = " ".join(
            self._lines[at].removesuffix("\n").lstrip(" \t>" if at in self._joined else "")
            for at in range(start, end)
        )
        return FlowUnit(Form.PROSE, source, text, start in self._joined, end in self._joined)

    def _wrapped_lines(self, block_starts: set[int]) -> Iterator[int]:
        length = 0
        for at in range(1, len(self._lines)):
            above, line = self._lines[at - 1], self._lines[at]
            length += len(above)
            if (
                self._roles[at] is Role.PROSE
                and self._roles[at - 1] in _PROSE
                and at not in block_starts
                and length < _LONGEST_PARAGRAPH
                and _is_wrap(above, line.lstrip(" \t>"))
            ):
                yield at
            else:
                length = 0


def _is_wrap(above: str, line: str) -> bool:
    """Whether the break between two lines of a paragraph is there only to keep them short."""
    if not (line.strip() and above.strip(" \t>\n")) or above.endswith(("  \n", "\\\n")):
        return False
    if _LABEL.match(line):
        return False
    is_full = len(above) + len(line.split()[0]) > _NARROWEST_WRAP
    return is_full or (line[0].islower() and above.count(" ") > 1 and ": " not in line[:25])
