"""Where in their transcripts agents read and wrote a tree's files. It keeps no text of theirs.

It is state and no cache, because agents delete their transcripts.
"""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from functools import cached_property, partial
from itertools import chain, islice
from sqlite3 import Connection
from typing import Any

from notedesk.core.base.cache import code_stamp
from notedesk.core.base.hashing import short_id
from notedesk.core.base.parallel import parallel_map
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.settings.host import Host
from notedesk.core.store.concerning import Concerning, fits_wildcard
from notedesk.core.store.database import reading, transaction
from notedesk.core.store.ledger import Ledger
from notedesk.core.store.scanning import Bookmark, Coverage, FileTouch, Scanned, scan
from notedesk.core.store.state import prepare

_SCHEMA = (
    """transcripts (file PRIMARY KEY, agent, terms, is_sure, coverage, session, began, inode,
    modified, size, position) WITHOUT ROWID""",
    """touches (path, session, time, is_write, turn, agent, file, at, moved_from,
    PRIMARY KEY (path, session, time, is_write)) WITHOUT ROWID""",
)
NEVER = "9"  # sorts after every timestamp
_AS_A_NOTE = 2**18  # bytes of a transcript that take as long to read as one note
_STORED_TOGETHER = 4096  # times that; a first reading that is cut short goes on from there
_MOST_WILDCARDS = 50


class Sessions:
    def __init__(self, host: Host) -> None:
        self.host, self.concerning = host, Concerning(host)
        self._file = host.state / Stored.SESSIONS

    def catch_up(self) -> "Sessions":
        """Reads what is new. Two processes may do so at once, since they write the same rows."""
        known = {each.file: each for each in self.bookmarks()}
        due = {each.file: each for each in self._due(known)}
        # What is left of the known is gone. A session that was read still counts.
        if gone := [(file,) for file, each in known.items() if each.coverage != Coverage.READ]:
            with self._writing() as database:
                database.executemany("DELETE FROM transcripts WHERE file = ?", gone)
        unread = sum(each.size - each.position for each in due.values())
        weight = unread // _AS_A_NOTE // (len(due) or 1) + 1
        scans = filter(None, parallel_map(partial(scan, self.concerning), [*due.values()], weight))
        while some := list(islice(scans, _STORED_TOGETHER // weight + 1)):
            self._store(some, due)
        return self

    @cached_property
    def has_any(self) -> bool:
        return bool(self.rows("SELECT 1 FROM transcripts WHERE session != '' LIMIT 1"))

    def bookmarks(self) -> list[Bookmark]:
        return list(map(Bookmark._make, self.rows("SELECT * FROM transcripts")))

    def writes(self, condition: str, *values: str) -> list[FileTouch]:
        return self.touches(f"is_write AND {condition}", *values)

    @cached_property
    def wildcards(self) -> list[FileTouch]:
        """The latest writes to the likes of `*.md`."""
        return self.writes("instr(path, '*')")[:_MOST_WILDCARDS]

    def touches(self, condition: str, *values: str) -> list[FileTouch]:
        """Newest first."""
        query = f"SELECT * FROM touches WHERE {condition} ORDER BY time DESC, at DESC"
        return list(map(FileTouch._make, self.rows(query, *values)))

    def names_of(self, path: str, ledger: Ledger) -> Iterator[tuple[str, str]]:
        """Its own and those that it had before, each with the time until which it was that note's."""
        until = NEVER
        while True:
            yield path, until
            ours = ((e.timestamp, e.path) for e in ledger.renames.get(path, ()) if ledger.stands(e))
            theirs = chain(self._moves.get(path, ()), self._moves_by_wildcard(path))
            if not (moves := [move for move in chain(ours, theirs) if move[0] < until]):
                return
            until, path = max(moves)

    def rows(self, query: str, *values: str) -> list[Any]:
        with reading(self._file, "touches") as database:
            return database.execute(query, values).fetchall() if database else []

    def _store(self, scans: list[Scanned], due: dict[bytes, Bookmark]) -> None:
        # A write that waited for its answer is read again, and may have been refused.
        resumed = [(read.file, at) for read, _ in scans if (at := due[read.file].position)]
        with self._writing() as database:
            database.executemany("DELETE FROM touches WHERE file = ? AND at >= ?", resumed)
            database.executemany(_replacing("transcripts", Bookmark), (read for read, _ in scans))
            touches = (touch for _, own in scans for touch in own)
            database.executemany(_replacing("touches", FileTouch), touches)

    def _writing(self) -> AbstractContextManager[Connection]:
        prepare(self.host)
        return transaction(self._file, *_SCHEMA)

    @cached_property
    def _moves(self) -> dict[str, list[tuple[str, str]]]:
        found = defaultdict(list)
        for move in self.writes("moved_from != ''"):
            found[move.path].append((move.time, move.moved_from))
        return found

    def _moves_by_wildcard(self, path: str) -> Iterator[tuple[str, str]]:
        for move in (e for e in self.wildcards if e.moved_from and fits_wildcard(path, e.path)):
            yield move.time, os.path.join(os.path.dirname(move.moved_from), os.path.basename(path))

    def _due(self, known: dict[bytes, Bookmark]) -> Iterator[Bookmark]:
        """It takes those that are still there out of `known`."""
        starts = self.concerning.starts
        # One that was passed over is tried again for other folders, or by a newer Notedesk.
        terms = short_id(code_stamp(), *starts)
        for agent, own in self.concerning.formats.items():
            for name, is_sure in own.files(self.host.tree, starts).items():
                first = Bookmark(os.fsencode(name), agent, terms, is_sure)
                last = known.pop(first.file, first)
                if last.coverage != Coverage.READ and last.terms != terms:
                    last = first
                if last.coverage == Coverage.ELSEWHERE:
                    continue
                with suppress(OSError):
                    now = os.stat(name)
                    if (str(now.st_ino), now.st_size) != (last.inode, last.size):
                        has_grown = str(now.st_ino) == last.inode and now.st_size > last.size
                        yield (last if has_grown else first)._replace(
                            inode=str(now.st_ino), size=now.st_size, modified=now.st_mtime
                        )


def _replacing(table: str, row: type[Bookmark | FileTouch]) -> str:
    return f"REPLACE INTO {table} VALUES ({', '.join('?' * len(row._fields))})"
