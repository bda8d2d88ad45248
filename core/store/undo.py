"""Undo is a new plan, the inverse of an old one. Redo is the undo of an undo."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.files import stat_or_none
from notedesk.core.base.hashing import digest, digest_or_none
from notedesk.core.base.paths import MAX_RECORD_BYTES, link_at, read_file
from notedesk.core.base.strings import listing
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.maintainer import MAINTAINER
from notedesk.core.notes.settings.marks import read_mark
from notedesk.core.store import events, journal
from notedesk.core.store.journal import JournalEntry, Step
from notedesk.core.store.ledger import with_decisions
from notedesk.core.store.plan import Actor, Change, EventFields, Plan, Reversal
from notedesk.core.store.staging import check_staging
from notedesk.core.store.versions import VersionStore
from notedesk.core.text.markdown.links import is_markdown

_TRAVELS = "If the other machines have that change, the next sync takes this to them."
_ONLY_IF_UNSENT = (
    "If a sync has already sent that decision, it stands. "
    "To take it back, undo the sync that brought it to another machine."
)
_RESTAMPED = ("timestamp", "runId", "policyVersion")


class History:
    def __init__(self, host: Host) -> None:
        self._host = host
        self.entries, self.damaged = journal.read_journal(host)
        self._by_id = {entry.id: entry for entry in self.entries}
        self.undone = {entry.undoes for entry in self.entries if entry.undoes}

    def find(self, plan_id: str) -> JournalEntry:
        found = [entry for entry in self.entries if plan_id and entry.id.startswith(plan_id)]
        if len(found) != 1:
            amount = "More than one change" if found else "No change"
            raise NotedeskError(f"{amount} has the id {plan_id}.", "See `notedesk log`.")
        return found[0]

    def has(self, plan_id: str) -> bool:
        return plan_id in self._by_id

    def is_undo(self, entry: JournalEntry) -> bool:
        return self._origin(entry)[1] % 2 == 1

    def to_undo(self) -> JournalEntry:
        for entry in reversed(self.entries):
            if not (entry.bookkeeping or entry.id in self.undone or self.is_undo(entry)):
                return self._unless_hidden(entry)
        raise NotedeskError("There is nothing to undo.", "`notedesk log` shows the history.")

    def to_redo(self) -> JournalEntry:
        for entry in reversed(self.entries):
            if entry.bookkeeping or entry.id in self.undone:
                continue
            if self.is_undo(entry):
                return self._unless_hidden(entry)
            if not entry.undoes:
                break
        raise NotedeskError("There is nothing to redo.", "`notedesk log` shows the history.")

    def after(self, entry: JournalEntry) -> list[JournalEntry]:
        return self.entries[self.entries.index(entry) + 1 :]

    def origin(self, entry: JournalEntry) -> JournalEntry:
        """The change that it undoes or redoes, or else itself."""
        return self._origin(entry)[0]

    def moves(self, entry: JournalEntry) -> dict[str, str]:
        """The new name of each note that it moved, by the old. An undo moves them back."""
        came = {step.name for step in entry.steps if step.before is None}
        went = {step.name for step in entry.steps if step.after is None}
        pairs = (p for pair in self.origin(entry).renames.items() for p in (pair, pair[::-1]))
        return {old: new for old, new in pairs if old in went and new in came}

    def inverse(
        self, entry: JournalEntry, by: Actor = Actor.PERSON, *, as_it_left_them: bool = False
    ) -> Plan:
        """It refuses if a file has changed since.

        `as_it_left_them`, the change to such a page expects its text of then, to be merged.
        """
        if entry.id in self.undone:
            raise NotedeskError(f"{entry.id} is already undone.", "See `notedesk log`.")
        mark = read_mark(self._host.state)
        if mark and entry.timestamp < mark.replaced:
            raise NotedeskError(
                f"{entry.id} was made in another folder, which stood at {self._host.tree}.",
                "If that folder was moved, undo it where it is now.",
            )
        # First, because git has changed the files too if it has moved on.
        check_staging([step.inverse for step in entry.staging])
        origin, _ = self._origin(entry)
        if self.is_undo(entry):
            reversal = Reversal.REDO
            new = [_repetition(event, entry.id, by) for event in origin.events]
        else:
            reversal = Reversal.UNDO
            new = [_retraction(e, entry.id) for e in entry.events if _is_decision(e)]
        held = [event["path"] for event in new if event["decision"] == events.HOLD]
        remarks = [hold_warning(self._host)] if held else []
        if held and not entry.steps and entry.by is not Actor.PERSON:
            remarks.insert(0, f"No file changed. Deferred until a person decides: {listing(held)}.")
        if origin.mirror_events:
            remarks.append(_TRAVELS if entry.steps else _ONLY_IF_UNSENT)
        return Plan(
            f"{reversal.value}: {origin.title}",
            self._reversed_steps(entry, as_it_left_them and not entry.staging),
            tuple(new),
            by,
            bookkeeping=entry.bookkeeping,
            undoes=entry.id,
            reversal=reversal,
            prune=tuple(map(Path, entry.folders)),
            staging=tuple(step.inverse for step in entry.staging),
            remark=" ".join(remarks).strip(),
        )

    def _unless_hidden(self, entry: JournalEntry) -> JournalEntry:
        """A damaged entry that is newer may be the one that was meant."""
        position = self.entries.index(entry)
        for file, older in self.damaged.items():
            if older > position:
                raise NotedeskError(
                    f"A later entry of the history is damaged: {file}.",
                    "Move it away, or name the change to undo by its id in `notedesk log`.",
                )
        return entry

    def _origin(self, entry: JournalEntry) -> tuple[JournalEntry, int]:
        depth = 0
        while entry.undoes in self._by_id and depth < len(self.entries):
            entry, depth = self._by_id[entry.undoes], depth + 1
        return entry, depth

    def _reversed_steps(self, entry: JournalEntry, will_merge: bool) -> tuple[Change, ...]:
        # If a note was made private after it moved, it stays private when it moves back.
        withdrawn = 0
        for step in entry.steps:
            if step.before is None and step.mode_after and (now := _mode_of(step)) is not None:
                withdrawn |= step.mode_after & ~now
        ledger = os.path.realpath(self._host.ledger)
        changes = [
            self._reversed(s, withdrawn, will_merge)
            for s in reversed(entry.steps)
            if s.file != ledger
        ]
        for step in (step for step in entry.steps if step.file == ledger):
            changes = self._with_ledger_reversed(changes, step, Path(entry.ledger))
        return tuple(changes)

    def _with_ledger_reversed(self, changes: list[Change], step: Step, then: Path) -> list[Change]:
        """Every later step has appended to it, undos too. Those lines go to the ledger of `then`."""
        now = read_file(Path(step.file), MAX_RECORD_BYTES) or b""
        written = VersionStore(self._host).get(step.after or "")
        if written is None or not now.startswith(written):
            return [*changes, self._reversed(step, 0)]
        own, later = self._reversed(replace(step, after=digest(now)), 0), now[len(written) :]
        if os.path.realpath(then) == step.file:
            ended = (own.after or b"").removesuffix(b"\n") + b"\n" if later else own.after
            return [*changes, replace(own, after=ended and ended + later, modified=None)]
        if not later:
            return [*changes, own]
        real = Path(os.path.realpath(then))
        there = read_file(real, MAX_RECORD_BYTES)
        other = next((c for c in changes if c.file == real), Change(real, then.name, there, there))
        grown = with_decisions(self._host, other.after, later)[0]
        changes = [
            *(c for c in changes if c is not other),
            replace(other, after=grown, modified=None),
        ]
        # Only a ledger that the step made goes away. Another program may read the other.
        return [*changes, own] if step.before is None else changes

    def _reversed(self, step: Step, withdrawn: int, will_merge: bool = False) -> Change:
        versions, file = VersionStore(self._host), Path(step.file)
        current = None if step.link_after else read_file(file, MAX_RECORD_BYTES)
        old = versions.get(step.before) if step.before else None
        if step.before and old is None:
            raise NotedeskError(
                f"The earlier version of {step.name} is no longer kept.",
                "Restore it from a backup.",
            )
        is_relinked = step.relinks and link_at(file) != step.link_after
        if digest_or_none(current) != step.after or is_relinked:
            current = versions.get(step.after) if step.after else None
            can_merge = will_merge and is_markdown(step.name) and not step.relinks
            if not can_merge or digest_or_none(current) != step.after:
                raise NotedeskError(
                    f"{step.name} has changed since, and undoing would lose that.",
                    "Undo the later change first, or edit the file by hand.",
                )
        mode = step.mode if step.relinks else _mode_to_restore(step, withdrawn)
        change = Change(file, step.name, current, old, mode, step.modified)
        return replace(change, link_before=step.link_after, link_after=step.link_before)


def net_of_undos(entries: Iterable[JournalEntry]) -> list[JournalEntry]:
    """Less each entry that a later one of them reverses, and less that one."""
    standing: dict[str, JournalEntry] = {}
    for entry in entries:
        if standing.pop(entry.undoes or "", None) is None:
            standing[entry.id] = entry
    return list(standing.values())


def _mode_of(step: Step) -> int | None:
    stat = stat_or_none(Path(step.file))
    return stat.st_mode & 0o7777 if stat else None


def _mode_to_restore(step: Step, withdrawn: int) -> int | None:
    """Takes back only the bits that the step changed, so that a later `chmod` stands."""
    if step.mode is None:
        return None
    now = _mode_of(step)
    if now is None:
        return step.mode & ~withdrawn
    # Entries of the first release have no `mode_after`, and changed only whether a file runs.
    changed = 0o111 if step.mode_after is None else step.mode ^ step.mode_after
    restored = now & ~changed | step.mode & changed
    return None if restored == now else restored


def hold_warning(host: Host) -> str:
    if host.is_codex and host.maintainer.installed:
        return f"{MAINTAINER} does not wait, and may decide this itself."
    return ""


def _is_decision(event: EventFields) -> bool:
    return bool(event.get("eventType") != events.SUMMARY and event["decision"] != events.WORKLIST)


def _repetition(event: EventFields, undo_id: str, by: Actor) -> EventFields:
    """A redo is no review: the decision is a person's only if a person made it both times."""
    own = event["notedesk"] | {"redoes": undo_id}
    if own.get("by") == Actor.PERSON:
        own["by"] = by
    return {key: value for key, value in event.items() if key not in _RESTAMPED} | {"notedesk": own}


def _retraction(event: EventFields, plan_id: str) -> EventFields:
    if event.get("eventType") == events.CURATION:
        return events.curation(event.get("target", ""), event["path"], "undone", undoes=plan_id)
    subject = ("eventType", "target", "path", "sharedRef", "sharedHash", "scope")
    return {key: event.get(key) for key in subject} | {
        "localHash": event["notedesk"].get("localBefore", event.get("localHash")),
        "authority": "local",
        "mergePolicy": "manual-review",
        "decision": events.HOLD,
        "recheck": "manual",
        "notedesk": {"undoes": plan_id},
    }
