"""One unattended run: lock, fetch, compare, apply what the policy allows, and record it."""

from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

from notedesk.core.errors import BusyError, NotedeskError
from notedesk.core.reconcile.preflight import (
    FAILED,
    NOOP,
    WORK,
    damage_notices,
    no_shared_source,
    summary_event,
)
from notedesk.core.reconcile.remotes import fetch, remotes
from notedesk.core.reconcile.survey import survey
from notedesk.core.settings.host import Host
from notedesk.core.store.apply import apply, recover
from notedesk.core.store.journal import Entry
from notedesk.core.store.ledger import read_ledger
from notedesk.core.store.locks import run_lock
from notedesk.core.store.plan import RUN_TOKEN, Plan
from notedesk.core.store.values import note_baseline
from notedesk.core.sync.planning import plan_run
from notedesk.core.sync.policy import Act, Ruling, rule
from notedesk.core.sync.run_record import HANDOFF_FAILED, OVERLAP, SUCCEEDED, RunRecord


@dataclass
class Run:
    id: str
    status: str
    summary: str
    rulings: list[Ruling] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    plan: Plan | None = None  # without one, nothing was new
    entry: Entry | None = None
    handoff_output: str | None = None

    @property
    def failed(self) -> bool:
        return self.status in (FAILED, HANDOFF_FAILED)

    @property
    def lines(self) -> list[str]:
        acted = [r for r in self.rulings if r.act is not Act.NOTHING]
        return [self.summary, *(f"- {r.act.value}: {r.case.label} ({r.reason})" for r in acted)]


def sync(host: Host, dry_run: bool = False) -> Run:
    if not remotes(host):
        raise no_shared_source()
    record = RunRecord(host)
    with ExitStack() as held:
        try:
            if host.environment.get(RUN_TOKEN):  # a hand-off must not start a run of its own
                raise BusyError("", "")
            held.enter_context(run_lock(host))
        except BusyError:
            run = Run(record.id, OVERLAP, "Another run holds the lock, so this one was skipped.")
        else:
            run = _attempt(host, record.id, dry_run)
        if not dry_run:
            record.write(
                run.status, run.failed, [*run.lines, *run.notices], run.handoff_output or ""
            )
    return run


def _attempt(host: Host, run_id: str, dry_run: bool) -> Run:
    try:
        run = _compare(host, run_id)
        if not dry_run:
            run.entry = apply(host, run.plan) if run.plan else None
            _hand_off(host, run)
    except NotedeskError as error:
        return Run(run_id, FAILED, str(error))
    return run


def _compare(host: Host, run_id: str) -> Run:
    recovered, fetched = recover(host), fetch(host)
    if fetched.failures:
        raise fetched.failures[0]
    note_baseline(host)
    tree, ledger = host.read_tree(), read_ledger(host)
    found = survey(host, tree, ledger)
    plan, rulings = plan_run(tree, [rule(case) for case in found.cases])
    acts = Counter[Act](ruling.act for ruling in rulings if ruling.act is not Act.NOTHING)
    summary = ", ".join(f"{acts[act]} {act.value}" for act in Act if acts[act]) or "nothing to do"
    status = WORK if acts[Act.WAIT] else SUCCEEDED if acts else NOOP
    notices = [
        *filter(None, [recovered]),
        *fetched.notices,
        *found.notices,
        *damage_notices(ledger),
    ]
    run = Run(run_id, status, f"Sync: {summary}.", rulings, notices)
    if plan.events:
        closing = summary_event(status, run.summary, acts[Act.WAIT], len(rulings) - acts.total())
        run.plan = replace(
            plan,
            title=run.summary.rstrip("."),
            events=tuple(event | {"runId": run_id} for event in (*plan.events, closing)),
            bookkeeping=not plan.writes,
        )
    return run


def _hand_off(host: Host, run: Run) -> None:
    if not host.settings.handoff_command:
        return
    from notedesk.core.sync.handoff import hand_off

    if outcome := hand_off(host, run.rulings):
        run.status = SUCCEEDED if outcome.succeeded else HANDOFF_FAILED
        run.summary += f" {outcome.summary}"
        run.handoff_output = outcome.output
