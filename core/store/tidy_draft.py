"""What an agent made of a copy of the notes. It is written once; the ledger says what is decided."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, TypedDict

from notedesk.core.base.records import read_rebuildable, write_json
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.settings.host import Host
from notedesk.core.store import events
from notedesk.core.store.events import Event
from notedesk.core.store.ledger import Ledger
from notedesk.core.store.plan import EventFields, Plan
from notedesk.core.store.state import prepare

APPLIED, DROPPED, MERGED = "applied", "dropped", "merged"
_TARGET = "tidy"


class DraftedText(NamedTuple):
    """`None` is a missing file."""

    base: bytes | None  # as it was copied
    text: bytes | None


class _DraftFile(TypedDict):
    id: str
    agent: str
    files: dict[str, tuple[str | None, str | None]]


class TidyDraft(NamedTuple):
    id: str
    agent: str
    files: Mapping[str, DraftedText]

    def event(self, path: str, decision: str, why: str, **own: object) -> EventFields:
        return events.curation(_TARGET, path, decision, why, draft=self.id, **own)

    def applied_by(self, plan: Plan) -> set[str]:
        own = (event for event in plan.events if event.get("target") == _TARGET)
        return {event["path"] for event in own if event["decision"] == APPLIED}

    def said_of(self, path: str, ledger: Ledger) -> list[Event]:
        said = ledger.curation.get(path, ())
        return [e for e in said if e.own.get("draft") == self.id and ledger.stands(e)]

    def undecided(self, ledger: Ledger) -> dict[str, DraftedText]:
        return {
            path: proposal
            for path, proposal in self.files.items()
            if all(event.decision == MERGED for event in self.said_of(path, ledger))
        }


def draft_file(host: Host) -> Path:
    return host.state / Stored.TIDY_DRAFT


def saved_draft(host: Host) -> TidyDraft | None:
    if not (stored := read_rebuildable(draft_file(host), _DraftFile)):
        return None
    files = {
        path: DraftedText(*(None if text is None else text.encode() for text in sides))
        for path, sides in stored["files"].items()
    }
    return TidyDraft(stored["id"], stored["agent"], files)


def save_draft(host: Host, draft: TidyDraft) -> None:
    """Its texts must be UTF-8."""
    files = {
        path: [None if content is None else content.decode() for content in proposal]
        for path, proposal in draft.files.items()
    }
    prepare(host)
    write_json(draft_file(host), {"id": draft.id, "agent": draft.agent, "files": files})
