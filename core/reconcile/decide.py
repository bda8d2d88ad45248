"""The plan for each decision about a case."""

from dataclasses import replace

from notedesk.core.errors import NotedeskError
from notedesk.core.items import Answer
from notedesk.core.reconcile.area import Version
from notedesk.core.reconcile.case import Case, State
from notedesk.core.reconcile.draft import Draft
from notedesk.core.reconcile.own_change import has_declined
from notedesk.core.reconcile.record import checked_recheck
from notedesk.core.store import events
from notedesk.core.store.plan import Change, EventFields, Plan
from notedesk.core.store.transaction import stale
from notedesk.core.store.undo import hold_warning


def keep_local(case: Case, answer: Answer) -> Plan:
    own = _origin(case, declines=True)
    event = decision_event(case, events.KEEP_LOCAL, answer, case.pair.local_hash, **own)
    changes = _changes(case, case.local, answer)
    decided = _under_both_names(case, event)
    return Plan(f"Kept local {case.label}", changes, decided, answer.by, remark=still_listed(case))


def take_shared(case: Case, answer: Answer) -> Plan:
    if case.moved_to:
        return _follow_rename(case, case.moved_to, case.successor, answer)
    title = f"Took shared {case.label}" if case.shared else f"Deleted {case.label}, as shared did"
    return _merged(case, case.shared, answer, title)


def merge(case: Case, answer: Answer, draft: Draft | None = None) -> Plan:
    if case.pair.problem:
        raise _refusal(case)
    if case.kind is State.REMOVED and not case.moved_to:
        raise NotedeskError(
            f"{case.label} is deleted on one side, so there is nothing to merge.",
            "Keep local or take shared.",
        )
    if case.doubled and not draft and answer.by != "person":
        raise NotedeskError(
            f"A merge of {case.label} would double a line.", "Leave it to a person."
        )
    result = (draft or Draft(case, saved=False)).result()
    has_picks = bool(draft and draft.picks)
    if case.moved_to:
        return _follow_rename(case, case.moved_to, result, answer, **_origin(case, has_picks))
    if case.kind in (State.NEW, State.UPDATE) and not has_picks:
        return take_shared(case, answer)
    return _merged(case, result, answer, f"Merged {case.label}", **_origin(case, has_picks))


def defer(case: Case, answer: Answer) -> Plan:
    event = decision_event(case, events.HOLD, answer, case.pair.local_hash, deferred=True)
    remark = hold_warning(case.area.host)
    decided = _under_both_names(case, event | {"recheck": "manual"})
    return Plan(f"Deferred {case.label}", (), decided, answer.by, remark=remark)


def still_listed(case: Case) -> str:
    if case.area.follows_ledger or not case.area.host.is_codex or case.shared is None:
        return ""
    return "The Mind Maintainer will list it on every run while it differs from shared."


def decision_event(
    case: Case, decision: str, answer: Answer, local_hash: str | None, **own: object
) -> EventFields:
    area, keeps = case.area, decision == events.KEEP_LOCAL
    if area.is_folder and case.shared:
        own["executable"] = sorted(case.shared.executable)
    if case.moved_to:
        own["renamedTo"] = case.moved_to
    return {
        "eventType": events.RECONCILIATION,
        "target": area.target_for(case.pair.local_hash),
        "path": case.path,
        "sharedRef": area.clone.ref,
        "sharedHash": case.pair.shared_hash,
        "localHash": local_hash,
        "scope": "local",
        "authority": "shared" if local_hash == case.pair.shared_hash else "local",
        "mergePolicy": events.KEEP_LOCAL if keeps else area.merge_policy,
        "decision": decision,
        "rationale": answer.why,
        "recheck": checked_recheck(answer.recheck or events.DEFAULT_RECHECK),
        "notedesk": {"localBefore": case.pair.local_hash, **own},
    }


def _origin(case: Case, declines: bool) -> dict[str, object]:
    """Once some of shared is declined, local no longer descends from its base. Say from what."""
    if case.record.review and has_declined(case) and "origin" in case.record.review.own:
        return {"origin": case.record.review.own["origin"]}
    if has_declined(case):
        return {"origin": None}
    return {"origin": case.base.version.hash if case.base else None} if declines else {}


def _under_both_names(case: Case, event: EventFields) -> tuple[EventFields, ...]:
    """Or the Mind Maintainer would take the new name for a note that this host lacks."""
    if not (case.moved_to and case.pair.shared_hash):
        return (event,)
    own = {key: value for key, value in event["notedesk"].items() if key != "renamedTo"}
    absent = {"target": case.area.target_for(None), "path": case.moved_to, "localHash": None}
    return event, event | absent | {"notedesk": own | {"localBefore": None}}


def _merged(case: Case, result: Version | None, answer: Answer, title: str, **own: object) -> Plan:
    result_hash = result.hash if result else None
    event = decision_event(case, events.MERGED, answer, result_hash, **own)
    changes = _changes(case, result, answer)
    emptied = case.area.emptied_folders(changes)
    remark = still_listed(case) if result_hash != case.pair.shared_hash else ""
    return Plan(title, changes, (event,), answer.by, prune=tuple(emptied), remark=remark)


def _follow_rename(
    case: Case, new_path: str, result: Version | None, answer: Answer, **own: object
) -> Plan:
    area = case.area
    there, shared = area.local(new_path), area.shared(new_path)
    if (there or shared) != case.successor:
        raise stale(new_path)
    left = decision_event(case, events.MERGED, answer, None) | {"sharedHash": None}
    arrived = left | {
        "path": new_path,
        "sharedHash": shared.hash if shared else None,
        "localHash": result.hash if result else None,
        "notedesk": {"localBefore": None, **own},
    }
    [written], [removed] = area.changes(new_path, there, result), _changes(case, None, answer)
    if there is None:
        written = replace(written, mode=removed.file.stat().st_mode & 0o7777)
    # A copy that was already here has its own base, which this decision does not move.
    decided = (left,) if there else (left, arrived)
    title = f"Moved {case.path} to {new_path}, as shared did"
    return Plan(title, (written, removed), decided, answer.by)


def _changes(case: Case, result: Version | None, answer: Answer) -> tuple[Change, ...]:
    if case.pair.problem:
        raise _refusal(case)
    if case.hold and answer.by != "person":
        raise NotedeskError(f"{case.label} is on hold.", "Leave it to a person.")
    if case.flags and answer.by != "person" and result != case.local:
        raise NotedeskError(
            f"In {case.label}, shared brings {case.flags[0]}.", "Leave it to a person."
        )
    if case.twin and answer.by != "person":
        raise NotedeskError(case.obstacle, "Leave it to a person.")
    if case.area.local(case.path) != case.local:
        raise stale(case.label)
    return tuple(case.area.changes(case.path, case.local, result))


def _refusal(case: Case) -> NotedeskError:
    return NotedeskError(case.pair.problem, "Nothing was written.")
