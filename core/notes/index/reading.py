"""One consistent reading of the database, which outlives damage to it."""

import sqlite3
import threading
import weakref
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import closing, nullcontext
from functools import partial
from itertools import islice, starmap
from pathlib import Path
from typing import Any, TypeVar

from notedesk.core.base.parallel import parallel_map
from notedesk.core.base.progress import Progress
from notedesk.core.notes.index.database import Database, private_copy, shared
from notedesk.core.notes.index.filling import Facts, Filled, Gap, filled, gaps, note_complete, store
from notedesk.core.notes.index.refresh import refresh
from notedesk.core.notes.index.scan import Folder
from notedesk.core.notes.page import Fact

T = TypeVar("T")

# Reading a damaged file fails in SQLite, or in decoding what it returns.
_DAMAGE = (sqlite3.DatabaseError, ValueError, TypeError, AttributeError)
_BATCH = 200  # pages in one transaction, so that no other writer or thread waits long
FILLING = "reading notes"  # begins the progress of work that is kept if it is broken off


class Reading:
    """A read transaction, so that a decision is checked against what its screen showed."""

    def __init__(self, cache: Path, folder: Folder, progress: Progress | None = None) -> None:
        self.folder = folder
        self._cache = cache
        self._progress = progress
        self._lock = threading.RLock()
        self._filling = threading.Lock()
        self._database: Database
        self._complete: set[str] = set()  # facts that every page has
        self._needed: dict[Fact[Any], None] = {}  # so far, of any page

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
                self._fill_all(self._needed)

    def rows(
        self, query: str, parameters: Sequence[object] = (), row: Callable[..., T] | None = None
    ) -> list[Any]:
        """`row` makes each result from its columns."""
        with self._lock:
            try:
                return self._rows(query, parameters, row)
            except _DAMAGE:
                self._rebuild()
                self._fill_all(self._needed)
                return self._rows(query, parameters, row)

    def knows(self, facts: Iterable[Fact[Any]]) -> bool:
        return all(fact.name in self._complete for fact in facts)

    def lacks(self, facts: Facts, path: str) -> bool:
        self._needed |= dict.fromkeys(facts)
        return bool(gaps(self.rows, facts, [path]))

    def need(
        self,
        facts: Iterable[Fact[Any]],
        among: Collection[str] | None = None,
        progress: Progress | None = None,
    ) -> None:
        """Other threads can ask meanwhile. One that needs every page too waits, and parses none twice."""
        facts = list(facts)
        with self._filling if among is None and not self.knows(facts) else nullcontext():
            self._fill_all(facts, among, progress)

    def _fill_all(
        self,
        facts: Iterable[Fact[Any]],
        among: Collection[str] | None = None,
        progress: Progress | None = None,
    ) -> None:
        facts = dict.fromkeys(facts)
        self._needed |= facts
        while open_ := [fact for fact in facts if fact.name not in self._complete]:
            missing = gaps(self.rows, open_, among)
            if among is not None and not missing:
                return
            self._fill(open_, missing, among is None, progress or self._progress)

    def _fill(
        self, facts: Facts, missing: list[Gap], is_whole: bool, progress: Progress | None
    ) -> None:
        results = parallel_map(partial(filled, self.folder, facts), missing)
        for done in range(0, max(len(missing), 1), _BATCH):
            if progress and done:
                progress(f"{FILLING} {done * 100 // len(missing)}%")
            batch, is_last = list(islice(results, _BATCH)), done + _BATCH >= len(missing)
            with self._lock:
                try:
                    self._store(facts, batch, is_whole and is_last)
                except (OSError, sqlite3.DatabaseError):
                    self._go_on_elsewhere()
                    self._store(facts, batch, is_whole and is_last)
        if progress and len(missing) > _BATCH:
            progress("")

    def _store(self, facts: Facts, batch: list[Filled], ends_them: bool) -> None:
        with self._database.writing() as connection:
            store(connection, facts, batch)
            if ends_them:
                note_complete(connection, facts)
        self._complete = set(self._rows("SELECT fact FROM complete", (), str))

    def _go_on_elsewhere(self) -> None:
        """The shared index has moved on, cannot be written to, or is damaged."""
        self.make_sure()
        try:
            self._begin(self._database.copy(), refreshed=False)
        except _DAMAGE:
            self._begin_privately(None)
            self._fill_all(self._needed)

    def _rows(
        self, query: str, parameters: Sequence[object], row: Callable[..., T] | None
    ) -> list[Any]:
        found = self._database.reader.execute(query, parameters)
        with closing(found):
            return list(starmap(row, found)) if row else found.fetchall()

    def _begin(self, database: Database, refreshed: bool = True) -> None:
        reader = database.reader
        weakref.finalize(database, reader.close)
        if refreshed:
            refresh(database, self.folder, self._progress)
            database.tidy()
        database.hold()
        self._complete = {name for (name,) in reader.execute("SELECT fact FROM complete")}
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
