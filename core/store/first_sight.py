"""Every file as Notedesk first saw it. One database, since there may be tens of thousands."""

import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from notedesk.core import clock
from notedesk.core.errors import NotedeskError
from notedesk.core.files import move
from notedesk.core.hashing import digest
from notedesk.core.paths import read_file
from notedesk.core.records import damaged
from notedesk.core.settings.host import Host
from notedesk.core.state_folder import Stored
from notedesk.core.store import journal
from notedesk.core.store.locks import own_lock
from notedesk.core.store.state import areas_seen

_STAND_IN = b"\0unread: "  # opens the text that stands for a file which cannot be read
_UNKNOWN = "unknown"  # in place of a hash, once the first sight was lost
_PATIENCE = 120  # seconds; another process may be copying a very large tree
_SCHEMA = """
CREATE TABLE areas (name TEXT PRIMARY KEY, timestamp TEXT, last_entry INTEGER);
CREATE TABLE files (key BLOB PRIMARY KEY, hash TEXT, mode INTEGER) WITHOUT ROWID;
CREATE TABLE texts (hash TEXT PRIMARY KEY, deflated BLOB);
"""
_ADD_FILE = "INSERT OR REPLACE INTO files VALUES (?, ?, ?)"


class Sight(NamedTuple):
    timestamp: str
    last_entry: int  # of the journal, at that moment


class FirstSight:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._file = host.state / Stored.FIRST_SIGHT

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
        if not self._file.exists():
            self._create()
        with self._opened() as database:
            database.execute("BEGIN IMMEDIATE")
            if database.execute("SELECT 1 FROM areas WHERE name = ?", [area]).fetchone():
                return
            # A second sight vouches for nothing: only what the journal has accepted counts.
            is_second = area in areas_seen(self._host)
            last_entry = 0 if is_second else journal.last_number(self._host)
            database.execute(
                "INSERT INTO areas VALUES (?, ?, ?)", (area, clock.timestamp(), last_entry)
            )
            for key, file in files():
                if is_second:
                    database.execute(_ADD_FILE, (os.fsencode(key), _UNKNOWN, None))
                else:
                    _copy(database, key, file)
            database.commit()

    def forget(self, hashes: Iterable[str]) -> None:
        """Deletes texts. Their hashes stay, so a change is still noticed."""
        if rows := [[hash_] for hash_ in hashes]:
            with self._opened() as database:
                database.executescript("PRAGMA secure_delete = ON; BEGIN IMMEDIATE")
                database.executemany("DELETE FROM texts WHERE hash = ?", rows)
                database.commit()

    def _create(self) -> None:
        """With its tables, so that a file without them can only be damaged."""
        with own_lock(self._host):
            if not self._file.exists():
                staged = self._file.with_suffix(".new")
                staged.unlink(missing_ok=True)
                with self._opened(staged) as database:
                    database.executescript(f"BEGIN; {_SCHEMA} COMMIT")
                move(staged, self._file)

    def _rows(self, query: str, *parameters: object) -> Iterator[Any]:
        if self._file.exists():
            with self._opened() as database:
                if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                    raise damaged(self._file)
                yield from database.execute(query, parameters)

    @contextmanager
    def _opened(self, file: Path | None = None) -> Iterator[sqlite3.Connection]:
        try:
            opened = sqlite3.connect(file or self._file, timeout=_PATIENCE, isolation_level=None)
            with closing(opened) as database:
                yield database
        except sqlite3.OperationalError as error:
            raise NotedeskError(
                f"{self._file}: {error}.", "Check the disk, and try again."
            ) from None
        except sqlite3.DatabaseError:
            raise damaged(self._file) from None


def content_or_stand_in(file: Path) -> bytes | None:
    """A file that cannot be read still has a size and a time, by which a change to it shows."""
    with suppress(NotedeskError):
        if (content := read_file(file)) is not None:
            return content
    with suppress(OSError):
        status = file.stat() if os.path.exists(file) else file.lstat()
        return _STAND_IN + f"{status.st_size} {status.st_mtime_ns}".encode()
    return None


def is_stand_in(content: bytes | None) -> bool:
    return content is not None and content.startswith(_STAND_IN)


def _copy(database: sqlite3.Connection, key: str, file: Path) -> None:
    if (content := content_or_stand_in(file)) is None:
        return
    hash_, mode = digest(content), None
    with suppress(OSError):
        mode = file.stat().st_mode & 0o7777
    database.execute(_ADD_FILE, (os.fsencode(key), hash_, mode))
    database.execute(
        "INSERT OR IGNORE INTO texts VALUES (?, ?)", (hash_, zlib.compress(content, 1))
    )


def _inflated(deflated: bytes) -> bytes:
    try:
        return zlib.decompress(deflated)
    except (zlib.error, TypeError):
        return b""
