"""Reads all the trees of a project, and takes first sight of those that are new."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path

from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.progress import Progress
from notedesk.core.base.state_folder import Stored
from notedesk.core.base.strings import count
from notedesk.core.desk.project_snapshot import ProjectSnapshot
from notedesk.core.desk.snapshot import Snapshot
from notedesk.core.desk.upkeep import fetch_snapshot, take_snapshot
from notedesk.core.desk.worktrees import inherit_first_sights
from notedesk.core.notes.settings.host import Host, open_instructions
from notedesk.core.notes.settings.project import Project, own_memories
from notedesk.core.review.reconcile.presence import has_shared_source
from notedesk.core.store import journal
from notedesk.core.store.accepted import (
    GUIDANCE,
    Accepted,
    ReviewArea,
    add_to_first_sight,
    take_first_sight,
)
from notedesk.core.store.first_sight import content_or_stand_in
from notedesk.core.store.state import prepare

_ANNOUNCED_FOR = timedelta(days=3)  # a status bar may be the first to look, and shows no notice


def take_project(
    project: Project,
    progress: Progress | None = None,
    *,
    hurried: bool = False,
) -> ProjectSnapshot:
    """When `hurried`, it may be of the main tree alone."""
    is_alone = project.root is None or (hurried and not project.main.holds_instructions)
    hosts, failures = _sighted(project, is_alone)
    main = take_snapshot(hosts[0], progress, hurried=hurried and is_alone)
    taken = _joined(main, hosts[1:], failures, partial(take_snapshot, progress=progress))
    return replace(taken, is_partial=bool(project.root) and is_alone)


def fetch_project(project: Project, update: bool) -> tuple[ProjectSnapshot, list[str]]:
    """As `fetch_snapshot`, for each tree that has a shared source."""
    notices: list[str] = []

    def fetched(host: Host) -> Snapshot:
        if host is not hosts[0] and not has_shared_source(host):
            return take_snapshot(host)
        snapshot, own = fetch_snapshot(host, update)
        notices.extend(own)
        return snapshot

    hosts, failures = _sighted(project, is_alone=False)
    taken = _joined(fetched(hosts[0]), hosts[1:], failures, fetched)
    return taken, list(dict.fromkeys([*notices, *taken.notices]))


def _sighted(project: Project, is_alone: bool) -> tuple[list[Host], list[str]]:
    main = project.main
    hosts, failures = ([main], []) if is_alone else project.hosts()
    if project.root:
        with suppress(NotedeskError, OSError):  # each tree's own first sight says what is wrong
            inherit_first_sights(project.root, hosts)
            _note_first_sights(
                open_instructions(project.root, main.environment, main.settings), hosts
            )
            if main.holds_instructions and not (main.state / Stored.IN_FRONT).exists():
                (prepare(main) / Stored.IN_FRONT).touch()
    return hosts, failures


def _joined(
    main: Snapshot, others: list[Host], failures: list[str], take: Callable[[Host], Snapshot]
) -> ProjectSnapshot:
    """One bad tree stops none of the others."""
    members = [main]
    for host in others:
        try:
            members.append(take(host))
        except (NotedeskError, OSError) as error:
            failures.append(f"{host.spelled(host.tree)} was not read: {error}")
    announcement = _announcement(members) if others else ""
    return ProjectSnapshot(members, failures=tuple(failures), announcement=announcement)


def _note_first_sights(own: Host, hosts: list[Host]) -> None:
    """`own` is the host of the project's instructions, whose first sight is the project's."""
    memories = [host for host in hosts if not host.holds_instructions]
    if Accepted.about_in(own):
        for host in (host for host in memories if not Accepted.about_in(host)):
            if host is not hosts[0] or host.tree in own_memories(host.account, own.tree):
                take_first_sight(host, {ReviewArea.NOTES: ()})  # it is new, and so is all in it
        return
    for host in (host for host in hosts if host.holds_instructions and host.state != own.state):
        if Accepted.about_in(host):
            _add_what_only_this_project_loads(host)
        else:  # with those of the agents that do not work here
            take_first_sight(host, {ReviewArea.NOTES: [*_files(host), *_files(_at_home(host))]})
    for host in (host for host in hosts if host.state == own.state):
        take_first_sight(host, {ReviewArea.NOTES: _files(host)}, _accepted_with_a_memory(memories))


def _files(host: Host) -> list[tuple[str, Path]]:
    return [(name, each.file) for name, each in (host.instructions or {}).items()]


def _at_home(personal: Host) -> Host:
    return Project(replace(personal, project=personal.tree), personal.tree).hosts()[0][0]


def _add_what_only_this_project_loads(personal: Host) -> None:
    """Such as a CLAUDE.md above it. It is not new, as one that loads everywhere would be."""
    everywhere, seen = {file for _, file in _files(_at_home(personal))}, Accepted(personal).seen()
    if texts := {
        name: content_or_stand_in(each.file)
        for name, each in (personal.instructions or {}).items()
        if name not in seen and each.file not in everywhere
    }:
        add_to_first_sight(personal, texts)


def _accepted_with_a_memory(memories: list[Host]) -> dict[str, bytes | None]:
    """Opened alone, a memory has the project's AGENTS.md reviewed with it. What is unread stays so."""
    return {
        host.spelled(host.agents_file): Accepted(host).text_of(GUIDANCE)
        for host in reversed(memories)
        if ReviewArea.GUIDANCE in (Accepted.about_in(host) or {})
        and host.agents_file.parent == host.project
    }


def _announcement(members: list[Snapshot]) -> str:
    """For someone who had reviewed the memory before, until they next decide anything."""
    sights = {m.host.state: m.review.first_seen for m in members if not m.review_failure}
    before = sights.get(members[0].host.state)
    new = [
        member
        for member in members
        if member.host.holds_instructions and before and (seen := sights.get(member.host.state))
        if before + timedelta(minutes=1) < seen and clock.now() - seen < _ANNOUNCED_FOR
    ]
    if not (files := sum(member.tree.index.count() for member in new)):
        return ""
    since = clock.timestamp(sights[new[0].host.state])
    if any(e.timestamp > since for member in members for e in journal.entries(member.host)[-1:]):
        return ""
    return (
        f"The review now covers {count(files, 'instruction file')} too, as they are today. "
        "To look back, press b in the Inbox, or run `notedesk changes --since '2 weeks'`."
    )
