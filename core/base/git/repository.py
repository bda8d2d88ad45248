"""Where a repository is, and what its configuration says."""

import os
from contextlib import suppress
from pathlib import Path

from notedesk.core.base.git.run import GitError, git, git_text


def repository_root(folder: Path) -> Path | None:
    return next((place for place in (folder, *folder.parents) if (place / ".git").exists()), None)


def git_folder(root: Path) -> Path:
    """Where git keeps this checkout's index. In a worktree or a submodule, `.git` only names it."""
    own = root / ".git"
    with suppress(OSError):
        return root / os.fsdecode(own.read_bytes()).removeprefix("gitdir:").strip()
    return own


def main_checkout(checkout: Path) -> Path:
    """The checkout that a linked worktree was made from. Any other is its own."""
    if not os.path.isfile(checkout / ".git"):
        return checkout
    try:
        asked = ("--git-dir=.git", "rev-parse", "--git-dir", "--git-common-dir")
        folders = os.fsdecode(git(checkout, *asked)).splitlines()
        own, common = ((checkout / folder).resolve() for folder in folders)
    except (GitError, ValueError):
        return checkout
    if own == common:
        return checkout
    if common.name == ".git":
        return common.parent
    # A submodule's git folder names its checkout, and a bare repository has none.
    named = config_value(common, "core.worktree")
    return (common / named).resolve()


def config_value(git_folder: Path, key: str) -> str:
    """From that repository's own file alone, so it answers even where the rest is damaged."""
    return git_text(None, "config", "--file", str(git_folder / "config"), "--get", key)


def remote_urls(folder: Path) -> dict[str, str]:
    """By the remote's name. Raises where git cannot or will not read the repository."""
    # Without --local, git would pass over such a repository as if it had no remote.
    asked = ("config", "--local", "--includes", "--get-regexp", r"^remote\..*\.url$")
    listing = os.fsdecode(git(folder, *asked, allow=(0, 1)))
    rows = (line.partition(" ") for line in listing.splitlines())
    return {key.removeprefix("remote.").removesuffix(".url"): url for key, _, url in rows}


def is_ancestor(folder: Path, older: str, newer: str) -> bool:
    return git_text(folder, "merge-base", older, newer) == older
