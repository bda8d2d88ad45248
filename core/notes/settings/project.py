"""A project is what its agents load: its memories, its instruction files, and the person's own.

Each of those is a tree with a host of its own. So a file that many projects load is accepted once.
"""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.agents import AGENTS, named_by, owner_of, recognise
from notedesk.core.notes.agents.agent import Account, Agent
from notedesk.core.notes.agents.prompt import Fate, Part, PartKind
from notedesk.core.notes.settings.host import INSTRUCTION_TREES, Host, open_host, open_instructions
from notedesk.core.notes.settings.maintainer import Maintainer, load_maintainer
from notedesk.core.notes.settings.moves import state_name, trees_once_seen
from notedesk.core.notes.settings.options import personal_settings
from notedesk.core.notes.settings.places import (
    TEAM_MEMORY,
    TREE_FILE,
    Fallback,
    NoTreeError,
    find_tree,
    home_of,
    known_trees,
    xdg_folder,
)
from notedesk.core.text.markdown.links import ATTACHMENT, is_markdown

if TYPE_CHECKING:  # finding them is not for the first frame
    from notedesk.core.notes.instructions import Instruction

_HOME_MADE = "memory"
_NOTES_FOR_EACH_OTHER = 9  # file, in what is plainly a folder of notes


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
        parts = all_parts(account, root, _agents_in(account, root))
        memories = _memories(account, root, parts)
        if not main.holds_instructions and main.tree == root:
            memories = [memory for memory in memories if memory != root / _HOME_MADE]
        unloaded = {
            part.file.parent
            for part in chain.from_iterable(parts.values())
            if part.kind is PartKind.MEMORY and part.fate is Fate.SKIPPED
            if part.file.name == "MEMORY.md"
        }
        others = {os.path.realpath(memory): memory for memory in memories}
        others.pop("" if main.holds_instructions else os.path.realpath(main.tree), None)
        found, failures = [], []
        for memory in others.values():
            try:
                host = open_host(memory, main.environment, root, creating=True)
                found.append(replace(host, project=root, is_loaded=memory not in unloaded))
            except NotedeskError as error:
                failures.append(f"{main.spelled(memory)} was not read: {error}")
        files: dict[Path, dict[str, Instruction]] = {root: {}, account.home: {}}
        for each in instructions_among(parts):
            place = root if each.file.is_relative_to(root) else account.home
            if place != account.home or not _is_with_a_memory(account, each.file):
                files[place][main.spelled(each.file)] = each
        for place, own in files.items():
            host = open_instructions(place, main.environment, main.settings)
            found.append(replace(host, project=root, instructions=own))
        main = replace(main, is_loaded=False) if main.tree in unloaded else main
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
    if root and is_mistaken(account, maintainer, main, folder, root):
        if not (known := known_trees(root, environment, maintainer, other_projects=False)):
            return project_at(root, environment)
        main = known[0]
    return around(open_host(main, environment, folder), root)


def project_at(root: Path, environment: Mapping[str, str]) -> Project:
    """With no memory in front."""
    settings = personal_settings(environment)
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
    """Whether a memory or an instruction file is this folder's own, or was until it was deleted."""
    return (
        any(map(os.path.isdir, own_memories(account, root)))
        or _had_instructions_in_front(account, root)
        or has_instructions(account, root)
    )


def _had_instructions_in_front(account: Account, root: Path) -> bool:
    """Whether it was ever reviewed as a project with no main memory."""
    states = xdg_folder("STATE", account.environment) / INSTRUCTION_TREES
    return (states / state_name(root) / Stored.IN_FRONT).exists()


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
    parts = (p for agent in _agents_in(account, folder) for p in agent.prompt(account, folder))
    files = (part.file for part in parts if part.kind is not PartKind.MEMORY)
    own = (file for file in files if file.is_relative_to(folder) and os.path.isfile(file))
    return any(folder != account.home or not _is_with_a_memory(account, file) for file in own)


def _agents_in(account: Account, root: Path) -> Iterator[Agent]:
    return (agent for agent in AGENTS.values() if agent.works_in(account, root))


def _is_with_a_memory(account: Account, file: Path) -> bool:
    return any(agent.reviewed_with_memory(account, file) for agent in AGENTS.values())


def _memories(account: Account, root: Path, parts: dict[Agent, list[Part]]) -> list[Path]:
    """One that was deleted is still there to review."""
    if root == account.home:
        return [memory for agent in parts for memory in agent.subagent_memories(account, root)]
    seen = trees_once_seen(xdg_folder("STATE", account.environment))
    own = [m for m in own_memories(account, root) if m.is_dir() or m.resolve() in seen]
    home_made = root / _HOME_MADE
    own += [home_made] if _is_kept_as_memory(home_made) or home_made.resolve() in seen else []
    hidden = (t for t in seen if t.parent.parent.parent == root and not os.path.lexists(t))
    own += [tree for tree in hidden if tree.parent.parent.name.startswith(".")]  # a subagent's
    for agent, used in parts.items():
        own += agent.subagent_memories(account, root)
        files = [part.file for part in used if part.fate is not Fate.SKIPPED]
        personal = agent.personal_memories(account) if files else ()
        own += [m for m in personal if any(file.is_relative_to(m) for file in files)]
    return own


def _is_kept_as_memory(folder: Path) -> bool:
    """No agent knows of it, but its index or its days show that one is told to keep it."""
    return any(any(folder.glob(sign)) for sign in ("MEMORY.md", "20??-??-??*.md"))


def is_mistaken(
    account: Account, maintainer: Maintainer, tree: Path, folder: Path, root: Path
) -> bool:
    """Whether a project's folder was taken for notes only by the Markdown files that lie in it."""
    if tree not in (folder, root) or (tree / TREE_FILE).is_file():
        return False
    if not (dialect := recognise(tree, ())).is_a_guess and owner_of(dialect):
        return False
    return (
        tree not in known_trees(folder, account.environment, maintainer)
        and not is_of_notes(account, tree, root)
        and _is_worked_in(account, root)
    )


def is_of_notes(account: Account, folder: Path, root: Path) -> bool:
    """It stays what it was first reviewed as. Until then it must be plainly a folder of notes."""
    if _had_instructions_in_front(account, folder):
        return False
    state = xdg_folder("STATE", account.environment) / state_name(folder)
    signs = [] if folder == root else [folder / "MEMORY.md", folder / "INDEX.md"]
    if any(map(os.path.exists, (state / Stored.FIRST_SIGHT, *signs))):
        return True
    is_an_agents = named_by(f"{os.path.relpath(folder, root)}/")  # such as .claude/rules
    if is_an_agents or (folder == root and any(map(os.path.isdir, own_memories(account, root)))):
        return False
    from notedesk.core.notes.instructions import names_below

    names = [name for name in names_below(folder) if "/." not in f"/{name}"]
    # Such as README.md, AGENTS.md and LICENSE, which any repository has.
    titles = {name: os.path.basename(name).partition(".")[0] for name in names}
    telling = [n for n, t in titles.items() if not t.isupper() or t in ("MEMORY", "INDEX")]
    notes = sum(map(is_markdown, telling))
    others = len(telling) - notes - sum(bool(ATTACHMENT.search(name)) for name in telling)
    return notes > 0 and notes >= _NOTES_FOR_EACH_OTHER * others
