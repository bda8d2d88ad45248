"""What waits in each tree on the machine."""

import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.errors import NotedeskError, from_os_error
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.paths import tilde
from notedesk.core.desk.project_snapshot import ProjectSnapshot
from notedesk.core.desk.project_upkeep import fetch_project, take_project
from notedesk.core.notes.agents.agent import Account
from notedesk.core.notes.settings.host import INSTRUCTION_TREES, open_host
from notedesk.core.notes.settings.maintainer import load_maintainer
from notedesk.core.notes.settings.moves import marked_trees
from notedesk.core.notes.settings.places import all_trees, home_of, project_of, xdg_folder
from notedesk.core.notes.settings.project import (
    Project,
    around,
    has_instructions,
    project_at,
    project_root,
)
from notedesk.core.store.items import Group

_WORDS = {
    Group.DECIDE: "to decide",
    Group.FLAGGED: "flagged",
    Group.NOT_LOADED: "not loaded",
    Group.READ_FIRST: "changed",
    Group.CHANGED: "changed",
    Group.UPSTREAM: "merged upstream",
    Group.CLEAN: "clean",
    Group.WARNING: "to check",
    Group.APPROVE: "to approve",
}
_AT_ONCE = 3
_TURN = 2  # seconds that a tree waits for one of the others to end, before it starts anyway


class Reviewable(NamedTuple):
    """A tree of notes; or a project's root, or home, for the instruction files there."""

    folder: Path
    holds_instructions: bool = False

    def opened(self, environment: Mapping[str, str]) -> Project:
        """With the rest of its project, if it has one."""
        if self.holds_instructions:
            return project_at(self.folder, environment)
        account = Account(home_of(environment), environment)
        host = open_host(self.folder, environment, self.folder)
        return around(host, _project_of(account, self.folder))


class TreeBacklog(NamedTuple):
    groups: Counter[Group]  # less the folded ones, which wait for nobody here
    concerns: Sequence[str] = ()  # each in a few words
    failure: str = ""  # why the tree cannot be read

    @classmethod
    def of(cls, project: ProjectSnapshot) -> "TreeBacklog":
        groups = Counter(item.group for item in project.items if not item.group.is_collapsed)
        return cls(groups, [concern.brief for concern in project.concerns])

    @property
    def is_clear(self) -> bool:
        return not (self.groups or self.concerns or self.failure)

    @property
    def words(self) -> str:
        if self.failure:
            return "cannot be read"
        numbers: Counter[str] = Counter()
        for group in filter(self.groups.get, Group):
            numbers[_WORDS.get(group, group.value.lower())] += self.groups[group]
        counts = (f"{number:,} {words}" for words, number in numbers.items())
        return ", ".join(dict.fromkeys([*counts, *self.concerns])) or "clear"


def tree_name(tree: Path, environment: Mapping[str, str]) -> str:
    """A Claude Code memory goes by its project, since its own path is hard to read."""
    home = home_of(environment)
    if tree.name != "memory" or tree.parent.parent.name != "projects":
        return tilde(tree, home)
    project = project_of(tree)
    name = tilde(project, home).removesuffix("/.") if project else tree.parent.name
    return f"{name} (Claude Code)"


def places_named(folder: Path, environment: Mapping[str, str]) -> dict[Reviewable, str]:
    """Every tree on the machine, and then the instruction files of their projects."""
    account = Account(home := home_of(environment), environment)
    trees = all_trees(folder, environment, load_maintainer(home, environment))
    projects = [
        project_root(account, folder),
        *(_project_of(account, tree) for tree in trees),
        *marked_trees(xdg_folder("STATE", environment) / INSTRUCTION_TREES),
    ]
    names = {Reviewable(tree): tree_name(tree, environment) for tree in trees}
    for root in dict.fromkeys(filter(None, projects)):
        if root != home and has_instructions(account, root):
            names[Reviewable(root, True)] = f"{tilde(root, home)} (instructions)"
    if has_instructions(account, home):
        names[Reviewable(home, True)] = "Your own instructions"
    return names


def _project_of(account: Account, tree: Path) -> Path | None:
    top = project_of(tree) or repository_root(tree.parent)
    return top if top and not account.home.is_relative_to(top) else None


def look_into(
    place: Reviewable, environment: Mapping[str, str], *, fetch: bool = False
) -> TreeBacklog:
    try:
        if place.holds_instructions:
            members = take_project(project_at(place.folder, environment)).members
            memories = [member for member in members if not member.host.holds_instructions]
            return TreeBacklog.of(ProjectSnapshot(members[:1], beside=memories))
        project = Project(open_host(place.folder, environment, place.folder))
        if not fetch:
            return TreeBacklog.of(take_project(project))
        taken, notices = fetch_project(project, update=True)
        waiting = TreeBacklog.of(taken)
        return waiting._replace(concerns=[*waiting.concerns, *["has notices"] * bool(notices)])
    except NotedeskError as error:
        return TreeBacklog(Counter(), failure=str(error))
    except OSError as error:
        return TreeBacklog(Counter(), failure=str(from_os_error(error, "read it")))


class Turns:
    """Lets a few trees be read at once, and lets none be held up by a slow one."""

    def __init__(self) -> None:
        self._free = threading.Semaphore(_AT_ONCE)
        self.is_cancelled = False

    def take(self, look: Callable[[], TreeBacklog]) -> TreeBacklog | None:
        has_turn = self._free.acquire(timeout=_TURN)
        try:
            return None if self.is_cancelled else look()
        finally:
            if has_turn:
                self._free.release()
