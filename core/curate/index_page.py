"""One index page while its entries are being edited."""

import posixpath
from bisect import bisect_left, insort
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property

from notedesk.core.hashing import digest
from notedesk.core.notes.document import document_of
from notedesk.core.notes.entries import IndexEntry, legend, read_entries, reread
from notedesk.core.notes.source import Source, Splice
from notedesk.core.notes.tree import Tree

_SHORTEST_SORTED_RUN = 3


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

    def __init__(self, tree: Tree, page: str, source: Source) -> None:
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

    def add(self, path: str, text: str) -> None:
        self._require_writable(text)
        self._added.add(path)
        run = self._run_for(path)
        if run is None:
            self._appended.append(text)
            return
        _, at = run.place(path)
        if not run.is_sorted:
            self._inserted[at].append((path, text))
            return
        insort(self._inserted[at], (path, text))
        if run.descends:
            self._descending.add(at)

    def result(self) -> Source:
        inserted = (
            Splice(at, at, [text for _, text in (new[::-1] if at in self._descending else new)])
            for at, new in self._inserted.items()
        )
        source = self._source.spliced([*self._rewritten.values(), *inserted])
        return source.appended(self._appended) if self._appended else source

    def _require_writable(self, text: str) -> None:
        """Fail at the edit that the page's encoding cannot hold, and not at the end of them all."""
        replace(self._source, raw=text).encode()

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
        for path, entry in self._all:
            if entry.leads and entry.is_listed:
                for folder in (posixpath.dirname(path), None):
                    by_folder[folder].append((path, entry))
        runs = {}
        for folder, listed in by_folder.items():
            last = [(path, entry) for path, entry in listed if entry.group == listed[-1][1].group]
            runs[folder] = _Run([path for path, _ in last], [entry for _, entry in last])
        return runs
