"""The one door: nothing else changes a person's files or ledger."""

import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace

from notedesk.core.base import clock
from notedesk.core.base.errors import DamagedError, NotedeskError, StaleError, from_os_error
from notedesk.core.base.files import stat_or_none, write_atomic
from notedesk.core.base.hashing import digest_or_none
from notedesk.core.base.paths import MAX_RECORD_BYTES, link_at, read_file
from notedesk.core.base.records import write_json
from notedesk.core.base.state_folder import Stored
from notedesk.core.base.strings import one_name
from notedesk.core.notes.ages import with_ages
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.marks import update_mark
from notedesk.core.store.events import stamped
from notedesk.core.store.journal import JournalEntry, Step, next_file, read_entry
from notedesk.core.store.locks import PATIENCE, own_lock, run_lock
from notedesk.core.store.obstacles import first_obstacle
from notedesk.core.store.plan import Change, Plan
from notedesk.core.store.replaced import kept_files, late_writes
from notedesk.core.store.staging import check_staging
from notedesk.core.store.state import check_format
from notedesk.core.store.transaction import Transaction, blaming, stale
from notedesk.core.store.values import guarded
from notedesk.core.store.versions import VersionStore
from notedesk.core.text.guard import safe

_ATTEMPTS = 5


def apply(host: Host, plan: Plan, patience: float = PATIENCE) -> JournalEntry:
    """Apply the whole plan, or raise and leave everything as it was.

    `patience` is how many seconds to wait for another Notedesk that is writing.
    """
    plan_id = os.urandom(4).hex()
    if not plan.parts:
        return _apply(host, plan, plan_id, patience)
    for change in plan.changes:
        _check(change)
    done: list[tuple[Host, JournalEntry]] = []
    trees = _trees_written(host, plan)
    try:
        for own, part in plan.parts:
            entry = _apply(own or host, replace(part, title=plan.title), plan_id, patience, trees)
            done.append((own or host, entry))
    except NotedeskError:
        _take_back(done)
        raise
    return replace(done[0][1], events=[event for _, entry in done for event in entry.events])


def _trees_written(host: Host, plan: Plan) -> list[Host]:
    """If several. Text may pass between them, so no part of the plan may be undone alone."""
    from notedesk.core.store.across import see_first  # slow to import for a hook

    written = [(own or host, part) for own, part in plan.parts if part.writes]
    if len(written) < 2:
        return []
    for own, part in written:
        if not own.holds_instructions or any(c.read is not None for c in part.changes):
            see_first(own)
    return [own for own, _ in written]


def _take_back(done: list[tuple[Host, JournalEntry]]) -> None:
    from notedesk.core.store.undo import History  # rare, and slow to import for a hook

    plan_id = os.urandom(4).hex()
    for host, entry in done:
        _apply(host, History(host).inverse(entry, entry.by), plan_id, PATIENCE)


def _apply(
    host: Host, plan: Plan, plan_id: str, patience: float, trees: Sequence[Host] = ()
) -> JournalEntry:
    shares_ledger = plan.reconciles or any(change.file == host.ledger for change in plan.changes)
    try:
        with run_lock(host) if shares_ledger else nullcontext(), own_lock(host, patience):
            recover(host)
            for change in plan.changes:
                _check(change)
            if obstacle := first_obstacle(plan.changes):
                raise obstacle
            check_staging(plan.staging)
            plan = guarded(host, plan)
            entry = replace(
                _entry_for(host, plan, plan_id),
                trees=tuple(str(own.tree) for own in trees if not own.holds_instructions),
                instructions=tuple(str(own.tree) for own in trees if own.holds_instructions),
            )
            entry = _with_unread_apart(host, entry, plan)
            if plan.ages:  # each is tied to a text, so none is wrong if the plan then fails
                ages = host.state / Stored.AGES
                write_atomic(ages, with_ages(ages, plan.ages))
            Transaction(host, entry).run(plan.writes)
            for folder in sorted(plan.prune, reverse=True):
                with suppress(OSError):
                    folder.rmdir()
            if entry.steps:
                update_mark(host.state, host.tree)
            _move_baselines(host)
            return entry
    except OSError as error:
        failure = from_os_error(error, "write")
        raise NotedeskError(f"{failure.message} Nothing was changed.", failure.hint) from error


def apply_fresh(host: Host, build: Callable[[], Plan]) -> tuple[Plan, JournalEntry | None]:
    """For an edit that nobody previews: plan it under the lock, and again if a file moves.

    A plan that would change no file is not applied.
    """

    def attempt() -> tuple[Plan, JournalEntry | None]:
        plan = build()
        return plan, None if plan.is_empty else apply(host, plan)

    with own_lock(host):
        recover(host)
        for _ in range(_ATTEMPTS - 1):
            with suppress(StaleError):
                return attempt()
        return attempt()


def record_observed(host: Host, plan: Plan) -> None:
    """Journal changes that someone else has already made, so that they can be shown and undone."""
    with own_lock(host):
        entry = replace(_entry_for(host, plan, os.urandom(4).hex()), observed=True)
        write_json(next_file(host, entry.id), entry.to_json())
        _move_baselines(host)


def apply_unjournalled(change: Change) -> None:
    """For a file that belongs to no tree, such as the temporary one that git gives a merge driver."""
    _check(change)
    if change.writes and change.after is None:
        change.file.unlink()
    elif change.writes and change.after is not None:
        write_atomic(change.real, change.after, change.mode)


def recover(host: Host) -> str | None:
    """Finish or roll back a plan that a crash interrupted, and say which."""
    check_format(host)
    outcome = _settle_intent(host)
    _move_baselines(host)
    return outcome


def _move_baselines(host: Host) -> None:
    from notedesk.core.store.tracks import catch_up  # slow to import for a hook

    catch_up(host)


def _settle_intent(host: Host) -> str | None:
    if not any((host.state / name).exists() for name in (Stored.COMMITTED, Stored.UNDECIDED)):
        return None
    try:
        with own_lock(host):
            if entry := read_entry(host.state / Stored.COMMITTED):
                outcome = "finished" if Transaction(host, entry).finish() else "rolled back"
            elif entry := read_entry(host.state / Stored.UNDECIDED):
                Transaction(host, entry).roll_back()
                outcome = "rolled back"
            else:
                return None  # it was not interrupted, only in progress
    except OSError as error:
        raise from_os_error(error, "recover an interrupted change") from error
    return f"An interrupted change was {outcome}: {entry.title}."


def keep_late_writes(host: Host) -> list[str]:
    """Brings in what programs wrote to files after a plan had replaced them, and says so."""
    said = []
    if kept_files(host):
        # Whatever stops it now, the old file stays, and the next reading tries again.
        with suppress(NotedeskError, OSError), own_lock(host, patience=0):
            for late in late_writes(host):
                with suppress(NotedeskError):
                    if not (plan := late.plan()).is_empty:
                        said.append(f"{apply(host, plan).title}.")
                    late.replaced.note(late.content)
    return said


def _with_unread_apart(host: Host, entry: JournalEntry, plan: Plan) -> JournalEntry:
    if entry.is_unread or entry.undoes or not any(step.after for step in entry.steps):
        return entry
    from notedesk.core.store.accepted import Accepted  # slow to import for a hook

    try:
        accepted = Accepted(host, is_locked=True)
        return accepted.with_unread_apart(entry, plan) if accepted.sights else entry
    except DamagedError:  # then nothing counts as accepted
        return entry


def _check(change: Change) -> None:
    with blaming(change.real):
        if change.relinks and link_at(change.file) != change.link_before:
            raise stale(change.name)
        content = None if change.link_before else read_file(change.file, MAX_RECORD_BYTES)
        if digest_or_none(content) != change.expected:
            raise stale(change.name)


def _entry_for(host: Host, plan: Plan, plan_id: str) -> JournalEntry:
    """Keeps both versions of every file, so the entry can be undone and redone."""
    versions, steps = VersionStore(host), []
    folders = {str(f) for own in plan.folders for f in (own, *own.parents) if not f.exists()}
    for change in plan.writes:
        file = change.real
        before, after, read = (
            None if c is None else versions.put(c)
            for c in (change.before, change.after, change.read)
        )
        stat = None if change.link_before else stat_or_none(file)
        mode, modified = (stat.st_mode & 0o7777, stat.st_mtime_ns) if stat else (None, None)
        steps.append(
            Step(
                str(file),
                change.name,
                before,
                after,
                mode=mode,
                mode_after=mode if change.mode is None else change.mode,
                modified=modified,
                read=read,
                link_before=change.link_before,
                link_after=change.link_after,
            )
        )
        folders |= {str(parent) for parent in file.parents if not parent.exists()}
    ledger = stat_or_none(host.ledger)
    return JournalEntry(
        id=plan_id,
        timestamp=clock.timestamp(),
        title=one_name(safe(plan.title)),
        by=plan.by,
        steps=tuple(steps),
        events=stamped(host, plan, plan_id),
        bookkeeping=plan.bookkeeping,
        undoes=plan.undoes,
        folders=sorted(folders),
        staging=plan.staging,
        ledger=str(host.ledger),
        ledger_size=ledger.st_size if ledger else 0,
        accepts={key: None if text is None else versions.put(text) for key, text in plan.accepts},
        project=str(host.project or ""),
    )
