"""What the Mind Maintainer's earlier runs saw. Equal sides leave no event, but can be inferred."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple, NotRequired, TypedDict

from notedesk.core.base import clock
from notedesk.core.base.records import read_rebuildable
from notedesk.core.notes.settings.host import Host
from notedesk.core.review.reconcile.area import Area, AreaVersion
from notedesk.core.store import events
from notedesk.core.store.events import Event
from notedesk.core.store.ledger import Ledger

_RUNS_READ = 500


class _Listed(TypedDict, total=False):
    path: str | None


class _Result(TypedDict):
    runId: str
    status: NotRequired[str | None]
    sharedNotesRef: str
    skillsRef: NotRequired[str | None]
    worklist: list[_Listed]


class PastRun(NamedTuple):
    notes_ref: str
    skills_ref: str | None
    listed: frozenset[str]
    when: datetime
    last_line: int | None  # of the ledger, where its summary is still known

    def came_after(self, event: Event) -> bool:
        if self.last_line is not None:
            return event.line < self.last_line
        moment = clock.parse_timestamp(event.timestamp)
        return moment is None or moment <= self.when


class Equality(NamedTuple):
    version: AreaVersion
    ref: str
    when: datetime
    decisions: int  # how many the path had by then


class PastRuns:
    def __init__(self, host: Host, ledger: Ledger) -> None:
        self._folder = host.runs / "preflight"
        self._ledger = ledger
        self._summaries = {event.run_id: event for event in ledger.runs}
        self._runs: list[PastRun] | None = None

    def last_equality(self, area: Area, path: str, after: datetime | None) -> Equality | None:
        """The newest run since `after` at which the path must have equalled shared."""
        decisions = self._ledger.decisions.get(path, ())
        for run in self._newest_first():
            if after and run.when <= after:
                break
            ref = area.ref_of_run(run.notes_ref, run.skills_ref)
            if path in run.listed or not ref or (version := area.at(ref, path)) is None:
                continue
            earlier = [event for event in decisions if run.came_after(event)]
            own = [event for event in earlier if area.owns_target(event.target)]
            if not area.follows_ledger or not own or not _lets_it_skip(own[-1], version):
                return Equality(version, ref, run.when, len(earlier))
        return None

    def _newest_first(self) -> list[PastRun]:
        if self._runs is None:
            self._runs = sorted(self._read(), key=lambda run: run.when, reverse=True)
        return self._runs

    def _read(self) -> Iterator[PastRun]:
        for file in sorted(self._folder.glob("*-result.json"))[-_RUNS_READ:]:
            result = read_rebuildable(file, _Result)
            if result and result.get("status") != "preflight-failed":
                summary = self._summaries.get(result["runId"])
                yield PastRun(
                    result["sharedNotesRef"],
                    result.get("skillsRef"),
                    frozenset(item.get("path") or "" for item in result["worklist"]),
                    (summary and clock.parse_timestamp(summary.timestamp)) or _written(file),
                    summary.line if summary else None,
                )


def _lets_it_skip(decision: Event, shared: AreaVersion) -> bool:
    """Whether the run may have passed over the path although it differed."""
    expired = "shared-hash" in decision.recheck and decision.shared_hash != shared.hash
    return decision.decision in events.FINAL and not expired


def _written(file: Path) -> datetime:
    return datetime.fromtimestamp(os.path.getmtime(file), UTC)
