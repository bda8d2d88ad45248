"""Opens a SQLite file of the state folder."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.records import damaged

_PATIENCE = 120  # seconds; another process may be copying a very large tree


@contextmanager
def transaction(file: Path, *schema: str) -> Iterator[sqlite3.Connection]:
    """With a schema it is for writing, and first makes the tables that are missing."""
    try:
        with closing(sqlite3.connect(file, timeout=_PATIENCE, isolation_level=None)) as database:
            database.execute("PRAGMA secure_delete = ON")
            database.execute("BEGIN IMMEDIATE" if schema else "BEGIN")
            for table in schema:
                database.execute(f"CREATE TABLE IF NOT EXISTS {table}")
            yield database
            database.commit()
    except sqlite3.OperationalError as error:
        raise NotedeskError(f"{file}: {error}.", "Check the disk, and try again.") from None
    except sqlite3.DatabaseError:
        raise damaged(file) from None


@contextmanager
def reading(file: Path, table: str) -> Iterator[sqlite3.Connection | None]:
    """None where the file or that table is missing."""
    if not file.exists():
        yield None
        return
    with transaction(file) as database:
        found = database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [table]).fetchone()
        yield database if found else None
