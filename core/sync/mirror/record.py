"""What this machine knows of its mirror: above all, the last mirrored text of each note.

It is a track of the baselines, which a plan moves by its events. A push is written down before it
starts. So the base is right after a kill at any moment.
"""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from notedesk.core.base.records import typed
from notedesk.core.notes.settings.host import Host
from notedesk.core.store import events, journal
from notedesk.core.store.locks import own_lock
from notedesk.core.store.mirrored import ANSWERED, CLEARED, KEPT, Mirrored, MirroredNote
from notedesk.core.store.plan import EventFields
from notedesk.core.sync.mirror.machines import Machine, OfferAnswer
from notedesk.core.sync.mirror.remote import Origin
from notedesk.core.sync.mirror.traces import Trace
from notedesk.core.text.merge.difference import Difference, Version

# A note's standing is one of these, or the hash that a person accepted; None if that was its absence.
UNAPPROVED, WITHDRAWN = "unapproved", ""
_MOST_UNCONFIRMED = 3  # pushes
_MOST_DELETED = 5000


class Hold(StrEnum):
    """Why a note waits."""

    CONFLICT = "conflict"
    FLAGGED = "flagged"  # the remote's text
    VALUES = "values"
    DELETED_THERE = "deleted-there"  # among many
    LOST_HERE = "lost-here"  # deleted among many, or put back to an older text
    SECRET = "secret"  # or text from a page that stays home
    MOVED = "moved"  # a deletion, until the note that took its text has travelled
    STUCK = "stuck"  # until something else is mended

    @property
    def is_merge(self) -> bool:
        return self in (Hold.CONFLICT, Hold.FLAGGED, Hold.VALUES)


class Waiting(NamedTuple):
    difference: Difference[Version]
    hold: Hold
    why: str
    origin: Origin
    offered: tuple[str, OfferAnswer] | None = (
        None  # the id of the machine where it waits, if another
    )


class Push(NamedTuple):
    commit: str
    parent: str
    versions: Mapping[str, Version | None]


@dataclass
class Record:
    journal: int  # the last entry that it includes
    tip: str = ""
    base: dict[str, Version] = field(default_factory=dict)
    cleared: dict[str, str | None] = field(default_factory=dict)  # texts that a person let go
    kept: list[str] = field(default_factory=list)  # by a person, against the remote's deletion
    sending: list[Push] = field(default_factory=list)  # not known to have arrived
    waiting: list[Waiting] = field(default_factory=list)
    followed_elsewhere: list[str] = field(default_factory=list)  # commits of shared, newest first
    settings: str = ""  # the name of the settings file, which stays behind when the tree moves
    id: str = field(default_factory=lambda: os.urandom(8).hex())
    name: str = ""  # the tree's, in the mirror
    branch: str = ""
    deleted: dict[str, str] = field(default_factory=dict)  # the last hash of each note that went
    doubted: dict[str, str] = field(default_factory=dict)  # hashes once mirrored, with no base now
    not_taken: list[str] = field(default_factory=list)  # in the remote, and not mirrored here
    unsent: list[str] = field(default_factory=list)  # new notes that are held here
    at_home: dict[str, str] = field(default_factory=dict)  # the hash of each page that stays
    from_home: dict[str, str] = field(default_factory=dict)  # the page whose text a note holds
    private: dict[str, int] = field(default_factory=dict)  # modes
    standing: dict[str, tuple[str | None, str]] = field(default_factory=dict)  # and who said so
    untold: dict[str, str | None] = field(default_factory=dict)  # standings from this machine
    machines: dict[str, Machine] = field(default_factory=dict)
    answers: list[tuple[str, OfferAnswer, list[str]]] = field(
        default_factory=list
    )  # yet to be sent
    purges: int = 0  # that this machine has followed
    traces: list[Trace] = field(default_factory=list)  # of the texts that those took out
    forgetting: list[str] = field(default_factory=list)  # notes yet to leave the remote's history

    def held(self, hold: Hold) -> dict[str, Version | None]:
        """The local side of each note that the last sync held for this reason."""
        return {w.difference.path: w.difference.local for w in self.waiting if w.hold is hold}

    def afresh(self, host: Host) -> "Record":
        """With no base, but with enough to tell a note that was deleted from one that is new."""
        known = self.doubted | self.deleted | {path: v.hash for path, v in self.base.items()}
        kept = {
            name: getattr(self, name) for name in ("id", "name", "traces", "at_home", "from_home")
        }
        return Record(journal.last_number(host), doubted=known, **kept)

    def is_cleared(self, path: str, hash_: str | None) -> bool:
        """None stands for a deletion."""
        return path in self.cleared and self.cleared[path] == hash_

    def is_kept(self, difference: Difference[Version]) -> bool:
        """Its base stays until it is sent: another machine may keep it too, under another name."""
        base, local, remote = difference
        return bool(base and local and not remote and base.path in self.kept)

    def still_waiting(self) -> list[Waiting]:
        """Less what has been settled since the last sync."""
        return [
            waiting
            for waiting in self.waiting
            if all(self.base.get(path) == was for path, was, _ in _moves(waiting.difference))
            and not (waiting.hold.is_merge and self.is_kept(waiting.difference))
        ]

    def agree_with_remote(self, difference: Difference[Version]) -> None:
        for path, _, now in _moves(difference):
            self._set(path, now)

    def expect(self, push: Push) -> None:
        self.sending = [*self.sending, push][-_MOST_UNCONFIRMED:]

    def confirm(self, push: Push) -> None:
        self.tip, self.sending = push.commit, []
        for path, version in push.versions.items():
            self._set(path, version)

    def _set(self, path: str, version: Version | None) -> None:
        if path in self.kept:
            self.kept.remove(path)
        if version:
            self.base[path] = version
            self.deleted.pop(path, None)
        elif gone := self.base.pop(path, None):
            self.note_deleted(path, gone.hash)

    def note_deleted(self, path: str, hash_: str) -> None:
        self.deleted[path] = hash_
        self.private.pop(path, None)
        if len(self.deleted) > _MOST_DELETED:
            del self.deleted[next(iter(self.deleted))]


def agreement(
    difference: Difference[Version], decision: str, why: str, **own: str
) -> list[EventFields]:
    """Events that make the remote's side the note's base."""
    return [
        events.curation(
            events.MIRROR,
            path,
            decision,
            why,
            was=was and was.blob,
            hash=now and now.hash,
            blob=now and now.blob,
            **own,
        )
        for path, was, now in _moves(difference)
    ]


def keeping(base: Version, why: str) -> EventFields:
    return events.curation(events.MIRROR, base.path, KEPT, why, was=base.blob)


def answering(offered: tuple[str, OfferAnswer], paths: list[str], why: str) -> EventFields:
    """`paths` are those at which this machine must have sent its text before the answer goes."""
    to, answer = offered
    rows = [side and list(side) for side in answer]
    return events.curation(events.MIRROR, paths[0], ANSWERED, why, to=to, answer=rows, paths=paths)


def clearance(path: str, hash_: str | None, why: str) -> EventFields:
    return events.curation(events.MIRROR, path, CLEARED, why, hash=hash_)


def taking_unread(path: str, why: str) -> EventFields:
    """A person who chose among many notes has seen their names, and not their texts."""
    return events.curation(events.MIRROR, path, events.TAKEN_UNREAD, why)


def fresh_record(host: Host) -> Record:
    return Record(journal.last_number(host))


def read_record_head(host: Host) -> Record:
    """As the last sync wrote it, less what takes a row for each note: `base`, `kept` and `cleared`."""
    return typed(Mirrored.about_in(host), Record) or fresh_record(host)


def read_record(host: Host) -> Record:
    """Without one, the tree goes on as if it had just joined."""
    track = Mirrored(host)
    if not (record := typed(track.about, Record)):
        return fresh_record(host)
    for path, row in track.rows().items():
        if row.hash:
            record.base[path] = Version(path, row.hash, row.blob)
            record.deleted.pop(path, None)
        elif row.deleted:
            record.note_deleted(path, row.deleted)
        if row.is_kept:
            record.kept.append(path)
        if row.cleared:
            record.cleared[path] = row.cleared[0]
        if row.answers:
            record.answers += typed(row.answers, list[tuple[str, OfferAnswer, list[str]]]) or ()
    return record


def write_record(host: Host, record: Record) -> None:
    rows = {p: MirroredNote(v.hash, v.blob, p in record.kept) for p, v in record.base.items()}
    for path, hash_ in record.cleared.items():
        rows[path] = rows.get(path, MirroredNote())._replace(cleared=(hash_,))
    rest = replace(record, base={}, kept=[], cleared={})
    about = vars(rest) | {"waiting": [each[:4] for each in record.waiting]}
    with own_lock(host):
        Mirrored(host).note(rows, about, since=record.journal, alone=True)


def _moves(difference: Difference[Version]) -> Iterator[tuple[str, Version | None, Version | None]]:
    """Each path whose base would change, with its base now and what the remote has there."""
    base, _, remote = difference
    if base and remote and base.path == remote.path:
        yield base.path, base, remote
        return
    if base:
        yield base.path, base, None
    if remote:
        yield remote.path, None, remote
