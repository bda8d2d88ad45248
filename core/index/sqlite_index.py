"""Answers the core's questions about a tree."""

import json
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from hashlib import sha256
from itertools import islice
from typing import Any

from notedesk.core.errors import NotedeskError
from notedesk.core.hashing import digest
from notedesk.core.index.codec import entry_from, link_from, note_from, restored, storable, to_json
from notedesk.core.index.reading import Reading
from notedesk.core.index.rows import without_secrets
from notedesk.core.index.schema import IS_NOTABLE
from notedesk.core.index.search import search
from notedesk.core.index.topic_pairs import topic_pairs
from notedesk.core.markdown.links import Link, LinkKind
from notedesk.core.notes.entries import IndexEntry
from notedesk.core.notes.note import Note
from notedesk.core.notes.note_index import Card, EntryOutline, Matches, Naming, Trait
from notedesk.core.notes.source import Source
from notedesk.core.parallel import parallel_map

_AT_ONCE = 2000  # rows; a question about every page never holds them all
_CARD = "SELECT path, digest, traits, status, day, modified, header_keys FROM pages"
_PAGE = "(SELECT id FROM pages WHERE path = ?)"
_NO_PAGE = "NOT EXISTS (SELECT 1 FROM pages AS named WHERE named.path = target)"
_KIND = "json_extract(link, '$[0]')"
_LINKS = "SELECT path, link FROM links JOIN pages ON id = page"
# Asked for by value, so that SQLite can use its index.
_HAVING = "traits IN (SELECT DISTINCT traits FROM pages WHERE traits & ?)"
_LISTED = "IN (SELECT value FROM json_each(?))"

_recent_note = lru_cache(maxsize=32)(note_from)  # a rule asks several things of one note


class SqliteIndex:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._rows = reading.rows

    def count(self) -> int:
        return int(self._rows("SELECT count(*) FROM pages")[0][0])

    def paths(self) -> Iterator[str]:
        query = "SELECT path FROM pages WHERE path > ? ORDER BY path"
        return (restored(path) for (path,) in self._paged(query, (), ""))

    def has(self, path: str) -> bool:
        return bool(self._rows("SELECT 1 FROM pages WHERE path = ?", [storable(path)]))

    def note(self, path: str) -> Note | None:
        found = self._rows(
            f"SELECT note FROM notes WHERE page = {_PAGE}", [storable(path)], _recent_note
        )
        return found[0] if found else None

    def card(self, path: str) -> Card | None:
        found = self._rows(f"{_CARD} WHERE path = ?", [storable(path)], _card)
        return found[0] if found else None

    def named(self, naming: Naming, key: str) -> list[str]:
        query = "SELECT path FROM names JOIN pages ON id = page WHERE key = ? AND naming = ?"
        return sorted(self._rows(query, [storable(key), naming.value], restored))

    def cards(self, having: Trait = Trait.NONE, status: Collection[str] = ()) -> Iterator[Card]:
        if not (having or status):
            return (
                _card(*row) for row in self._paged(f"{_CARD} WHERE path > ? ORDER BY path", (), "")
            )
        query = f"{_CARD} WHERE {_HAVING} OR status {_LISTED}"
        return iter(sorted(self._rows(query, [having.value, to_json(list(status))], _card)))

    def links(self, path: str) -> list[Link]:
        query = f"SELECT link FROM links WHERE page = {_PAGE} ORDER BY position"
        return self._rows(query, [storable(path)], link_from)

    def links_naming(self, keys: Collection[str]) -> list[tuple[str, Link]]:
        names = to_json([storable(key) for key in keys])
        return self._rows(f"{_LINKS} WHERE name {_LISTED}", [names], _link_on_page)

    def unsure_links(self) -> list[tuple[str, Link]]:
        query = f"{_LINKS} WHERE {_KIND} != ? AND {_NO_PAGE} ORDER BY path, position"
        return self._rows(query, [LinkKind.CODE.value], _link_on_page)

    def entries(self, page: str) -> Iterator[IndexEntry]:
        rows = self._of_page("position, entry", page, lambda at, entry: (at, entry_from(entry)))
        return (entry for _, entry in rows)

    def entry_outlines(self, page: str) -> Iterator[EntryOutline]:
        columns = "position, iif(target_traits IS NULL, NULL, target), heading, line, is_own"
        return self._of_page(columns, page, _outline)

    def entries_naming(self, path: str) -> list[tuple[str, int, IndexEntry]]:
        query = (
            "SELECT path, position, entry FROM entries JOIN pages ON id = page "
            "WHERE target = ? AND target_traits IS NOT NULL"
        )
        return self._rows(
            query, [storable(path)], lambda page, at, entry: (restored(page), at, entry_from(entry))
        )

    def notable_entries(self, page: str) -> list[tuple[int, IndexEntry]]:
        query = (
            "SELECT position, entry FROM entries INDEXED BY notable_entries "
            f"WHERE page = {_PAGE} AND {IS_NOTABLE} ORDER BY position"
        )
        return self._rows(query, [storable(page)], lambda at, entry: (at, entry_from(entry)))

    def derived(self, name: str, compute: Callable[[str], Any]) -> Iterator[tuple[str, Any]]:
        query = (
            "SELECT path, digest, traits, page IS NULL, value FROM pages "
            "LEFT JOIN derived ON page = id AND name = ? "
            "WHERE NOT traits & ? AND (page IS NULL OR value IS NOT NULL) AND path > ? ORDER BY path"
        )
        missing = []
        for path, key, traits, is_missing, value in self._paged(
            query, (name, Trait.UNREADABLE.value), "", _with_value
        ):
            if is_missing:
                missing.append((path, key, bool(traits & Trait.FLAGGED.value)))
            else:
                yield restored(path), value
        results = parallel_map(lambda page: self._derive(compute, *page), missing)
        while batch := list(islice(results, _AT_ONCE)):
            done = [result for result in batch if result]
            self._reading.remember(
                "INSERT OR IGNORE INTO derived SELECT id, ?, ? FROM pages WHERE path = ? AND digest = ?",
                ((name, value, path, key) for path, key, value in done),
            )
            yield from ((restored(path), json.loads(value)) for path, _, value in done if value)

    def fingerprint(self) -> str:
        running = sha256()
        query = "SELECT path, digest FROM pages WHERE path > ? ORDER BY path"
        for path, key in self._paged(query, (), ""):
            running.update(f"{path}\0{key}\0".encode())
        return running.hexdigest()

    def topic(self, path: str) -> dict[str, int]:
        query = f"SELECT words FROM topics WHERE page = {_PAGE}"
        found = self._rows(query, [storable(path)], json.loads)
        return found[0] if found else {}

    def sampled_topics(self, limit: int) -> Iterator[dict[str, int]]:
        query = "SELECT path FROM pages ORDER BY digest, path LIMIT ?"
        return filter(None, map(self.topic, self._rows(query, [limit], restored)))

    def topic_pairs(self) -> Iterator[tuple[str, str]]:
        return topic_pairs(self._reading)

    def holding_any(self, words: Collection[str], limit: int) -> list[str]:
        query = (
            "SELECT path FROM terms JOIN pages ON id = terms.rowid WHERE terms MATCH ? "
            "ORDER BY bm25(terms), path LIMIT ?"
        )
        phrases = " OR ".join(f'"{word}"*' for word in words)
        return self._rows(query, [phrases, limit], restored) if words else []

    def search(
        self, query: str, limit: int, last: Collection[str], among: Collection[str] | None = None
    ) -> Matches:
        return search(self._reading, query, limit, last, among)

    def _derive(
        self, compute: Callable[[str], Any], path: str, key: str, is_flagged: bool
    ) -> tuple[str, str, str | None] | None:
        """None for a file that has changed since this reading. The next one has it."""
        try:
            with open(self._reading.folder.file(restored(path)), "rb") as file:
                content = file.read()
            text = Source.decode(content).text
        except (OSError, NotedeskError):
            return None
        if digest(content) != key:
            return None
        value = compute(without_secrets(text) if is_flagged else text)
        return path, key, to_json(value) if value else None

    def _of_page(self, columns: str, page: str, row: Callable[..., Any]) -> Iterator[Any]:
        query = (
            f"SELECT {columns} FROM entries WHERE page = {_PAGE} AND position > ? ORDER BY position"
        )
        return self._paged(query, (storable(page),), -1, row)

    def _paged(
        self,
        query: str,
        parameters: tuple[object, ...],
        after: object,
        row: Callable[..., Any] | None = None,
    ) -> Iterator[Any]:
        """The query's last parameter is the value of its first column to go on after."""
        while rows := self._rows(f"{query} LIMIT {_AT_ONCE}", (*parameters, after), row):
            yield from rows
            after = rows[-1][0]


def _card(path: str, *fields: Any) -> Card:
    return Card(restored(path), *fields)


def _link_on_page(path: str, link: str) -> tuple[str, Link]:
    return restored(path), link_from(link)


def _outline(position: int, page: str | None, group: str, line: int, is_own: int) -> EntryOutline:
    return EntryOutline(position, page and restored(page), group, line, bool(is_own))


def _with_value(*columns: Any) -> tuple[Any, ...]:
    return *columns[:-1], columns[-1] and json.loads(columns[-1])
