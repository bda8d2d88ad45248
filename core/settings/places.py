"""Where notes trees and our own folders are found."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from notedesk.core.errors import NotedeskError
from notedesk.core.gitcli import repository_root
from notedesk.core.notes.dialects import RECORD_NAME
from notedesk.core.settings.maintainer import Maintainer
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


def home_of(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("HOME") or Path.home())


def xdg_base(kind: str, environment: Mapping[str, str]) -> Path:
    given = environment.get(f"XDG_{kind}_HOME", "")
    return Path(given) if os.path.isabs(given) else home_of(environment) / _XDG_DEFAULTS[kind]


def xdg_folder(kind: str, environment: Mapping[str, str]) -> Path:
    return xdg_base(kind, environment) / "notedesk"


def find_tree(
    folder: Path, environment: Mapping[str, str], maintainer: Maintainer, any_markdown: bool
) -> Path:
    if around := tree_around(folder, environment, maintainer):
        return around
    # A maintainer's host has a tree even before its first note arrives.
    if maintainer.values or maintainer.state.is_dir():
        return maintainer.tree
    # Another project's memory is one that a person might pick, and that an agent must not be given.
    if known := known_trees(folder, environment, maintainer, other_projects=any_markdown):
        return known[0]
    if any_markdown and folder != home_of(environment) and any(folder.glob("*.[mM][dD]")):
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
    own_memory = claude / re.sub(r"[^A-Za-z0-9]", "-", str(repository)) / "memory"
    candidates = [
        maintainer.tree,
        home / ".hoshi/brain",
        own_memory,
        *(repository / place for place in _IN_REPOSITORY),
        *sorted(index.parent for index in claude.glob("*/memory/MEMORY.md") if other_projects),
    ]
    return [place for place in dict.fromkeys(candidates) if place.is_dir()]


def all_trees(folder: Path, environment: Mapping[str, str], maintainer: Maintainer) -> list[Path]:
    """The known places, and the repositories a level or two below home."""
    home = home_of(environment)
    globs = (f"{depth}/{place}" for depth in ("[!.]*", "[!.]*/[!.]*") for place in _IN_REPOSITORY)
    nearby = sorted(tree for pattern in globs for tree in home.glob(pattern) if tree.is_dir())
    around = tree_around(folder, environment, maintainer)
    found = [*filter(None, [around]), *known_trees(folder, environment, maintainer), *nearby]
    return list(dict.fromkeys(found))
