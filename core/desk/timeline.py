"""History: our own plans, with the decisions and runs that others put in the ledger."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.decoding import text_of
from notedesk.core.base.paths import is_plain, read_file
from notedesk.core.notes.settings.host import Host
from notedesk.core.store import events
from notedesk.core.store.events import Event
from notedesk.core.store.journal import JournalEntry
from notedesk.core.store.ledger import Ledger
from notedesk.core.store.plan import Change
from notedesk.core.store.undo import History
from notedesk.core.store.versions import VersionStore


class MomentKind(StrEnum):
    PLAN = "plan"
    DECISION = "decision"
    RUN = "run"
    DAMAGED = "damaged"


class Moment(NamedTuple):
    id: str
    kind: MomentKind
    timestamp: str
    title: str
    by: str
    undone: bool = False
    entry: JournalEntry | None = None
    event: Event | None = None
    elsewhere: tuple[tuple[Host, JournalEntry], ...] = ()  # its parts outside the main tree

    def changes(self, main: Host) -> list[Change]:
        return [
            *(changes_of(main, self.entry) if self.entry else ()),
            *(
                replace(change, name=host.name_in_project(change.name))
                for host, entry in self.elsewhere
                for change in changes_of(host, entry)
            ),
        ]

    def to_json(self) -> dict[str, object]:
        keys = ("id", "kind", "timestamp", "title", "by", "undone")
        paths = [step.name for step in self.entry.steps] if self.entry else []
        paths += [host.name_in_project(s.name) for host, e in self.elsewhere for s in e.steps]
        return {key: getattr(self, key) for key in keys} | {"paths": paths}


def timeline(trees: Sequence[tuple[Host, Ledger]]) -> list[Moment]:
    """Newest first. Of any tree but the first, it has our own plans only."""
    moments = _moments(*trees[0])
    plans = {moment.id: at for at, moment in enumerate(moments) if moment.entry}
    for host, ledger in trees[1:]:
        for moment in _moments(host, ledger):
            if not (entry := moment.entry):
                moments += [moment] * (moment.kind is MomentKind.DAMAGED)
                continue
            if (at := plans.setdefault(moment.id, len(moments))) == len(moments):
                moments.append(moment._replace(entry=replace(entry, steps=(), events=[])))
            moments[at] = moments[at]._replace(elsewhere=(*moments[at].elsewhere, (host, entry)))
    return sorted(moments, key=lambda m: (m.kind is MomentKind.DAMAGED, m.timestamp))[::-1]


def _moments(host: Host, ledger: Ledger) -> list[Moment]:
    history = History(host)
    ours = {entry.id for entry in history.entries}
    tables = (*ledger.decisions.values(), *ledger.curation.values(), ledger.runs)
    others = [e for table in tables for e in table if str(e.own.get("plan")) not in ours]
    moments = [_from_event(event) for event in sorted(others, key=lambda event: event.line)]
    moments += [
        Moment(e.id, MomentKind.PLAN, e.timestamp, e.title, e.by, e.id in history.undone, entry=e)
        for e in history.entries
    ]
    damaged = [
        Moment(
            file.stem,
            MomentKind.DAMAGED,
            "",
            f"A damaged entry, which cannot be undone: {file}",
            "",
        )
        for file in history.damaged
    ]
    return moments + damaged


def changes_of(host: Host, entry: JournalEntry) -> list[Change]:
    versions = VersionStore(host)

    def content(key: str | None) -> bytes | None:
        found = versions.get(key) if key else None
        return b"(no longer kept)\n" if key and found is None else found

    return [
        Change(
            Path(s.file),
            s.name,
            content(s.before),
            content(s.after),
            link_before=s.link_before,
            link_after=s.link_after,
        )
        for s in entry.steps
    ]


def run_log(host: Host, run_id: str) -> str:
    """A run's log, or failing that its worklist."""
    for name in (f"logs/{run_id}.log", f"preflight/{run_id}-worklist.md"):
        if is_plain(name) and (content := read_file(host.runs / name)):
            return text_of(content)
    return ""


def _from_event(event: Event) -> Moment:
    by = str(event.own.get("by", "maintainer"))
    if event.kind == events.SUMMARY:
        kind, title = MomentKind.RUN, f"Run {event.run_id}: {event.decision}"
    else:
        kind, title = MomentKind.DECISION, f"{event.decision}: {event.path}"
    return Moment(f"line-{event.line}", kind, event.timestamp, title, by, event=event)
