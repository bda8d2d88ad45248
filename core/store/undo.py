"""Undo is a new plan, the inverse of an old one. Redo is the undo of an undo."""

from pathlib import Path

from notedesk.core.errors import NotedeskError
from notedesk.core.hashing import digest_or_none
from notedesk.core.paths import read_file
from notedesk.core.settings.host import Host
from notedesk.core.store import events, journal
from notedesk.core.store.journal import Entry, Step
from notedesk.core.store.kept import Kept
from notedesk.core.store.plan import Actor, Change, EventFields, Plan

_RESTAMPED = ("timestamp", "runId", "policyVersion")


class History:
    def __init__(self, host: Host) -> None:
        self._host = host
        self.entries = journal.entries(host)
        self._by_id = {entry.id: entry for entry in self.entries}
        self.undone = {entry.undoes for entry in self.entries if entry.undoes}

    def find(self, plan_id: str) -> Entry:
        found = [entry for entry in self.entries if plan_id and entry.id.startswith(plan_id)]
        if len(found) != 1:
            amount = "More than one change" if found else "No change"
            raise NotedeskError(f"{amount} has the id {plan_id}.", "See `notedesk log`.")
        return found[0]

    def is_undo(self, entry: Entry) -> bool:
        return self._origin(entry)[1] % 2 == 1

    def to_undo(self) -> Entry:
        for entry in reversed(self.entries):
            if not (entry.bookkeeping or entry.id in self.undone or self.is_undo(entry)):
                return entry
        raise NotedeskError("There is nothing to undo.", "`notedesk log` shows the history.")

    def to_redo(self) -> Entry:
        for entry in reversed(self.entries):
            if entry.bookkeeping or entry.id in self.undone:
                continue
            if self.is_undo(entry):
                return entry
            if not entry.undoes:
                break
        raise NotedeskError("There is nothing to redo.", "`notedesk log` shows the history.")

    def inverse(self, entry: Entry, by: Actor = "person") -> Plan:
        if entry.id in self.undone:
            raise NotedeskError(f"{entry.id} is already undone.", "See `notedesk log`.")
        origin, _ = self._origin(entry)
        if self.is_undo(entry):
            title = f"Redid: {origin.title}"
            new = [{k: v for k, v in e.items() if k not in _RESTAMPED} for e in origin.events]
        else:
            title = f"Undid: {origin.title}"
            new = [_retraction(e, entry.id) for e in entry.events if _is_decision(e)]
        return Plan(
            title,
            tuple(self._reversed(step) for step in reversed(entry.steps)),
            tuple(new),
            by,
            bookkeeping=entry.bookkeeping,
            undoes=entry.id,
            prune=tuple(map(Path, entry.folders)),
            remark=hold_warning(self._host)
            if any(e["decision"] == events.HOLD for e in new)
            else "",
        )

    def _origin(self, entry: Entry) -> tuple[Entry, int]:
        depth = 0
        while entry.undoes in self._by_id:
            entry, depth = self._by_id[entry.undoes], depth + 1
        return entry, depth

    def _reversed(self, step: Step) -> Change:
        kept, current = Kept(self._host), read_file(Path(step.file))
        old = kept.get(step.before) if step.before else None
        if step.before and old is None:
            raise NotedeskError(
                f"The earlier version of {step.name} is no longer kept.",
                "Restore it from a backup.",
            )
        if digest_or_none(current) != step.after:
            earlier = f"compare it with {kept.file(step.before)}" if step.before else "delete it"
            raise NotedeskError(
                f"{step.name} has changed since, and undoing would lose that.",
                f"Undo the later change first, or {earlier} by hand.",
            )
        return Change(Path(step.file), step.name, current, old, step.mode)


def hold_warning(host: Host) -> str:
    if host.is_codex and host.maintainer.installed:
        return "The Mind Maintainer's model honours no hold, and may decide this itself."
    return ""


def _is_decision(event: EventFields) -> bool:
    return bool(event["eventType"] != events.SUMMARY and event["decision"] != events.WORKLIST)


def _retraction(event: EventFields, plan_id: str) -> EventFields:
    if event["eventType"] == events.CURATION:
        return events.curation(event["target"], event["path"], "undone", undoes=plan_id)
    subject = ("eventType", "target", "path", "sharedRef", "sharedHash", "scope")
    return {key: event[key] for key in subject} | {
        "localHash": event["notedesk"].get("localBefore", event["localHash"]),
        "authority": "local",
        "mergePolicy": "manual-review",
        "decision": events.HOLD,
        "recheck": "manual",
        "notedesk": {"undoes": plan_id},
    }
