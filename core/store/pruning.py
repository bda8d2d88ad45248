"""Deletes old kept versions that nothing rests on any more."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from notedesk.core import clock
from notedesk.core.errors import NotedeskError
from notedesk.core.settings.host import Host
from notedesk.core.state_folder import Stored
from notedesk.core.store.accepted import Accepted
from notedesk.core.store.first_sight import FirstSight
from notedesk.core.store.journal import read_journal
from notedesk.core.store.ledger import read_ledger
from notedesk.core.store.locks import own_lock
from notedesk.core.store.versions import VersionStore

_ALWAYS_UNDOABLE = 20  # the newest entries, however old
# Whatever these name is some base, or some approved text.
_RECORDS = ("*.json", "kept-sets/*")


def prune_when_due(host: Host) -> None:
    """At most once a day. It is housekeeping, so it never stops anything else."""
    stamp = host.state / Stored.PRUNED
    if host.state.is_dir() and not (stamp.exists() and _age(stamp) < timedelta(days=1)):
        with suppress(NotedeskError, OSError), own_lock(host, patience=0):
            _prune(host)
            stamp.touch()


def _prune(host: Host) -> None:
    limit = timedelta(days=host.settings.keep_days)
    versions, first = VersionStore(host), FirstSight(host)
    old = {key for key in versions if _age(versions.file(key)) > limit}
    if all(_is_older(sight.timestamp, limit) for sight in first.areas().values()):
        old.update(first.hashes().values())
    # A damaged entry may name anything.
    if old and not read_journal(host).damaged:
        old.difference_update(_needed(host, limit))
        for key in old:
            versions.file(key).unlink(missing_ok=True)
        first.forget(old)


def _needed(host: Host, limit: timedelta) -> Iterator[object]:
    accepted, ledger, entries = Accepted(host), read_ledger(host), read_journal(host).entries
    yield from accepted.hashes().values()
    marks = list(accepted.marks())
    redoable: set[str | None] = set()
    for newer, entry in enumerate(reversed(entries)):
        is_recent = newer < _ALWAYS_UNDOABLE or not _is_older(entry.timestamp, limit)
        if is_recent or entry.id in redoable:
            redoable.add(entry.undoes)
            yield from (key for s in entry.steps for key in (s.before, s.after, s.read))
            yield from entry.accepts.values()
            marks += accepted.replaced.get(entry.id, {}).values()
    for mark in marks:
        yield from (mark.hash, *(key for edit in mark.own_edits for key in edit))
    for table in (ledger.decisions, ledger.curation):
        for event in (event for events in table.values() for event in events):
            yield from (event.shared_hash, str(event.own.get("origin")), str(event.own.get("to")))
    for file in (file for pattern in _RECORDS for file in host.state.glob(pattern)):
        yield from re.findall(r"sha256:[0-9a-f]{64}", file.read_text(errors="replace"))


def _age(file: Path) -> timedelta:
    return timedelta(seconds=clock.now().timestamp() - file.stat().st_mtime)


def _is_older(timestamp: str, limit: timedelta) -> bool:
    moment = clock.parse_timestamp(timestamp)
    return moment is not None and clock.now() - moment > limit
