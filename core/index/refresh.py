"""Brings the index into line with the files, reading only those that changed."""

import sqlite3
from collections.abc import Iterator
from itertools import islice

from notedesk.core.hashing import digest
from notedesk.core.index.codec import storable
from notedesk.core.index.database import Database
from notedesk.core.index.rows import Rows, Text, rows_of
from notedesk.core.index.scan import Folder, Found, unreadable
from notedesk.core.notes.note_index import Trait
from notedesk.core.parallel import parallel_map
from notedesk.core.progress import Progress

_BATCH = 400  # pages in one transaction, so that no other writer waits long
_COLUMNS = "path, stamp, digest, traits, status, day, modified, header_keys"

Outcome = Rows | tuple[Found, str]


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
    work = [(found, _known_digest(database.reader, found)) for found in sorted(changed)]
    outcomes = parallel_map(lambda job: _read(folder, *job), work)
    for done, batch in enumerate(_batches(outcomes)):
        if progress and done:
            progress(f"reading notes {done * _BATCH * 100 // len(work)}%")
        with database.writing() as connection:
            _store(connection, batch)


def _known_digest(connection: sqlite3.Connection, found: Found) -> str | None:
    """The hash of the text that is indexed, if the same text would give the same rows."""
    query = "SELECT digest FROM pages WHERE path = ? AND (traits & ? != 0) = ?"
    parameters = storable(found.path), Trait.LINKED_IN.value, found.is_linked_in
    row = connection.execute(query, parameters).fetchone()
    return row[0] if row else None


def _read(folder: Folder, found: Found, known_digest: str | None) -> Outcome:
    """Only the file's time and hash, where its text is the one that is indexed."""
    content = b""
    if not found.problem:
        try:
            with open(folder.file(found.path), "rb") as file:
                content = file.read()
        except OSError as error:
            found = found._replace(problem=unreadable(error))
    if known_digest and not found.problem and digest(content) == known_digest:
        return found, known_digest
    return rows_of(found, content)


def _batches(outcomes: Iterator[Outcome]) -> Iterator[list[Outcome]]:
    while batch := list(islice(outcomes, _BATCH)):
        yield batch


def _store(connection: sqlite3.Connection, batch: list[Outcome]) -> None:
    words: set[str] = set()
    for outcome in batch:
        if isinstance(outcome, Rows):
            _remove(connection, str(outcome.page[0]))
            words.update(_insert(connection, outcome))
        else:
            found, known_digest = outcome
            connection.execute(
                "UPDATE pages SET stamp = ?, modified = ? WHERE path = ? AND digest = ?",
                (found.stamp, found.modified, storable(found.path), known_digest),
            )
    connection.executemany("INSERT OR IGNORE INTO words VALUES (?)", zip(sorted(words)))


def _insert(connection: sqlite3.Connection, rows: Rows) -> list[str]:
    """Returns the page's words."""
    page = connection.execute(
        f"INSERT INTO pages ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows.page
    ).lastrowid
    connection.execute("INSERT INTO notes VALUES (?, ?)", (page, rows.note))
    entries = [(*entry, None) for entry in rows.entries]
    tables = {"names": rows.names, "links": rows.links, "entries": entries, "topics": rows.topics}
    for table, own in tables.items():
        if own:
            slots = ", ?" * len(own[0])
            connection.executemany(
                f"INSERT INTO {table} VALUES (?{slots})", ((page, *r) for r in own)
            )
    if rows.text is None:
        return []
    name, about, body = rows.text.terms
    connection.execute("INSERT INTO texts VALUES (?, ?, ?, ?, ?)", (page, *rows.text))
    connection.execute(
        "INSERT INTO terms (rowid, name, about, body) VALUES (?, ?, ?, ?)",
        (page, name, about, body),
    )
    return [*name.split(), *body.split()]


def _remove(connection: sqlite3.Connection, path: str) -> None:
    query = (
        "SELECT page, name, about, parts, body FROM texts JOIN pages ON id = page WHERE path = ?"
    )
    for page, *text in connection.execute(query, (path,)).fetchall():
        connection.execute(
            "INSERT INTO terms (terms, rowid, name, about, body) VALUES ('delete', ?, ?, ?, ?)",
            (page, *Text(*text).terms),
        )
    connection.execute("DELETE FROM pages WHERE path = ?", (path,))
