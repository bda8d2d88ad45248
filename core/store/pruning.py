"""Deletes old kept versions that nothing rests on any more."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.settings.host import Host
from notedesk.core.store.accepted import Accepted
from notedesk.core.store.apply import recover
from notedesk.core.store.first_sight import FirstTexts
from notedesk.core.store.journal import last_number, names, number_of, read_journal, whole_entry
from notedesk.core.store.ledger import read_ledger
from notedesk.core.store.locks import own_lock
from notedesk.core.store.tidy_draft import draft_file, saved_draft
from notedesk.core.store.tracks import TRACKS
from notedesk.core.store.versions import VersionStore

_ALWAYS_UNDOABLE = 20  # the newest entries, however old


def prune_when_due(host: Host) -> None:
    """At most once a day. It is housekeeping, so it never stops anything else."""
    stamp = host.state / Stored.PRUNED
    if host.state.is_dir() and not (stamp.exists() and _age(stamp) < timedelta(days=1)):
        with suppress(NotedeskError, OSError), own_lock(host, patience=0):
            _prune(host)
            stamp.touch()


def _prune(host: Host) -> None:
    recover(host)  # an interrupted plan is in no journal entry yet
    limit = timedelta(days=host.settings.keep_days)
    draft = saved_draft(host)
    if draft and _age(draft_file(host)) > limit and not draft.undecided(read_ledger(host)):
        draft_file(host).unlink()
    versions, first = VersionStore(host), FirstTexts(host)
    old = {key for key in versions if _age(versions.file(key)) > limit}
    sights = Accepted(host).sights.values()
    if sights and all(_is_older(sight.timestamp, limit) for sight in sights):
        old.update(first.hashes())
    # A damaged entry may name anything.
    if old and not read_journal(host).damaged:
        needed = {*_needed(host, limit)}
        for key in versions.sets():
            if key in needed or _age(versions.set_file(key)) <= limit:
                needed.update(versions.members(key).values())
            else:
                versions.set_file(key).unlink()
        old.difference_update(needed)
        for key in old:
            versions.file(key).unlink(missing_ok=True)
        first.forget(old)


def _needed(host: Host, limit: timedelta) -> Iterator[object]:
    """The baselines, what can still be undone, and the bases that the ledger gives."""
    undoable_from = last_number(host) + 1
    redoable: set[str | None] = set()
    for newer, name in enumerate(reversed(names(host))):
        if not (entry := whole_entry(host, name)):
            continue
        is_recent = newer < _ALWAYS_UNDOABLE or not _is_older(entry.timestamp, limit)
        undoable_from = number_of(name) if is_recent else undoable_from
        if is_recent or entry.id in redoable:
            redoable.add(entry.undoes)
            yield from (key for s in entry.steps for key in (s.before, s.after, s.read))
            yield from entry.accepts.values()
            yield from (str(event["notedesk"].get("to")) for event in entry.events)
    for track in TRACKS:
        yield from track(host).needed(undoable_from)
    for event in (event for own in read_ledger(host).decisions.values() for event in own):
        yield from (event.shared_hash, str(event.own.get("origin")))


def _age(file: Path) -> timedelta:
    return timedelta(seconds=clock.now().timestamp() - file.stat().st_mtime)


def _is_older(timestamp: str, limit: timedelta) -> bool:
    moment = clock.parse_timestamp(timestamp)
    return moment is not None and clock.now() - moment > limit
