"""One index page while its entries are being edited."""

import posixpath
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from notedesk.core.base.hashing import digest
from notedesk.core.base.regexes import lazy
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
from notedesk.core.notes.source import EditableText, Splice
from notedesk.core.notes.tree import Tree

_SHORTEST_SORTED_RUN = 3
# After an item, any other line is more of its text. A bold label is meant for those below it.
_OPENS_A_BLOCK = lazy(r"[ \t]*+(?:[-*+]\s|\d+[.)]\s|[#<>|]|---|```|\*\*[^*]++\*\*:?$)")


def _lines(texts: Iterable[str]) -> list[str]:
    return [line for text in texts for line in text.split("\n")]


@dataclass
class _Run:
    """The entries that a new note of some folder joins."""

    paths: list[str]
    entries: list[IndexEntry]
    is_sorted: bool = field(init=False)
    descends: bool = field(init=False)

    def __post_init__(self) -> None:
        self._ascending = sorted(self.paths)
        self.descends = self.paths != self._ascending
        is_in_order = not self.descends or self.paths == self._ascending[::-1]
        self.is_sorted = is_in_order and len(self.paths) >= _SHORTEST_SORTED_RUN

    def place(self, path: str) -> tuple[IndexEntry, int]:
        """The neighbour of a new entry, and the line to insert at. A sorted run stays sorted."""
        smaller = bisect_left(self._ascending, path)
        before = len(self.paths) - smaller if self.descends else smaller
        if self.is_sorted and before < len(self.paths):
            return self.entries[before], self.entries[before].start
        return self.entries[-1], self.entries[-1].end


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

    def neighbour(self, path: str) -> IndexEntry | None:
        """The entry that a new one for `path` should look like."""
        return run.place(path)[0] if (run := self._run_for(path)) else None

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

    def insert(self, path: str, entry: KeptEntry) -> None:
        """Where it was. If that place is gone, it joins its folder's entries as a new one does."""
        text, (lines, places, positions) = "\n".join(entry.lines), self._with_absent
        at = entry.position(lines, places)
        if at is None:
            self.add(path, text)
        else:
            self._require_writable(text)
            self._added.add(path)
            self._inserted[bisect_left(positions, at)].append((path, text))

    def add(self, path: str, text: str) -> None:
        self._require_writable(text)
        self._added.add(path)
        run = self._run_for(path)
        if run is None:
            self._appended.append(text)
            return
        neighbour, at = run.place(path)
        at = self._end(neighbour) if at == neighbour.end else at
        if not run.is_sorted:
            self._inserted[at].append((path, text))
            return
        insort(self._inserted[at], (path, text))
        if run.descends:
            self._descending.add(at)

    def result(self) -> EditableText:
        inserted = (
            Splice(
                at, at, _lines(text for _, text in (new[::-1] if at in self._descending else new))
            )
            for at, new in self._inserted.items()
        )
        source = self._source.spliced([*self._rewritten.values(), *inserted])
        return source.appended(_lines(self._appended)) if self._appended else source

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

    def _run_for(self, path: str) -> _Run | None:
        return self._runs.get(posixpath.dirname(path)) or self._runs.get(None)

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
    def _runs(self) -> dict[str | None, _Run]:
        """For each folder its entries in the last group that has any; for None, the last group."""
        by_folder: dict[str | None, list[tuple[str, IndexEntry]]] = defaultdict(list)
        in_conflict = set(conflict_lines(self._source.text))
        for path, entry in self._all:
            if entry.leads and entry.is_listed and entry.start not in in_conflict:
                for folder in (posixpath.dirname(path), None):
                    by_folder[folder].append((path, entry))
        runs = {}
        for folder, listed in by_folder.items():
            last = [(path, entry) for path, entry in listed if entry.group == listed[-1][1].group]
            runs[folder] = _Run([path for path, _ in last], [entry for _, entry in last])
        return runs
