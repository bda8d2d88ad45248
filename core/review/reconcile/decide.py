"""The plan for each decision about a divergence."""

from dataclasses import replace

from notedesk.core.base.errors import NotedeskError
from notedesk.core.notes.settings.maintainer import MAINTAINER
from notedesk.core.review.reconcile.area import AreaVersion
from notedesk.core.review.reconcile.copies import COPY_OF
from notedesk.core.review.reconcile.divergence import Divergence, DivergenceKind
from notedesk.core.review.reconcile.homes import KEPT_AT
from notedesk.core.review.reconcile.own_change import has_declined
from notedesk.core.review.reconcile.record import checked_recheck
from notedesk.core.store import events
from notedesk.core.store.items import Answer
from notedesk.core.store.plan import Actor, Change, EventFields, Plan
from notedesk.core.store.transaction import stale
from notedesk.core.store.undo import hold_warning
from notedesk.core.text.guard.masking import KnownSecrets
from notedesk.core.text.merge.draft import Draft


def keep_local(divergence: Divergence, answer: Answer) -> Plan:
    own = _origin(divergence, declines=True)
    event = decision_event(divergence, events.KEEP_LOCAL, answer, divergence.pair.local_hash, **own)
    changes = _changes(divergence, divergence.local, answer)
    decided = _under_both_names(divergence, event)
    return Plan(
        f"Kept local {divergence.label}",
        changes,
        decided,
        answer.by,
        remark=still_listed(divergence),
    )


def take_shared(divergence: Divergence, answer: Answer) -> Plan:
    if divergence.moved_to:
        return _follow_rename(divergence, divergence.moved_to, divergence.successor, answer)
    title = (
        f"Took shared {divergence.label}"
        if divergence.shared
        else f"Deleted {divergence.label}, as shared did"
    )
    return _merged(divergence, divergence.shared, answer, title)


def merge(divergence: Divergence, answer: Answer, draft: Draft | None = None) -> Plan:
    if divergence.pair.problem:
        raise _refusal(divergence)
    if divergence.is_deletion:
        raise NotedeskError(
            f"{divergence.label} is deleted on one side, so there is nothing to merge.",
            "Keep local or take shared.",
        )
    if divergence.doubled and answer.by is not Actor.PERSON:
        raise NotedeskError(
            f"A merge of {divergence.label} would double a line.", "Leave it to a person."
        )
    result = divergence.result_of(draft or Draft(divergence.files))
    has_picks = bool(draft and draft.picks)
    if divergence.moved_to:
        return _follow_rename(
            divergence, divergence.moved_to, result, answer, **_origin(divergence, has_picks)
        )
    if divergence.kind in (DivergenceKind.NEW, DivergenceKind.UPDATE) and not has_picks:
        return take_shared(divergence, answer)
    return _merged(
        divergence, result, answer, f"Merged {divergence.label}", **_origin(divergence, has_picks)
    )


def defer(divergence: Divergence, answer: Answer) -> Plan:
    event = decision_event(
        divergence, events.HOLD, answer, divergence.pair.local_hash, deferred=True
    )
    remark = hold_warning(divergence.area.host)
    decided = _under_both_names(divergence, event | {"recheck": "manual"})
    return Plan(f"Deferred {divergence.label}", (), decided, answer.by, remark=remark)


def still_listed(divergence: Divergence) -> str:
    if (
        divergence.area.follows_ledger
        or not divergence.area.host.is_codex
        or divergence.shared is None
    ):
        return ""
    return f"{MAINTAINER} will list it on every run while it differs."


def decision_event(
    divergence: Divergence, decision: str, answer: Answer, local_hash: str | None, **own: object
) -> EventFields:
    area, keeps = divergence.area, decision == events.KEEP_LOCAL
    if area.is_folder and divergence.shared:
        own["executable"] = sorted(divergence.shared.executable)
    if divergence.copy_of and decision in events.UNRESOLVED:
        own[COPY_OF] = divergence.copy_of
    if divergence.local_path != divergence.path:
        own[KEPT_AT] = divergence.local_path
    if divergence.moved_to:
        own["renamedTo"] = divergence.moved_to
    return {
        "eventType": events.RECONCILIATION,
        "target": area.target_for(divergence.pair.local_hash),
        "path": divergence.path,
        "sharedRef": area.clone.ref,
        "sharedHash": divergence.pair.shared_hash,
        "localHash": local_hash,
        "scope": "local",
        "authority": "shared" if local_hash == divergence.pair.shared_hash else "local",
        "mergePolicy": events.KEEP_LOCAL if keeps else area.merge_policy,
        "decision": decision,
        "rationale": _reason(divergence, answer),
        "recheck": checked_recheck(answer.recheck or events.DEFAULT_RECHECK),
        "notedesk": {"localBefore": divergence.pair.local_hash, **own},
    }


def _reason(divergence: Divergence, answer: Answer) -> str:
    """Whoever decides has read every side, and may quote a secret that the plan does not touch."""
    if answer.by is Actor.POLICY or not answer.why:
        return answer.why
    return KnownSecrets(*divergence.texts).mask(answer.why)


def _origin(divergence: Divergence, declines: bool) -> dict[str, object]:
    """Once some of shared is declined, local no longer descends from its base. Say from what."""
    if (
        divergence.record.review
        and has_declined(divergence)
        and "origin" in divergence.record.review.own
    ):
        return {"origin": divergence.record.review.own["origin"]}
    if has_declined(divergence):
        return {"origin": None}
    return {"origin": divergence.base.version.hash if divergence.base else None} if declines else {}


def _under_both_names(divergence: Divergence, event: EventFields) -> tuple[EventFields, ...]:
    """Or the Mind Maintainer would take the new name for a note that this host lacks."""
    if not (divergence.moved_to and divergence.pair.shared_hash):
        return (event,)
    own = {key: value for key, value in event["notedesk"].items() if key != "renamedTo"}
    absent = {
        "target": divergence.area.target_for(None),
        "path": divergence.moved_to,
        "localHash": None,
    }
    return event, event | absent | {"notedesk": own | {"localBefore": None}}


def _merged(
    divergence: Divergence, result: AreaVersion | None, answer: Answer, title: str, **own: object
) -> Plan:
    result_hash = result.hash if result else None
    event = decision_event(divergence, events.MERGED, answer, result_hash, **own)
    changes = _changes(divergence, result, answer)
    emptied = divergence.area.emptied_folders(changes)
    remark = still_listed(divergence) if result_hash != divergence.pair.shared_hash else ""
    return Plan(title, changes, (event,), answer.by, prune=tuple(emptied), remark=remark)


def _follow_rename(
    divergence: Divergence, new_path: str, result: AreaVersion | None, answer: Answer, **own: object
) -> Plan:
    area = divergence.area
    there, shared = area.local(new_path), area.shared(new_path)
    if (there or shared) != divergence.successor:
        raise stale(new_path)
    left = decision_event(divergence, events.MERGED, answer, None) | {"sharedHash": None}
    arrived = left | {
        "path": new_path,
        "sharedHash": shared.hash if shared else None,
        "localHash": result.hash if result else None,
        "notedesk": {"localBefore": None, **own},
    }
    [written], [removed] = area.changes(new_path, there, result), _changes(divergence, None, answer)
    if there is None:
        written = replace(written, mode=removed.file.stat().st_mode & 0o7777)
    # A copy that was already here has its own base, which this decision does not move.
    decided = (left,) if there else (left, arrived)
    title = f"Moved {divergence.path} to {new_path}, as shared did"
    return Plan(title, (written, removed), decided, answer.by)


def _changes(
    divergence: Divergence, result: AreaVersion | None, answer: Answer
) -> tuple[Change, ...]:
    if divergence.pair.problem:
        raise _refusal(divergence)
    if divergence.hold and answer.by is not Actor.PERSON:
        raise NotedeskError(f"{divergence.label} is deferred.", "Leave it to a person.")
    if divergence.flags and answer.by is not Actor.PERSON and result != divergence.local:
        raise NotedeskError(
            f"In {divergence.label}, shared brings {divergence.flags[0]}.", "Leave it to a person."
        )
    if divergence.twin and answer.by is not Actor.PERSON:
        raise NotedeskError(divergence.obstacle, "Leave it to a person.")
    if divergence.copy_of and result and answer.by is not Actor.PERSON:
        raise NotedeskError(
            f"{divergence.label} repeats {divergence.copy_of}.", "Leave it to a person."
        )
    if divergence.area.local(divergence.path) != divergence.local:
        raise stale(divergence.label)
    return tuple(divergence.area.changes(divergence.path, divergence.local, result))


def _refusal(divergence: Divergence) -> NotedeskError:
    return NotedeskError(divergence.pair.problem, "Nothing was written.")
