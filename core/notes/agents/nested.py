"""Finds the subfolders of a project that have something for an agent."""

import os
from collections.abc import Collection
from pathlib import Path

from notedesk.core.base.git.run import GitError, git
from notedesk.core.notes.agents.agent import Account

_DEPTHS_WITHOUT_GIT = ("[!.]*", "[!.]*/[!.]*", "[!.]*/[!.]*/[!.]*")


def folders_with(folder: Path, account: Account, names: Collection[str]) -> list[Path]:
    """Those below `folder` that hold one of `names`. Home is no project, and is not searched."""
    if account.home.is_relative_to(folder):
        return []
    found = set()
    for path in _paths(folder, account, names):
        steps = path.split("/")
        depth = next((n for n, step in enumerate(steps) if step in names), 0)
        if depth and "node_modules" not in steps:
            found.add("/".join(steps[:depth]))
    return [folder / place for place in sorted(found)]


def _paths(folder: Path, account: Account, names: Collection[str]) -> list[str]:
    known = {} if account.listings is None else account.listings
    try:
        if folder not in known:
            known[folder] = _listing(folder)
    except GitError:
        places = (place for depth in _DEPTHS_WITHOUT_GIT for place in folder.glob(f"{depth}/"))
        files = (place / name for place in places for name in names)
        return [str(file.relative_to(folder)) for file in files if os.path.lexists(file)]
    return [path for name in names for path in known[folder] if f"/{name}" in path]


def _listing(folder: Path) -> list[str]:
    """Git knows what not to search. A personal file is often ignored, so those are asked for too."""
    listing = b"".join(
        git(folder, "ls-files", "-z", "--exclude-standard", "--others", *which)
        for which in (["--cached"], ["--ignored", "--directory"])
    )
    return os.fsdecode(listing).split("\0")
