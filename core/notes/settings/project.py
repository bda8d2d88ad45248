"""A project is what its agents load: its memories, its instruction files, and the person's own.

Each of those is a tree with a host of its own. So a file that many projects load is accepted once.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.git.run import GitError, git_text
from notedesk.core.notes.agents import AGENTS, owner_of
from notedesk.core.notes.agents.agent import Account, Agent
from notedesk.core.notes.agents.prompt import Fate, Part, PartKind
from notedesk.core.notes.settings.host import Host, open_host, open_instructions
from notedesk.core.notes.settings.maintainer import load_maintainer
from notedesk.core.notes.settings.moves import state_name, trees_once_seen
from notedesk.core.notes.settings.options import personal_settings
from notedesk.core.notes.settings.places import (
    TEAM_MEMORY,
    Fallback,
    NoTreeError,
    find_tree,
    home_of,
    known_trees,
    tree_around,
    xdg_folder,
)
from notedesk.core.text.markdown.links import is_markdown

if TYPE_CHECKING:  # finding them is not for the first frame
    from notedesk.core.notes.instructions import Instruction


@dataclass(frozen=True)
class Project:
    main: Host  # whose notes go by their bare paths, and which new notes go to
    root: Path | None = None  # None where one tree was named, and stands alone

    def hosts(self) -> tuple[list[Host], list[str]]:
        """As they are now: the main one, the other memories, and the instructions.

        Then why each memory that could not be opened is missing.
        """
        if self.root is None:
            return [self.main], []
        from notedesk.core.notes.instructions import all_parts, instructions_among

        main, account, root = self.main, self.main.account, self.root
        is_home = root == account.home
        parts = all_parts(account, root)
        memories = [] if is_home else _memories(account, root, parts)
        others = {os.path.realpath(memory): memory for memory in memories}
        others.pop("" if main.holds_instructions else os.path.realpath(main.tree), None)
        found, failures = [], []
        for memory in others.values():
            try:
                host = open_host(memory, main.environment, root, creating=True)
                found.append(replace(host, project=root))
            except NotedeskError as error:
                failures.append(f"{main.spelled(memory)} was not read: {error}")
        files: dict[Path, dict[str, Instruction]] = {root: {}, account.home: {}}
        for each in instructions_among(parts):
            place = root if each.file.is_relative_to(root) else account.home
            files[place][main.spelled(each.file)] = each
        for place, own in files.items():
            host = open_instructions(place, main.environment, main.settings)
            found.append(replace(host, project=root, instructions=own))
        first = next((host for host in found if host.state == main.state), main)
        return [first, *(host for host in found if host is not first)], failures


def open_project(
    tree: Path | None, environment: Mapping[str, str], folder: Path, fallback: Fallback
) -> Project:
    """What someone standing in `folder` would mean. A tree that is named stands alone."""
    if tree or environment.get("NOTEDESK_TREE"):
        return Project(open_host(tree, environment, folder, fallback=fallback))
    account = Account(home_of(environment), environment)
    maintainer, root = load_maintainer(account.home, environment), project_root(account, folder)
    if fallback is Fallback.PICKER and root and _is_worked_in(account, root):
        fallback = Fallback.MARKDOWN  # no other project's memory stands in for this one's
    try:
        main = find_tree(folder, environment, maintainer, fallback)
    except NoTreeError:
        if folder == account.home and has_instructions(account, folder):
            return project_at(folder, environment)
        if root and _is_worked_in(account, root):
            return project_at(root, environment)
        raise
    places = folder, environment, maintainer
    is_a_guess = main == folder and not tree_around(*places) and main not in known_trees(*places)
    if root and is_a_guess and _is_code(account, main) and _is_worked_in(account, root):
        return project_at(root, environment)
    return around(open_host(main, environment, folder), root)


def project_at(root: Path, environment: Mapping[str, str]) -> Project:
    """With no memory in front."""
    settings = personal_settings(xdg_folder("CONFIG", environment) / "config.toml", environment)
    return Project(open_instructions(root, environment, settings), root)


def around(host: Host, root: Path | None) -> Project:
    """An agent's memory that is a repository by itself is nobody's project."""
    is_alone = root == host.tree and (host.is_codex or owner_of(host.layout))
    return Project(replace(host, project=root), root) if root and not is_alone else Project(host)


def project_root(account: Account, folder: Path) -> Path | None:
    """The repository, or else the nearest folder that has something for an agent."""
    places = [p for p in (folder, *folder.parents) if not account.home.is_relative_to(p)]
    if (top := repository_root(folder)) in places:
        return top
    return next((place for place in places if has_agents(account, place)), None)


def has_agents(account: Account, root: Path) -> bool:
    """Whether a memory or an instruction file is this folder's own."""
    return any(map(os.path.isdir, own_memories(account, root))) or has_instructions(account, root)


def _is_worked_in(account: Account, root: Path) -> bool:
    """One that was renamed may have nothing but the memory that it left behind."""
    if has_agents(account, root):
        return True
    from notedesk.core.notes.settings.strays import strays_of  # not for the first frame

    return bool(strays_of(account, root))


def own_memories(account: Account, root: Path) -> Iterator[Path]:
    """They need not exist."""
    for agent in AGENTS.values():
        yield from agent.memories(account, root)
        subagents = agent.subagent_memories(account, root)
        yield from (memory for memory in subagents if memory.is_relative_to(root))
    yield root / TEAM_MEMORY


def has_instructions(account: Account, folder: Path) -> bool:
    parts = (part for agent in AGENTS.values() for part in agent.prompt(account, folder))
    files = (part.file for part in parts if part.kind is not PartKind.MEMORY)
    return any(file.is_relative_to(folder) and os.path.isfile(file) for file in files)


def _memories(account: Account, root: Path, parts: dict[Agent, list[Part]]) -> list[Path]:
    """One that was deleted is still there to review."""
    seen = trees_once_seen(xdg_folder("STATE", account.environment))
    own = [m for m in own_memories(account, root) if m.is_dir() or m.resolve() in seen]
    hidden = (t for t in seen if t.parent.parent.parent == root and not os.path.lexists(t))
    own += [tree for tree in hidden if tree.parent.parent.name.startswith(".")]  # a subagent's
    for agent, used in parts.items():
        own += agent.subagent_memories(account, root)
        files = [part.file for part in used if part.fate is not Fate.SKIPPED]
        personal = agent.personal_memories(account) if files else ()
        own += [m for m in personal if any(file.is_relative_to(m) for file in files)]
    return own


def _is_code(account: Account, folder: Path) -> bool:
    """And not a folder of notes, which is mostly Markdown or was opened as one before."""
    if (xdg_folder("STATE", account.environment) / state_name(folder)).exists():
        return False
    if any(map(os.path.isdir, own_memories(account, folder))):  # its agents keep notes elsewhere
        return True
    with suppress(GitError):
        names = [n for n in git_text(folder, "ls-files", "-z").split("\0") if "/." not in f"/{n}"]
        return sum(map(is_markdown, names)) * 2 < len(list(filter(None, names)))
    return False
