"""A page as a list of its sections and entries. Each can be kept, shortened or moved out."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import accumulate

from notedesk.core.curate.gist import plain_words, title_of
from notedesk.core.curate.sections import Section, definitions, managed_lines, sections_of
from notedesk.core.notes.budget import Limit
from notedesk.core.notes.entries import IndexEntry, read_entries
from notedesk.core.notes.tree import Tree
from notedesk.core.text.markdown.blocks import Block, BlockKind
from notedesk.core.text.markdown.document import BULLET, Document
from notedesk.core.text.markdown.links import Link

# As shares of the limit:
_WHOLE_SECTION = 0.75  # a larger one is taken apart
_WHOLE_WITH_PARTS = 0.4  # likewise, if it has sections of its own
_RUN = 0.15  # of text with no headings, that goes to one note
_LONG_ITEM = 400  # characters, from which an item can be a note by itself
_NEAR_THE_START = 160  # characters, within which a link makes an item that note's entry


class PieceKind(Enum):
    FIXED = auto()  # the header, a table's head, or a block that a program keeps
    HEADING = auto()  # of a section that is taken apart
    ENTRY = auto()
    PROSE = auto()


@dataclass(frozen=True, eq=False)
class Piece:
    kind: PieceKind
    start: int
    end: int = 0  # it is lines[start:end], which leaves out the blank lines after it
    title: str = ""
    section: Section | None = None  # that it is, or that it is the heading of
    group: Section | None = None  # that it lies in
    is_item: bool = False  # of a list or a table
    is_row: bool = False
    link: Link | None = None  # of an entry
    note: str = ""  # that the link names
    entry: IndexEntry | None = None  # where the link opens the item

    @property
    def level(self) -> int:
        return self.section.heading.level if self.section else 0


class PagePieces:
    def __init__(self, tree: Tree, page: str, document: Document, limit: Limit) -> None:
        self.tree, self.page, self.document, self.limit = tree, page, document, limit
        counted = {number - 1: line for number, line in limit.counted(document.text)}
        lines = range(len(document.lines))
        self._sizes = [0, *accumulate(limit.unit.measure(counted.get(at, "")) for at in lines)]
        self._counts = [0, *accumulate(int(at in counted) for at in lines)]
        self._is_index = page in tree.catalogue.pages
        self.entries: dict[int, list[IndexEntry]] = defaultdict(list)  # by their first line
        for entry in read_entries(document) if self._is_index else ():
            self.entries[entry.start].append(entry)
        self._own = {at: own for at, each in self.entries.items() if (own := self._opening(each))}
        self._managed = managed_lines(self.document)
        self._special = sorted({*self._own, *self._managed})
        self._links: dict[int, Link] = {}  # on each line, the first to a note
        for link in reversed(document.links) if self._is_index else ():
            if tree.is_note(self.target(link)):
                self._links[link.line - 1] = link
        self._defining = {at for at, _, _ in definitions(document)}
        self._headings = [heading.start for heading in document.headings]
        self.all = self._ended(list(self._of_page()))

    def size(self, start: int, end: int) -> tuple[int, int]:
        """In the agent's unit and in lines, as far as it counts them."""
        return self._sizes[end] - self._sizes[start], self._counts[end] - self._counts[start]

    def share(self, start: int, end: int) -> float:
        return self.limit.share(*self.size(start, end))

    def text(self, piece: Piece) -> str:
        return "\n".join(self.document.lines[piece.start : piece.end])

    def target(self, link: Link) -> str:
        return self.tree.resolver.resolve(self.page, link)[0]

    def notes_listed_in(self, piece: Piece) -> list[str]:
        entries = (e for at in range(piece.start, piece.end) for e in self.entries.get(at, ()))
        return list(filter(self.tree.is_note, (self.target(entry.link) for entry in entries)))

    def definitions_in(self, piece: Piece) -> list[int]:
        return sorted(self._defining.intersection(range(piece.start, piece.end)))

    def _opening(self, entries: list[IndexEntry]) -> IndexEntry | None:
        """The entry that an item is about. A mention of one of the project's files is none."""
        entry = entries[0]
        path, is_found = self.tree.resolver.resolve(self.page, entry.link)
        before = entry.text[: entry.span[0]].rstrip("*_ ")  # a label, and not "See"
        is_first = entry.is_row or (len(before.split()) <= 5 and not before[-1:].isalpha())
        is_a_note = self.tree.is_note(path) or not (is_found or entry.link.kind.is_mention)
        return entry if entry.is_listed and entry.leads and is_first and is_a_note else None

    def _is_plain(self, start: int, end: int) -> bool:
        return bisect_left(self._special, start) == bisect_left(self._special, end)

    def _of_page(self) -> Iterator[Piece]:
        document = self.document
        if document.header_lines:
            yield Piece(PieceKind.FIXED, 0, title="The header")
        sections = {each.heading.start: each for each in sections_of(document)}
        group: Section | None = None
        run: Piece | None = None  # the prose that is being gathered
        done = 0
        for block in document.blocks:
            if block.start < done:
                continue
            if (section := sections.get(block.start)) and block.start not in self._managed:
                is_title = section.heading is document.headings[0] and section.heading.level == 1
                is_whole = not is_title and self._is_whole(block.start, section.end)
                kind = PieceKind.PROSE if is_whole else PieceKind.HEADING
                yield Piece(kind, block.start, title=section.title, section=section)
                done, run = section.end if is_whole else 0, None
                group = group if is_whole else section
                continue
            for piece, end in self._of_block(block):
                if not (run and self._joins(run, piece, end)):
                    is_open = piece.kind is PieceKind.PROSE and not self._is_long(piece, end)
                    run = piece if is_open else None
                    yield replace(piece, group=group)

    def _is_whole(self, start: int, end: int) -> bool:
        headings = bisect_left(self._headings, end) - bisect_left(self._headings, start)
        most = _WHOLE_WITH_PARTS if headings > 2 else _WHOLE_SECTION
        return self._is_plain(start, end) and self.share(start, end) <= most

    def _is_long(self, piece: Piece, end: int) -> bool:
        return piece.is_item and self.size(piece.start, end)[0] >= _LONG_ITEM

    def _joins(self, run: Piece, piece: Piece, end: int) -> bool:
        if piece.kind is not PieceKind.PROSE or self._is_long(piece, end):
            return False
        is_a_label = not piece.is_item and self.document.lines[end - 1].rstrip("*_ ").endswith(":")
        above = self.document.lines[max(piece.start - 2, 0) : piece.start]
        is_led_in = "".join(above).rstrip("*_ ").endswith(":")
        return is_led_in or not (is_a_label or self.share(run.start, end) > _RUN)

    def _of_block(self, block: Block) -> Iterator[tuple[Piece, int]]:
        """Each with its end."""
        is_plain = self._is_plain(block.start, block.end)
        if not self._managed.isdisjoint(range(block.start, block.end)):
            yield Piece(PieceKind.FIXED, block.start, title="Kept by a program"), block.end
        elif block.kind is BlockKind.LIST or (block.kind is BlockKind.STEPS and not is_plain):
            for item in block.children:
                yield from self._of_item(item)
        elif block.kind is BlockKind.TABLE and not is_plain:
            yield self._row(PieceKind.FIXED, block.start), block.end
            for row in block.children:
                yield (
                    self._entry(row, is_row=True) or self._row(PieceKind.FIXED, row.start),
                    row.end,
                )
        else:
            yield Piece(PieceKind.PROSE, block.start), block.end

    def _row(self, kind: PieceKind, at: int) -> Piece:
        return Piece(
            kind, at, title=plain_words(self.document.lines[at]), is_item=True, is_row=True
        )

    def _of_item(self, item: Block) -> Iterator[tuple[Piece, int]]:
        lists = [each for each in item.children if each.kind in (BlockKind.LIST, BlockKind.STEPS)]
        if lists and not self._is_plain(lists[0].start, item.end) and lists[0].start > item.start:
            title = title_of(self.document.lines[item.start])
            yield Piece(PieceKind.FIXED, item.start, title=title, is_item=True), lists[0].start
            for inner in (each for block in lists for each in block.children):
                yield from self._of_item(inner)
        else:
            yield self._entry(item) or Piece(PieceKind.PROSE, item.start, is_item=True), item.end

    def _entry(self, item: Block, is_row: bool = False) -> Piece | None:
        entry = self._own.get(item.start)
        link = entry.link if entry else self._links.get(item.start)
        if link is None or not (entry or link.column <= _NEAR_THE_START):
            return None
        is_named = entry or not BULLET.match(self.document.lines[item.start])
        title = plain_words(link.label or link.target) if is_named else ""
        return Piece(
            PieceKind.ENTRY,
            item.start,
            title=title,
            is_item=True,
            is_row=is_row,
            link=link,
            note=self.target(link),
            entry=entry,
        )

    def _ended(self, pieces: list[Piece]) -> list[Piece]:
        """Each runs to the next, so that no line is in none."""
        lines, ended = self.document.lines, list[Piece]()
        first = next((at for at, line in enumerate(lines) if line.strip()), len(lines))
        if first < (pieces[0].start if pieces else len(lines)):
            pieces.insert(0, Piece(PieceKind.FIXED, first))
        for piece, end in zip(pieces, [*(p.start for p in pieces[1:]), len(lines)], strict=False):
            while end > piece.start + 1 and not lines[end - 1].strip():
                end -= 1
            title = piece.title or title_of("\n".join(lines[piece.start : end]))
            is_the_lead = piece.kind is PieceKind.PROSE and not (piece.section or piece.is_item)
            if is_the_lead and piece.group and ended and ended[-1].section is piece.group:
                title = piece.group.title if piece.group.heading.level > 1 else title
            ended.append(replace(piece, end=end, title=title))
        return ended
