"""The version last seen, for each track and key: one record, which plans move and undo moves back.

Each row is filed under the number of the journal entry that moved it, or under 0 if it was simply
seen, and a key's newest row counts. An undo drops the rows from the entry that it reverses onwards,
and follows again the entries that still stand. So no track knows of undo.

The journal is written first. A reading follows, in memory, whatever entries the record still
lacks, so a kill between the two loses nothing.
"""

import json
import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from sqlite3 import Connection
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from notedesk.core.base.errors import DamagedError
from notedesk.core.base.records import typed
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.settings.host import Host
from notedesk.core.store import format_1, journal
from notedesk.core.store.database import reading, transaction
from notedesk.core.store.journal import JournalEntry
from notedesk.core.store.locks import own_lock

Row = TypeVar("Row", bound=tuple[Any, ...])

_SCHEMA = (
    "tracks (name TEXT PRIMARY KEY, since INTEGER, followed INTEGER, last TEXT, about TEXT)",
    "baselines (track TEXT, key BLOB, entry INTEGER, hash TEXT, rest TEXT,"
    " PRIMARY KEY (track, key, entry)) WITHOUT ROWID",
)
_ROWS = "SELECT key, entry, hash, rest FROM baselines WHERE track = ? AND entry < ?"
_SEEN = 0  # in place of an entry's number
_FEW = 40  # rows; more are quicker to read all at once


class Standing(NamedTuple):
    """A journal entry that has not been undone."""

    number: int
    entry: JournalEntry
    withdrawn: set[str]  # the keys that it accepts no more


class BaselineMove(NamedTuple):
    key: str
    entry: int
    hash: str | None
    rest: str | None  # the row's other fields, as JSON; None where the key has no row any more


class _Head(NamedTuple):
    since: int = 0  # entries up to this number are none of the track's business
    followed: int = 0  # how many of the later ones its rows include
    last: str = ""  # the file name of the newest of those
    about: str = "null"

    def unfollowed(self, names: Sequence[str]) -> int:
        """Where to go on. From the start, if an entry was taken out of the journal."""
        is_intact = self.followed <= len(names) and self.last in names[self.followed - 1 :][:1]
        return self.followed if is_intact else 0


class Baselines(Generic[Row]):
    """One reading of one track. A track is a subclass, listed in `tracks.py`."""

    name: ClassVar[str]
    row: type[Row]  # a NamedTuple, whose first field is the hash

    def moves(self, standing: Standing) -> Iterable[tuple[str, Row | None]]:
        """What an entry does to the track as it is now. None takes a key's row away."""
        return ()

    def sees(self, entry: JournalEntry) -> bool:
        """An entry that it does not see moves nothing, and nor does undoing that entry."""
        return False

    def outlasts_undo(self, entry: JournalEntry) -> bool:
        return False

    def follows_undo(self, entry: JournalEntry) -> bool:
        """For an undo that says more than that its entry is gone. It stands until it is reversed."""
        return False

    def versions_in(self, row: Row) -> Iterable[str | None]:
        """The kept versions that must not be pruned."""
        return row[:1]

    def __init__(self, host: Host, *, is_locked: bool = False) -> None:
        """Under our lock the record stays as it is, so the few rows of a plan are read singly."""
        self.host = host
        self._now: dict[str, tuple[str | None, str]] = {}
        self._single_reads = _FEW if is_locked else 0  # while any are left, `_now` lacks rows
        self._unsaved: list[BaselineMove] = []
        self._valid_below = _SEEN  # saved rows of this entry and later ones do not count
        pending = self._load()
        for standing in self._standing(pending):
            for key, row in dict(self.moves(standing)).items():
                self._move(key, standing.number, row)

    @property
    def about(self) -> Any:
        """What the track keeps beside its rows, and writes together with them."""
        return json.loads(self._head.about)

    def seen(self) -> dict[str, str | None]:
        """Each key's hash."""
        return {key: hash_ for key, (hash_, _) in self._all().items()}

    def get(self, key: str) -> Row | None:
        if self._single_reads > 1:
            self._single_reads -= 1
            moves = self.history(key)
            return self._decoded(*moves[-1][2:]) if moves else None
        return self._decoded(*self._now[key]) if key in self._all() else None

    def rows(self) -> dict[str, Row]:
        return {key: row for key in self._all() if (row := self.get(key))}

    def past(self, key: str) -> list[Row]:
        """Oldest first, and with the present one."""
        return [row for move in self.history(key) if (row := self._decoded(*move[2:]))]

    def needed(self, undoable_from: int) -> Iterator[str | None]:
        """The versions that it rests on, now or once entries from that number on are undone."""
        moves: dict[str, list[BaselineMove]] = defaultdict(list)
        for move in self.history():
            moves[move.key] = [*moves[move.key], move] if move.entry >= undoable_from else [move]
        for move in (move for own in moves.values() for move in own):
            if row := self._decoded(*move[2:]):
                yield from self.versions_in(row)

    def note(
        self,
        rows: Mapping[str, Row],
        about: object = None,
        *,
        since: int = 0,
        alone: bool = False,
    ) -> None:
        """Saves what was seen, and no plan moved. `alone`, these are all that the track has.

        The entries after `since` go on from there. Read the track under our lock for this, and read
        it anew afterwards.
        """
        self._unsaved = [] if alone else [move for move in self._unsaved if move.entry == _SEEN]
        self._valid_below = _SEEN if alone else min(self._valid_below, _SEEN + 1)
        self._head = _Head(since, about=json.dumps(about))
        for key, row in rows.items():
            self._move(key, _SEEN, row)
        save(self.host, [self])

    @classmethod
    def about_in(cls, host: Host) -> Any:
        """Without reading the rows."""
        head = _saved_head(host, cls.name)
        return json.loads(head.about) if head else cls(host).about

    @classmethod
    def is_behind(cls, host: Host, names: Sequence[str]) -> bool:
        """Whether there is something to save, given the names in the journal."""
        head = _saved_head(host, cls.name)
        if format_1.awaits_import(host, cls.name, is_saved=head is not None):
            return True
        own = cls._concerning(head or _Head(), names)
        return (len(own), "".join(own[-1:])) != (head or _Head())[1:3]

    @classmethod
    def _concerning(cls, head: _Head, names: Sequence[str]) -> list[str]:
        follows = cls.sees is not Baselines.sees
        return [name for name in names if journal.number_of(name) > head.since] if follows else []

    def _all(self) -> dict[str, tuple[str | None, str]]:
        if self._single_reads:
            self._single_reads = 0
            for key, _, hash_, rest in self.history():
                self._set(key, hash_, rest)
        return self._now

    def _load(self) -> list[tuple[int, JournalEntry]]:
        """Returns the entries to follow."""
        with suppress(DamagedError), reading(self.host.state / Stored.BASELINES, "tracks") as saved:
            if saved and (head := _head_in(saved, self.name)):
                pending = self._go_on_from(head)
                for key, _, hash_, rest in () if self._single_reads else self._saved(saved):
                    self._set(key, hash_, rest)
                return pending
        self._now.clear()
        former = format_1.read(self.host, self.name)
        pending = self._go_on_from(_Head(former.since, about=json.dumps(former.about)))
        self._valid_below = _SEEN
        for key, fields in former.rows.items():
            self._move(key, _SEEN, fields)
        return pending

    def _go_on_from(self, head: _Head) -> list[tuple[int, JournalEntry]]:
        """The entries that the rows lack, and all since any entry that one of those reverses."""
        names = self._concerning(head, journal.names(self.host))
        start, at, pending = head.unfollowed(names), len(names), []
        places = {journal.id_of(n): place for place, n in enumerate(names)} if start < at else {}
        while (at := at - 1) >= start:
            if entry := journal.whole_entry(self.host, names[at]):
                pending.append((journal.number_of(names[at]), entry))
                start = min(start, places.get(entry.undoes or "", start))
        self._valid_below = (journal.number_of(names[start - 1]) if start else _SEEN) + 1
        self._head = head._replace(followed=len(names), last="".join(names[-1:]))
        return pending[::-1]

    def _standing(self, entries: Sequence[tuple[int, JournalEntry]]) -> Iterator[Standing]:
        """An acceptance covers a file's earlier edits too, so it falls when an earlier one is undone."""
        origins: dict[str, str] = {}
        decided: dict[str, int] = {}  # when each was last done, undone or redone
        undone: set[str] = set()
        for number, entry in entries:
            origin = origins.get(entry.undoes or "", entry.id) if self.sees(entry) else entry.id
            origins[entry.id], decided[origin] = origin, number
            undone ^= {origin} - {entry.id}
        withdrawn: dict[str, int] = {}
        for number, entry in entries:
            at = decided[origins[entry.id]]
            is_followed = entry.id in decided or (at == number and self.follows_undo(entry))
            if not (is_followed and self.sees(entry)):
                continue
            if entry.id in undone and not self.outlasts_undo(entry):
                withdrawn |= {key: max(at, withdrawn.get(key, 0)) for key in entry.accepts}
            else:
                fallen = {key for key in entry.accepts if withdrawn.get(key, 0) > at}
                yield Standing(number, entry, fallen)

    def _move(self, key: str, entry: int, row: Sequence[Any] | None) -> None:
        hash_, rest = (row[0], sys.intern(json.dumps(row[1:]))) if row else (None, None)
        self._unsaved.append(BaselineMove(key, entry, hash_, rest))
        self._set(key, hash_, rest)

    def _set(self, key: str, hash_: str | None, rest: str | None) -> None:
        if rest is None:
            self._now.pop(key, None)
        else:
            self._now[key] = hash_, sys.intern(rest)  # most rows of a first sight are alike

    def _decoded(self, hash_: str | None, rest: str | None) -> Row | None:
        with suppress(ValueError, TypeError):
            return typed([hash_, *json.loads(rest or "")], self.row)
        return None

    def history(self, key: str | None = None) -> list[BaselineMove]:
        """Of one key or all, each oldest first."""
        moves: list[BaselineMove] = []
        with suppress(DamagedError), reading(self.host.state / Stored.BASELINES, "tracks") as saved:
            moves += map(BaselineMove._make, self._saved(saved, key) if saved else ())
        return [*moves, *(move for move in self._unsaved if key in (None, move.key))]

    def _saved(self, database: Connection, key: str | None = None) -> Iterator[tuple[Any, ...]]:
        query, only = (_ROWS, []) if key is None else (f"{_ROWS} AND key = ?", [_as_blob(key)])
        asked = [self.name, self._valid_below, *only]
        for blob, entry, hash_, rest in database.execute(f"{query} ORDER BY key, entry", asked):
            yield blob.decode(errors="surrogatepass"), entry, hash_, rest

    def _write(self, database: Connection) -> None:
        stale = "DELETE FROM baselines WHERE track = ? AND entry >= ?"
        database.execute(stale, (self.name, self._valid_below))
        rows = ((self.name, _as_blob(key), *move) for key, *move in self._unsaved)
        database.executemany("REPLACE INTO baselines VALUES (?, ?, ?, ?, ?)", rows)
        database.execute("REPLACE INTO tracks VALUES (?, ?, ?, ?, ?)", (self.name, *self._head))


def save(host: Host, tracks: Sequence[Baselines[Any]]) -> None:
    """They must have been read under our lock. A damaged record counts as lost, and begins anew."""
    file = host.state / Stored.BASELINES
    with own_lock(host):
        try:
            _write_all(host, tracks)
        except DamagedError:
            os.unlink(file)
            # Any other has lost the rows that it goes on from.
            _write_all(host, [track for track in tracks if track._valid_below == _SEEN])
        for track in tracks:
            format_1.discard(host, track.name)


def _write_all(host: Host, tracks: Sequence[Baselines[Any]]) -> None:
    with transaction(host.state / Stored.BASELINES, *_SCHEMA) as database:
        for track in tracks:
            track._write(database)


def _saved_head(host: Host, name: str) -> _Head | None:
    with suppress(DamagedError), reading(host.state / Stored.BASELINES, "tracks") as saved:
        return _head_in(saved, name) if saved else None
    return None


def _head_in(database: Connection, name: str) -> _Head | None:
    found = database.execute("SELECT * FROM tracks WHERE name = ?", [name]).fetchone()
    return _Head(*found[1:]) if found else None


def _as_blob(key: str) -> bytes:
    """A file's name need not be UTF-8."""
    return key.encode(errors="surrogatepass")
