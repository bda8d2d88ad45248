"""What waits in each project and tree on the machine."""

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
from notedesk.core.notes.agents import AGENTS
from notedesk.core.notes.agents.agent import Account
from notedesk.core.notes.settings.host import INSTRUCTION_TREES, open_host
from notedesk.core.notes.settings.maintainer import Maintainer, load_maintainer
from notedesk.core.notes.settings.moves import marked_trees
from notedesk.core.notes.settings.places import (
    TEAM_MEMORY,
    all_trees,
    home_of,
    known_trees,
    project_of,
    xdg_folder,
)
from notedesk.core.notes.settings.project import (
    Project,
    around,
    has_agents,
    has_instructions,
    is_mistaken,
    is_of_notes,
    own_memories,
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
    """A project, by its main tree; or a tree that stands alone."""

    folder: Path  # the project's root, or home, where that tree is the instruction files there
    holds_instructions: bool = False
    project: Path | None = None
    others: tuple[Path, ...] = ()  # the project's other memories

    def opened(self, environment: Mapping[str, str]) -> Project:
        if self.holds_instructions:
            return project_at(self.folder, environment)
        return around(open_host(self.folder, environment, self.folder), self.project)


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
    """Each project on the machine, each tree that none of them covers, and the person's own files."""
    account = Account(home := home_of(environment), environment)
    maintainer = load_maintainer(home, environment)
    here, trees = project_root(account, folder), all_trees(folder, environment, maintainer)
    trees = [t for t in trees if not (here and is_mistaken(account, maintainer, t, folder, here))]
    roots = [
        *(_project_of(account, tree) for tree in trees),
        here,
        *marked_trees(xdg_folder("STATE", environment) / INSTRUCTION_TREES),
    ]
    places: dict[Path | Reviewable, Reviewable] = {tree: Reviewable(tree) for tree in trees}
    for root in dict.fromkeys([*(root for root in roots if root and root != home), home]):
        own = [tree for tree, its in zip(trees, roots, strict=False) if root in (its, tree)]
        if place := _project_row(account, maintainer, root, own):
            places = {tree: row for tree, row in places.items() if tree not in place.others}
            places[place if place.holds_instructions else place.folder] = place
    return {place: _name(place, environment) for place in places.values()}


def _project_row(
    account: Account, maintainer: Maintainer, root: Path, trees: list[Path]
) -> Reviewable | None:
    """With the main tree that it has for someone who stands at its root."""
    if root == account.home:
        own = [m for agent in AGENTS.values() for m in agent.subagent_memories(account, root)]
        is_used = own or has_instructions(account, root)
        return Reviewable(root, True, root, tuple(own)) if is_used else None
    memories = [memory for memory in dict.fromkeys(own_memories(account, root)) if memory.is_dir()]
    known = known_trees(root, account.environment, maintainer, other_projects=False)
    main = next((tree for tree in (root / TEAM_MEMORY, *known, root) if tree in trees), None)
    if not (main or has_agents(account, root)):
        return None
    if main is None and is_of_notes(account, root, root):
        main = root
    others = tuple(memory for memory in memories if memory != main)
    return Reviewable(main or root, main is None, root, others)


def _name(place: Reviewable, environment: Mapping[str, str]) -> str:
    is_home = place.holds_instructions and place.folder == home_of(environment)
    return "Your own instructions" if is_home else tree_name(place.folder, environment)


def _project_of(account: Account, tree: Path) -> Path | None:
    top = project_of(tree) or repository_root(tree.parent)
    return top if top and not account.home.is_relative_to(top) else None


def look_into(
    place: Reviewable, environment: Mapping[str, str], *, fetch: bool = False
) -> TreeBacklog:
    try:
        project = place.opened(environment)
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
