"""Statuses that have been open too long, and pages about now that nobody has updated."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from notedesk.core import clock
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Remedy
from notedesk.core.curate.statuses import confirm, set_status, touch
from notedesk.core.curate.workspace import Workspace
from notedesk.core.items import Question
from notedesk.core.notes.status import OPEN, SETTLED
from notedesk.core.text import count

_CONFIRMED, _STATUS_SET = "confirmed", "status-set"


class _Overdue(NamedTuple):
    days: int
    in_words: str


def stale_statuses(workspace: Workspace) -> Iterator[Finding]:
    tree, limit = workspace.tree, workspace.host.settings.stale_status_days
    for path in tree.with_status(OPEN):
        if (status := tree.status(path)) and (overdue := _overdue(workspace, path, limit)):
            yield Finding(
                "stale-status",
                "warning",
                path,
                status.line,
                f"It has been {status.word} for {overdue.in_words}.",
                brief=f"{status.word}, {count(overdue.days, 'day')}",
                remedies=_remedies(path),
            )


def stale_pages(workspace: Workspace) -> Iterator[Finding]:
    tree, limit = workspace.tree, workspace.host.settings.stale_state_days
    for path in filter(re.compile(tree.dialect.state_pages).fullmatch, tree.note_paths()):
        note, has_status = tree.page(path), tree.status_word(path) in OPEN | SETTLED
        if not (note.problem or has_status) and (overdue := _overdue(workspace, path, limit)):
            yield Finding(
                "stale-state",
                "warning",
                path,
                note.stamp.line if note.stamp else 1,
                f"Agents read this page as current, and it has not been updated for {overdue.in_words}.",
                brief=count(overdue.days, "day"),
                remedies=_remedies(path),
            )


def _overdue(workspace: Workspace, path: str, limit: int) -> _Overdue | None:
    since, origin = _last_known_true(workspace, path)
    days = (clock.today() - since).days
    if days <= limit or not workspace.tree.is_current(path):
        return None
    return _Overdue(days, f"{count(days, 'day')}, since {clock.day(since)} ({origin})")


def _last_known_true(workspace: Workspace, path: str) -> tuple[date, str]:
    known = [workspace.tree.dated(path)]
    for event in workspace.ledger.curation_of(path):
        moment = clock.parse_timestamp(event.timestamp)
        if moment and event.decision in (_CONFIRMED, _STATUS_SET):
            known.append((moment.astimezone().date(), "last confirmed"))
    return max(known)


def _remedies(path: str) -> tuple[Remedy, ...]:
    def restate(editor: Editor, status: str) -> None:
        set_status(editor, path, status)
        touch(editor, path)

    return (
        Remedy("apply", "confirms it is still true", _CONFIRMED, lambda e, _: confirm(e, path)),
        Remedy("set_status", "sets a new status", _STATUS_SET, restate, Question("New status")),
    )
