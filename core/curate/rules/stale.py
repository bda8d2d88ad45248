"""What time has overtaken: open statuses, pages about now, and deadlines."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache, partial
from typing import NamedTuple

from notedesk.core.base import clock
from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import count
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Remedy
from notedesk.core.curate.page_kinds import (
    gives_orders,
    is_loose_work,
    is_record,
    is_taken_as_current,
)
from notedesk.core.curate.references.work_papers import is_filed_as_work_paper
from notedesk.core.curate.rule import Rule
from notedesk.core.curate.statuses import confirm, set_status, touch
from notedesk.core.notes.dates import parse_date
from notedesk.core.notes.deadlines import DEADLINES, Deadline
from notedesk.core.notes.git_history import last_commit_day
from notedesk.core.notes.status import OPEN, SETTLED
from notedesk.core.notes.targets import stem
from notedesk.core.notes.tree import Tree
from notedesk.core.store.items import Group, Question
from notedesk.core.store.workspace import Workspace

_CONFIRMED, _STATUS_SET = "confirmed", "status-set"
# It says how things stood, and what was then advised.
_REPORT = lazy(
    r"(?i)(?<![a-z])(?:summary|report|audit|analysis|results|retrospective|postmortem)(?![a-z])"
)


class _Overdue(NamedTuple):
    days: int
    in_words: str


def _stale_statuses(workspace: Workspace) -> Iterator[Finding]:
    tree = workspace.tree
    limit = workspace.host.settings.stale_status_days + _idle_days(tree)
    for path in filter(tree.speaks_of_now, tree.with_status(OPEN)):
        if (status := tree.status(path)) and (overdue := _overdue(workspace, path, limit)):
            finding = Finding(
                "stale-status",
                "warning",
                path,
                status.line,
                f"It has been {status.word} for {overdue.in_words}.",
                brief=f"{status.word}, {count(overdue.days, 'day')}",
                remedies=_remedies(path),
                is_minor=not _misleads(workspace, path, status.word),
            )
            is_true = is_record(tree, path) or _is_in_a_backlog(tree, path, status.word)
            yield finding.doubted() if is_true else finding


def _misleads(workspace: Workspace, path: str, status: str) -> bool:
    """Not where nothing leads an agent, nor in a decision, which may stay put off or open."""
    tree = workspace.tree
    if _is_read_as_current(workspace, path):
        return True
    is_a_diary = tree.dialect.name == "openclaw"  # which is only searched
    is_unlisted = tree.dialect.index_limits and not tree.catalogue.listings_of(path)
    return not (
        is_a_diary or is_unlisted or status == "deferred" or tree.dialect.name == "decisions"
    )


def _is_in_a_backlog(tree: Tree, path: str, status: str) -> bool:
    """Work that nobody has started stays so for years. Codex's tasks/ holds what is in hand."""
    is_filed = tree.dialect.name != "codex" and is_filed_as_work_paper(path)
    return is_filed and status not in ("in-progress", "blocked")


def _idle_days(tree: Tree) -> int:
    """Since the last commit. They outdate nothing in notes that follow the code."""
    worked = last_commit_day(tree.root) if tree.dialect.follows_the_code else None
    return max((clock.today() - worked).days, 0) if worked else 0


def _stale_pages(workspace: Workspace) -> Iterator[Finding]:
    tree = workspace.tree
    limit = workspace.host.settings.stale_state_days + _idle_days(tree)
    for path in filter(re.compile(tree.dialect.state_pages).fullmatch, tree.note_paths()):
        note, has_status = tree.page(path), tree.status_word(path) in OPEN | SETTLED
        if not (note.problem or has_status) and (overdue := _overdue(workspace, path, limit)):
            finding = Finding(
                "stale-state",
                "warning",
                path,
                note.stamp.line if note.stamp else 1,
                f"Agents read this page as current, and it has not been updated for {overdue.in_words}.",
                brief=count(overdue.days, "day"),
                remedies=_remedies(path),
            )
            yield finding.doubted() if _may_be_finished(tree, path) else finding


def _may_be_finished(tree: Tree, path: str) -> bool:
    """Only Codex's tasks/ is known to hold open work. Another may keep what each task taught."""
    is_a_guess = tree.dialect.name != "codex" and path.lower().startswith("tasks/")
    return is_a_guess and "[ ]" not in tree.text(path)


def _passed_deadlines(workspace: Workspace) -> Iterator[Finding]:
    """One for each note, since a confirmation answers them all."""
    tree = workspace.tree
    idle_days = cache(partial(_idle_days, tree))
    for path, own in tree.index.facts(DEADLINES):
        is_report = _REPORT.search(stem(path)) and not gives_orders(tree, path)
        if is_report or not tree.speaks_of_now(path) or tree.status_word(path) in SETTLED:
            continue
        since, origin = _last_known_true(workspace, path)
        # Under a name that gives its day, "this week" misleads nobody, unless all names give one.
        is_dated = tree.dialect.name != "dated" and parse_date(stem(path))[0]
        deadlines = (x for x in own if x.day or not is_dated)
        spans = (x if x.day else x._replace(span=x.span + idle_days()) for x in deadlines)
        passed = [(x, why) for x in spans if (why := _why_passed(x, since, origin))]
        if passed:
            is_sure = partial(_was_ahead, tree, path, since)
            first, why = max(passed, key=lambda each: is_sure(each[0]))
            more = (
                f" So has the time in {count(len(passed) - 1, 'more line')}." if passed[1:] else ""
            )
            finding = Finding(
                "passed-deadline",
                "suggestion",
                path,
                first.line,
                f'It says "{first.words}", {why}.{more}',
                brief=clock.day(date.fromisoformat(first.day) if first.day else since),
                remedies=_remedies(path, "keeps it as it is, as a record of that day"),
                is_minor=not _is_read_as_current(workspace, path),
            )
            yield finding if is_sure(first) else finding.doubted()


def _was_ahead(tree: Tree, path: str, since: date, deadline: Deadline) -> bool:
    """ "Never run until 1 March" is an order if written before that day, and a story if after."""
    if deadline.day:
        return not deadline.may_look_back or since.isoformat() < deadline.day
    is_diary = (
        parse_date(stem(path))[0] or is_filed_as_work_paper(path) or is_loose_work(tree, path)
    )
    return not is_diary or gives_orders(tree, path)


def _is_read_as_current(workspace: Workspace, path: str) -> bool:
    return workspace.always_loads(path) or is_taken_as_current(workspace.tree, path)


def _why_passed(deadline: Deadline, since: date, origin: str) -> str:
    if not deadline.day:
        has_passed = (clock.today() - since).days > deadline.span
        return (
            f"and dates from {clock.day(since)} ({origin}), so that has passed"
            if has_passed
            else ""
        )
    day = date.fromisoformat(deadline.day)
    # Whoever dated or confirmed the note after that day knew. A commit may have touched any line.
    was_known = since > day and origin not in ("git", "file time")
    return f"and {clock.day(day)} has passed" if day < clock.today() and not was_known else ""


def _overdue(workspace: Workspace, path: str, limit: int) -> _Overdue | None:
    tree = workspace.tree
    since, origin = _last_known_true(workspace, path)
    # A page that is kept up to date often keeps the day on which it was begun.
    is_kept_up = tree.dialect.follows_the_code or "created" in origin.lower()
    if is_kept_up and (committed := tree.committed_on(path)) and committed > since:
        since, origin = committed, "git"
    days = (clock.today() - since).days
    if days <= limit or not tree.is_current(path):
        return None
    return _Overdue(days, f"{count(days, 'day')}, since {clock.day(since)} ({origin})")


def _last_known_true(workspace: Workspace, path: str) -> tuple[date, str]:
    known = [workspace.tree.dated(path)]
    for event in workspace.ledger.curation_of(path):
        moment = clock.parse_timestamp(event.timestamp)
        if moment and event.decision in (_CONFIRMED, _STATUS_SET):
            known.append((moment.astimezone().date(), "last confirmed"))
    return max(known)


def _remedies(path: str, confirms: str = "confirms it is still true") -> tuple[Remedy, ...]:
    def restate(editor: Editor, status: str) -> None:
        set_status(editor, path, status)
        touch(editor, path)

    return (
        Remedy("apply", confirms, _CONFIRMED, lambda e, _: confirm(e, path)),
        Remedy("set_status", "sets a new status", _STATUS_SET, restate, Question("New status")),
    )


STALE_STATUS = Rule(
    "stale-status",
    "warning",
    _stale_statuses,
    finds="An open status such as `draft` or `planned`, over 30 days old",
    cures="Confirm it, or set a new one",
    word="stale",
    harm=Group.WARNING,
)
STALE_STATE = Rule(
    "stale-state",
    "warning",
    _stale_pages,
    finds="A state or task page, `~/CODEX_TODO.md` too, not updated for 30 days",
    cures="Confirm it, or set a new status",
    word="stale",
    harm=Group.WARNING,
)
PASSED_DEADLINE = Rule(
    "passed-deadline",
    "suggestion",
    _passed_deadlines,
    finds=(
        'A due date, a "frozen until" or a "this week" that has passed, except in a report or'
        " a note dated since"
    ),
    cures="Edit it, keep it as a record, or set a status",
    needs=[DEADLINES],
    word="passed",
    harm=Group.WARNING,
)
