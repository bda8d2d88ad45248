"""What every parse of a page stores: its card and note, its names, its links and its entries."""

import sqlite3
from typing import NamedTuple

from notedesk.core.notes.agents import INDEX_NAMES
from notedesk.core.notes.entries import read_entries
from notedesk.core.notes.index.codec import storable, to_json
from notedesk.core.notes.index.tabled import TabledFact
from notedesk.core.notes.note import Note
from notedesk.core.notes.note_index import Trait
from notedesk.core.notes.page import Page
from notedesk.core.notes.resolver import name_in, names_of, plain_target
from notedesk.core.text.markdown.links import Link

Row = tuple[object, ...]

_VALUES = {
    "notes": "?, ?",
    "names": "?, ?, ?",
    "links": "?, ?, ?, ?, ?",
    "entries": "?, ?, ?, ?, ?, ?, ?, ?, (SELECT traits FROM pages WHERE path = ?3)",
}


class _Rows(NamedTuple):
    card: Row
    tables: dict[str, list[Row]]  # each row less the page's id


def may_be_an_index(page: Page) -> bool:
    return page.note.lists_notes or page.path.lower() in INDEX_NAMES


def _rows(page: Page) -> _Rows:
    note = page.note
    card = (
        _traits(note),
        note.standing.word if note.standing else "",
        note.stamp.day.isoformat() if note.stamp and note.stamp.day else "",
        _header_keys(note),
    )
    targets = {link: storable(plain_target(page.path, link)) for link in page.document.links}
    tables: dict[str, list[Row]] = {
        "notes": [(to_json(note),)],
        "names": [(naming.value, key) for naming, key in names_of(note).items()],
        "links": [
            (at, targets[link], storable(name_in(link)), to_json(link))
            for at, link in enumerate(page.document.links)
        ],
        "entries": _entries(page, targets) if may_be_an_index(page) else [],
    }
    return _Rows(card, tables)


def _traits(note: Note) -> int:
    applies = {
        Trait.BAD_HEADER: note.faults,
        Trait.EMPTY: not (note.body_lines or note.problem),
        Trait.UNTITLED: note.heading_line != 1,
        Trait.UNCLEAR_DATE: note.stamp and note.stamp.problem,
        Trait.CLAIMS: note.claims,
        Trait.PINNED: note.pinned,
        Trait.FIXES_AN_ERROR: note.error,
        Trait.FLAGGED: any(note.verdict),
        Trait.LISTS_NOTES: note.lists_notes,
    }
    return sum(trait.value for trait, holds in applies.items() if holds)


def _header_keys(note: Note) -> str | None:
    keys = dict.fromkeys(key.removeprefix("metadata.") for key in note.values)
    return ",".join(keys) if note.header_length else None


def _entries(page: Page, targets: dict[Link, str]) -> list[Row]:
    return [
        (
            position,
            targets.get(entry.link) or storable(plain_target(page.path, entry.link)),
            bool(entry.mark),
            entry.group,
            entry.link.line,
            entry.leads and entry.is_listed,
            to_json(entry),
        )
        for position, entry in enumerate(read_entries(page.document))
    ]


def _store(connection: sqlite3.Connection, pages: dict[int, _Rows]) -> None:
    connection.executemany(
        "UPDATE pages SET traits = traits | ?, status = ?, day = ?, header_keys = ? WHERE id = ?",
        ((*rows.card, page) for page, rows in pages.items()),
    )
    for table, values in _VALUES.items():
        own = ((page, *row) for page, rows in pages.items() for row in rows.tables[table])
        connection.executemany(f"INSERT INTO {table} VALUES ({values})", own)


CARD = TabledFact("card", _rows, store=_store)
