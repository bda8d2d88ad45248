"""One consistent reading of the database, which outlives damage to it."""

import sqlite3
import threading
import weakref
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

from notedesk.core.index import database
from notedesk.core.index.refresh import refresh
from notedesk.core.index.scan import Folder
from notedesk.core.progress import Progress

T = TypeVar("T")

# Reading a damaged file fails in SQLite, or in decoding what it returns.
_DAMAGE = (sqlite3.DatabaseError, ValueError, TypeError, AttributeError)


class Reading:
    """A read transaction, so that a decision is checked against what its screen showed."""

    def __init__(self, cache: Path, folder: Folder, progress: Progress | None = None) -> None:
        self.folder = folder
        self._cache = cache
        self._progress = progress
        self._lock = threading.RLock()
        self._is_shared = True
        self._connection: sqlite3.Connection

    def begin(self, refreshed: bool = True) -> None:
        try:
            self._begin(database.connect(self._cache), refreshed)
        except (OSError, sqlite3.OperationalError):  # read-only, full, or held by a stuck writer
            self._begin_privately(self._cache)
        except _DAMAGE:
            self._rebuild()

    def rows(
        self, query: str, parameters: Sequence[object] = (), row: Callable[..., T] | None = None
    ) -> list[Any]:
        """`row` makes each result from its columns."""
        with self._lock:
            try:
                return self._rows(query, parameters, row)
            except _DAMAGE:
                self._rebuild()
                return self._rows(query, parameters, row)

    def remember(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        """For later readings, if it can be done."""
        if self._is_shared:
            with (
                suppress(OSError, sqlite3.Error),
                closing(database.connect(self._cache)) as own,
                database.writing(own),
            ):
                own.executemany(statement, rows)

    def _rows(
        self, query: str, parameters: Sequence[object], row: Callable[..., T] | None
    ) -> list[Any]:
        found = self._connection.execute(query, parameters).fetchall()
        return [row(*columns) for columns in found] if row else found

    def _begin(self, connection: sqlite3.Connection, refreshed: bool = True) -> None:
        weakref.finalize(self, connection.close)
        if refreshed:
            refresh(connection, self.folder, self._progress)
        connection.execute("BEGIN")
        connection.execute("SELECT 1 FROM pages LIMIT 1").fetchall()  # the transaction starts here
        self._connection = connection

    def _begin_privately(self, copied_from: Path | None) -> None:
        self._is_shared = False
        try:
            self._begin(database.private_copy(copied_from))
        except _DAMAGE:
            self._begin(database.private_copy(None))

    def _rebuild(self) -> None:
        try:
            database.discard(self._cache)
            self._begin(database.connect(self._cache))
        except (OSError, sqlite3.DatabaseError):
            self._begin_privately(None)
