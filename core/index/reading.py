"""One consistent reading of the database, which outlives damage to it."""

import sqlite3
import threading
import weakref
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from notedesk.core.index.database import Database, SharedDatabase, private_copy, shared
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
        self._database: Database

    def begin(self, refreshed: bool = True) -> None:
        try:
            self._begin(shared(self._cache, hurried=not refreshed), refreshed)
        except (OSError, sqlite3.OperationalError):  # read-only, full, or held by a stuck writer
            self._begin_privately(self._cache)
        except _DAMAGE:
            self._rebuild()

    def make_sure(self) -> None:
        """A workbench keeps one reading for hours, and damage may come meanwhile."""
        with self._lock:
            if not self._database.is_sound():
                self.begin()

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
        if isinstance(self._database, SharedDatabase):
            with suppress(OSError, sqlite3.Error), self._database.writing() as own:
                own.executemany(statement, rows)

    def _rows(
        self, query: str, parameters: Sequence[object], row: Callable[..., T] | None
    ) -> list[Any]:
        found = self._database.reader.execute(query, parameters).fetchall()
        return [row(*columns) for columns in found] if row else found

    def _begin(self, database: Database, refreshed: bool = True) -> None:
        reader = database.reader
        weakref.finalize(database, reader.close)
        if refreshed:
            refresh(database, self.folder, self._progress)
            database.tidy()
        reader.execute("BEGIN")
        reader.execute("SELECT 1 FROM pages LIMIT 1").fetchall()  # the transaction starts here
        self._database = database

    def _begin_privately(self, copied_from: Path | None) -> None:
        try:
            self._begin(private_copy(copied_from))
        except _DAMAGE:
            self._begin(private_copy(None))

    def _rebuild(self) -> None:
        try:
            self._begin(shared(self._cache, anew=True))
        except (OSError, sqlite3.DatabaseError):
            self._begin_privately(None)
