"""The index's file: shared by every process, and never the reason that one fails."""

import fcntl
import math
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache
from pathlib import Path

from notedesk.core.base.errors import NotedeskError
from notedesk.core.notes.index.schema import SCHEMA
from notedesk.core.notes.index.seal import Seal, log_of, size_of

_OLDEST_SQLITE = (3, 35)  # for AS MATERIALIZED
_NAME = "index.sqlite"
_SHORT_LOG = 4 * 2**20  # bytes
# All in seconds.
_PATIENCE = 10  # to wait for another writer, whose transactions are short
_TRUST = 3600  # in the checksum of a large file that nothing has written to
_TRUST_TO_RESEAL = 60  # shorter, since the new seal would hide any damage for good


class Database:
    """A private one, in a temporary file."""

    def __init__(self, reader: sqlite3.Connection) -> None:
        self.reader = reader

    def is_sound(self) -> bool:
        return True

    def tidy(self) -> None:
        """Between transactions."""

    def hold(self) -> None:
        """From now on `reader` sees these pages, whatever other processes write."""

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with _transaction(self.reader):
            yield self.reader

    def copy(self) -> "Database":
        """A private one, as `reader` sees this."""
        self.reader.backup(copy := _open(""))
        return Database(copy)


class SharedDatabase(Database):
    """Its files change only under the folder's lock, and are then sealed.

    The last connection to close would move the log into the file, unless it is read-only. So
    `reader` is, and it outlives every writer.
    """

    def __init__(self, file: Path) -> None:
        self._file, self._seal = file, Seal(file)
        self._inode = file.stat().st_ino
        super().__init__(_open(f"{file.absolute().as_uri()}?mode=ro"))

    def is_sound(self) -> bool:
        try:
            if self._holds(_TRUST):
                return True
            with _locked(self._file.parent):  # a writer may have been about to seal it
                return self._holds(_TRUST)
        except OSError:
            return False

    def tidy(self) -> None:
        """Every process that opens the index reads all of its log."""
        if size_of(log_of(self._file)) > size_of(self._file) // 64:
            with (
                suppress(OSError, sqlite3.OperationalError),
                self._writer(_TRUST_TO_RESEAL, patience=0) as writer,
            ):
                _empty_log(writer)

    def hold(self) -> None:
        self.reader.execute("BEGIN")
        self.reader.execute("SELECT 1 FROM pages LIMIT 1").fetchall()  # the transaction starts here

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A reader that is held sees what is written, and so may write only while the pages are its."""
        is_long = size_of(log_of(self._file)) > max(_SHORT_LOG, size_of(self._file) // 8)
        with (
            self._writer(_TRUST_TO_RESEAL if is_long else _TRUST, _PATIENCE) as writer,
            ExitStack() as afterwards,
        ):
            if self.reader.in_transaction:
                if _generation(writer) != _generation(self.reader):
                    raise sqlite3.OperationalError("the pages have changed meanwhile")
                self.reader.execute("COMMIT")
                afterwards.callback(self.hold)
            with _transaction(writer):
                yield writer
            if is_long:
                _empty_log(writer)

    def _holds(self, trust: float) -> bool:
        return self._file.stat().st_ino == self._inode and self._seal.holds(trust)

    @contextmanager
    def _writer(self, trust: float, patience: float) -> Iterator[sqlite3.Connection]:
        with _locked(self._file.parent, patience):
            if not self._holds(trust):
                raise sqlite3.OperationalError("the index was damaged or replaced meanwhile")
            try:
                with closing(_open(self._file.absolute().as_uri())) as writer:
                    writer.execute("PRAGMA wal_autocheckpoint = 0")
                    yield writer
            finally:
                self._seal.renew()


def shared(folder: Path, *, hurried: bool = False, anew: bool = False) -> Database:
    """Raises OSError or sqlite3.OperationalError where the folder cannot be written to."""
    _require_sqlite()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    file = folder / _NAME
    if not anew and Seal(file).holds(math.inf if hurried else _TRUST):
        with suppress(FileNotFoundError, sqlite3.DatabaseError):  # it is being replaced
            return SharedDatabase(file)
    with _locked(folder):
        if anew or not Seal(file).holds(_TRUST):  # another process may have made it meanwhile
            _discard(folder)
            with closing(_open(file.absolute().as_uri())) as writer:
                writer.execute("PRAGMA journal_mode = WAL")  # readers and a writer never wait
                _with_tables(writer)
            Seal(file).renew()
        return SharedDatabase(file)


def private_copy(folder: Path | None) -> Database:
    """As far along as the shared one in `folder`, if that is sound and can be read."""
    _require_sqlite()
    with suppress(sqlite3.Error, OSError):
        if folder and Seal(folder / _NAME).holds(_TRUST):
            source = SharedDatabase(folder / _NAME)
            with closing(source.reader):
                return source.copy()
    return Database(_with_tables(_open("")))


def next_generation(writer: sqlite3.Connection) -> None:
    """Whenever a page comes, goes or changes."""
    writer.execute(f"PRAGMA user_version = {_generation(writer) + 1}")


def _generation(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


@cache
def _require_sqlite() -> None:
    oldest = ".".join(map(str, _OLDEST_SQLITE))
    lack = "is too old" if sqlite3.sqlite_version_info < _OLDEST_SQLITE else _missing_extension()
    if lack:
        raise NotedeskError(
            f"This Python's SQLite, {sqlite3.sqlite_version}, {lack}.",
            f"Install Notedesk with a Python that has SQLite {oldest} or later, with FTS5 and JSON.",
        )


def _missing_extension() -> str:
    trials = {"FTS5": "CREATE VIRTUAL TABLE t USING fts5 (c)", "JSON": "SELECT json(1)"}
    with closing(sqlite3.connect(":memory:")) as connection:
        for name, statement in trials.items():
            try:
                connection.execute(statement)
            except sqlite3.OperationalError:
                return f"was built without {name}"
    return ""


def _discard(folder: Path) -> None:
    """Also takes the pickles of the first release, which are named without a suffix."""
    for file in folder.iterdir():
        if file.name.startswith(_NAME) or not file.suffix:
            with suppress(FileNotFoundError, IsADirectoryError):
                file.unlink()


@contextmanager
def _locked(folder: Path, patience: float = _PATIENCE) -> Iterator[None]:
    """It gives up, so that a suspended writer holds nobody for long."""
    descriptor, deadline = os.open(folder, os.O_RDONLY), time.monotonic() + patience
    try:
        while True:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    raise
                time.sleep(0.005)
        yield
    finally:
        fcntl.flock(descriptor, fcntl.LOCK_UN)  # a forked worker may have the descriptor too
        os.close(descriptor)


@contextmanager
def _transaction(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


def _empty_log(writer: sqlite3.Connection) -> None:
    """As far as its readers allow."""
    writer.executescript("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)")


def _open(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        uri, timeout=_PATIENCE, isolation_level=None, check_same_thread=False, uri=True
    )
    try:
        connection.executescript(
            "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = FAST;"
            "PRAGMA journal_size_limit = 8000000; PRAGMA schema_version"
        )
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _with_tables(connection: sqlite3.Connection) -> sqlite3.Connection:
    connection.executescript(f"BEGIN; {SCHEMA} COMMIT")
    return connection
