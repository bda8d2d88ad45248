"""Answers the core's questions about a tree."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from hashlib import sha256
from typing import Any, TypeVar

from notedesk.core.base.progress import Progress
from notedesk.core.notes.entries import IndexEntry
from notedesk.core.notes.index.cards import CARD
from notedesk.core.notes.index.codec import reader_of, restored, storable, to_json
from notedesk.core.notes.index.reading import Reading
from notedesk.core.notes.index.schema import IS_NOTABLE
from notedesk.core.notes.index.search import search
from notedesk.core.notes.index.search_text import SEARCH_TEXT
from notedesk.core.notes.index.topics import TOPIC
from notedesk.core.notes.note import Note
from notedesk.core.notes.note_index import (
    PLAIN_TRAITS,
    Card,
    EntryOutline,
    Listed,
    Matches,
    Naming,
    Trait,
)
from notedesk.core.notes.page import Fact
from notedesk.core.text.markdown.links import Link, LinkKind

T = TypeVar("T")

_AT_ONCE = 2000  # rows; a question about every page never holds them all
_FEW_MISSES = 4
_CARD = "SELECT path, digest, traits, status, day, modified, header_keys FROM pages"
_FILE = "SELECT path, digest, traits FROM pages"
_PAGE = "(SELECT id FROM pages WHERE path = ?)"
_NO_PAGE = "NOT EXISTS (SELECT 1 FROM pages AS named WHERE named.path = target)"
_KIND = "json_extract(link, '$[0]')"
_LINKS = "SELECT path, link FROM links JOIN pages ON id = page"
# Asked for by value, so that SQLite can use its index.
_HAVING = "traits IN (SELECT DISTINCT traits FROM pages WHERE traits & ?)"
_LISTED = "IN (SELECT value FROM json_each(?))"


class SqliteIndex:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._rows = reading.rows
        self._misses = 0

    def count(self) -> int:
        return int(self._rows("SELECT count(*) FROM pages")[0][0])

    def paths(self) -> Iterator[str]:
        query = "SELECT path FROM pages WHERE path > ? ORDER BY path"
        return (restored(path) for (path,) in self._paged(query, (), ""))

    def has(self, path: str) -> bool:
        return bool(self._rows("SELECT 1 FROM pages WHERE path = ?", [storable(path)]))

    def listed(self, path: str) -> Listed | None:
        found = self._rows(f"{_FILE} WHERE path = ?", [storable(path)], _listed)
        return found[0] if found else None

    def listing(self, having: Trait = Trait.NONE) -> Iterator[Listed]:
        if having:
            return iter(sorted(self._rows(f"{_FILE} WHERE {_HAVING}", [having.value], _listed)))
        rows = self._paged(f"{_FILE} WHERE path > ? ORDER BY path", (), "")
        return (_listed(*row) for row in rows)

    def need(
        self,
        facts: Iterable[Fact[Any]] = (),
        among: Collection[str] | None = None,
        progress: Progress | None = None,
    ) -> None:
        self._reading.need([CARD, *facts], among, progress)

    def knows(self, facts: Iterable[Fact[Any]] = ()) -> bool:
        return self._reading.knows([CARD, *facts])

    def fact(self, fact: Fact[T], path: str) -> T | None:
        self._need_of(path, fact)
        query = f"SELECT value FROM facts WHERE name = ? AND page = {_PAGE} AND value IS NOT NULL"
        found = self._rows(query, [fact.name, storable(path)], reader_of(fact.shape))
        return found[0] if found else None

    def facts(self, fact: Fact[T]) -> Iterator[tuple[str, T]]:
        self.need([fact])
        query = (
            "SELECT path, value FROM pages CROSS JOIN facts ON page = id AND name = ? "
            "WHERE value IS NOT NULL AND path > ? ORDER BY path"
        )
        read = reader_of(fact.shape)
        rows = self._paged(query, (fact.name,), "", lambda path, value: (path, read(value)))
        return ((restored(path), value) for path, value in rows)

    def note(self, path: str) -> Note | None:
        self._need_of(path)
        found = self._rows(f"SELECT note FROM notes WHERE page = {_PAGE}", [storable(path)], _note)
        return found[0] if found else None

    def card(self, path: str) -> Card | None:
        self._need_of(path)
        found = self._rows(f"{_CARD} WHERE path = ?", [storable(path)], _card)
        return found[0] if found else None

    def named(self, naming: Naming, key: str) -> list[str]:
        if naming not in (Naming.STEM, Naming.NUMBER):
            self.need()
        query = "SELECT path FROM names JOIN pages ON id = page WHERE key = ? AND naming = ?"
        return sorted(self._rows(query, [storable(key), naming.value], restored))

    def cards(self, having: Trait = Trait.NONE, status: Collection[str] = ()) -> Iterator[Card]:
        is_plain = having and having in PLAIN_TRAITS and not status
        self.need(among=[each.path for each in self.listing(having)] if is_plain else None)
        if not (having or status):
            return (
                _card(*row) for row in self._paged(f"{_CARD} WHERE path > ? ORDER BY path", (), "")
            )
        query = f"{_CARD} WHERE {_HAVING} OR status {_LISTED}"
        return iter(sorted(self._rows(query, [having.value, to_json(list(status))], _card)))

    def links(self, path: str) -> list[Link]:
        self._need_of(path)
        query = f"SELECT link FROM links WHERE page = {_PAGE} ORDER BY position"
        return self._rows(query, [storable(path)], reader_of(Link))

    def links_naming(self, keys: Collection[str]) -> list[tuple[str, Link]]:
        self.need()
        names = to_json([storable(key) for key in keys])
        return self._rows(f"{_LINKS} WHERE name {_LISTED}", [names], _link_on_page)

    def unsure_links(self) -> list[tuple[str, Link]]:
        self.need()
        query = f"{_LINKS} WHERE {_KIND} != ? AND {_NO_PAGE} ORDER BY path, position"
        return self._rows(query, [LinkKind.CODE.value], _link_on_page)

    def entries(self, page: str) -> Iterator[IndexEntry]:
        rows = self._of_page("position, entry", page, lambda at, entry: (at, _entry(entry)))
        return (entry for _, entry in rows)

    def entry_outlines(self, page: str) -> Iterator[EntryOutline]:
        columns = "position, iif(target_traits IS NULL, NULL, target), heading, line, is_own"
        return self._of_page(columns, page, _outline)

    def entries_naming(self, path: str) -> list[tuple[str, int, IndexEntry]]:
        self.need()
        query = (
            "SELECT path, position, entry FROM entries JOIN pages ON id = page "
            "WHERE target = ? AND target_traits IS NOT NULL"
        )
        return self._rows(
            query, [storable(path)], lambda page, at, entry: (restored(page), at, _entry(entry))
        )

    def notable_entries(self, page: str) -> list[tuple[int, IndexEntry]]:
        self.need()
        query = (
            "SELECT position, entry FROM entries INDEXED BY notable_entries "
            f"WHERE page = {_PAGE} AND {IS_NOTABLE} ORDER BY position"
        )
        return self._rows(query, [storable(page)], lambda at, entry: (at, _entry(entry)))

    def fingerprint(self) -> str:
        running = sha256()
        query = "SELECT path, digest FROM pages WHERE path > ? ORDER BY path"
        for path, key in self._paged(query, (), ""):
            running.update(f"{path}\0{key}\0".encode())
        return running.hexdigest()

    def topic(self, path: str) -> dict[str, int]:
        self._need_of(path, TOPIC)
        query = f"SELECT words FROM topics WHERE page = {_PAGE}"
        found = self._rows(query, [storable(path)], reader_of(dict[str, int]))
        return found[0] if found else {}

    def sampled_topics(self, limit: int) -> Iterator[dict[str, int]]:
        self.need([TOPIC])
        query = "SELECT path FROM pages ORDER BY digest, path LIMIT ?"
        return filter(None, map(self.topic, self._rows(query, [limit], restored)))

    def topic_pairs(self) -> Iterator[tuple[str, str]]:
        from notedesk.core.notes.index.topic_pairs import topic_pairs  # slow to import for a hook

        self.need([TOPIC])
        return topic_pairs(self._reading)

    def holding_any(self, words: Collection[str], limit: int) -> list[str]:
        self.need([SEARCH_TEXT])
        query = (
            "SELECT path FROM terms JOIN pages ON id = terms.rowid WHERE terms MATCH ? "
            "ORDER BY bm25(terms), path LIMIT ?"
        )
        phrases = " OR ".join(f'"{word}"*' for word in words)
        return self._rows(query, [phrases, limit], restored) if words else []

    def search(
        self, query: str, limit: int, last: Collection[str], among: Collection[str] | None = None
    ) -> Matches:
        self.need([SEARCH_TEXT])
        return search(self._reading, query, limit, last, among)

    def _need_of(self, path: str, *facts: Fact[Any]) -> None:
        """Whoever asks page by page gets ever more of the following ones with it."""
        if not self.knows(facts) and self._reading.lacks([CARD, *facts], path):
            self._misses += 1
            following = "SELECT path FROM pages WHERE path >= ? ORDER BY path LIMIT ?"
            ahead = 2 ** min(max(self._misses - _FEW_MISSES, 0), 20)
            self.need(facts, self._rows(following, [storable(path), ahead], restored))

    def _of_page(self, columns: str, page: str, row: Callable[..., Any]) -> Iterator[Any]:
        self._need_of(page)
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
    return restored(path), reader_of(Link)(link)


def _outline(position: int, page: str | None, group: str, line: int, is_own: int) -> EntryOutline:
    return EntryOutline(position, page and restored(page), group, line, bool(is_own))


def _listed(path: str, digest: str, traits: int) -> Listed:
    return Listed(restored(path), digest, traits)


@lru_cache(maxsize=32)  # a rule asks several things of one note
def _note(stored: str) -> Note:
    note: Note = reader_of(Note)(stored)
    return note if note.path.isascii() else note._replace(path=restored(note.path))


def _entry(stored: str) -> IndexEntry:
    entry: IndexEntry = reader_of(IndexEntry)(stored)
    return entry
