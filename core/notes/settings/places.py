"""Where notes trees and our own folders are found."""

import os
import re
from collections.abc import Mapping
from enum import Enum, auto
from pathlib import Path

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.repository import repository_root
from notedesk.core.notes.agents import AGENTS, owner_of, recognise
from notedesk.core.notes.agents.agent import Account
from notedesk.core.notes.dialects import RECORD_NAME
from notedesk.core.notes.settings.maintainer import Maintainer
from notedesk.core.notes.settings.moves import marked_trees

TREE_FILE = ".notedesk.toml"
_XDG_DEFAULTS = {"STATE": ".local/state", "CACHE": ".cache", "CONFIG": ".config"}
TEAM_MEMORY = "docs/agent-memory"
_IN_REPOSITORY = (
    TEAM_MEMORY,
    "docs/decisions",
    "docs/adr",
    "doc/adr",
    "docs/architecture/decisions",
)


class NoTreeError(NotedeskError):
    pass


class Fallback(Enum):
    """What may stand in where the place has no tree of its own."""

    NONE = auto()  # for an agent, which would otherwise get a README for a memory
    NOTES = auto()  # the folder itself, if it holds Markdown and is not a project's root
    MARKDOWN = auto()  # the folder itself, if it holds Markdown
    OVERVIEW = auto()  # that, or any project's memory for a person who only looks, from home
    PICKER = auto()  # any project's memory, as the first row of a picker


def home_of(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("HOME") or Path.home())


def xdg_base(kind: str, environment: Mapping[str, str]) -> Path:
    given = environment.get(f"XDG_{kind}_HOME", "")
    return Path(given) if os.path.isabs(given) else home_of(environment) / _XDG_DEFAULTS[kind]


def xdg_folder(kind: str, environment: Mapping[str, str]) -> Path:
    return xdg_base(kind, environment) / "notedesk"


def find_tree(
    folder: Path, environment: Mapping[str, str], maintainer: Maintainer, fallback: Fallback
) -> Path:
    for_agent = fallback in (Fallback.NONE, Fallback.NOTES)
    if around := tree_around(folder, environment, maintainer):
        return around
    # A maintainer's host has a tree even before its first note arrives.
    if maintainer.values or maintainer.state.is_dir():
        return maintainer.tree
    is_home = folder.resolve() == home_of(environment).resolve()
    other_projects = fallback is Fallback.PICKER or (fallback is Fallback.OVERVIEW and is_home)
    if known := known_trees(folder, environment, maintainer, other_projects, for_agent):
        return known[0]
    is_project = fallback is Fallback.NOTES and (folder / ".git").exists()
    if (
        fallback is not Fallback.NONE
        and not (is_home or is_project)
        and any(folder.glob("*.[mM][dD]"))
    ):
        return folder
    # `check` finds these, so "none was found" would be untrue.
    if fallback is not Fallback.NONE and (
        others := known_trees(folder, environment, maintainer, other_projects=is_home)
    ):
        raise NoTreeError(
            f"No notes tree was found for this command, which uses {others[0]} only when named.",
            "Name it with --tree DIR. `notedesk trees` lists the others.",
        )
    raise NoTreeError(
        "No notes tree was found here or in the usual places.",
        "Name one with --tree DIR, make one with `notedesk init`, or look around with `notedesk demo`.",
    )


def tree_around(
    folder: Path, environment: Mapping[str, str], maintainer: Maintainer
) -> Path | None:
    home = home_of(environment)
    places = [p for p in (folder, *folder.parents) if not home.is_relative_to(p)]
    for place in places:
        if place in (maintainer.tree, home / ".hoshi/brain") or (place / TREE_FILE).is_file():
            return place
    for place in places:
        if (place / TEAM_MEMORY).is_dir():
            return place / TEAM_MEMORY
        has_index = any((place / name).is_file() for name in ("MEMORY.md", "INDEX.md"))
        dialect = recognise(place, ())
        if has_index or (owner_of(dialect) and not dialect.is_a_guess):
            return place
    records = [file for file in folder.glob("*.md") if re.fullmatch(RECORD_NAME, file.name)]
    return folder if places and len(records) > 1 else None


def known_trees(
    folder: Path,
    environment: Mapping[str, str],
    maintainer: Maintainer,
    other_projects: bool = True,
    for_agent: bool = False,
) -> list[Path]:
    account = Account(home_of(environment), environment)
    repository = repository_root(folder) or folder
    agents = sorted(AGENTS.values(), key=lambda agent: not agent.takes_lessons)
    memories = [
        memory
        for agent in agents
        if agent.takes_lessons or not for_agent
        for memory in agent.memories(account, folder)
    ]
    # An agent's own memory comes before what the team keeps.
    own = [m for m in memories if not m.is_relative_to(repository) or repository == account.home]
    here = [*own, *(repository / place for place in _IN_REPOSITORY), *memories]
    # Claude Code makes the folder on its first run, and an empty one outranks nothing.
    here.sort(key=lambda place: place in memories and not any(place.glob("*")))
    personal = (m for agent in agents if other_projects for m in agent.personal_memories(account))
    candidates = [maintainer.tree, account.home / ".hoshi/brain", *here, *personal]
    return [place for place in dict.fromkeys(candidates) if place.is_dir()]


def project_of(tree: Path) -> Path | None:
    """The folder that an agent's memory is about, if that is elsewhere on this machine."""
    return next(filter(None, (agent.project_of(tree) for agent in AGENTS.values())), None)


def all_trees(folder: Path, environment: Mapping[str, str], maintainer: Maintainer) -> list[Path]:
    """The known places, the repositories a level or two below home, and where work was done."""
    home = home_of(environment)
    places = (*_IN_REPOSITORY, *(p for agent in AGENTS.values() for p in agent.in_repository))
    globs = (f"{depth}/{place}" for depth in ("[!.]*", "[!.]*/[!.]*") for place in places)
    nearby = sorted(tree for pattern in globs for tree in home.glob(pattern) if tree.is_dir())
    around = tree_around(folder, environment, maintainer)
    found = [*filter(None, [around]), *known_trees(folder, environment, maintainer), *nearby]
    by_real_path: dict[str, Path] = {}
    for tree in (*found, *marked_trees(xdg_folder("STATE", environment))):
        by_real_path.setdefault(os.path.realpath(tree), tree)
    return list(by_real_path.values())
