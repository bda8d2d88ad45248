"""What changed in a project since a date or a commit, as far as git or the agents' transcripts know."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.strings import count
from notedesk.core.desk.project_snapshot import ProjectSnapshot
from notedesk.core.desk.snapshot import Snapshot
from notedesk.core.review import decide
from notedesk.core.review.inbox import change_item
from notedesk.core.review.review import Review
from notedesk.core.review.since import texts_since, timestamp_for
from notedesk.core.store import journal
from notedesk.core.store.items import Item, in_order
from notedesk.core.store.plan import Plan, combine
from notedesk.core.store.transcript_access import has_transcripts


class LookBackOffer(NamedTuple):
    text: str
    since: str


def changes_since(project: ProjectSnapshot, since: str) -> list[Item]:
    reviews = {id(m): Review(m, earlier) for m, earlier in _earlier_texts(project, since)}

    def items_of(member: Snapshot) -> list[Item]:
        review = reviews.get(id(member))
        return [change_item(review, change) for change in review.changes()] if review else []

    return in_order(project.gathered(items_of))


def look_back(project: ProjectSnapshot, since: str) -> Plan:
    """So that those changes wait for review."""
    own = ((m, decide.look_back(m.review, then)) for m, then in _earlier_texts(project, since))
    plans = [project.placed(member, plan) for member, plan in own if plan.accepts]
    if not (files := sum(len(plan.accepts) for plan in plans)):
        raise NotedeskError(nothing_since(project, since), "Try an earlier date.")
    return combine(f"Looked back to {since}: {count(files, 'file')} to review", plans)


def nothing_since(project: ProjectSnapshot, since: str) -> str:
    """A transcript does not show what a person or a script changed."""
    if any(member is project.main for member in _beyond_git(project)) and project.main.usage:
        return f"Neither git nor a transcript shows a change since {since}."
    return f"Nothing has changed since {since}."


def offer(project: ProjectSnapshot) -> LookBackOffer | None:
    """For a person who has decided nothing yet, where agents wrote before Notedesk first looked."""
    if any(journal.entries(host) for host in project.hosts):
        return None
    times = [
        time
        for member in project.members
        if member.usage and not member.review_failure and (seen := member.review.first_seen)
        for path, time in member.usage.first_writes.items()
        if time < clock.timestamp(seen) and member.tree.has(path)
        if path not in member.review.differing
    ]
    if not (first := clock.parse_timestamp(min(times, default=""))):
        return None
    day = first.astimezone().date()
    notes = count(len(times), "note")
    return LookBackOffer(f"Your agents wrote to {notes} since {clock.day(day)}.", day.isoformat())


def _beyond_git(project: ProjectSnapshot) -> list[Snapshot]:
    """The trees that only transcripts can tell of."""
    root = project.host.project
    inside = [m for m in project.members if root and repository_root(m.host.tree) == root]
    known = inside or [project.main] * bool(repository_root(project.host.tree))
    return [m for m in project.members if not any(m is each for each in known)]


def _earlier_texts(
    project: ProjectSnapshot, since: str
) -> Iterator[tuple[Snapshot, Mapping[str, bytes | None]]]:
    """Git tells of the trees in the project's repository, or else of the main one."""
    others = _beyond_git(project)
    recorded = list(_recorded(project, others, since)) if has_transcripts(project.host) else []
    in_git = [m for m in project.members if not any(m is other for other in others)]
    asked = in_git or ([] if recorded else [project.main])  # which says that its past is not known
    committed = ((m, texts_since(m.tree, since)) for m in asked if m.host.tree.is_dir())
    for member, texts in (*committed, *recorded):
        yield member, {path: text for path, text in texts.items() if project.is_own(member, path)}


def _recorded(
    project: ProjectSnapshot, members: list[Snapshot], since: str
) -> Iterator[tuple[Snapshot, dict[str, bytes | None]]]:
    from notedesk.core.review.origins.earlier import texts_before
    from notedesk.core.review.origins.writes import Writes

    root = repository_root(project.host.project or project.host.tree)
    for member in members:
        if (writes := Writes(member)).sessions.has_any:
            texts = texts_before(writes, timestamp_for(since, root))
            named = ((_key_of(member, file), text) for file, text in texts.items())
            yield member, {key: text for key, text in named if key}


def _key_of(member: Snapshot, file: Path) -> str | None:
    """Of a page, or of a note that is gone."""
    host = member.host
    if host.holds_instructions:
        return name if member.tree.has(name := host.spelled(file)) else None
    path = os.path.relpath(file, host.tree)
    is_gone = not os.path.lexists(file) and "/." not in f"/{path}"
    return path if is_gone or member.tree.has(path) else None
