"""The plans that bring the remote's changes into the tree."""

import os
from collections.abc import Iterable
from contextlib import suppress

from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.paths import read_file
from notedesk.core.base.strings import count, listing
from notedesk.core.store.mirrored import RECEIVED
from notedesk.core.store.plan import Actor, Change, EventFields, Plan
from notedesk.core.store.transaction import blaming
from notedesk.core.sync.mirror.files import Files, narrowed
from notedesk.core.sync.mirror.policy import Ruling
from notedesk.core.sync.mirror.record import agreement
from notedesk.core.sync.mirror.remote import Branch, Origin


def incoming_plan(files: Files, rulings: list[Ruling], branch: Branch) -> Plan:
    changes: list[Change] = []
    events: list[EventFields] = []
    machines = set()
    for ruling in rulings:
        origin = branch.origin(ruling.remote.path if ruling.remote else ruling.difference.path)
        machines.add(source := source_of(origin))
        # A note keeps its age, or every stale one would look new on the other machines.
        modified = min(origin.modified, int(clock.now().timestamp())) * 10**9
        is_theirs = ruling.result == ruling.remote
        with blaming(files.file(ruling.difference.path)):
            changes += files.replacing(ruling.local, ruling.result, modified if is_theirs else None)
        events += agreement(ruling.difference, RECEIVED, f"From {source}.", machine=source)
    title = f"Mirror: {count(len(rulings), 'note')} from {listing(sorted(machines))}"
    return Plan(title, tuple(changes), tuple(events), Actor.POLICY, prune=files.emptied(changes))


def closing_plan(files: Files, paths: Iterable[str]) -> Plan:
    """Makes notes as private as another machine has them."""
    changes = []
    for path in paths:
        with suppress(OSError, NotedeskError):
            file = files.file(path)
            status = os.stat(file)
            mode = narrowed(status.st_mode & 0o7777, files.record.private.get(path))
            if mode != status.st_mode & 0o7777:
                text = read_file(file)
                changes.append(Change(file, files.name(path), text, text, mode, status.st_mtime_ns))
    title = f"Mirror: made {count(len(changes), 'note')} private"
    return Plan(title, tuple(changes), by=Actor.POLICY, bookkeeping=True)


def source_of(origin: Origin) -> str:
    return origin.machine or "the remote"
