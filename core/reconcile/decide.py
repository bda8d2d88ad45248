"""The plan for each decision about a case."""

from notedesk.core.errors import NotedeskError
from notedesk.core.items import Answer
from notedesk.core.reconcile.area import Version
from notedesk.core.reconcile.case import Case
from notedesk.core.reconcile.draft import Draft
from notedesk.core.reconcile.record import checked_recheck
from notedesk.core.store import events
from notedesk.core.store.plan import Change, EventFields, Plan
from notedesk.core.store.transaction import stale
from notedesk.core.store.undo import hold_warning

_POLICIES = {"guidance": "managed-block", "skill": "shared-owned", "note": "manual-review"}


def keep_local(case: Case, answer: Answer) -> Plan:
    event = decision_event(case, events.KEEP_LOCAL, answer, case.pair.local_hash)
    changes = _changes(case, case.local, answer)
    remark = still_listed(case)
    return Plan(f"Kept local {case.label}", changes, (event,), answer.by, remark=remark)


def take_shared(case: Case, answer: Answer) -> Plan:
    if case.moved_to:
        return _follow_rename(case, case.moved_to, case.successor, answer)
    title = f"Took shared {case.label}" if case.shared else f"Deleted {case.label}, as shared did"
    return _merged(case, case.shared, answer, title)


def merge(case: Case, answer: Answer, draft: Draft | None = None) -> Plan:
    if case.pair.problem:
        raise _refusal(case)
    if case.kind == "removed" and not case.moved_to:
        raise NotedeskError(
            f"{case.label} is deleted on one side, so there is nothing to merge.",
            "Keep local or take shared.",
        )
    result = (draft or Draft(case, saved=False)).result()
    if case.moved_to:
        return _follow_rename(case, case.moved_to, result, answer)
    if case.kind in ("new", "update") and not (draft and draft.picks):
        return take_shared(case, answer)
    return _merged(case, result, answer, f"Merged {case.label}")


def defer(case: Case, answer: Answer) -> Plan:
    event = decision_event(case, events.HOLD, answer, case.pair.local_hash, deferred=True)
    remark = hold_warning(case.area.host)
    return Plan(
        f"Deferred {case.label}", (), (event | {"recheck": "manual"},), answer.by, remark=remark
    )


def still_listed(case: Case) -> str:
    if case.area.name == "note" or not case.area.host.is_codex or case.shared is None:
        return ""
    return "The Mind Maintainer will list it on every run while it differs from shared."


def decision_event(
    case: Case, decision: str, answer: Answer, local_hash: str | None, **own: object
) -> EventFields:
    area, keeps = case.area, decision == events.KEEP_LOCAL
    missing = area.name == "note" and case.pair.local_hash is None
    return {
        "eventType": events.RECONCILIATION,
        "target": "durable-note-missing" if missing else area.target,
        "path": case.path,
        "sharedRef": area.clone.ref,
        "sharedHash": case.pair.shared_hash,
        "localHash": local_hash,
        "scope": "local",
        "authority": "shared" if local_hash == case.pair.shared_hash else "local",
        "mergePolicy": events.KEEP_LOCAL if keeps else _POLICIES[area.name],
        "decision": decision,
        "rationale": answer.why,
        "recheck": checked_recheck(answer.recheck or events.DEFAULT_RECHECK),
        "notedesk": {"localBefore": case.pair.local_hash, **own},
    }


def _merged(case: Case, result: Version | None, answer: Answer, title: str) -> Plan:
    result_hash = result.hash if result else None
    event = decision_event(case, events.MERGED, answer, result_hash)
    changes = _changes(case, result, answer)
    emptied = {
        folder
        for change in changes
        if change.after is None and case.area.name == "skill"
        for folder in change.file.parents
        if case.area.host.skills in folder.parents
    }
    remark = still_listed(case) if result_hash != case.pair.shared_hash else ""
    return Plan(title, changes, (event,), answer.by, prune=tuple(emptied), remark=remark)


def _follow_rename(case: Case, new_path: str, result: Version | None, answer: Answer) -> Plan:
    area = case.area
    there, shared = area.local(new_path), area.shared(new_path)
    if (there or shared) != case.successor:
        raise stale(new_path)
    left = decision_event(case, events.MERGED, answer, None)
    arrived = left | {
        "path": new_path,
        "sharedHash": shared.hash if shared else None,
        "localHash": result.hash if result else None,
        "notedesk": {"localBefore": None},
    }
    changes = (*area.changes(new_path, there, result), *_changes(case, None, answer))
    # A copy that was already here has its own base, which this decision does not move.
    decided = (left,) if there else (left, arrived)
    return Plan(f"Moved {case.path} to {new_path}, as shared did", changes, decided, answer.by)


def _changes(case: Case, result: Version | None, answer: Answer) -> tuple[Change, ...]:
    if case.pair.problem:
        raise _refusal(case)
    if case.hold and answer.by != "person":
        raise NotedeskError(f"{case.label} is on hold.", "Leave it to a person.")
    if case.flags and answer.by != "person" and result != case.local:
        raise NotedeskError(
            f"In {case.label}, shared brings {case.flags[0]}.", "Leave it to a person."
        )
    if case.area.local(case.path) != case.local:
        raise stale(case.label)
    return tuple(case.area.changes(case.path, case.local, result))


def _refusal(case: Case) -> NotedeskError:
    return NotedeskError(case.pair.problem, "Nothing was written.")
