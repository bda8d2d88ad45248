"""The plan that brings the remote's changes into the tree."""

from collections.abc import Iterator
from pathlib import Path

from notedesk.core import clock
from notedesk.core.mirror.policy import Ruling, Text
from notedesk.core.mirror.record import RECEIVED, agreement
from notedesk.core.mirror.remote import Branch, Origin
from notedesk.core.recall.pending import emptied_by
from notedesk.core.settings.host import Host
from notedesk.core.store.plan import Actor, Change, EventFields, Plan
from notedesk.core.text import count, listing


def incoming_plan(host: Host, rulings: list[Ruling], branch: Branch) -> Plan:
    changes: list[Change] = []
    events: list[EventFields] = []
    machines = set()
    for ruling in rulings:
        origin = branch.origin(ruling.remote.path if ruling.remote else ruling.difference.path)
        machines.add(source := source_of(origin))
        # A note keeps its age, or every stale one would look new on the other machines.
        modified = min(origin.modified, int(clock.now().timestamp())) * 10**9
        is_theirs = ruling.result == ruling.remote
        changes += replacing(host, ruling.local, ruling.result, modified if is_theirs else None)
        events += agreement(ruling.difference, RECEIVED, f"From {source}.", machine=source)
    title = f"Mirror: {count(len(rulings), 'note')} from {listing(sorted(machines))}"
    return Plan(title, tuple(changes), tuple(events), Actor.POLICY, prune=emptied(host, changes))


def replacing(
    host: Host, old: Text | None, new: Text | None, modified: int | None = None
) -> Iterator[Change]:
    """The new text comes first."""
    stays = old if old and new and old.path == new.path else None
    if new:
        before = stays.content if stays else None
        yield Change(host.tree / new.path, new.path, before, new.content, modified=modified)
    if old and not stays:
        yield Change(host.tree / old.path, old.path, old.content, None)


def emptied(host: Host, changes: list[Change]) -> tuple[Path, ...]:
    deleted = (change.name for change in changes if change.after is None)
    return tuple({folder for path in deleted for folder in emptied_by(host, path)})


def source_of(origin: Origin) -> str:
    return origin.machine or "the remote"
