"""Every file as Notedesk first saw it. One database, since there may be tens of thousands."""

import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from notedesk.core import clock
from notedesk.core.errors import NotedeskError
from notedesk.core.hashing import digest
from notedesk.core.settings.host import Host
from notedesk.core.store import journal
from notedesk.core.store.state import damaged, prepare

FILE = "first-sight.sqlite"
_PATIENCE = 120  # seconds; another process may be copying a very large tree
_SCHEMA = """
CREATE TABLE IF NOT EXISTS areas (name TEXT PRIMARY KEY, timestamp TEXT, last_entry INTEGER);
CREATE TABLE IF NOT EXISTS files (key BLOB PRIMARY KEY, hash TEXT, mode INTEGER) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS texts (hash TEXT PRIMARY KEY, deflated BLOB);
"""


class Sight(NamedTuple):
    timestamp: str
    last_entry: int  # of the journal, at that moment


class FirstSight:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._file = host.state / FILE

    def areas(self) -> dict[str, Sight]:
        return {name: Sight(*rest) for name, *rest in self._rows("SELECT * FROM areas")}

    def hashes(self) -> dict[str, str]:
        return {os.fsdecode(key): hash_ for key, hash_ in self._rows("SELECT key, hash FROM files")}

    def mode_of(self, key: str) -> int | None:
        return next(
            (m for (m,) in self._rows("SELECT mode FROM files WHERE key = ?", os.fsencode(key))),
            None,
        )

    def text(self, hash_: str) -> bytes | None:
        for (deflated,) in self._rows("SELECT deflated FROM texts WHERE hash = ?", hash_):
            content = _inflated(deflated)
            return content if digest(content) == hash_ else None
        return None

    def texts(self) -> Iterator[tuple[str, bytes]]:
        return ((hash_, _inflated(text)) for hash_, text in self._rows("SELECT * FROM texts"))

    def record(self, area: str, files: Callable[[], Iterable[tuple[str, Path]]]) -> None:
        """All of an area's files or none, unless another process has just done it."""
        prepare(self._host)
        with self._opened() as database:
            database.executescript(f"{_SCHEMA} BEGIN IMMEDIATE")
            if database.execute("SELECT 1 FROM areas WHERE name = ?", [area]).fetchone():
                return
            sight = area, clock.timestamp(), journal.last_number(self._host)
            database.execute("INSERT INTO areas VALUES (?, ?, ?)", sight)
            for key, file in files():
                _copy(database, key, file)
            database.commit()

    def forget(self, hashes: Iterable[str]) -> None:
        """Deletes texts. Their hashes stay, so a change is still noticed."""
        if rows := [[hash_] for hash_ in hashes]:
            with self._opened() as database:
                database.executescript("PRAGMA secure_delete = ON; BEGIN IMMEDIATE")
                database.executemany("DELETE FROM texts WHERE hash = ?", rows)
                database.commit()

    def _rows(self, query: str, *parameters: object) -> Iterator[Any]:
        if self._file.exists():
            with self._opened() as database:
                if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'texts'").fetchone():
                    yield from database.execute(query, parameters)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(
                sqlite3.connect(self._file, timeout=_PATIENCE, isolation_level=None)
            ) as database:
                yield database
        except sqlite3.OperationalError as error:
            raise NotedeskError(
                f"{self._file}: {error}.", "Check the disk, and try again."
            ) from None
        except sqlite3.DatabaseError:
            raise damaged(self._file) from None


def _copy(database: sqlite3.Connection, key: str, file: Path) -> None:
    try:
        content, mode = file.read_bytes(), file.stat().st_mode & 0o7777
    except OSError:
        return  # it counts as added once it can be read
    hash_ = digest(content)
    database.execute(
        "INSERT OR REPLACE INTO files VALUES (?, ?, ?)", (os.fsencode(key), hash_, mode)
    )
    database.execute(
        "INSERT OR IGNORE INTO texts VALUES (?, ?)", (hash_, zlib.compress(content, 1))
    )


def _inflated(deflated: bytes) -> bytes:
    try:
        return zlib.decompress(deflated)
    except (zlib.error, TypeError):
        return b""
