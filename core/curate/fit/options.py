"""What can be done with each piece of one page. It reads the tree once, as it is made."""

import posixpath
from collections.abc import Iterable, Sequence
from functools import cache

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.strings import one_line
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.fit.homes import GONE, OLDER, NewHome, Treatment, homes_of, topics_of
from notedesk.core.curate.fit.pieces import PagePieces, Piece, PieceKind
from notedesk.core.curate.gist import cut_naturally
from notedesk.core.curate.index_add import link_line
from notedesk.core.curate.limits import limits_in
from notedesk.core.curate.new_note import require_loaded, slug
from notedesk.core.curate.open_conflicts import conflict_lines
from notedesk.core.curate.rules.indexing import BROKEN_INDEX_LINK
from notedesk.core.curate.sections import NoteForm
from notedesk.core.notes.document import document_of
from notedesk.core.notes.entries import MARK, legend
from notedesk.core.notes.note_index import Trait
from notedesk.core.notes.targets import href, stem
from notedesk.core.store.workspace import Workspace
from notedesk.core.text.markdown.cells import WALL
from notedesk.core.text.markdown.document import BULLET

_UNWRITABLE = Trait.UNREADABLE | Trait.NOT_UTF8 | Trait.MARKERS | Trait.LINKED_IN
_SEPARATOR = " *_:—–-"


class PieceOptions:
    def __init__(self, workspace: Workspace, page: str) -> None:
        self.workspace, self.page, tree = workspace, page, workspace.tree
        limit = limits_in(workspace)[page]
        self.agent, self.source = limit.agent, Editor.of(workspace).source(page)
        require_loaded(tree, "")
        if conflict_lines(self.source.text):
            raise NotedeskError(f"{page} has an open conflict.", "Settle it from the inbox first.")
        self.pieces = pieces = PagePieces(tree, page, document_of(self.source.text), limit.limit)
        self.form = NoteForm(tree)
        self.homes = {
            piece: homes_of(workspace.host, pieces, piece, self.form, limit)
            for piece in pieces.all
            if piece.kind is PieceKind.PROSE
        }
        self.topics = topics_of(pieces)
        self.listed = {piece: pieces.notes_listed_in(piece) for piece in pieces.all}
        self.rules = {
            piece
            for piece in pieces.all
            for path in (*self.listed[piece], piece.note)
            if tree.is_note(path) and tree.is_current(path) and tree.page(path).is_standing_rule
        }
        usage = workspace.usage
        self.uses = {  # in sessions, of the note that a piece leads to
            piece: number
            for piece in pieces.all
            if usage
            and (number := max(usage.of(p).sessions for p in (*self.listed[piece], piece.note)))
        }
        self.links_left = self._links_left()
        self.dead = self._dead()
        self._writable = self._with_a_note_to_write_in()
        self.repeated = self._repeated()
        self._sub_indexes = self._places_for_sub_indexes()
        self._index_pages = set(tree.catalogue.pages)
        self._symbols = legend(self.source.text)
        self._model = next((p.entry for p in pieces.all if p.entry and not p.is_row), None)
        self._above = dict(zip(pieces.all[1:], pieces.all, strict=False))
        self._levels = self._last_levels()
        self.shortened, self.link_to = cache(self._shortened), cache(self._link_to)
        self._size_of = cache(lambda line: limit.limit.unit.measure(f"{line}\n"))

    def treatments(self, piece: Piece) -> list[Treatment]:
        found = [Treatment.KEEP, *self.homes.get(piece, ())]
        if piece in self._writable:
            found.append(Treatment.SHORTEN)
        if piece in self.dead or piece in self.repeated:
            found.append(Treatment.REMOVE)
        elif piece.kind is PieceKind.ENTRY and piece.note not in self._index_pages:
            found.append(Treatment.SUB_INDEX)
        return found

    def sub_index(self, title: str) -> tuple[str, bool]:
        """Its path, and whether the page leads to it already."""
        return self._sub_indexes[title]

    def measure(self, *outputs: Sequence[int | str]) -> tuple[int, int]:
        size = count = 0
        for lines in outputs:
            if isinstance(lines, range):
                each: Iterable[tuple[int, int]] = [self.pieces.size(lines.start, lines.stop)]
            else:
                each = (
                    self.pieces.size(x, x + 1) if isinstance(x, int) else (self._size_of(x), 1)
                    for x in lines
                )
            for more, more_lines in each:
                size, count = size + more, count + more_lines
        return size, count

    def last_level(self, piece: Piece) -> int:
        """Of the headings in it."""
        return self._levels.get(piece, 0)

    def gap_above(self, piece: Piece) -> range:
        return range(self._above[piece].end if piece in self._above else 0, piece.start)

    def is_loose(self, piece: Piece) -> bool:
        """Whether its list has a blank line between items."""
        return piece in self._above and self._above[piece].is_item and bool(self.gap_above(piece))

    def require_link(self, piece: Piece, words: str, home: NewHome | None) -> None:
        if not (home or piece in self._writable):
            raise NotedeskError("These words have no note to go to.", "Move it out first.")
        name = href(self.page, home.path) if home else piece.link.target if piece.link else ""
        if stem(name) not in words:
            raise NotedeskError(f"The line must still lead to {name}.", "Keep its link.")

    def _link_to(self, piece: Piece, home: NewHome, title: str = "") -> str:
        model = piece.entry or self._model
        tree, title = self.workspace.tree, title or piece.title
        line = link_line(tree, self.page, home.path, title, home.description, model, self._symbols)
        own = self.source.lines[piece.start]
        return own[: len(own) - len(own.lstrip())] * piece.is_item + line.lstrip()

    def _shortened(self, piece: Piece, room: int) -> str:
        """One line, with at most `room` characters after its link. None if that gains nothing."""
        if piece not in self._writable or piece.link is None:
            return ""
        text, offset = self.pieces.text(piece), self.pieces.document.line_starts[piece.start]
        start, end = _words_after(text, piece.link.end - offset, piece.is_row)
        kept = cut_naturally(one_line(text[start:end]), room)
        mark = MARK.search(text, piece.link.end - offset)
        kept += f" {mark[0]}" if mark and mark[0] not in kept and mark.start() < end else ""
        before = text[:start] if kept or piece.is_row else text[:start].rstrip(" :—–-")
        line = before + kept + text[end:] * piece.is_row
        return line if len(line) < len(text) and "\n" not in line else ""

    def _with_a_note_to_write_in(self) -> set[Piece]:
        """Entries that are about one note, and are not all that leads to another."""
        tree, host, pieces = self.workspace.tree, self.workspace.host, self.pieces
        own = {piece.note for piece in pieces.all}
        return {
            piece
            for piece in pieces.all
            if tree.is_note(piece.note)
            and not tree.card(piece.note).has(_UNWRITABLE)
            and own.issuperset(self.listed[piece])
            and sum(entry.leads for entry in pieces.entries.get(piece.start, ())) <= 1
            and not (pieces.definitions_in(piece) or host.is_values_file(tree.root / piece.note))
        }

    def _links_left(self) -> dict[Piece, str]:
        """For prose that is all that leads to some notes, an item that goes on leading to them."""
        pieces, found = self.pieces, {}
        own = {piece.note for piece in pieces.all}
        for piece in (piece for piece in self.homes if not own.issuperset(self.listed[piece])):
            entries = (
                e for at in range(piece.start, piece.end) for e in pieces.entries.get(at, ())
            )
            links = {pieces.target(entry.link): entry.link for entry in entries}
            wanted = (links[path] for path in dict.fromkeys(self.listed[piece]) if path not in own)
            texts = (one_line(pieces.document.text[link.start : link.end]) for link in wanted)
            found[piece] = f"- {', '.join(texts)}"
        return found

    def _repeated(self) -> set[Piece]:
        entries = [piece for piece in self.pieces.all if piece.entry]
        first = {piece.note: piece for piece in reversed(entries)}
        return {p for p in entries if first[p.note] is not p and p in self._writable}

    def _dead(self) -> set[Piece]:
        """Not those that a note of the same name could mend."""
        tree = self.workspace.tree
        missing = [p for p in self.pieces.all if p.entry and not tree.has(p.note)]
        findings = BROKEN_INDEX_LINK.check(self.workspace) if missing else ()
        gone = {getattr(each, "target", None) for each in findings}
        return {
            p for p in missing if p.note in gone and not (tree.namesakes(p.note) or self.listed[p])
        }

    def _places_for_sub_indexes(self) -> dict[str, tuple[str, bool]]:
        linked, found = {piece.note for piece in self.pieces.all}, {}
        for title in dict.fromkeys((OLDER, GONE, *self.topics.values())):
            topic = slug(title.removeprefix(f"{OLDER}:")) or "more"
            name = "removed-entries" if title == GONE else f"index-{topic}"
            path = posixpath.join(posixpath.dirname(self.page), f"{name}.md")
            is_there = path in linked and self.workspace.tree.has(path)
            found[title] = (path, True) if is_there else (self.form.free(path), False)
        return found

    def _last_levels(self) -> dict[Piece, int]:
        levels = {heading.start: heading.level for heading in self.pieces.document.headings}
        return {
            piece: levels[at]
            for piece in self.pieces.all
            for at in range(piece.start, piece.end)
            if at in levels
        }


def _words_after(text: str, link_end: int, is_row: bool) -> tuple[int, int]:
    """Where an entry's own words are: in a row its widest cell, and else its first paragraph."""
    if is_row:
        walls = [*(wall.start() for wall in WALL.finditer(text, link_end)), len(text)]
        cells = zip((link_end - 1, *walls), walls, strict=False)
        start, end = max(cells, key=lambda cell: cell[1] - cell[0])
        start, end = start + 1, len(text[:end].rstrip())
    else:
        start, end = link_end, 0
        for line in text.split("\n"):
            if end and (not line.strip() or BULLET.match(line) or line.lstrip().startswith("```")):
                break
            end += len(line) + bool(end)
    rest = text[start:end]
    separator = len(rest) - len(rest.lstrip(_SEPARATOR))
    opens_emphasis = " " in rest[:separator] and rest[:separator][-1] in "*_"
    start += rest.rindex(" ", 0, separator) + 1 if opens_emphasis else separator
    return min(start, max(end, link_end)), max(end, link_end)
