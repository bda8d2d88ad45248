"""A parsed text. Lines count from 0, except a link's, and every offset is the text's own."""

from bisect import bisect_right
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import one_line
from notedesk.core.text.markdown import links
from notedesk.core.text.markdown.blocks import Block, BlockKind, Code, Offsets, Structure
from notedesk.core.text.markdown.cells import cells_of
from notedesk.core.text.markdown.links import Link, LinkKind, LinkSpans, is_markdown

BULLET = lazy(r"[ \t]*(?:[-*+]|\d+[.)])[ \t]+")  # an item's marker, once a line is known for one
_MAY_NAME_A_NOTE = lazy(r"\.[mM]|mem:")


class Role(Enum):
    """What a line is."""

    BLANK = auto()
    HEADER = auto()  # YAML front matter
    HEADING = auto()
    ITEM = auto()  # the first line of one
    ROW = auto()  # of a table, its head included
    CODE = auto()
    RULE = auto()
    PROSE = auto()


_ROLES = {
    BlockKind.ITEM: Role.ITEM,
    BlockKind.HEADING: Role.HEADING,
    BlockKind.TABLE: Role.ROW,
    BlockKind.RULE: Role.RULE,
}


class Heading(NamedTuple):
    level: int
    text: str
    start: int  # it is lines[start:end]
    end: int


class Document:
    def __init__(self, text: str, header_lines: int) -> None:
        self.text = text
        self.lines = text.split("\n")
        self.header_lines = min(header_lines, len(self.lines))
        self.line_starts = list(accumulate((len(line) + 1 for line in self.lines), initial=0))
        self._structure = Structure(self._blanked([(0, self.header_lines)]), self.line_starts)
        self.blocks = self._structure.blocks  # the top level
        self.code: list[Code] = self._structure.code

    @cached_property
    def prose(self) -> str:
        """The text with spaces in place of its header and its blocks of code."""
        return self._blanked([(0, self.header_lines), *(code[:2] for code in self.code)])

    @property
    def without_code(self) -> str:
        """As `prose`, but with the header."""
        body = self.line_starts[self.header_lines]
        return self.text[:body] + self.prose[body:]

    @property
    def comments(self) -> list[Offsets]:
        return self._structure.comments

    @property
    def words(self) -> str:
        """The prose with NUL in place of its code spans and comments."""
        return links.hidden(self.prose, [*self._structure.code_spans, *self.comments])

    @cached_property
    def headings(self) -> list[Heading]:
        """Those of the note itself, and not one inside a quote or a list."""
        return [
            Heading(block.level, self.heading_text(block), block.start, block.end)
            for block in self.blocks
            if block.kind is BlockKind.HEADING
        ]

    @property
    def title(self) -> Heading | None:
        return next((h for h in self.headings if h.level == 1 and h.text), None)

    @cached_property
    def roles(self) -> list[Role]:
        roles = [Role.PROSE if line.strip() else Role.BLANK for line in self.lines]
        roles[: self.header_lines] = [Role.HEADER] * self.header_lines
        for block in self.walk():
            if role := _ROLES.get(block.kind):
                end = block.start + 1 if role is Role.ITEM else block.end
                roles[block.start : end] = [role] * (end - block.start)
        for start, end, _ in self.code:
            roles[start:end] = [Role.CODE] * (end - start)
        return roles

    @cached_property
    def references(self) -> list[Link]:
        """Every link to a file, and every code span, since any may name one. In order."""
        return self._with_code_spans(self._structure.code_spans)

    @property
    def links_within(self) -> list[Link]:
        """Those to a place in this same text."""
        return [x for x in self._outside_code if x.kind.is_url and x.target.startswith("#")]

    @cached_property
    def _outside_code(self) -> list[Link]:
        structure, text = self._structure, self.text
        parsed = [(label_end, end) for _, label_end, end in structure.links]
        visible = links.hidden(self.prose, [*structure.code_spans, *structure.comments, *parsed])
        found = [
            *links.in_header(text[: self.line_starts[self.header_lines]]),
            *links.in_parsed(text, structure.links),
            *links.by_convention(visible),
        ]
        located = map(self._located, sorted(found, key=attrgetter("target")))
        return [x for x in located if x.target]

    def _with_code_spans(self, spans: list[Offsets]) -> list[Link]:
        own = [x for x in self._outside_code if not links.leads_elsewhere(x.kind, x.target)]
        if in_code := list(map(self._located, links.in_code_spans(self.text, spans))):
            return sorted(own + in_code, key=attrgetter("line", "column"))
        return own

    @cached_property
    def links(self) -> list[Link]:
        """Of code spans, only those that name a Markdown file."""
        spans = [x for x in self._structure.code_spans if _MAY_NAME_A_NOTE.search(self.text, *x)]
        found = self._with_code_spans(spans)
        return [x for x in found if x.kind is not LinkKind.CODE or is_markdown(x.target)]

    def line_of(self, offset: int) -> int:
        """Counting from 1, as people and findings do."""
        return bisect_right(self.line_starts, offset)

    def walk(self) -> Iterator[Block]:
        """Every block, each before those inside it."""
        return _walk(self.blocks)

    def cells(self, table: Block) -> Iterator[list[str]]:
        """Its head, and then its rows."""
        head, _, *rows = self.lines[table.start : table.end]
        return map(cells_of, (head, *rows))

    def heading_text(self, heading: Block) -> str:
        if heading.end - heading.start > 1:  # underlined
            return one_line(" ".join(self.lines[heading.start : heading.end - 1]))
        line = self.lines[heading.start]
        words = line[line.find("#") :].split()[1:]
        return " ".join(words[:-1] if words and not words[-1].strip("#") else words)

    def _located(self, found: LinkSpans) -> Link:
        kind, (start, end), whole, (label_start, label_end) = found
        line, text = self.line_of(start), self.text
        column = start - self.line_starts[line - 1]
        return Link(kind, text[start:end], line, column, text[label_start:label_end], *whole)

    def _blanked(self, stretches: list[tuple[int, int]]) -> str:
        if not any(end > start for start, end in stretches):
            return self.text
        lines = list(self.lines)
        for start, end in stretches:
            lines[start:end] = (" " * len(line) for line in lines[start:end])
        return "\n".join(lines)


def _walk(blocks: list[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if block.children:
            yield from _walk(block.children)


def parse(text: str, header_lines: int = 0) -> Document:
    """`text` ends its lines with a line feed. Its first `header_lines` are YAML, not Markdown."""
    return Document(text, header_lines)
