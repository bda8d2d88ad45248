"""One index page while its entries are being edited."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from math import inf

from notedesk.core.base.hashing import digest
from notedesk.core.base.regexes import lazy
from notedesk.core.curate.entry_places import Run, Runs
from notedesk.core.curate.kept_entry import (
    KeptEntry,
    end_of_deeper,
    in_page_order,
    indent_of,
    kept_entries,
    places_above,
    places_in,
)
from notedesk.core.curate.open_conflicts import conflict_lines
from notedesk.core.notes.document import document_of
from notedesk.core.notes.entries import IndexEntry, legend, read_entries, reread
from notedesk.core.notes.note import Note
from notedesk.core.notes.source import EditableText, Splice
from notedesk.core.notes.tree import Tree

# After an item, any other line is more of its text. A bold label is meant for those below it.
_OPENS_A_BLOCK = lazy(r"[ \t]*+(?:[-*+]\s|\d+[.)]\s|[#<>|]|---|```|\*\*[^*]++\*\*:?$)")


def _lines(texts: Iterable[str]) -> list[str]:
    return [line for text in texts for line in text.split("\n")]


class IndexPage:
    """Entries keep the line numbers that they were read with, so an edit costs no new parse."""

    def __init__(self, tree: Tree, page: str, source: EditableText) -> None:
        self.page = page
        self._tree = tree
        self._source = source
        card = tree.index.card(page)
        self._is_as_indexed = card is not None and card.digest == digest(source.encode())
        self._rewritten: dict[int, Splice] = {}  # by the item's first line
        self._inserted: dict[int, list[tuple[str, str]]] = defaultdict(list)  # path and text
        self._descending: set[int] = set()
        self._appended: list[str] = []
        self._added: set[str] = set()

    @cached_property
    def symbols(self) -> dict[str, str]:
        return legend(self._source.text)

    def entries_for(self, path: str) -> list[IndexEntry]:
        """As the edits so far leave them, but without those that were added."""
        items = {entry.start: entry for entry in self._as_read(path)}
        now = (entry for first in items.values() for entry in self.item_of(first))
        return [entry for entry in now if self._target(entry) == path]

    def item_of(self, entry: IndexEntry) -> list[IndexEntry]:
        """Every entry that shares an item with this one."""
        splice = self._rewritten.get(entry.start)
        return reread(entry, "\n".join(splice.lines) if splice else entry.text, self.symbols)

    def lists(self, path: str) -> bool:
        return path in self._added or any(entry.leads for entry in self.entries_for(path))

    def rewrite(self, entry: IndexEntry, text: str) -> None:
        """Replace the entry's whole item. Without text, it goes."""
        self._require_writable(text)
        self._rewritten[entry.start] = Splice(
            entry.start, entry.end, text.split("\n") if text else []
        )

    def has_more_lines(self, entry: IndexEntry) -> bool:
        """Sub-items, further paragraphs, or a line that is wrapped with no indent."""
        return self._end(entry) > entry.end or self._runs_on(entry)

    def stands_alone(self, entry: IndexEntry) -> bool:
        """Whether it can go, with its sub-items, and every other note still be listed as it was."""
        own, catalogue = self._target(entry), self._tree.catalogue
        below = (e for at in range(entry.end, self._end(entry)) for e in self._on_line.get(at, ()))
        for other in (*self.item_of(entry), *below):
            path = self._target(other)
            is_needed = self._tree.has(path) and self._tree.is_current(path)
            if path != own and (other.leads or (is_needed and not catalogue.own_listing(path))):
                return False
        return not self._runs_on(entry)

    def take(self, entry: IndexEntry) -> KeptEntry:
        """Remove the entry with its sub-items."""
        end, (lines, places, positions) = self._end(entry), self._with_absent
        self._rewritten[entry.start] = Splice(entry.start, end, [])
        taken = [*entry.text.split("\n"), *self._source.lines[entry.end : end]]
        above = places_above(lines, places, positions[entry.start])
        return KeptEntry(self.page, entry.start + 1, above, taken)

    def insert(self, path: str, note: Note, entry: KeptEntry) -> None:
        """Where it was. If that place is gone, it goes where a new one would."""
        text, (lines, places, positions) = "\n".join(entry.lines), self._with_absent
        at = entry.position(lines, places)
        if at is None:
            self.add(path, note, lambda _: text)
        else:
            self._require_writable(text)
            self._added.add(path)
            self._inserted[bisect_left(positions, at)].append((path, text))

    def add(
        self, path: str, note: Note, like: Callable[[IndexEntry | None], str], beside: str = ""
    ) -> None:
        """`like` words the entry after its neighbour. `beside` is a note that it belongs with."""
        run = (beside and self._runs.beside(beside)) or self._runs.for_note(path, note)
        text, at = self._placed(run, path, like)
        if note.is_standing_rule and at >= (cut := self._cut_with(text)):
            run = self._runs.among(lambda entry: self._end(entry) < cut, note)
            text, at = self._placed(run, path, like)
            if run is None:
                at = self._top
                text += "\n" * bool(self._source.lines[at].strip())
        self._require_writable(text)
        self._added.add(path)
        if run is None and at == len(self._source.lines):
            self._appended.append(text)
        elif run and run.is_sorted:
            insort(self._inserted[at], (path, text))
            if run.descends:
                self._descending.add(at)
        else:
            self._inserted[at].append((path, text))

    def result(self) -> EditableText:
        inserted = (
            Splice(
                at, at, _lines(text for _, text in (new[::-1] if at in self._descending else new))
            )
            for at, new in self._inserted.items()
        )
        source = self._source.spliced([*self._rewritten.values(), *inserted])
        return source.appended(_lines(self._appended)) if self._appended else source

    def _placed(
        self, run: Run | None, path: str, like: Callable[[IndexEntry | None], str]
    ) -> tuple[str, int]:
        if run is None:
            return like(None), len(self._source.lines)
        neighbour, at = run.place(path)
        return like(neighbour), self._end(neighbour) if at == neighbour.end else at

    def _cut_with(self, text: str) -> float:
        """The first place at which this entry would not load, after those that were added."""
        limits, lines, top = self._tree.dialect.index_limits, self._source.lines, self._top
        if not (limits and self.page == self._tree.main_index):
            return inf
        added = _lines([text, *(own for new in self._inserted.values() for _, own in new)])
        ending = "\r\n" if "\r\n" in self._source.raw else "\n"
        cut = limits.first_unloaded_line(ending.join([*lines[:top], *added, *lines[top:]]))
        return max(cut - len(added), top + 1) if cut else inf

    @cached_property
    def _top(self) -> int:
        """The first line below its header and its title."""
        document = document_of(self._source.text)
        starts = (block.start for block in document.blocks)
        return next((at for at in starts if not document.lines[at].startswith("# ")), 0)

    def _require_writable(self, text: str) -> None:
        """Fail at the edit that the page's encoding cannot hold, and not at the end of them all."""
        replace(self._source, raw=text).encode()

    def _end(self, entry: IndexEntry) -> int:
        if entry.is_row:
            return entry.end
        return end_of_deeper(
            self._source.lines, entry.end, indent_of(entry.text.partition("\n")[0])
        )

    def _runs_on(self, entry: IndexEntry) -> bool:
        below = "".join(self._source.lines[(end := self._end(entry)) : end + 1])
        return not entry.is_row and bool(below.strip()) and not _OPENS_A_BLOCK.match(below)

    @cached_property
    def _with_absent(self) -> tuple[list[str], list[str], list[int]]:
        """Its lines and places with the entries that ended notes keep, and where each real line is.

        Neighbours that left one by one then come back in their order, whichever is first.
        """
        lines, is_real = list(self._source.lines), [True] * len(self._source.lines)
        places, texts = places_in(lines), map(self._tree.text, sorted(self._tree.ended))
        kept = (entry for text in texts for entry, _ in kept_entries(EditableText(text)))
        for entry in in_page_order([entry for entry in kept if entry.page == self.page]):
            if (at := entry.position(lines, places)) is not None:
                end = next((n for n in range(at, len(lines)) if lines[n].strip()), len(lines))
                places[at + 1 : end + 1] = places_in([*entry.lines, *lines[at:end]])[1:]
                lines[at:at], is_real[at:at] = entry.lines, [False] * len(entry.lines)
        return lines, places, [at for at, real in enumerate(is_real) if real]

    @cached_property
    def _on_line(self) -> dict[int, list[IndexEntry]]:
        found = defaultdict(list)
        for _, entry in self._all:
            found[entry.start].append(entry)
        return found

    def _as_read(self, path: str) -> list[IndexEntry]:
        if self._is_as_indexed:
            return [x.entry for x in self._tree.catalogue.listings_of(path) if x.page == self.page]
        return self._by_target.get(path, [])

    def _target(self, entry: IndexEntry) -> str:
        return self._tree.resolver.resolve(self.page, entry.link)[0]

    @cached_property
    def _all(self) -> list[tuple[str, IndexEntry]]:
        if self._is_as_indexed:
            entries = self._tree.index.entries(self.page)
        else:
            entries = read_entries(document_of(self._source.text))
        return [(self._target(entry), entry) for entry in entries]

    @cached_property
    def _by_target(self) -> dict[str, list[IndexEntry]]:
        found = defaultdict(list)
        for path, entry in self._all:
            found[path].append(entry)
        return found

    @cached_property
    def _runs(self) -> Runs:
        in_conflict = set(conflict_lines(self._source.text))
        own = (each for each in self._all if each[1].leads and each[1].is_listed)
        return Runs(self._tree, [each for each in own if each[1].start not in in_conflict])
