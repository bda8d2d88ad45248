"""Turns the policy's rulings into one plan, so that one undo reverts a whole run."""

import os
from dataclasses import replace
from pathlib import Path

from notedesk.core.base.errors import NotedeskError
from notedesk.core.notes.tree import Tree
from notedesk.core.review.reconcile import decide
from notedesk.core.review.reconcile.arrivals import with_index_entries
from notedesk.core.store import events
from notedesk.core.store.items import Answer
from notedesk.core.store.plan import Actor, Plan, combine
from notedesk.core.sync.policy import Act, SyncRuling

_DECISIONS = {
    Act.COPY: decide.take_shared,
    Act.TAKE: decide.take_shared,
    Act.MERGE: decide.merge,
    Act.KEEP: decide.keep_local,
}


def plan_run(
    tree: Tree, rulings: list[SyncRuling], blocked: dict[Path, str]
) -> tuple[Plan, list[SyncRuling]]:
    """Also returns the rulings as planned: one that cannot be planned waits.

    `blocked` are files that could not be written, with the reason.
    """
    plans, planned = [], []
    for ruling in rulings:
        answer = Answer(why=f"Unattended: {ruling.reason}.", by=Actor.POLICY)
        try:
            if ruling.act in _DECISIONS:
                plans.append(
                    _unless_blocked(_DECISIONS[ruling.act](ruling.divergence, answer), blocked)
                )
        except NotedeskError as error:
            ruling = SyncRuling(
                ruling.divergence, Act.WAIT, error.message.rstrip("."), for_a_person=True
            )
        if ruling.act is Act.WAIT and not _is_on_record(ruling):
            divergence = ruling.divergence
            event = decide.decision_event(
                divergence, events.WORKLIST, answer, divergence.pair.local_hash
            )
            plans.append(Plan("", events=(event | {"recheck": "next-run"},)))
        planned.append(ruling)
    plan = replace(combine("", plans, Actor.POLICY), remark="")
    indexed = with_index_entries(plan, tree, [ruling.divergence for ruling in rulings])
    return plan if _blocker(indexed, blocked) else indexed, planned


def _unless_blocked(plan: Plan, blocked: dict[Path, str]) -> Plan:
    if reason := _blocker(plan, blocked):
        raise NotedeskError(reason, "")
    return plan


def _blocker(plan: Plan, blocked: dict[Path, str]) -> str | None:
    files = (Path(os.path.realpath(change.file)) for change in plan.changes if blocked)
    return next(filter(None, map(blocked.get, files)), None)


def _is_on_record(ruling: SyncRuling) -> bool:
    """An unresolved prior also stops the Mind Maintainer from skipping the path unseen."""
    divergence, prior = ruling.divergence, ruling.divergence.record.prior
    if prior is None or prior.decision not in events.UNRESOLVED:
        return False
    return bool(divergence.hold) or prior.shared_hash == divergence.pair.shared_hash
