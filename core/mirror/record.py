"""What this machine knows of its mirror: above all, the last mirrored text of each note.

A plan that moves a base says so in its events, and those are replayed from the journal. A push is
written down before it starts. So the base is right after a kill at any moment.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from notedesk.core.errors import NotedeskError
from notedesk.core.mirror.differences import Difference, Version
from notedesk.core.mirror.remote import Branch, Origin
from notedesk.core.mirror.settings import state_folder
from notedesk.core.settings.host import Host
from notedesk.core.shapes import has_shape
from notedesk.core.store import events, journal
from notedesk.core.store.plan import EventFields
from notedesk.core.store.state import prepare, read_rebuildable, write_json
from notedesk.core.store.undo import net_of_undos

FORMAT = 1
RECEIVED, SETTLED, _CLEARED, _KEPT = "received", "settled", "cleared", "kept"
_MOST_UNCONFIRMED = 3  # pushes
_MOST_FOLLOWED = 8
_VERSION = tuple[str, str, str]
_SHAPE = {
    "tip": str,
    "journal": int,
    "base": list[_VERSION],
    "cleared": dict[str, str | None],
    "kept": list[str],
    "followed_elsewhere": list[str],
    "settings": str,
    "sending": list[tuple[str, str, dict[str, _VERSION | None]]],
    "waiting": list[
        tuple[tuple[_VERSION | None, _VERSION | None, _VERSION | None], str, str, tuple[str, int]]
    ],
}


class Hold(StrEnum):
    """Why a note waits."""

    CONFLICT = "conflict"
    FLAGGED = "flagged"  # the remote's text
    VALUES = "values"
    DELETED_THERE = "deleted-there"  # among many
    LOST_HERE = "lost-here"  # deleted among many, or put back to an older text
    SECRET = "secret"
    STUCK = "stuck"  # until something else is mended

    @property
    def is_merge(self) -> bool:
        return self in (Hold.CONFLICT, Hold.FLAGGED, Hold.VALUES)


class Waiting(NamedTuple):
    difference: Difference
    hold: Hold
    why: str
    origin: Origin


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

    def is_cleared(self, path: str, hash_: str | None) -> bool:
        """None stands for a deletion."""
        return path in self.cleared and self.cleared[path] == hash_

    def is_kept(self, difference: Difference) -> bool:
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

    def agree_with_remote(self, difference: Difference) -> None:
        for path, _, now in _moves(difference):
            self._set(path, now)

    def expect(self, push: Push) -> None:
        self.sending = [*self.sending, push][-_MOST_UNCONFIRMED:]

    def confirm(self, push: Push) -> None:
        self.tip, self.sending = push.commit, []
        for path, version in push.versions.items():
            self._set(path, version)

    def catch_up(self, branch: Branch) -> None:
        """A push may have arrived unconfirmed. While the tip has not moved, it still may."""
        for push in self.sending:
            if branch.descends_from(push.commit):
                self.confirm(push)
        self.sending = [push for push in self.sending if push.parent == branch.tip]
        followed = (*branch.followed_since(self.tip), *self.followed_elsewhere)
        self.followed_elsewhere = list(dict.fromkeys(followed))[:_MOST_FOLLOWED]

    def replay(self, event: EventFields) -> None:
        path, own = event["path"], event["notedesk"]
        current = self.base.get(path)
        if event["decision"] == _CLEARED:
            self.cleared[path] = own.get("hash")
        elif own.get("was") != (current and current.blob):
            return  # a sync has overtaken it
        elif event["decision"] == _KEPT:
            self.kept.append(path)
        else:
            self._set(path, Version(path, own["hash"], own["blob"]) if own.get("blob") else None)

    def _set(self, path: str, version: Version | None) -> None:
        if path in self.kept:
            self.kept.remove(path)
        if version:
            self.base[path] = version
        else:
            self.base.pop(path, None)


def agreement(difference: Difference, decision: str, why: str, **own: str) -> list[EventFields]:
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
    return events.curation(events.MIRROR, base.path, _KEPT, why, was=base.blob)


def clearance(path: str, hash_: str | None, why: str) -> EventFields:
    return events.curation(events.MIRROR, path, _CLEARED, why, hash=hash_)


def record_file(host: Host) -> Path:
    return state_folder(host) / "record.json"


def fresh_record(host: Host) -> Record:
    return Record(journal.last_number(host))


def read_record(host: Host) -> Record:
    """Without one, the tree goes on as if it had just joined."""
    stored = read_rebuildable(record_file(host), {"format": int})
    if stored and stored["format"] != FORMAT:
        raise NotedeskError(f"A newer Notedesk wrote {record_file(host)}.", "Upgrade Notedesk.")
    if not has_shape(stored, _SHAPE):
        return fresh_record(host)
    record = _from_json(stored)
    for event in _events_since(host, record.journal):
        record.replay(event)
    return record


def write_record(host: Host, record: Record) -> None:
    prepare(host)
    write_json(
        record_file(host), {"format": FORMAT, **vars(record), "base": [*record.base.values()]}
    )


def _events_since(host: Host, number: int) -> Iterator[EventFields]:
    """Undoing a decision withdraws it. Undoing a sync is a change of this machine's, and travels."""
    entries = journal.read_journal(host, after=number).entries
    standing = {entry.id for entry in net_of_undos(entries)}
    for entry in entries:
        decisions = [SETTLED, _CLEARED, _KEPT] if entry.id in standing else []
        if not entry.undoes:
            decisions.append(RECEIVED)
        yield from (event for event in entry.mirror_events if event["decision"] in decisions)


def _from_json(stored: dict[str, Any]) -> Record:
    def version(row: list[str] | None) -> Version | None:
        return Version(*row) if row else None

    return Record(
        stored["journal"],
        stored["tip"],
        {row[0]: Version(*row) for row in stored["base"]},
        stored["cleared"],
        stored["kept"],
        [
            Push(commit, parent, {path: version(row) for path, row in rows.items()})
            for commit, parent, rows in stored["sending"]
        ],
        [
            Waiting(Difference(*map(version, sides)), Hold(hold), why, Origin(*origin))
            for sides, hold, why, origin in stored["waiting"]
            if hold in list(Hold) and any(sides)
        ],
        stored["followed_elsewhere"],
        stored["settings"],
    )


def _moves(difference: Difference) -> Iterator[tuple[str, Version | None, Version | None]]:
    """Each path whose base would change, with its base now and what the remote has there."""
    base, _, remote = difference
    if base and remote and base.path == remote.path:
        yield base.path, base, remote
        return
    if base:
        yield base.path, base, None
    if remote:
        yield remote.path, None, remote
