"""The index's file: shared by every process, and never the reason that one fails."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from notedesk.core.cache import code_stamp
from notedesk.core.folder_lock import alone_in
from notedesk.core.index.schema import SCHEMA

_NAME = "index.sqlite"
_PATIENCE = 10  # seconds to wait for another writer, whose transactions are short


def connect(folder: Path) -> sqlite3.Connection:
    """Raises OSError or sqlite3.OperationalError where the folder cannot be written to."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(sqlite3.DatabaseError):
        if (folder / _NAME).exists() and (connection := _if_current(_open(folder / _NAME))):
            return connection
    with alone_in(folder):
        with suppress(sqlite3.DatabaseError):  # another process may have made it meanwhile
            if connection := _if_current(_open(folder / _NAME)):
                return connection
        discard(folder)
        connection = _open(folder / _NAME)
        connection.execute("PRAGMA journal_mode = WAL")  # readers and a writer never wait
        return _with_tables(connection)


def private_copy(folder: Path | None) -> sqlite3.Connection:
    """In a temporary file, and as far along as the shared one in `folder`, if that can be read."""
    if folder:
        with suppress(sqlite3.Error, OSError):
            uri = f"{(folder / _NAME).absolute().as_uri()}?immutable=1"
            copy = _open("")
            with closing(sqlite3.connect(uri, uri=True)) as shared:
                shared.backup(copy)
            if _if_current(copy):
                return copy
    return _with_tables(_open(""))


def discard(folder: Path) -> None:
    """Also takes the pickles of the first release, which are named without a suffix."""
    for file in folder.iterdir():
        if file.name.startswith(_NAME) or not file.suffix:
            with suppress(FileNotFoundError, IsADirectoryError):
                file.unlink()


@contextmanager
def writing(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


def _open(file: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(file, _PATIENCE, isolation_level=None, check_same_thread=False)
    try:
        connection.executescript(
            "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = FAST;"
            "PRAGMA journal_size_limit = 8000000"
        )
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _if_current(connection: sqlite3.Connection) -> sqlite3.Connection | None:
    if connection.execute("PRAGMA user_version").fetchone() == (_version(),):
        return connection
    connection.close()
    return None


def _with_tables(connection: sqlite3.Connection) -> sqlite3.Connection:
    connection.executescript(f"BEGIN; {SCHEMA} PRAGMA user_version = {_version()}; COMMIT")
    return connection


def _version() -> int:
    return int(code_stamp()[:7], 16) + 1
