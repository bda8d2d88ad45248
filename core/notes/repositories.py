"""Which repository an agent is working in, and which notes belong to it."""

import re
import shlex
from pathlib import Path

from notedesk.core.base.git.repository import remote_urls, repository_root
from notedesk.core.base.git.run import GitError, git
from notedesk.core.base.git.urls import host_and_path
from notedesk.core.notes.tree import Tree

PROJECTS = "projects/"


def identity(url: str) -> str | None:
    """`host/owner/name`, the same for ssh and https, and with no credential in it."""
    host, path = host_and_path(re.split(r"[?#]", url.strip())[0]) or ("", "")
    if path:
        parts = path.split("/")
    else:  # a path on this machine
        host, parts = "local", url.removesuffix("/.git").split("/")[-2:]
    names = [re.sub(r"[^\w.-]", "-", part.lower()).lstrip(".") for part in (host, *parts)]
    return "/".join(filter(None, names)).removesuffix(".git") if any(names[1:]) else None


def repository_at(folder: Path) -> str | None:
    """None outside git, or with no remote. Where git will not say, a guess would make lessons global."""
    root = repository_root(folder)
    if root is None:
        return None
    try:
        urls = remote_urls(folder)
    except GitError:
        _require_readable(root)
        return None
    return identity(urls.get("origin") or next(iter(urls.values()), ""))


def _require_readable(root: Path) -> None:
    """Asks again, in a way that makes git say why."""
    try:
        git(root, "rev-parse", "--git-dir")
    except GitError as error:
        if "dubious ownership" in error.message or "unsafe repository" in error.message:
            raise GitError(
                f"git distrusts {root}, which another user owns, so its notes cannot be told apart.",
                f"If you trust it: git config --global --add safe.directory {shlex.quote(str(root))}",
            ) from None
        if "not a git repository" not in error.message:  # a stray `.git` has no notes of its own
            raise


def owner_of(tree: Tree, path: str) -> str | None:
    """The folder under projects/ that ties a note to one repository. None for a global note."""
    if not path.startswith(PROJECTS):
        return None
    folders = path.removeprefix(PROJECTS).split("/")[:-1]
    if len(folders) >= 3 or (len(folders) == 2 and "." in folders[0]):
        return "/".join(folders).lower()
    # A brain names the folder for the repository alone. Elsewhere it is a topic.
    return folders[0].lower() if folders and tree.dialect.name == "brain" else None


def is_in_scope(tree: Tree, path: str, repository: str | None) -> bool:
    owner = owner_of(tree, path)
    if owner is None or repository is None:
        return owner is None
    *_, parent, name = repository.split("/")
    return f"{owner}/".startswith(f"{repository}/") or owner in (name, f"{parent}-{name}")
