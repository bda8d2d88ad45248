"""One unattended run: lock, fetch, compare, apply what the policy allows, and record it."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from notedesk.core.base.errors import BusyError, NotedeskError, from_os_error
from notedesk.core.notes.index.opening import read_tree
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.pool_membership import Membership
from notedesk.core.notes.tree import Tree
from notedesk.core.review.reconcile.preflight import (
    FAILED,
    NOOP,
    WORK,
    damage_notices,
    no_shared_source,
    summary_event,
)
from notedesk.core.review.reconcile.presence import require_tree
from notedesk.core.review.reconcile.remotes import fetch, remotes
from notedesk.core.review.reconcile.survey import survey
from notedesk.core.review.watched import note_first_sight
from notedesk.core.store.apply import apply, recover
from notedesk.core.store.journal import JournalEntry
from notedesk.core.store.ledger import read_ledger
from notedesk.core.store.locks import run_lock
from notedesk.core.store.mirror_settings import is_mirrored
from notedesk.core.store.plan import RUN_TOKEN, Plan
from notedesk.core.store.pruning import prune_when_due
from notedesk.core.store.run_record import HANDOFF_FAILED, OVERLAP, SUCCEEDED, RunRecord
from notedesk.core.store.values import note_baseline
from notedesk.core.sync.policy import Act, SyncRuling, rule_all

if TYPE_CHECKING:  # slow to import, and most trees have neither a hand-off nor a mirror
    from notedesk.core.sync.handoff import Handed
    from notedesk.core.sync.mirror.run import Carried


class PoolReport(Protocol):
    """What a run needs to know of the exchange of shared fixes, which its caller supplies."""

    notices: list[str]

    @property
    def has_changed_the_pool(self) -> bool: ...
    @property
    def has_news(self) -> bool: ...
    @property
    def lines(self) -> Iterator[str]: ...


PoolExchange = Callable[[Host, bool], PoolReport | None]


@dataclass
class SyncRun:
    id: str
    status: str
    summary: str
    rulings: list[SyncRuling] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    plan: Plan | None = None  # without one, nothing was new
    entry: JournalEntry | None = None
    handoff_output: str | None = None
    handed: "Handed | None" = None
    mirror: "Carried | None" = None
    fixes: PoolReport | None = None

    @property
    def failed(self) -> bool:
        return self.status in (FAILED, HANDOFF_FAILED)

    @property
    def plans(self) -> list[tuple[Plan, JournalEntry | None]]:
        """In the order that they were applied."""
        shared = [(self.plan, self.entry)] if self.plan else []
        return [*(self.mirror.plans if self.mirror else ()), *shared]

    @property
    def has_news(self) -> bool:
        mirrored = self.mirror and (self.mirror.sent or self.mirror.newly_waiting)
        pooled = self.fixes and self.fixes.has_news
        return bool(self.plans or mirrored or pooled or self.handoff_output is not None)

    @property
    def lines(self) -> list[str]:
        return [*filter(None, [self.summary]), *self.details]

    @property
    def details(self) -> list[str]:
        """They are said even if the run fails, since they tell what left this machine."""
        acted = [r for r in self.rulings if r.act is not Act.NOTHING]
        return [
            *(_mirror_details(self.mirror) if self.mirror else ()),
            *(f"- {r.act.value}: {r.divergence.label} ({r.reason})" for r in acted),
            *([str(self.handed)] if self.handed else ()),
            *(self.fixes.lines if self.fixes else ()),
        ]


def require_a_remote(host: Host) -> None:
    if not (remotes(host) or is_mirrored(host) or Membership(host.environment).is_on):
        error = no_shared_source()
        raise type(error)(
            error.message, f"{error.hint} For your own machines, see `notedesk mirror`."
        )


def sync(host: Host, dry_run: bool = False, exchange: PoolExchange | None = None) -> SyncRun:
    require_a_remote(host)
    record = RunRecord(host)
    with ExitStack() as held:
        try:
            if host.environment.get(RUN_TOKEN):  # a hand-off must not start a run of its own
                raise BusyError("", "")
            held.enter_context(run_lock(host))
        except BusyError:
            run = SyncRun(
                record.id, OVERLAP, "Another run holds the lock, so this one was skipped."
            )
        except (NotedeskError, OSError) as error:
            run = SyncRun(record.id, FAILED, _cause(error, "take the run lock"))
        else:
            run = _attempt(host, record.id, dry_run, exchange)
        if not dry_run:
            _write_down(run, record)
    return run


def _write_down(run: SyncRun, record: RunRecord) -> None:
    """A run that cannot be recorded has failed, whatever else it did."""
    try:
        record.write(run.status, run.failed, [*run.lines, *run.notices], run.handoff_output or "")
    except (NotedeskError, OSError) as error:
        run.status, run.summary = FAILED, f"{run.summary} {_cause(error, 'record the run')}"
    if run.failed:
        record.note_failure(run.summary)
    elif run.status != OVERLAP:
        record.clear_failure()


def _cause(error: NotedeskError | OSError, doing: str) -> str:
    return str(from_os_error(error, doing) if isinstance(error, OSError) else error)


def _attempt(host: Host, run_id: str, dry_run: bool, exchange: PoolExchange | None) -> SyncRun:
    """The mirror goes first: another machine may already have taken what shared brings."""
    carried = _carry(host, dry_run) if is_mirrored(host) else None
    run = _with_shared(host, run_id, dry_run) if remotes(host) else SyncRun(run_id, NOOP, "")
    if carried:
        if run.entry and run.entry.steps and not (carried.failure or carried.offline):
            _carry(host, dry_run, carried)
        _add_mirror(run, carried)
    run.fixes = exchange(host, dry_run) if exchange else None
    if run.fixes:
        run.notices += run.fixes.notices
        if run.fixes.has_changed_the_pool and run.status == NOOP:
            run.status = SUCCEEDED
    if not dry_run:
        prune_when_due(host)
    return run


def _carry(host: Host, dry_run: bool, so_far: "Carried | None" = None) -> "Carried":
    from notedesk.core.sync.mirror.run import Carried, carry

    carry(host, dry_run, carried := so_far or Carried())
    return carried


def _mirror_details(carried: "Carried") -> Iterable[str]:
    from notedesk.core.sync.mirror import report

    return report.details(carried)


def _add_mirror(run: SyncRun, carried: "Carried") -> None:
    from notedesk.core.sync.mirror import report

    run.mirror = carried
    run.notices = [*carried.notices, *filter(None, [carried.left_out]), *run.notices]
    said = str(carried.failure or report.summary(carried))
    run.summary = f"{said} {run.summary}".strip()
    if carried.failure:
        run.status = FAILED
    elif carried.waiting and not run.failed:
        run.status = WORK
    elif (carried.received or carried.sent) and run.status == NOOP:
        run.status = SUCCEEDED


def _with_shared(host: Host, run_id: str, dry_run: bool) -> SyncRun:
    try:
        recovered, fetched = recover(host), fetch(host)
        if len(fetched.failures) >= len(remotes(host)):
            raise fetched.failures[0]
        require_tree(host)
        note_baseline(host)
        tree, ledger = read_tree(host), read_ledger(host)
        note_first_sight(host, tree)
        found = survey(host, tree, ledger)
        rulings = rule_all(found.divergences)
        if is_mirrored(host):
            from notedesk.core.sync.mirrored_shared import note_followed, unless_followed_elsewhere

            run = _carry_out(host, tree, unless_followed_elsewhere(host, rulings), run_id, dry_run)
            if found.ref and not dry_run:
                note_followed(host, found.ref)
        else:
            run = _carry_out(host, tree, rulings, run_id, dry_run)
        run.notices = [
            *filter(None, [recovered]),
            *fetched.notices,
            *found.notices,
            *damage_notices(ledger),
        ]
    except (NotedeskError, OSError) as error:
        return SyncRun(run_id, FAILED, _cause(error, "sync"))
    if host.settings.handoff_command and not dry_run:
        _hand_off(host, run)
    if failures := [*fetched.failures, *found.failures]:  # the other sources have gone ahead
        run.status, run.summary = FAILED, f"{failures[0]} {run.summary}"
    return run


def _carry_out(
    host: Host, tree: Tree, rulings: list[SyncRuling], run_id: str, dry_run: bool
) -> SyncRun:
    """A file that turns out not to be writable waits, and the rest are planned again."""
    if all(ruling.act is Act.NOTHING for ruling in rulings):
        return _described(Plan(""), rulings, run_id)
    from notedesk.core.sync.planning import plan_run  # slow to import, and most runs end above

    blocked: dict[Path, str] = {}
    while True:
        try:
            run = _described(*plan_run(tree, rulings, blocked), run_id)
            if run.plan and not dry_run:
                run.entry = apply(host, run.plan)
            return run
        except NotedeskError as error:
            file = Path(os.path.realpath(error.file)) if error.file else None
            if file is None or file in blocked:
                raise
            blocked[file] = error.message.removesuffix(" Nothing was changed.")


def _described(plan: Plan, rulings: list[SyncRuling], run_id: str) -> SyncRun:
    acts = Counter[Act](ruling.act for ruling in rulings if ruling.act is not Act.NOTHING)
    summary = ", ".join(f"{acts[act]} {act.value}" for act in Act if acts[act]) or "nothing to do"
    status = WORK if acts[Act.WAIT] else SUCCEEDED if acts else NOOP
    run = SyncRun(run_id, status, f"Sync: {summary}.", rulings)
    if plan.events:
        closing = summary_event(status, run.summary, acts[Act.WAIT], len(rulings) - acts.total())
        run.plan = replace(
            plan,
            title=run.summary.rstrip("."),
            events=tuple(event | {"runId": run_id} for event in (*plan.events, closing)),
            bookkeeping=acts.total() == acts[Act.WAIT],  # it decided nothing
        )
    return run


def _hand_off(host: Host, run: SyncRun) -> None:
    from notedesk.core.sync.handoff import Handed, hand_off

    def note(handed: Handed) -> None:
        run.handed = handed

    try:
        outcome = hand_off(host, run.rulings, note)
    except (NotedeskError, OSError) as error:
        run.status, run.summary = FAILED, _cause(error, "sync")
        return
    if outcome:
        run.status = SUCCEEDED if outcome.succeeded else HANDOFF_FAILED
        run.summary += f" {outcome.summary}"
        run.handoff_output = outcome.output
