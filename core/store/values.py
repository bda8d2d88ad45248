"""The values file: only a person may change it, and we know which text they last approved."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.hashing import digest_or_none
from notedesk.core.base.paths import identity, read_file
from notedesk.core.notes.settings.host import Host
from notedesk.core.store import events
from notedesk.core.store.baselines import Baselines, Standing
from notedesk.core.store.journal import JournalEntry
from notedesk.core.store.locks import own_lock
from notedesk.core.store.plan import Actor, Change, EventFields, Plan
from notedesk.core.store.state import areas_seen, note_areas_seen
from notedesk.core.store.versions import VersionStore

UNKNOWN = "unknown"  # in place of a hash, where nothing says what text was approved
_TARGET, _APPROVED, _EDITED = "values", "values-approved", "values-edited"


class Approved(NamedTuple):
    hash: str | None


class Values(Baselines[Approved]):
    """By the file's name. Only this machine's journal counts: others may write to the ledger."""

    name, row = "values", Approved

    def key_of(self, file: Path) -> str | None:
        """Spelling the setting another way does not start afresh."""
        names = (name for name in self.seen() if "\0" not in name)
        return next(
            (n for n in names if identity(self.host.values_file_for(n)) == identity(file)), None
        )

    def sees(self, entry: JournalEntry) -> bool:
        return entry.by is Actor.PERSON

    def moves(self, standing: Standing) -> Iterator[tuple[str, Approved]]:
        for event in (e for e in standing.entry.events if e.get("target") == _TARGET):
            key = self.key_of(self.host.values_file_for(event["path"])) or event["path"]
            own, approved = event["notedesk"], self.seen().get(key, UNKNOWN)
            # A person's edit on top of a change that nobody approved does not approve that change.
            follows = event["decision"] == _EDITED and own.get("from") == approved
            if own.get("by") == Actor.PERSON and (follows or event["decision"] == _APPROVED):
                yield key, Approved(own.get("to"))


def values_name(host: Host) -> str:
    """As people and the ledger name it: by its path in the tree, if it has one."""
    file = host.values_file
    inside = file.is_relative_to(host.tree)
    return str(file.relative_to(host.tree)) if inside else host.settings.values_file


def values_change(host: Host, plan: Plan) -> Change | None:
    return next((change for change in plan.writes if host.is_values_file(change.file)), None)


def guarded(host: Host, plan: Plan) -> Plan:
    """Refuse anyone but a person, and record a person's change as approved."""
    change = values_change(host, plan)
    if change is None:
        return plan
    if plan.by is not Actor.PERSON:
        raise NotedeskError(
            f"{change.name} is the locked note.",
            "Only a person may change it.",
            Path(os.path.realpath(change.file)),
        )
    if plan.undoes:  # it retracts or repeats the event of the plan that it reverses
        return plan
    note_baseline(host)
    own = {"from": change.expected, "to": digest_or_none(change.after)}
    event = events.curation(_TARGET, values_name(host), _EDITED, "", **own)
    return replace(plan, events=(*plan.events, event))


def approval(host: Host, content: bytes | None, why: str) -> EventFields:
    key = None if content is None else VersionStore(host).put(content)
    return events.curation(_TARGET, values_name(host), _APPROVED, why, to=key)


def note_baseline(host: Host) -> None:
    """The tree's first values file as Notedesk found it is taken to be approved."""
    approved_hash(host)


def approved_hash(host: Host, *, only_reads: bool = False) -> str | None:
    values = Values(host)
    if key := values.key_of(host.values_file):
        if not only_reads:
            note_areas_seen(host, [values.name])
        return values.seen()[key]
    try:
        content = read_file(host.values_file)
    except NotedeskError:
        return UNKNOWN
    # Or else naming another file, or losing the record, would approve whatever is there.
    if content is not None and (values.seen() or values.name in areas_seen(host)):
        return UNKNOWN
    if only_reads:
        return digest_or_none(content)
    # Neither a full disk nor another writer may stop anyone from reading.
    with suppress(OSError, NotedeskError), own_lock(host, patience=1):
        if not (values := Values(host)).key_of(host.values_file):
            hash_ = None if content is None else VersionStore(host).put(content)
            values.note({values_name(host): Approved(hash_)})
        note_areas_seen(host, [values.name])
    return digest_or_none(content)
