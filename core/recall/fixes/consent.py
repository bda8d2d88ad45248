"""What a person decided about the exact text of a fix. Nothing goes to the pool without it."""

from collections.abc import Collection, Iterable
from enum import StrEnum
from typing import NamedTuple

from notedesk.core.base.hashing import short_id
from notedesk.core.recall.fixes.report import FixReport
from notedesk.core.store import events
from notedesk.core.store.ledger import Ledger
from notedesk.core.store.plan import EventFields

_TARGET = "fix"


class SharingChoice(StrEnum):
    SHARE = "shareable"
    KEEP = "private"


class Destination(NamedTuple):
    """A ledger may travel, so a verdict holds for one reporter in one pool."""

    pool: str
    reporter: str
    since: str  # lessons from before this are not offered
    sent: Collection[FixReport]  # what its branch was last known to hold

    def key(self, report: FixReport) -> str:
        return short_id(self.pool, self.reporter, *report)


def verdict_event(path: str, key: str, verdict: SharingChoice, why: str) -> EventFields:
    return events.curation(_TARGET, path, verdict, why, text=key)


class Consent:
    def __init__(self, destination: Destination, ledgers: Iterable[Ledger]) -> None:
        self._destination = destination
        said = [
            (event, ledger.stands(event))
            for ledger in ledgers
            for about_a_note in ledger.curation.values()
            for event in about_a_note
            if event.target == _TARGET and event.by_person and event.decision in list(SharingChoice)
        ]
        self._standing: dict[str, SharingChoice] = {}
        self._taken_back: set[str] = set()
        for event, stands in sorted(said, key=lambda each: (each[0].timestamp, each[0].line)):
            key = str(event.own.get("text"))
            if stands:
                self._standing[key] = SharingChoice(event.decision)
            elif event.decision == SharingChoice.SHARE:
                self._taken_back.add(key)

    def verdict(self, report: FixReport) -> SharingChoice | None:
        """None while it waits. What is in the pool already needs no confirmation to stay."""
        key = self._destination.key(report)
        stays = report in self._destination.sent and key not in self._taken_back
        return self._standing.get(key, SharingChoice.SHARE if stays else None)
