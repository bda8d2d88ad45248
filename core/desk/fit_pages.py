"""Which page of a project is to be fitted, and in which of its trees."""

import os
from pathlib import Path

from notedesk.core.base.errors import NotedeskError
from notedesk.core.curate.limits import limits_in
from notedesk.core.desk.project_snapshot import ProjectSnapshot
from notedesk.core.desk.snapshot import Snapshot
from notedesk.core.notes.budget import NEARLY_FULL

_SEE_LOADS = "`notedesk loads` shows what each agent loads."


def page_named(project: ProjectSnapshot, name: str) -> tuple[Snapshot, str]:
    """By its path from here, or its name in the project. Two trees may have it, and one its limit."""
    owner, own = project.locate(name)
    for file in (Path(name).expanduser(), owner.host.file(own)):
        for member in project.members:
            for path in limits_in(member):
                if os.path.realpath(member.host.file(path)) == os.path.realpath(file):
                    return member, path
    raise NotedeskError(f"No agent is known to load {name} up to a limit.", _SEE_LOADS)


def fullest_page(project: ProjectSnapshot) -> tuple[Snapshot, str]:
    """The main tree's, unless that has room and another has none."""
    pages = [
        (own.limit.share_of(member.tree.text(path)), member, path)
        for member in project.members
        for path, own in limits_in(member).items()
    ]
    if not pages:
        raise NotedeskError("No page here is known to be loaded up to a limit.", _SEE_LOADS)
    full = [page for page in pages if page[0] > NEARLY_FULL]
    own = [page for page in full if page[1] is project.main]
    return max(own or full or pages[:1], key=lambda page: page[0])[1:]
