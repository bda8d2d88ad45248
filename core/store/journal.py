"""What each applied plan did, one file a plan, in the order that they were applied."""

import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from notedesk.core.base.errors import DamagedError
from notedesk.core.base.records import damaged, read_json, typed
from notedesk.core.base.regexes import lazy
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.settings.host import Host
from notedesk.core.store.events import MIRROR, TAKEN_UNREAD
from notedesk.core.store.plan import Actor, EventFields
from notedesk.core.store.staging import Staging

_NAME = lazy(r"[0-9]{8}-\w+\.json")


class _Event(TypedDict):
    """What readers rely on. The entry keeps every key."""

    decision: str
    path: str | None
    rationale: str
    notedesk: dict[str, Any]


@dataclass(frozen=True)
class Step:
    """One file's part in a plan. Both hashes name kept versions."""

    file: str
    name: str
    before: str | None
    after: str | None
    mode: int | None = None  # as it was before
    mode_after: int | None = None
    modified: int | None = None  # as it was before, in nanoseconds
    read: str | None = None  # `after` less the unread text that it carries, if it carries any
    link_before: str = ""  # as in `Change`
    link_after: str = ""

    @property
    def relinks(self) -> bool:
        return self.link_before != self.link_after


@dataclass(frozen=True, kw_only=True)
class JournalEntry:
    id: str
    timestamp: str
    title: str
    by: Actor
    steps: tuple[Step, ...]
    events: list[EventFields]
    bookkeeping: bool
    undoes: str | None
    folders: list[str]  # that the plan made
    ledger: str
    ledger_size: int  # before the events
    staging: tuple[Staging, ...] = ()
    accepts: dict[str, str | None] = field(default_factory=dict)  # hashes, marked as reviewed
    observed: bool | None = None  # someone else wrote the files, and we only saw it
    trees: tuple[str, ...] = ()  # the memories that it wrote in, if it has parts in several trees
    instructions: tuple[str, ...] = ()  # likewise, the projects, and home
    project: str = ""  # where it was decided, since a person's own files are in every project

    @property
    def mirror_events(self) -> list[EventFields]:
        return [event for event in self.events if event.get("target") == MIRROR]

    @property
    def renames(self) -> dict[str, str]:
        """Old names, by the new."""
        return {event["notedesk"].get("renamedTo"): event["path"] for event in self.events}

    @property
    def is_unread(self) -> bool:
        """Whether it wrote text that no person has seen: an agent's, a hook's, another machine's."""
        is_mirrored = any(
            self.by is Actor.POLICY or event["decision"] == TAKEN_UNREAD
            for event in self.mirror_events
        )
        return self.by is Actor.AGENT or is_mirrored or bool(self.observed)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


class Journal(NamedTuple):
    entries: list[JournalEntry]  # oldest first
    damaged: dict[Path, int]  # each with the number of whole entries that are older


def read_entry(file: Path) -> JournalEntry | None:
    entry = read_json(file, JournalEntry)
    if entry and typed(entry.events, list[_Event]) is None:
        raise damaged(file)
    return entry


@lru_cache(maxsize=20_000)
def _read_finished(file: Path, modified: int) -> JournalEntry | None:
    return read_entry(file)


def read_journal(host: Host, after: int = 0) -> Journal:
    """`after` is what `last_number` once gave, for only the entries since."""
    journal = Journal([], {})
    for file in (
        host.state / Stored.JOURNAL / name for name in names(host) if number_of(name) > after
    ):
        try:
            if entry := _read_finished(file, file.lstat().st_mtime_ns):
                journal.entries.append(entry)
        except DamagedError:
            journal.damaged[file] = len(journal.entries)
    return journal


def whole_entry(host: Host, name: str) -> JournalEntry | None:
    file = host.state / Stored.JOURNAL / name
    with suppress(DamagedError):
        return _read_finished(file, file.lstat().st_mtime_ns)
    return None


def entries(host: Host) -> list[JournalEntry]:
    return read_journal(host).entries


def written_at(host: Host, plan_id: str) -> int:
    """By the file system's clock, in nanoseconds."""
    name = next(name for name in names(host) if id_of(name) == plan_id)
    return (host.state / Stored.JOURNAL / name).lstat().st_mtime_ns


def last_number(host: Host) -> int:
    # Numbered, not timed: a small host's clock jumps when it boots.
    return number_of(every[-1]) if (every := names(host)) else 0


def next_file(host: Host, plan_id: str) -> Path:
    return host.state / Stored.JOURNAL / f"{last_number(host) + 1:08}-{plan_id}.json"


def number_of(name: str) -> int:
    return int(name.partition("-")[0])


def id_of(name: str) -> str:
    return name.partition("-")[2].removesuffix(".json")


def names(host: Host) -> list[str]:
    folder = host.state / Stored.JOURNAL
    return sorted(filter(_NAME.fullmatch, os.listdir(folder))) if folder.is_dir() else []
