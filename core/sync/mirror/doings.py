"""What was done to the notes through Notedesk on this machine, as the mirror needs to know it."""

from collections.abc import Iterator
from functools import cached_property

from notedesk.core.store.accepted import Accepted
from notedesk.core.store.journal import JournalEntry, read_journal
from notedesk.core.store.plan import Actor
from notedesk.core.sync.mirror.local import LocalNotes, is_attachment, is_pending
from notedesk.core.sync.mirror.record import UNAPPROVED, WITHDRAWN


class Doings:
    def __init__(self, local: LocalNotes) -> None:
        self._local, self._host = local, local.host

    @cached_property
    def accepted(self) -> Accepted:
        return Accepted(self._host)

    @cached_property
    def lately(self) -> list[JournalEntry]:
        """Since the last sync; before the first, all of them."""
        record = self._local.record
        return read_journal(self._host, after=record.journal if record.tip else 0).entries

    def writer_of(self, path: str) -> JournalEntry | None:
        """The plan that left the file as it is, or gone, unless the mirror has written it since."""
        entry, after = self._last_writes.get(self._local.name(path), (None, None))
        return entry if entry and after == self._local.file_hash(path) else None

    def is_a_persons(self, path: str) -> bool:
        entry = self.writer_of(path)
        return bool(entry and entry.by is Actor.PERSON)

    def is_an_undone_sync(self, path: str) -> bool:
        entry = self.writer_of(path)
        return bool(entry and entry.undoes and entry.mirror_events)

    def is_accepted(self, path: str) -> bool:
        return self.accepted.mark(self._local.name(path)).hash == self._local.file_hash(path)

    def standings(self) -> Iterator[tuple[str, str | None]]:
        """What has lately become of each note: a person accepted this hash, or an agent wrote it."""
        by_agents, by_persons = set[str](), set[str]()
        for entry in self.lately:
            paths = {*entry.accepts, *(step.name for step in entry.steps)}
            if entry.undoes and not entry.steps:
                paths = {event["path"] for event in entry.events}
            if entry.by is not Actor.POLICY:
                (by_agents if entry.by is Actor.AGENT else by_persons).update(paths)
        local = self._local
        for name in sorted(by_agents | by_persons):
            if is_pending(name) or is_attachment(name) or not local.may_travel(name):
                continue
            path = local.path_of(name)
            version = local.versions.get(path)
            if name in by_persons and self.is_accepted(path):
                yield path, version and version.hash
            else:
                yield path, UNAPPROVED if name in by_agents else WITHDRAWN

    @cached_property
    def _last_writes(self) -> dict[str, tuple[JournalEntry, str | None]]:
        entries = read_journal(self._host).entries
        return {step.name: (entry, step.after) for entry in entries for step in entry.steps}
