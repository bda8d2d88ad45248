"""Brings the list of pages into line with the files. It reads those that changed, and parses none."""

import sqlite3
from collections.abc import Iterator
from itertools import islice

from notedesk.core.base.progress import Progress
from notedesk.core.notes.index.codec import storable
from notedesk.core.notes.index.database import Database, next_generation
from notedesk.core.notes.index.scan import Folder, ScannedPage, read_page
from notedesk.core.notes.index.search_text import forget_terms
from notedesk.core.notes.lineage import RECORD_ID
from notedesk.core.notes.note_index import Naming, Trait
from notedesk.core.notes.page import Page
from notedesk.core.notes.targets import is_archived, is_template, loose, stem

_BATCH = 2000  # pages in one transaction, so that no other writer waits long

_Row = tuple[str, int | None, str, int, float, str]


def refresh(database: Database, folder: Folder, progress: Progress | None) -> None:
    gone: dict[str, int | None] = dict(database.reader.execute("SELECT path, stamp FROM pages"))
    changed = [
        found
        for found in folder.scan()
        if gone.pop(storable(found.path), None) != found.stamp or found.stamp is None
    ]
    if gone:
        with database.writing() as connection:
            for path in gone:
                _remove(connection, path)
            next_generation(connection)
    rows = (_row(found, read_page(folder, found.path, found.problem)) for found in sorted(changed))
    for done, batch in enumerate(_batches(rows)):
        if progress and done:
            progress(f"reading notes {done * _BATCH * 100 // len(changed)}%")
        with database.writing() as connection:
            _store(connection, batch)


def _row(found: ScannedPage, page: Page) -> _Row:
    from notedesk.core.text.merge.markers import marker_lines  # slow to import for a hook

    applies = {
        Trait.UNREADABLE: page.problem,
        Trait.NOT_UTF8: page.encoding != "utf-8",
        Trait.TEMPLATE: is_template(found.path),
        Trait.ARCHIVED: is_archived(found.path),
        Trait.LINKED_IN: found.is_linked_in,
        Trait.MARKERS: marker_lines(page.text),
    }
    traits = sum(trait.value for trait, holds in applies.items() if holds)
    stamp = found.stamp if page.digest else None
    return page.path, stamp, page.digest, traits, found.modified, page.problem


def _batches(rows: Iterator[_Row]) -> Iterator[list[_Row]]:
    while batch := list(islice(rows, _BATCH)):
        yield batch


def _store(connection: sqlite3.Connection, batch: list[_Row]) -> None:
    new = [row for row in batch if not _was_only_touched(connection, row)]
    for row in new:
        _remove(connection, row[0])
        page = connection.execute(
            "INSERT INTO pages (path, stamp, digest, traits, modified, problem) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            row,
        ).lastrowid
        names = ((page, naming.value, key) for naming, key in _names(stem(row[0])).items() if key)
        connection.executemany("INSERT INTO names VALUES (?, ?, ?)", names)
    if new:
        connection.execute("DELETE FROM complete")
        next_generation(connection)


def _was_only_touched(connection: sqlite3.Connection, row: _Row) -> bool:
    """Then it keeps its facts, and takes its new time."""
    path, stamp, digest, traits, modified, problem = row
    linked_in = Trait.LINKED_IN.value
    kept = connection.execute(
        "UPDATE pages SET stamp = ?, modified = ? "
        "WHERE (path, digest, problem, traits & ?) = (?, ?, ?, ?) AND NOT is_doubtful",
        (stamp, modified, linked_in, path, digest, problem, traits & linked_in),
    )
    return bool(kept.rowcount)


def _names(name: str) -> dict[Naming, str]:
    number = RECORD_ID.match(name)
    return {Naming.STEM: loose(name), Naming.NUMBER: str(int(number[1])) if number else ""}


def _remove(connection: sqlite3.Connection, path: str) -> None:
    forget_terms(connection, path)
    connection.execute("DELETE FROM pages WHERE path = ?", (path,))
