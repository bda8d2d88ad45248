"""Statuses that have been open too long, and pages about now that nobody has updated."""

import re
from collections.abc import Iterator
from datetime import date

from notedesk.core import clock
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Remedy
from notedesk.core.curate.statuses import set_status, touch
from notedesk.core.curate.workspace import Workspace
from notedesk.core.items import Question
from notedesk.core.notes.status import ENDED, OPEN, SETTLED
from notedesk.core.text import count

_CONFIRMED, _STATUS_SET = "confirmed", "status-set"


def stale_findings(workspace: Workspace) -> Iterator[Finding]:
    tree, settings = workspace.tree, workspace.host.settings
    state_page = re.compile(tree.dialect.state_pages)
    for path in {*tree.with_status(OPEN), *filter(state_page.fullmatch, tree.note_paths())}:
        note, status = tree.page(path), tree.status(path)
        word = status.word if status else ""
        is_open = word in OPEN
        if not is_open and (word in ENDED or word in SETTLED or not state_page.fullmatch(path)):
            continue
        if note.problem or not tree.is_current(path):
            continue
        since, origin = _last_known_true(workspace, path)
        days = (clock.today() - since).days
        if days <= (settings.stale_status_days if is_open else settings.stale_state_days):
            continue
        age = f"{count(days, 'day')}, since {clock.day(since)} ({origin})"
        if status and is_open:
            rule, line, brief = "stale-status", status.line, f"{word}, {count(days, 'day')}"
            message = f"It has been {word} for {age}."
        else:
            rule, line, brief = (
                "stale-state",
                note.stamp.line if note.stamp else 1,
                count(days, "day"),
            )
            message = f"Agents read this page as current, and it has not been updated for {age}."
        yield Finding(rule, "warning", path, line, message, brief=brief, remedies=_remedies(path))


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
        Remedy("apply", "confirms it is still true", _CONFIRMED, lambda e, _: touch(e, path)),
        Remedy("set_status", "sets a new status", _STATUS_SET, restate, Question("New status")),
    )
