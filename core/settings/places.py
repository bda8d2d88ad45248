"""Where notes trees and our own folders are found."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

from notedesk.core.agents.claude import project_name
from notedesk.core.errors import NotedeskError
from notedesk.core.git.repository import main_checkout, repository_root
from notedesk.core.notes.dialects import RECORD_NAME
from notedesk.core.settings.maintainer import Maintainer
from notedesk.core.settings.moves import marked_trees
from notedesk.core.settings.options import TREE_FILE

_XDG_DEFAULTS = {"STATE": ".local/state", "CACHE": ".cache", "CONFIG": ".config"}
_IN_REPOSITORY = (
    "docs/agent-memory",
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
    if around := tree_around(folder, environment, maintainer):
        return around
    # A maintainer's host has a tree even before its first note arrives.
    if maintainer.values or maintainer.state.is_dir():
        return maintainer.tree
    is_home = folder.resolve() == home_of(environment).resolve()
    other_projects = fallback is Fallback.PICKER or (fallback is Fallback.OVERVIEW and is_home)
    if known := known_trees(folder, environment, maintainer, other_projects):
        return known[0]
    is_project = fallback is Fallback.NOTES and (folder / ".git").exists()
    if (
        fallback is not Fallback.NONE
        and not (is_home or is_project)
        and any(folder.glob("*.[mM][dD]"))
    ):
        return folder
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
        if (place / "docs/agent-memory").is_dir():
            return place / "docs/agent-memory"
        if any((place / name).is_file() for name in ("MEMORY.md", "INDEX.md")):
            return place
    records = [file for file in folder.glob("*.md") if re.fullmatch(RECORD_NAME, file.name)]
    return folder if places and len(records) > 1 else None


def known_trees(
    folder: Path,
    environment: Mapping[str, str],
    maintainer: Maintainer,
    other_projects: bool = True,
) -> list[Path]:
    home = home_of(environment)
    claude = Path(environment.get("CLAUDE_CONFIG_DIR") or home / ".claude") / "projects"
    repository = repository_root(folder) or folder
    own_memory = claude / project_name(str(main_checkout(repository))) / "memory"
    in_repository = [repository / place for place in _IN_REPOSITORY]
    # Claude Code makes the folder on its first run, and an empty one outranks nothing.
    is_used = any(own_memory.glob("*"))
    candidates = [
        maintainer.tree,
        home / ".hoshi/brain",
        *([own_memory, *in_repository] if is_used else [*in_repository, own_memory]),
        *sorted(index.parent for index in claude.glob("*/memory/MEMORY.md") if other_projects),
    ]
    return [place for place in dict.fromkeys(candidates) if place.is_dir()]


def project_of(tree: Path) -> Path | None:
    """The folder that a Claude Code memory is about, if it is on this machine."""
    if tree.name != "memory" or tree.parent.parent.name != "projects":
        return None
    # The name does not say which of its dashes were slashes, so the disk is asked.
    wanted, waiting = f"{tree.parent.name}-", [Path(tree.anchor)]
    while waiting:
        folder = waiting.pop()
        if f"{project_name(str(folder))}-" == wanted:
            return folder
        with suppress(OSError):
            waiting += [
                child
                for child in folder.iterdir()
                if wanted.startswith(f"{project_name(str(child))}-") and child.is_dir()
            ]
    return None


def all_trees(folder: Path, environment: Mapping[str, str], maintainer: Maintainer) -> list[Path]:
    """The known places, the repositories a level or two below home, and where work was done."""
    home = home_of(environment)
    globs = (f"{depth}/{place}" for depth in ("[!.]*", "[!.]*/[!.]*") for place in _IN_REPOSITORY)
    nearby = sorted(tree for pattern in globs for tree in home.glob(pattern) if tree.is_dir())
    around = tree_around(folder, environment, maintainer)
    found = [*filter(None, [around]), *known_trees(folder, environment, maintainer), *nearby]
    by_real_path: dict[str, Path] = {}
    for tree in (*found, *marked_trees(xdg_folder("STATE", environment))):
        by_real_path.setdefault(os.path.realpath(tree), tree)
    return list(by_real_path.values())
